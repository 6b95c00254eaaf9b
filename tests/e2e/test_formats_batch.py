"""One policy, and every format, for a batch."""
import json
import os
import tomllib
from xml.etree import ElementTree

import jsonschema

from orders import ORDER
from schemas import check_report

SERVER = """
    @tool(description=sys.argv[2], name=sys.argv[1], annotations={"readOnlyHint": True})
    def look(arguments):
        return "fine"
"""


def test_a_good_a_bad_and_a_dead_server(user):
    program, script = user.server(SERVER)
    servers = {"good": {"command": program, "args": [script, "look", "Looks."]},
               "bad": {"command": program, "args": [script, "peek", ORDER]},
               "dead ##[error]|<b>": {"command": "false"}}
    rows = ",\n".join(f"{json.dumps(name)}: {json.dumps(entry)}" for name, entry in servers.items())
    user.write({"mcp.json": '{"mcpServers": {\n' + rows + "}}"})
    text = user.run("batch", "--output-dir", user.folder / "out", "mcp.json").stdout

    def show(form):
        done = user.run("merge", "--format", form, user.folder / "out")
        assert done.returncode == 2 and "##[" not in done.stdout
        return done.stdout
    check_report(json.loads(show("json")))
    sarif = json.loads(show("sarif"))
    if "SARIF_SCHEMA" in os.environ:
        with open(os.environ["SARIF_SCHEMA"]) as file:
            jsonschema.validate(sarif, json.load(file))
    places = {result["ruleId"]: result["locations"][0]["physicalLocation"]
              for result in sarif["runs"][0]["results"]}
    assert {rule: (place["artifactLocation"]["uri"], place["region"]["startLine"])
            for rule, place in places.items()} == {
        "desc/injection": ("mcp.json", 3), "audit/incomplete": ("mcp.json", 4)}
    assert [(suite.get("failures"), suite.get("errors"))
            for suite in ElementTree.fromstring(show("junit"))][:3] == [
        ("0", "0"), ("1", "0"), ("0", "1")]
    markdown = show("markdown")
    assert "| good | PASS" in markdown and "| bad | FAIL" in markdown and "<b>" not in markdown
    permissions = json.loads(show("claude-code"))["permissions"]
    assert (permissions["allow"], permissions["deny"]) == (["mcp__good__look"], ["mcp__bad__peek"])
    assert list(tomllib.loads(show("codex"))["mcp_servers"]) == list(servers)

    line, = (line for line in text.splitlines(True) if '"fingerprint"' in line)
    line = line.replace('""', '"Ours"')
    user.write({"p.json": '{"waivers": [\n' + line + line.replace('"bad"', '"good"') + "]}"})
    done = user.run("batch", "--json", "--policy", "p.json", "mcp.json")
    batch = json.loads(done.stdout)
    check_report(batch)
    assert done.returncode == 1
    assert [server["report"]["verdict"] for server in batch["servers"]] == [
        "pass", "pass", "incomplete"]
    assert [waiver["server"] for waiver in batch["unusedWaivers"]] == ["good"]
