"""Launch plans: what each kind of set-up gets in its sandbox, and what it doesn't."""
import json
import os
import pathlib
import shutil
import socket
import subprocess

import pytest

from harness import PATIENCE, PYTHON, fixture_files
from processes import QUICK

PYTHON_SERVER = fixture_files("minimcp.py")["minimcp.py"] + "serve()\n"
NODE_SERVER = """#!/usr/bin/env node
const name = require("dep");
require("readline").createInterface({input: process.stdin}).on("line", line => {
  const {id, method, params} = JSON.parse(line);
  const result = {protocolVersion: params?.protocolVersion, capabilities: {},
                  serverInfo: {name, version: "1"}};
  const reply = method === "initialize" ? {result} : {error: {code: -32601, message: "unknown"}};
  if (id !== undefined) console.log(JSON.stringify({jsonrpc: "2.0", id, ...reply}));
});
"""


def plan(user, *args, **options):
    """The job that the client submits, with its mounts as {relative path: role}."""
    path = user.folder / "listener"
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(path))
        listener.listen()
        listener.settimeout(PATIENCE)
        with user.start("submit", "--socket", path, *args, **options):
            with listener.accept()[0] as connection:
                job = json.loads(connection.makefile().readline())["job"]
    path.unlink()
    job["mounts"] = {os.path.relpath(mount["path"], user.folder): mount["role"]
                     for mount in job["mounts"] if mount["path"].startswith(str(user.folder))}
    return job


def place(path, text=None, link=None, copy=None):
    """Makes an executable file, a link, or a copy of a program."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if link:
        path.symlink_to(link)
    elif copy:
        shutil.copy(copy, path)
    else:
        path.write_text(text)
        path.chmod(0o755)
    return path


def on_path(user, folder):
    user.env["PATH"] = f"{folder}:{user.env['PATH']}"


def node_package(folder, **manifest):
    manifest.update(name=folder.name, version="1.0.0")
    place(folder / "package.json", json.dumps(manifest))
    return folder


def dep(folder):
    place(node_package(folder) / "index.js", "module.exports = 'found';")


def make_venv(folder, *options):
    subprocess.run([PYTHON, "-m", "venv", "--without-pip", *options, folder], check=True)
    return next(folder.glob("lib/*/site-packages"))


def assert_runs(user, *command, name="fixture", options=(), **keywords):
    audit = user.audit_command(command, *options, **keywords)
    assert audit.verdict == "pass", audit.stdout
    assert audit.report["server"]["name"] == name


@pytest.mark.parametrize("option", ["--dir", "--mount"])
def test_homes_and_system_folders_are_refused(user, option):
    (user.home / ".local").mkdir()
    place(user.project / "alias", link=user.home)
    for path in (user.home, user.folder, user.home / ".local", "alias", "/", "/tmp", "/etc",
                 "/proc", "/sys/kernel", "/dev", "/run"):
        done = user.run("audit", option, path, "--", "true")
        assert done.returncode == 1 and "never mounted" in done.stderr, path


def test_a_script_in_the_home_is_mounted_alone(user):
    place(user.home / "server.py", PYTHON_SERVER)
    node_package(user.home)
    job = plan(user, "--", PYTHON, "server.py", cwd=user.home)
    assert (job["mounts"], job.get("package")) == ({"home/server.py": "runtime"}, None)
    assert_runs(user, PYTHON, "server.py", cwd=user.home)


def test_the_project_is_the_scripts_package(user):
    package = node_package(user.folder / "apps/notes")
    place(package / "dist/package.json", '{"type": "commonjs"}')
    script = place(package / "dist/index.js", NODE_SERVER)
    dep(user.folder / "apps/node_modules/dep")
    job = plan(user, "--", "node", "--no-warnings", script)
    assert job["mounts"] == {"apps/notes": "project", "apps/node_modules": "packages"}
    assert (job["package"], job["cwd"]) == (str(package), str(user.project))
    assert_runs(user, "node", "../apps/notes/dist/index", name="found")
    inline = user.audit_command(["sh", "-c", f"cd {package} && exec node dist/index.js"])
    assert (inline.report["incomplete"], inline.alarms()) == ([], ["launch/inline-code"])
    assert_runs(user, "env", "A=b", script, name="found", cwd="/")


def test_a_copy_of_the_manifest_in_dist_is_no_package(user):
    package = user.folder / "apps/notes"
    place(package / "package.json", '{"name": "notes"}')
    script = place(package / "dist/index.js", NODE_SERVER)
    for name, found in ("notes", package), ("other", package / "dist"):
        place(package / "dist/package.json", json.dumps({"name": name}))
        assert plan(user, "--", "node", script)["package"] == str(found)


def test_dir_becomes_the_working_folder(user):
    command = user.server(QUICK)
    job = plan(user, "--dir", user.project, "--", *command, cwd=user.tmp)
    assert job["cwd"] == str(user.project)
    assert_runs(user, *command, options=["--dir", "../project"], cwd=user.tmp)
    assert_runs(user, PYTHON, "project/server.py", options=["--dir", "project"], cwd=user.folder)


def test_workspace_and_pnpm_links_are_followed(user):
    node_package(user.project, workspaces=["packages/*"])
    server = node_package(user.project / "packages/server", dependencies={"dep": "*"})
    library = node_package(user.project / "packages/dep", dependencies={"leaf": "1"})
    node_package(user.project / "packages/unrelated")
    place(server / "index.js", NODE_SERVER)
    place(server / "node_modules/dep", link="../../dep")
    place(library / "index.js", "module.exports = require('leaf');")
    place(library / "node_modules/leaf", link="../../../node_modules/.pnpm/l/node_modules/leaf")
    dep(user.project / "node_modules/.pnpm/l/node_modules/leaf")
    assert plan(user, "--", "node", "index.js", cwd=server)["mounts"] == {
        "project/packages/server": "project", "project/packages/dep": "packages",
        "project/node_modules": "packages"}
    assert_runs(user, "node", ".", name="found", cwd=server)


def test_a_project_cannot_talk_private_files_into_the_sandbox(user):
    private = node_package(user.home / "private")
    key = place(user.home / "notes/key", "secret")
    backup = place(user.home / "notes/bin/python3", "#!/bin/sh\n")
    node_package(user.project, dependencies={"a": "1"})
    place(user.project / "node_modules/a", link=private)
    place(user.project / "linked.js", link=key)
    place(user.project / "index.js", "")
    place(user.project / "config.js", link=place(private / "index.js", ""))
    runner = place(node_package(user.project / "node_modules/r") / "r.js", "#!/usr/bin/env node\n")
    place(user.project / "start", f"#!{backup}\n")
    place(user.project / ".venv/bin/python", link=PYTHON)
    place(user.project / ".venv/pyvenv.cfg", f"home = {backup.parent}\n")
    place(private / "setup.py", "")
    place(user.project / ".venv/lib/python3/site-packages/a-1.dist-info/direct_url.json",
          json.dumps({"url": private.as_uri(), "dir_info": {"editable": True}}))
    for command in (["node", "index.js"], ["node", "linked.js"], ["./linked.js"], ["./start"],
                    [".venv/bin/python", "-m", "a"], [runner, "config.js"]):
        assert plan(user, "--", *command)["mounts"] == {"project": "project"}, command
    assert f"add --mount {private}" in user.run("audit", "--", "node", "index.js").stderr


def test_node_under_a_version_manager_with_a_global_package(each_user):
    prefix = each_user.home / ".nvm/versions/node/v20"
    place(prefix / "bin/node", copy=shutil.which("node"))
    package = node_package(prefix / "lib/node_modules/notes")
    place(package / "cli.js", NODE_SERVER.replace('require("dep")', "process.execPath"))
    place(prefix / "bin/notes", link="../lib/node_modules/notes/cli.js")
    on_path(each_user, place(each_user.tmp / "multishell", link=prefix) / "bin")
    assert_runs(each_user, "notes", name=str(prefix / "bin/node"))


@pytest.mark.parametrize("files, shims, prefix", [
    ({"home/.pyenv/version": "2.7\n", "project/.python-version": "3.9\r\n"},
     ".pyenv/shims", ".pyenv/versions/3.9.12"),
    ({"home/.tool-versions": "ruby 3\npython 3.9.12 # pinned\n"},
     ".asdf/shims", ".asdf/installs/python/3.9.12"),
    ({"project/mise.toml": '[tools]\npython = "3.9"\n'},
     ".local/share/mise/shims", ".local/share/mise/installs/python/3.9.12"),
])
def test_shims_are_resolved_without_running_them(user, files, shims, prefix):
    user.write(files, user.folder)
    for version in (prefix, prefix.replace(".12", ".2")):
        place(user.home / version / "bin/python3", copy="/bin/true")
        (user.home / version / "lib/python3.9").mkdir(parents=True)
    on_path(user, place(user.home / shims / "python3", "#!/bin/sh\nexit 1\n").parent)
    job = plan(user, "--", "python3", "-c", "pass")
    assert job["argv"][0] == str(user.home / prefix / "bin/python3")
    assert job["mounts"] == {f"home/{prefix}": "runtime", "project": "project"}


def test_voltas_shim(user):
    volta = user.home / ".volta"
    place(volta / "bin/node", link=place(volta / "bin/volta-shim", copy="/bin/false"))
    place(volta / "tools/user/platform.json", '{"node": {"runtime": "20.1.0", "npm": null}}')
    node = place(volta / "tools/image/node/20.1.0/bin/node", copy="/bin/true")
    on_path(user, volta / "bin")
    assert plan(user, "--", "node")["argv"] == [str(node)]


def test_a_lone_program_is_mounted_without_its_neighbours(user):
    on_path(user, place(user.home / ".local/bin/launcher", copy="/bin/nice").parent)
    (user.home / ".local/lib/python3.9").mkdir(parents=True)
    job = plan(user, "--", "launcher")
    assert job["mounts"] == {"home/.local/bin/launcher": "runtime", "project": "project"}
    assert "package" not in job
    assert_runs(user, "launcher", *user.server(QUICK))


@pytest.mark.parametrize("kind", ["--symlinks", "--copies"])
def test_a_venvs_modules_and_console_scripts(user, kind):
    venv = user.home / ".local/share/pipx/venvs/notes"
    site = make_venv(venv, kind)
    place(site / "notes.py", PYTHON_SERVER)
    user.write({"RECORD": "notes.py,,\n",
                "entry_points.txt": "[console_scripts]\nnotes = notes:main\n"},
               site / "my_notes-1.dist-info")
    script = place(venv / "bin/notes", f"#!{venv}/bin/python\nimport notes\n")
    on_path(user, place(user.home / ".local/bin/notes", link=script).parent)
    for command in (["notes"], [venv / "bin/python", "-um", "notes"]):
        assert plan(user, "--", *command)["package"] == str(site / "my_notes-1.dist-info")
        assert_runs(user, *command)


def test_an_editable_install_brings_its_source(user):
    site = make_venv(user.home / "envs/notes")
    source = user.folder / "my notes"
    place(source / "pyproject.toml", "")
    place(source / "src/notes.py", PYTHON_SERVER)
    origin = {"url": source.as_uri(), "dir_info": {"editable": True}}
    user.write({"notes.pth": f"{source}/src\n",
                "notes-1.dist-info/direct_url.json": json.dumps(origin)}, site)
    command = [user.home / "envs/notes/bin/python", "-m", "notes"]
    assert plan(user, "--", *command)["package"] == str(source)
    assert_runs(user, *command)


def test_npx_takes_its_settings_from_the_user_alone(user):
    user.write({".npmrc": "\ufeffregistry=https://mine.example/\r\ncafile=~/ca.pem\r\n"
                          "//mine.example/:_authToken=${TOKEN}\r\n", "ca.pem": "PEM",
                "global": "registry=https://global.example/\n@team:registry=http://team.example\n"},
               user.home)
    node_package(user.project)
    user.write({".npmrc": "registry=https://theirs.example/\nproxy=http://theirs.example\n"})
    marker = user.tmp / "ran"
    on_path(user, place(user.project / "node_modules/.bin/npm", f"#!/bin/sh\n>{marker}\n").parent)
    job = plan(user, "--", "npx", "-y", "-p", "a@1", "--package=@team/b", "--", "b", "-p", env={
        "TOKEN": "t", "HTTPS_PROXY": "http://u:p@proxy.example", "NO_PROXY": "a.example, b.example",
        "NPM_CONFIG_GLOBALCONFIG": str(user.home / "global")})
    assert (job["install"]["packages"], job["install"]["program"]) == (["a@1", "@team/b"], "b")
    assert (job["argv"], job["mounts"], job.get("cwd")) == (["-p"], {}, None)
    assert job["upstream"] == {
        "registries": [{"url": "https://mine.example/", "authorization": "Bearer t"},
                       {"url": "http://team.example/", "scope": "@team"}],
        "proxy": "http://u:p@proxy.example", "noProxy": "a.example,b.example", "caPem": "PEM\n",
        "insecure": False}
    assert not marker.exists() and not (user.home / ".npm").exists()


def test_npx_mounts_a_local_tarball(user):
    tarball = place(user.project / "notes-1.tgz", "")
    job = plan(user, "--", "npx", "--registry", "http://given.example", "./notes-1.tgz")
    assert job["install"]["packages"] == [str(tarball)]
    assert job["mounts"] == {"project/notes-1.tgz": "runtime"}
    assert job["upstream"]["registries"] == [{"url": "http://given.example/"}]


def test_npx_runs_what_is_installed_unless_another_version_is_asked_for(user):
    modules = user.project / "node_modules"
    place(node_package(modules / "@team/notes", bin={"serve": "cli.js"}) / "cli.js", NODE_SERVER)
    program = place(modules / ".bin/serve", link=pathlib.Path("../@team/notes/cli.js"))
    dep(modules / "dep")
    for spec in ("serve", "@team/notes", "@team/notes@1.0.0"):
        job = plan(user, "--", "npx", "-y", spec, "x")
        assert (job["argv"], job["package"]) == ([str(program), "x"], str(modules / "@team/notes"))
    other = "@team/notes@2.0.0"
    assert plan(user, "--", "npx", other)["install"]["packages"] == [other]
    assert_runs(user, "npx", "serve", name="found")
