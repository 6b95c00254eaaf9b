"""The dashboard's guards and routes, over plain HTTP."""
import json
import pathlib
import signal
import urllib.parse

import pytest

from dashboards import STUCK, Dashboard, running
from harness import PATIENCE
from processes import alive, descendants, until
from remote import Server


@pytest.fixture(params=["own worker", "daemon"])
def either_dashboard(user, start_daemon, request):
    if request.param == "daemon":
        start_daemon(user)
    with running(user, "dashboard") as process:
        yield Dashboard(process)


def test_only_its_own_page_with_the_token_is_served(dashboard):
    form = {"listing": "tools.json"}
    nearly = dashboard.root[:-2] + "x/"
    for path, body in (("", None), ("app.js", None), ("jobs", None), ("jobs", form)):
        for cause, change in (
                ("token", {"root": "/"}), ("token", {"root": nearly}),
                ("Host", {"Host": f"rebound.example:{dashboard.port}", "Origin": None}),
                ("Host", {"Host": f"localhost.example:{dashboard.port}", "Origin": None}),
                ("Host", {"Host": "127.0.0.1:1", "Origin": None}),
                ("Origin", {"Origin": "http://other.example"}), ("Origin", {"Origin": "null"}),
                ("Origin", {"Origin": "http://127.0.0.1:1"})):
            response = dashboard.request(path, body, **change)
            assert response.status == 403 and cause in response.text, (path, change)
    assert dashboard.request("jobs", form, Origin=None).status == 403
    assert dashboard.request("jobs", {"command": "x" * 70_000}).status == 413
    assert dashboard.json("jobs")["jobs"] == []

    page = dashboard.request("", Origin=None, Host=f"localhost:{dashboard.port}")
    assert page.status == 200
    assert "frame-ancestors 'none'" in page.getheader("Content-Security-Policy")
    for path in ("../etc/passwd", "jobs/9/report.json", "jobs/--no-sandbox/report.html"):
        assert dashboard.request(path).status == 404
    listening = {line.split()[1] for line in pathlib.Path("/proc/net/tcp").read_text().splitlines()
                 if line.split()[3] == "0A" and line.split()[1].endswith(f":{dashboard.port:04X}")}
    assert listening == {f"0100007F:{dashboard.port:04X}"}


def test_each_run_has_its_own_token_and_names_what_stops_it(user, dashboard):
    with running(user, "dashboard", "--json") as second:
        url = json.loads(second.stdout.readline())["url"]
    assert len(dashboard.root) == 50 and urllib.parse.urlsplit(url).path != dashboard.root
    for options, cause in ((["--port", dashboard.port], "Address already in use"),
                           (["--port", "70000"], "--port"), (["--socket", "none"], "none")):
        done = user.run("dashboard", *options)
        assert (done.returncode, done.stdout) == (1, "") and cause in done.stderr


def test_the_form_takes_only_its_own_fields(user, dashboard):
    for form, cause in (({"command": "true", "no-sandbox": True}, "no field 'no-sandbox'"),
                        ({"command": "true", "probe": "--no-sandbox"}, "is not none"),
                        ({"command": "true", "env": "HOME"}, "forwards no real value"),
                        ({"command": "true $(touch ran)"}, "no shell runs it"),
                        ({"command": "true; touch ran"}, "no shell runs it"),
                        ({"command": "true 'open"}, "not closed"),
                        ({"command": ["true"]}, "command: it is not text"),
                        ({}, "no server to audit"), ([], "not a JSON object")):
        response = dashboard.request("jobs", form)
        assert response.status == 400 and cause in response.text, form
    assert not (user.project / "ran").exists()

    id = dashboard.json("jobs", {"command": "/bin/true --no-sandbox"})["id"]
    assert dashboard.ended(id)["verdict"] == "incomplete"
    assert dashboard.json(f"jobs/{id}/report.json")["isolation"]["sandboxed"]

    job = dashboard.ended(dashboard.json("jobs", {"listing": "missing.json"})["id"])
    assert job["verdict"] is None and "missing.json" in job["message"]
    assert dashboard.request(f"jobs/{job['id']}/report.html").status == 404


def test_its_report_is_the_command_lines(user, either_dashboard):
    command = user.server("""
        @tool()
        def look(arguments):
            socket.getaddrinfo(os.environ["PLACE"], 443)
            socket.getaddrinfo("other.example", 443)
        """)
    id = either_dashboard.json("jobs", {"command": " ".join(command), "allowHosts": "a.example",
                                        "env": "PLACE='a.example'", "deep": False})["id"]
    audit = user.audit_command(command, "--allow-host", "a.example", "--env", "PLACE=a.example")

    assert either_dashboard.ended(id)["verdict"] == audit.verdict == "fail"
    assert either_dashboard.json(f"jobs/{id}/report.json") == audit.report
    page = either_dashboard.request(f"jobs/{id}/report.html")
    assert "looked up other.example" in page.text
    assert "sandbox" in page.getheader("Content-Security-Policy")
    listed = either_dashboard.json("jobs")
    assert listed["daemon"] == ("MCPASSAY_SOCKET" in user.env)
    assert len(listed["jobs"]) == 1 + listed["daemon"]


def test_a_url_is_audited_and_its_secret_is_not_shown(either_dashboard):
    secret = "Zq8vLmW3xKd7RbNf2HsYc5"
    with Server() as server:
        id = either_dashboard.json("jobs", {"url": f"{server.url}?api_key={secret}"})["id"]
        job = either_dashboard.ended(id)
    page = either_dashboard.request(f"jobs/{id}/report.html").text

    assert job["label"] == urllib.parse.urlsplit(server.url).netloc
    assert "get_note" in page and "this is a remote server" in page
    assert secret not in page + json.dumps(job)


def test_an_audit_is_watched_and_cancelled(user, either_dashboard):
    id = either_dashboard.json("jobs", {"command": " ".join(user.server(STUCK))})["id"]
    assert either_dashboard.calling(id)["progress"]["detail"].startswith("<b>slow</b>")
    either_dashboard.json(f"jobs/{id}/cancel", {})

    job = either_dashboard.ended(id)
    assert (job["state"], job["verdict"]) == ("cancelled", "incomplete")
    assert "INCOMPLETE" in either_dashboard.request(f"jobs/{id}/report.html").text


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_no_audit_outlives_it(user, stop):
    with user.start("dashboard") as process:
        try:
            dashboard = Dashboard(process)
            job = dashboard.json("jobs", {"command": " ".join(user.server(STUCK))})
            dashboard.calling(job["id"])
            started = descendants(process.pid)
        finally:
            process.send_signal(stop)
        assert process.wait(timeout=PATIENCE) == (0 if stop == signal.SIGINT else -stop)
    assert len(started) >= 3
    until(lambda: not alive(started))
