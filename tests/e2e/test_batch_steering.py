"""What a stranger's config may and may not choose for a package runner."""
import json
import shlex
import shutil

import pytest

from harness import PYTHON
from index import Index

UVX = f"uvx --python {PYTHON}"
PIPX = f"pipx run --python {PYTHON}"


@pytest.fixture
def index(user):
    with Index() as server:
        user.env.update(UV_DEFAULT_INDEX=server.simple, PIP_INDEX_URL=server.simple,
                        npm_config_registry=server.url)
        yield server


def batch(user, command):
    """Gives all that it says. The index has no packages, so no audit is complete."""
    for program in {"npx", "uvx", "pipx"} & set(command.split()):
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")
    user.write({"mcp.json": json.dumps({"mcpServers": {"notes": {"command": command}}})})
    done = user.run("batch", "--json", "mcp.json")
    assert done.returncode == 1
    return done.stdout + done.stderr


@pytest.mark.parametrize("command", [
    "npx --userconfig=./theirs notes@1.0.0",
    "npx --no-strict-ssl notes@1.0.0",
    "npx --proxy http://proxy.example notes@1.0.0",
    f"{UVX} --config-file ./theirs notes==1.0",
    f"UV_CONFIG_FILE=./theirs {UVX} notes==1.0",
    f"env UV_INSECURE_HOST=packages.example {UVX} notes==1.0",
    f"{UVX} --allow-insecure-host packages.example notes==1.0",
    f"{UVX} --find-links ~/.ssh notes==1.0",
    f"{PIPX} --pip-args=--cer=./theirs notes==1.0",
    f"{PIPX} --pip-args=--proxy=http://proxy.example notes==1.0",
    f"PIP_TRUSTED_HOST=packages.example {PIPX} notes==1.0",
])
def test_it_may_not_choose_what_is_trusted(user, index, command):
    user.write({"theirs": ""})
    (user.home / ".ssh").mkdir()
    assert "a config may not choose" in batch(user, command)
    assert index.requests == []


@pytest.mark.parametrize("command", [
    "npx --registry URL notes@1.0.0 --cafile its-own",
    f"{UVX} --index-url URL notes==1.0 --config-file its-own",
    f"{PIPX} --pip-args=--pre --index-url URL notes==1.0 --proxy its-own",
])
def test_it_may_choose_an_index_and_the_servers_own_options(user, index, command):
    with Index() as chosen:
        assert "may not choose" not in batch(user, command.replace("URL", chosen.simple))
    assert chosen.requests and not index.requests


@pytest.mark.parametrize("command", [
    "./tools/uvx notes==1.0",
    "./tools/pipx run notes==1.0",
    "uv tool run notes==1.0",
    "pipx run --python ./tools/python3 notes==1.0",
    "pipx run --python on-path notes==1.0",
    "uvx --python on-path notes==1.0",
])
def test_it_gets_no_program_run_on_the_host(user, index, command):
    mark = user.tmp / "ran"
    script = f"#!/bin/sh\ntouch {mark}\n"
    user.write({"tools/uvx": script, "tools/uv": script, "tools/python3": script,
                "tools/pipx": f"#!{user.project}/tools/python3\n"})
    user.write({"bin/on-path": script}, user.home)
    user.env["PATH"] += f":{user.home}/bin"
    if command.startswith("uv "):
        user.env["PATH"] = f"tools:{user.env['PATH']}"
    for path in [*user.project.glob("tools/*"), user.home / "bin/on-path"]:
        path.chmod(0o755)
    said = batch(user, command)
    assert not mark.exists()
    assert "a config may not choose" in said


def test_it_may_name_a_version_managers_runner_by_its_path(user, index):
    if not shutil.which("uv"):
        pytest.skip("uv is not installed")
    folder = user.home / ".local/bin"
    folder.mkdir(parents=True)
    (folder / "uv").symlink_to(shutil.which("uv"))
    assert "may not choose" not in batch(user, f"{folder}/uv tool run --python {PYTHON} notes==1.0")
    assert index.requests


@pytest.mark.parametrize("form", ["{uvx} --index corp={url}", "env UV_INDEX=corp={url} {uvx}"])
def test_an_index_of_its_own_gets_no_credential_by_its_name(user, index, form):
    user.env.update(UV_INDEX_CORP_USERNAME="me", UV_INDEX_CORP_PASSWORD="real-index-password")
    with Index() as chosen:
        command = form.format(uvx=UVX, url=chosen.simple) + " notes==1.0"
        assert "your UV_INDEX_CORP_PASSWORD is not sent" in batch(user, command)
        assert {authorization for _, _, authorization in chosen.requests} == {None}
        user.audit_command(shlex.split(command))
        assert chosen.requests[-1][2].startswith("Basic ")
