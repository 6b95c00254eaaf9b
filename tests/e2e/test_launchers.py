"""Commands whose server the sandbox can't hold, or can't download."""
import pytest

from harness import PYTHON


def launcher_reasons(audit):
    return [reason["why"] for reason in audit.report.get("incomplete", [])
            if reason["what"] == "launcher"]


def stand_in(user, name, code):
    user.write({f"bin/{name}": f"#!{PYTHON}\n{code}\n"})
    (user.project / "bin" / name).chmod(0o755)
    return {"PATH": f"{user.project}/bin:{user.env['PATH']}"}


@pytest.mark.parametrize("name, command", [
    ("docker", ["docker", "run", "-i", "--rm", "images.example/notes"]),
    ("podman", ["env", "-u", "A", "B=c", "timeout", "5", "podman", "run", "notes"]),
    ("ssh", ["bash", "-lc", "cd /tmp && A='b c' exec \"ssh\" host.example notes"]),
    ("sudo", ["sudo", "node", "server.js"]),
])
def test_a_launcher_that_leaves_the_sandbox_is_never_started(user, name, command):
    audit = user.audit_command(command, env=stand_in(user, name, "exit('it was started')"))
    [why] = launcher_reasons(audit)
    assert why.startswith(name) and "can't be sandboxed" in why
    assert audit.verdict != "pass" and "it was started" not in audit.stdout


def test_a_launchers_name_as_an_argument_is_no_obstacle(user):
    user.server("tool(name='echo')(lambda arguments: None)")
    code = f"command -v docker >/dev/null; {PYTHON} server.py docker 'a; ssh b' # ; sudo"
    assert user.audit_command(["sh", "-c", code]).coverage() == {"echo": "succeeded"}


@pytest.mark.parametrize("code, explained", [
    ("import socket; socket.gethostbyname('packages.example'); exit(1)", 1), ("exit(1)", 0)])
def test_a_runner_that_wanted_the_network_is_explained(user, code, explained):
    audit = user.audit_command(["bunx", "notes@1.0.0"], env=stand_in(user, "bunx", code))
    assert audit.report["incomplete"]
    assert sum("tried to use the network" in why for why in launcher_reasons(audit)) == explained
