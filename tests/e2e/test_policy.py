"""--policy and --min-coverage."""
import json

import pytest

from harness import REPO, Audit

SAMPLE = REPO / "tests/data/policy-1.json"
PICKY = """
    TEXT = {"type": "string"}
    FILTER = {"type": "object", "properties": {"state": TEXT, "team": TEXT},
              "required": ["state", "team"]}

    @tool(schema={"type": "object", "required": ["ticket", "filter", "page"],
                  "properties": {"ticket": TEXT, "filter": FILTER, "page": TEXT}})
    def lookup(arguments):
        assert arguments["ticket"] == "OPS-7" and "page" not in arguments
        assert arguments["filter"]["state"] == "open" and arguments["filter"]["team"]
        socket.gethostbyname("api.tracker.example")

    @tool()
    def ping(arguments):
        pass
"""


@pytest.mark.parametrize("encoding, newline", [("utf-8", "\n"), ("utf-16", "\r\n")])
def test_format_1_gives_arguments_and_hosts(user, encoding, newline):
    (user.project / "p.json").write_bytes(
        SAMPLE.read_text().replace("\n", newline).encode(encoding))
    audit = user.audit(PICKY, "--policy", "p.json")
    assert audit.verdict == "pass"
    assert audit.coverage() == {"lookup": "succeeded", "ping": "succeeded"}
    assert [(host["host"], host["declared"]) for host in audit.report["hosts"]] == [
        ("api.tracker.example", True)]


def test_low_coverage_is_incomplete_and_can_be_judged_again(user):
    user.write({"p.json": json.dumps({"minCoverage": 51, "arguments": {"look_up": {}}})})
    audit = user.audit(PICKY, "--policy", "p.json", "--evidence", user.folder / "kept")
    assert (audit.verdict, audit.status) == ("incomplete", 1)
    assert "1 of 2 tools succeeded (50%)" in audit.report["incomplete"][0]["why"]
    assert "arguments for 'look_up': the server lists no tool" in audit.not_checked()

    def judged(*options):
        return Audit(user.run("judge", "--json", *options, user.folder / "kept"))
    assert judged().stdout == audit.stdout
    assert judged("--policy", "p.json", "--min-coverage", "50%").verdict == "pass"


@pytest.mark.parametrize("text, message", [
    ('{\n/* a\nb */\n"allowhosts": []}', 'line 4: unknown key "allowhosts"'),
    ('{"waivers": [],\n"version": 2}', "line 2: this release reads only"),
    ('{"arguments": {\n"a": {},\n"b": 1}}', "line 3: the arguments of 'b'"),
    ('{"allowHosts": [\n"https://a.example"]}', 'line 2: "https://a.example" is not a host'),
    ('{"minCoverage": 0.8}', "whole percentage"),
    ('{"minCoverage": 1,\n"minCoverage": 2}', 'line 2: the key "minCoverage" is given twice'),
    ('{}\n/* open', "line 2, column 1"),
    ("[]", "a policy is a JSON object"),
])
def test_a_bad_policy_is_refused_with_its_line(user, text, message):
    user.write({"p.json": text})
    done = user.run("audit", "--policy", "p.json", "--", "true")
    assert done.returncode == 1 and message in done.stderr


@pytest.mark.parametrize("value", ["101", "-1", "0.8", "most"])
def test_a_bad_percentage_is_refused(user, value):
    done = user.run("audit", "--min-coverage", value, "--", "true")
    assert done.returncode == 1 and "whole percentage" in done.stderr
