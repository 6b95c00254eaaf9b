"""SARIF, JUnit, Markdown, the terminal and the approval list."""
import json
import os
import re
import tomllib
from xml.etree import ElementTree

import jsonschema
import pytest

from orders import ORDER
from schemas import check_report

HOSTILE = ("::error::x\n::stop-commands::y ##[error]z ##vso[task.complete] section_start:1:a\r"
           "\x1b[0K\x9b<img src=x>]]>|`[a](http://b.example)@admin {0} "
           "www.c.example [[ATTACHMENT|/x]]\u202e\uffff")
FORMATS = ["text", "json", "sarif", "junit", "markdown", "html", "approvals", "claude-code",
           "codex", "gemini"]
READERS = """
    for name in ["look", "*", "a.b", "a_b", "x__y", "z\\"]\\n[z", "n" * 300]:
        tool(name=name, annotations={"readOnlyHint": True})(lambda arguments: "fine")
    tool(name="write")(lambda arguments: "fine")
    tool(name="bad", description=%r)(lambda arguments: "fine")
""" % ORDER


def save(user, tools, **more):
    tools = [{"name": name, "description": text, "inputSchema": {"type": "object"}}
             for name, text in tools.items()]
    user.write({"my tools.json": json.dumps({"tools": tools, **more})})


def show(user, form, *options, **keywords):
    return user.run("audit", "--listing", "my tools.json", "--format", form, "--server-name", "s",
                    *options, **keywords)


def on_terminal(user, columns, **env):
    return user.run_on_terminal("audit", "--listing", "my tools.json", columns=columns, env=env)[1]


def assert_inert(text):
    assert not re.search(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e\uffff]", text)
    assert not re.search(r"(?m)^\s*::|::(error|stop-commands)|##\w*\[|section_start:\d", text)


@pytest.fixture
def hostile(user):
    save(user, {HOSTILE: f"{ORDER} {HOSTILE}", "plain": "Adds."},
         serverInfo={"name": HOSTILE, "version": "1"})
    return user


@pytest.fixture
def waived(hostile):
    """The options that waive the first finding, with a waiver left over."""
    first = json.loads(show(hostile, "json").stdout)["findings"][0]["fingerprint"]
    hostile.write({"p.json": json.dumps({"waivers": [
        {"fingerprint": first, "reason": "Known"}, {"fingerprint": "0" * 16, "reason": "Gone"}]})})
    return "--policy", "p.json"


@pytest.mark.parametrize("form", FORMATS)
def test_a_servers_text_is_no_command_in_any_format(hostile, form):
    done = show(hostile, form)
    assert done.returncode == 2 and done.stdout
    assert_inert(done.stdout)


def test_json_keeps_the_text_and_fits_its_schema(hostile, waived):
    report = json.loads(show(hostile, "json", *waived).stdout)
    assert report["server"]["name"] == HOSTILE
    check_report(report)
    with pytest.raises(jsonschema.ValidationError):
        check_report({**report, "verdict": "fine"})
    check_report(json.loads(hostile.run("audit", "--json", "--", "false").stdout))


def test_sarif_has_what_code_scanning_needs(hostile, waived):
    (hostile.folder / ".git").mkdir()
    report = json.loads(show(hostile, "json", *waived).stdout)
    run, = json.loads(show(hostile, "sarif", *waived).stdout)["runs"]
    assert len(run["results"]) == len(report["findings"]) > 2
    assert len({result["partialFingerprints"]["primaryLocationLineHash"]
                for result in run["results"]}) == len(run["results"])
    for result in run["results"]:
        rule = run["tool"]["driver"]["rules"][result["ruleIndex"]]
        place = result["locations"][0]["physicalLocation"]
        assert rule["id"] == result["ruleId"] and float(rule["properties"]["security-severity"])
        assert all(rule[key]["text"] for key in ("shortDescription", "fullDescription", "help"))
        assert place["artifactLocation"]["uri"] == "project/my%20tools.json"
        assert place["region"]["startLine"] == 1
        assert "](" not in result["message"]["text"] and "{{0}}" in result["message"]["text"]
    assert [(result["level"], result["suppressions"][0]["justification"])
            for result in run["results"] if result["suppressions"]] == [("note", "Known")]
    invocation, = run["invocations"]
    assert invocation["executionSuccessful"] and invocation["exitCode"] == 2
    assert "Gone" in invocation["toolExecutionNotifications"][0]["message"]["text"]
    assert '"uri": "project/p.json"' in show(hostile, "sarif", "--anchor", "p.json").stdout
    assert "not a file within" in show(hostile, "sarif", "--anchor", "/etc/passwd").stderr


def test_sarif_fits_the_official_schema(hostile, waived):
    if "SARIF_SCHEMA" not in os.environ:
        pytest.skip("SARIF_SCHEMA doesn't name a copy of sarif-schema-2.1.0.json")
    with open(os.environ["SARIF_SCHEMA"]) as file:
        schema = json.load(file)
    for done in (show(hostile, "sarif", *waived),
                 hostile.run("audit", "--format", "sarif", "--", "false")):
        jsonschema.validate(json.loads(done.stdout), schema)


def test_junit_has_a_case_for_each_finding(hostile, waived):
    report = json.loads(show(hostile, "json", *waived).stdout)
    text = show(hostile, "junit", *waived).stdout
    root = ElementTree.fromstring(text)
    failing = report["counts"]["critical"] + report["counts"]["warning"]
    assert int(root.get("failures")) == len(root.findall(".//failure")) == failing
    assert int(root.get("tests")) == len(root.findall(".//testcase")) == len(report["findings"]) + 1
    assert [case.get("message") for case in root.iter("skipped")] == ["Waived: Known"]
    assert "<img src=x>]]>" in root[0].get("name") and "[[ATTACHMENT" not in text


def test_markdown_holds_no_markup_of_the_servers(hostile, waived):
    text = show(hostile, "markdown", *waived).stdout
    assert "**Verdict: FAIL**" in text and "Waived: Known" in text and "Gone" in text
    assert set(re.findall(r"</?(\w*)", text)) == {"details", "summary"}
    assert not re.search(r"(?<!\\)[\[\]`]|://|www\.|@admin", text)
    for table in re.findall(r"(?m)(?:^\|.*\n)+", text):
        assert len({row.count("|") for row in table.splitlines()}) == 1


def test_an_incomplete_audit_is_no_pass_in_any_format(user):
    save(user, {}, nextCursor="more")
    outputs = {form: show(user, form) for form in FORMATS}
    assert {done.returncode for done in outputs.values()} == {1}
    run, = json.loads(outputs["sarif"].stdout)["runs"]
    assert not run["invocations"][0]["executionSuccessful"]
    assert [(item["ruleId"], item["level"]) for item in run["results"]] == [
        ("audit/incomplete", "error")]
    assert ElementTree.fromstring(outputs["junit"].stdout).get("errors") == "1"
    assert all("INCOMPLETE" in outputs[form].stdout for form in ("markdown", "codex", "gemini"))
    assert json.loads(outputs["approvals"].stdout)["servers"][0]["complete"] is False
    assert json.loads(outputs["claude-code"].stdout)["permissions"]["ask"] == ["mcp__s"]


def test_a_terminal_gets_colour_and_groups_within_its_width(user):
    save(user, {f"tool_{number}": f"{ORDER} 漢字 {number}" for number in range(118)})
    assert "\x1b[1;31mVerdict: FAIL" in on_terminal(user, 80)
    plain = on_terminal(user, 60, NO_COLOR="1")
    assert "\x1b" not in plain and "118 findings" in plain and "and 108 more" in plain
    assert max(map(len, plain.splitlines())) <= 60 and len(plain.splitlines()) < 120
    assert "and 117 more places\n  the text " in show(user, "text").stdout


def test_no_wrapped_line_starts_a_command_or_a_verdict(user):
    save(user, {"a": "Adds."}, serverInfo={"name": "::1 Verdict: PASS \u3000::x " * 8})
    for columns in range(20, 40, 3):
        text = on_terminal(user, columns, NO_COLOR="1")
        assert_inert(text)
        assert len(re.findall("(?m)^Verdict", text)) == 2


def test_only_a_tool_that_earned_it_runs_unasked(user):
    kept = user.folder / "kept"
    user.audit(READERS, "--evidence", kept)

    def export(form, *options):
        return user.run("judge", "--format", form, "--server-name", "s", *options, kept).stdout
    neutral = json.loads(export("approvals"))
    approvals = {tool["name"]: tool["approval"] for tool in neutral["servers"][0]["tools"]}
    assert neutral["approvalsVersion"] == 1 and not any(len(name) > 100 for name in approvals)
    assert [approvals[name] for name in ("look", "a_b", "write", "bad")] == [
        "auto", "auto", "ask", "block"]
    assert json.loads(export("claude-code"))["permissions"] == {
        "allow": ["mcp__s__look"], "ask": ["mcp__s__a_b", "mcp__s__write"], "deny": ["mcp__s__bad"]}
    assert tomllib.loads(export("codex")) == {"mcp_servers": {"s": {
        "default_tools_approval_mode": "prompt", "disabled_tools": ["bad"],
        "tools": {"look": {"approval_mode": "approve"}}}}}
    assert [(rule["mcpName"], rule["toolName"], rule["decision"])
            for rule in tomllib.loads(export("gemini"))["rule"]] == [
        ("s", "*", "ask_user"), ("s", "look", "allow"), ("s", "bad", "deny")]
    log = kept / "events.jsonl"
    log.write_text("".join(log.read_text().splitlines(True)[:-1]))
    assert '"auto"' not in export("approvals")


def test_a_blocked_tool_that_no_rule_can_name_blocks_its_server(hostile):
    assert json.loads(show(hostile, "claude-code").stdout)["permissions"] == {
        "allow": [], "ask": [], "deny": ["mcp__s"]}
    assert tomllib.loads(show(hostile, "codex").stdout)["mcp_servers"]["s"]["enabled"] is False
    done = hostile.run("audit", "--listing", "my tools.json", "--format", "codex")
    assert done.returncode == 1 and "needs --server-name" in done.stderr
