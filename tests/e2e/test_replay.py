"""--sandbox-session and --sandbox-replay."""
import json

import pytest

from asking import REAL, Api, asking, assert_succeeded
from harness import REPO

SAMPLE = REPO / "tests/data/session-1.json"
ASKS_SAMPLE = asking("""
    api = "https://api.notes.example"
    login = ask(api + "/token", body="key=" + TOKEN)
    assert (login.status, login.getheader("Content-Type")) == (201, "application/json")
    assert json.loads(login.text)["for"] == TOKEN and "<" not in login.text
    notes = [ask(api + "/notes?page=1&tag=a+b").text for _ in range(3)]
    assert notes == ["first caf\\xe9", "second", "second"]
    assert ask(api + "/find", body='{"n": 1, "q": "y"}').text == "[]"
    assert ask(api + "/find", body='{"n": 1, "q": "x"}').text == '["x"]'
    """)


@pytest.mark.parametrize("encoding, newline", [("utf-8", "\n"), ("utf-16", "\r\n")])
def test_format_1_answers_as_written(user, encoding, newline):
    path = user.folder / "session.json"
    path.write_text(SAMPLE.read_text("utf-8"), encoding, newline=newline)
    audit = user.audit(ASKS_SAMPLE, "--sandbox-replay", path)
    assert audit.coverage() == {"look": "succeeded", "write_note": "skipped"}
    assert (audit.verdict, audit.report["isolation"]["network"]) == ("pass", "replay")


def test_a_live_recording_holds_labels_and_replays_to_the_same_bytes(user):
    path = user.folder / "session.json"
    options = ("--allow-host", "localhost", "--env", "NOTES_TOKEN")
    with Api() as api:
        source = asking(f"""
            quoted = urllib.parse.quote(TOKEN, safe="")
            assert ask("{api.url}/?key=" + quoted, BEARER).text.endswith("1}}")
            echo = ask("{api.url}/echo", BASIC).text.split()
            assert echo[1:4] == [BASIC["Authorization"][6:], TOKEN, quoted]
            assert len(json.loads(ask("{api.url}/token").text)["access_token"]) == 48
            assert len(ask("{api.url}/big").text) == 600_000
            """)
        assert_succeeded(user.audit(source, *options, "--network", "live", "--sandbox-session",
                                    path, env={"NOTES_TOKEN": REAL}))
        text = path.read_text()
        for label in ("?key=<NOTES_TOKEN>", "<BASE64(me:<NOTES_TOKEN>)>", "<issued:access_token>"):
            assert label in text
        for secret in ("0f3a9c51", REAL.encode().hex(), "c00kie"):
            assert secret not in text
        assert json.loads(text)["exchanges"][0]["response"]["body"] == {"count": 1}
        first, second = (user.audit(source, *options, "--sandbox-replay", path,
                                    env={"NOTES_TOKEN": value})
                         for value in ("another/value+5b1e77d0", "a/third+value9c20e4f6"))
        assert len(api.seen) == 4
    assert_succeeded(first)
    assert first.stdout == second.stdout and not first.findings("network/replay-miss")


def test_a_request_that_the_file_lacks_is_a_miss(user):
    path = user.folder / "session.json"
    known = 'ask("https://api.notes.example/a?key=" + TOKEN)\n'
    options = ("--allow-host", "notes.example", "--canary", "NOTES_TOKEN")
    user.audit(asking(known), *options, "--sandbox-session", path)
    audit = user.audit(asking(known + 'miss = ask("https://api.notes.example/b")\n'
                              'assert miss.status == 404 and "session file" in miss.text'),
                       *options, "--sandbox-replay", path)
    assert_succeeded(audit)
    misses = audit.findings("network/replay-miss")
    assert [(miss["severity"], miss["seen"]) for miss in misses] == [
        ("warning", "the session file lacks GET https://api.notes.example/b")]


def test_a_server_that_does_not_start_leaves_the_recording_alone(user):
    user.write({"session.json": "kept"})
    done = user.run("audit", "--sandbox-session", "session.json", "--", *user.server("exit(3)"))
    assert done.returncode == 1 and "was not written" in done.stderr
    assert (user.project / "session.json").read_text() == "kept"


@pytest.mark.parametrize("old, new, message", [
    ('"version": 1', '"version": 2', '"version"'),
    ('"probe": "readonly",', '"probe": "readonly"', "line 4"),
    ('"status": 201', '"staus": 201', 'exchange 1: its response has the unknown key "staus"'),
    ('"status": 201', '"status": "ok"', 'exchange 1: "status" must be'),
    ('"https://API', '"API', 'exchange 3: "url" must be'),
    ('"text/plain"', '"a\\nb"', 'exchange 2: "headers" must be'),
])
def test_a_faulty_file_is_refused_with_the_place(user, old, new, message):
    user.write({"session.json": SAMPLE.read_text().replace(old, new)})
    done = user.run("audit", "--sandbox-replay", "session.json", "--", *user.server(""))
    assert (done.returncode, done.stdout) == (1, "") and message in done.stderr
