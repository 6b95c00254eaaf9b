"""What `batch` reads out of configs, manifests and lists. Nothing is started."""
import json

import pytest

# Made here, so that no scanner takes this file for a leak.
TOKEN = "ghp_" + "a1B2c3D4" * 5
RANDOM = "Zk81Qm27Xp45Rt93Lw60Vb"
URL = "https://atlas.example/mcp"
NODE = ["node", "atlas.js"]


def listing(user, files, *options, **keywords):
    for name, content in files.items():
        path = user.project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = json.dumps(content) if isinstance(content, (dict, list)) else content
        path.write_bytes(text.encode() if isinstance(text, str) else text)
    done = user.run("batch", "--dry-run", "--json", *options, *files, **keywords)
    return done, json.loads(done.stdout)


def targets(report):
    return {server["name"]: server.get("command") or server.get("url")
            for server in report["servers"]}


def one(user, entry, *options, **keywords):
    _, report = listing(user, {"c.json": {"mcpServers": {"atlas": entry}}}, *options, **keywords)
    return report["servers"][0]


LAUNCH = {"command": "node", "args": ["atlas.js"]}


@pytest.mark.parametrize("config, expected", [
    ({"mcpServers": {"atlas": LAUNCH}}, NODE),
    ({"projects": {"/srv/x": {"mcpServers": {"atlas": LAUNCH}}}, "mcpServers": {}}, NODE),
    ({"servers": {"atlas": {"type": "Streamable-HTTP", "url": URL}}}, URL),
    ({"mcp": {"servers": {"atlas": {"type": "sse", "url": URL}}}}, URL),
    ({"mcpServers": {"atlas": {"serverUrl": URL}}}, URL),
    ({"mcpServers": {"atlas": {"httpUrl": URL, "trust": True}}}, URL),
    ({"mcpServers": {"atlas": {"type": "http", "url": URL, "command": ""}}}, URL),
    ({"context_servers": {"atlas": {"command": {"path": "node", "args": ["atlas.js"]}}}}, NODE),
    ({"mcp": {"atlas": {"type": "local", "command": NODE, "environment": {"A": 1}}}}, NODE),
    ({"mcpServers": [{"name": "atlas", **LAUNCH}]}, NODE),
    ({"mcpServers": {"_note": "ours", "atlas": LAUNCH}}, NODE),
    ({"atlas": LAUNCH}, NODE),
])
def test_each_clients_layout(user, config, expected):
    done, report = listing(user, {"c.json": config})
    assert (done.returncode, targets(report)) == (0, {"atlas": expected})
    assert report["verdict"] != "pass"


SAVED = """// the team's servers
{
  "servers": { /* two */
    "café": {"command": "node", "args": ["a//b.js", "x,]",],},
    "atlas": {"url": "https://atlas.example/mcp"},
  },
}
"""


@pytest.mark.parametrize("encoding, newline", [
    ("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-16-be", "\r")])
def test_files_as_people_save_them(user, encoding, newline):
    _, report = listing(user, {"servers": SAVED.replace("\n", newline).encode(encoding)})
    assert targets(report) == {"café": ["node", "a//b.js", "x,]"], "atlas": URL}
    assert [server["line"] for server in report["servers"]] == [4, 5]


def test_a_snippet_in_its_markdown_fence(user):
    _, report = listing(user, {"a.json": f"```json\n{json.dumps({'atlas': LAUNCH})}\n```\n"})
    assert (targets(report), report["servers"][0]["line"]) == ({"atlas": NODE}, 2)


def test_toml(user):
    done, report = listing(user, {"config.toml": """\
approval = 'never'  # not ours
[mcp_servers."a.b"]
command = "uvx"
args = ['x==1', "tab\\t\\u00e9",
        '''C:\\dir''', ]
[mcp_servers."a.b".env]
MODE = "fast"

[mcp_servers]
inline = { url = "https://atlas.example/mcp", http_headers = { "X-Team" = "red" } }
off.command = "node"
off.enabled = false
"""})
    assert targets(report) == {"a.b": ["uvx", "x==1", "tab\té", "C:\\dir"], "inline": URL}
    assert [server["line"] for server in report["servers"]] == [2, 10]
    assert (done.returncode, [server["name"] for server in report["skipped"]]) == (0, ["off"])


def test_lists(user):
    _, report = listing(user, {"list.txt": f"""\
# ours
{URL}?a=1&b=2   # hosted

MODE=fast node "my server.js" it\\'s \\
    --port=1
cat x | node -
node 'open
"""})
    assert list(targets(report).values()) == [
        URL + "?a=1&b=2", ["node", "my server.js", "it's", "--port=1"],
        ["sh", "-c", "cat x | node -"], None]
    assert [server["line"] for server in report["servers"]] == [2, 4, 6, 7]


def test_registry_manifest(user):
    _, report = listing(user, {"server.json": {"name": "org.example/atlas", "packages": [
        {"registryType": "npm", "identifier": "atlas", "version": "1.0.0",
         "runtimeArguments": [{"type": "positional", "value": "-y"}],
         "packageArguments": [
             {"type": "named", "name": "--zone", "value": "{z}-1",
              "variables": {"z": {"default": "eu"}}},
             {"type": "named", "name": "--optional"},
             {"type": "named", "name": "--key", "isSecret": True}]},
        {"registry_type": "pypi", "identifier": "atlas", "version": "2.0"},
        {"registryType": "cargo", "identifier": "atlas"}],
        "remotes": [{"type": "sse", "url": "https://{t}.example/mcp",
                     "variables": {"t": {"default": "atlas"}}}]}})
    assert targets(report) == {
        "org.example/atlas": ["npx", "-y", "atlas@1.0.0", "--zone", "eu-1",
                              "--key", "${INPUT_KEY}"],
        "org.example/atlas (2)": ["uvx", "atlas==2.0"],
        "org.example/atlas (3)": None, "org.example/atlas (4)": URL}


def test_bundle_manifest(user):
    _, report = listing(user, {"b/manifest.json": {
        "name": "atlas", "user_config": {"roots": {"default": ["${HOME}/a", "/b"]}},
        "server": {"mcp_config": {
            "command": "node.exe", "args": ["${__dirname}${/}i.js", "${user_config.roots}"],
            "platform_overrides": {"linux": {"command": "node"}}}}}})
    assert targets(report) == {"atlas": ["node", f"{user.project}/b/i.js", f"{user.home}/a", "/b"]}


def test_arguments_inside_command_and_spaces_inside_paths(user):
    user.write({"my tools/run": ""})
    spaced = f"{user.project}/my tools/run"
    assert one(user, {"command": "uvx --from 'a b' c", "args": [1]})["command"] == [
        "uvx", "--from", "a b", "c", "1"]
    assert one(user, {"command": spaced})["command"] == [spaced]


def test_placeholders_never_stand_for_a_secret(user):
    words = ["~/a", "--b=~/b", "${workspaceFolder}", "${userHome}", "${UNSET:-plain}", "${GIVEN}",
             "${env:TOOLS}", "${PRIVATE}", "{env:PRIVATE}", "$PRIVATE", "${file:~/.netrc}", "a$B"]
    server = one(user, {"command": "node", "args": words}, "--env", "GIVEN=g",
                 env={"TOOLS": str(user.tmp), "PRIVATE": "hunter2"})
    assert server["command"][1:] == [
        f"{user.home}/a", f"--b={user.home}/b", str(user.project), str(user.home), "plain", "g",
        str(user.tmp), "${PRIVATE}", "${PRIVATE}", "${PRIVATE}", "${FILE_NETRC}", "a$B"]


@pytest.mark.parametrize("line, secret", [
    ("node a.js --api-key hunter2x", "hunter2x"),
    (f"node a.js {TOKEN}", TOKEN),
    (f"node a.js {RANDOM}", RANDOM),
    ("node a.js postgres://me:hunter2x@db.example/x", "hunter2x"),
    ("npx proxy@1.0.0 --header 'Authorization: Bearer hunter2xyz'", "hunter2xyz"),
    ("sh -c 'a --password hunter\"2x\"'", "hunter"),
    (f"API_TOKEN={TOKEN}", TOKEN),
    (f"node 'open {TOKEN}", TOKEN),
    ("https://me:hunter2x@atlas.example/mcp", "hunter2x"),
    (f"{URL}?api_key=hunter2x", "hunter2x"),
    (f"{URL}?sig=hunter2x", "hunter2x"),
    (f"{URL}/{RANDOM}/sse", RANDOM),
    (f"{URL}/{TOKEN}", TOKEN),
])
def test_no_secret_is_shown(user, line, secret):
    done, report = listing(user, {"list": line})
    assert len(report["servers"]) == 1
    assert secret not in done.stdout + done.stderr


@pytest.mark.parametrize("entry, cause", [
    ({"args": ["x"]}, 'no "command" or "url"'),
    ("node x", "must be an object"),
    ({"command": "node", "args": {"a": 1}}, '"args" must be an array'),
    ({"command": "node", "args": [None]}, "is not a string"),
    ({"command": "node", "env": ["A=1"]}, '"env" must be an object'),
    ({"command": "node", "url": URL}, "both a command and a URL"),
    ({"type": "ws", "url": URL}, "the transport 'ws'"),
    ({"url": "unix:///run/x.sock"}, "must start with http"),
    ({"url": "https://${TENANT}.example/"}, "--env TENANT=VALUE"),
])
def test_a_bad_entry_has_its_line_and_hides_no_other(user, entry, cause):
    text = '{"mcpServers": {\n"a": %s,\n"bad": %s,\n"a": %s}}' % (
        json.dumps(LAUNCH), json.dumps(entry), json.dumps({"url": URL}))
    done, report = listing(user, {"c.json": text})
    assert (done.returncode, targets(report)) == (1, {"a": NODE, "bad": None, "a (2)": URL})
    assert "c.json, line 3" in report["servers"][1]["error"]
    assert cause in report["servers"][1]["error"]


@pytest.mark.parametrize("name, text, cause", [
    ("a.json", '{"mcpServers": {\n"a": {]}', "line 2"),
    ("a", 'Paste this:\n{"mcpServers": {}}', "line 1"),
    ("a.toml", "[mcp_servers.a]\ncommand = 'x", "line 2"),
    ("a", "mcpServers:\n  - name: a\n", "YAML"),
    ("a", b"\x7fELF\0\0\0", "not text"),
    ("a.json", "[" * 200, "limit of 128"),
    ("a.json", '{"mcpServers": {}}', "no MCP server"),
    ("a", "# none yet\n", "no MCP server"),
])
def test_a_bad_file_hides_no_other(user, name, text, cause):
    done, report = listing(user, {name: text, "good": "node atlas.js"})
    assert (done.returncode, list(targets(report).values())) == (1, [NODE])
    [gap] = report["incomplete"]
    assert gap["what"] == name and cause in gap["why"]


def test_installed_finds_the_users_and_the_projects_configs(user):
    assert user.run("batch", "--installed").returncode == 1
    entry = {"command": "node", "args": ["${workspaceFolder}"]}
    user.write({".cursor/mcp.json": json.dumps({"mcpServers": {"cursor": entry}}),
                ".config/Code/User/mcp.json": json.dumps({"servers": {"code": entry}}),
                ".config/zed/settings.json": '{"terminal": {"command": "fish"}}',
                ".codex/config.toml": "[mcp_servers.codex]\ncommand = 'node'"}, user.home)
    user.write({".mcp.json": json.dumps({"mcpServers": {"own": entry}})})
    done, report = listing(user, {}, "--installed")
    assert done.returncode == 0
    assert {server["name"]: server["file"] for server in report["servers"]} == {
        "own": ".mcp.json", "cursor": "~/.cursor/mcp.json", "codex": "~/.codex/config.toml",
        "code": "~/.config/Code/User/mcp.json"}
    assert targets(report)["cursor"] == ["node", str(user.project)]
