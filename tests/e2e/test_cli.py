"""The client by itself: usage, output, and what becomes of its worker."""
import json
import shutil
import signal

import pytest

from harness import PATIENCE
from processes import QUICK, STUCK, alive, once_serving, until


@pytest.mark.parametrize("line, cause", [
    ("", "no command"),
    ("adit", "unknown command 'adit'"),
    ("audit", "no server to audit"),
    ("audit node s.js", "put -- before"),
    ("audit --jso -- s", "unknown option --jso"),
    ("audit --json=1 -- s", "--json takes no value"),
    ("audit --output -- s", "--output needs a value"),
    ("audit --format xml -- s", "'xml' is not text or json"),
    ("audit --probe some -- s", "'some' is not none"),
    ("audit --timeout 0 -- s", "--timeout: '0' is not a number of seconds"),
    ("audit --env UNSET_NAME -- s", "'UNSET_NAME' is not set"),
    ("audit --canary A=b -- s", "takes no value"),
    ("audit --allow-host https://a.example/ -- s", "not a host name"),
    ("audit --command s -- s", "not both"),
    ("audit --arg a -- s", "--arg needs --command"),
    ("audit --dir missing -- s", "missing: No such file"),
    ("audit --output missing/report -- s", "cannot write missing/report"),
    ("audit --socket missing -- s", "no daemon answers at missing"),
    ("audit --no-sandbox --socket s -- s", "never goes to a daemon"),
    ("audit -- npx -c ls", "npx's option -c is not supported"),
    ("submit --no-sandbox -- s", "not an option of submit"),
    ("wait", "needs a job's id"),
    ("\033[2J", "\\x1b[2J"),
])
def test_wrong_input_exits_1_and_names_the_cause(user, line, cause):
    done = user.run(*line.split())
    assert (done.returncode, done.stdout) == (1, "")
    assert cause in done.stderr


def test_help_and_version(user):
    assert "--call-timeout SECONDS" in user.run("--help").stdout
    assert "--call-timeout" not in user.run("jobs", "--help").stdout
    for program in ("mcpassay", "mcpassayd"):
        done = user.run("--version", program=program)
        assert (done.returncode, done.stdout.split()[0]) == (0, program)


def test_output_replaces_a_file_only_with_a_report(user):
    command = user.server(QUICK)
    report = user.folder / "report"
    report.write_text("old " * 10000)
    assert user.run("audit", "--output", report, "--dir", "missing", "--", *command).returncode == 1
    assert report.read_text() == "old " * 10000
    done = user.run("audit", "--format=json", "--output", report, "--command", command[0],
                    "--arg", command[1])
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert json.loads(report.read_text())["verdict"] == "pass"


def test_a_report_that_cannot_be_written_is_no_success_and_is_not_lost(user):
    done = user.run("audit", "--json", "--output", "/dev/full", "--", *user.server(QUICK))
    assert done.returncode == 1 and "No space left" in done.stderr
    assert json.loads(done.stdout)["tools"]


def test_progress_goes_to_a_terminal_escaped(user):
    command = user.server('tool(name="a\\x1b]0;b")(lambda arguments: None)')
    _, shown = user.run_on_terminal("audit", "--", *command, streams=["stderr"])
    assert "call: a\\x1b]0;b" in shown and "\x1b]" not in shown


@pytest.mark.parametrize("command", ["no-such-program", "./missing"])
def test_a_missing_command_is_incomplete(user, command):
    audit = user.audit_command([command])
    assert (audit.status, audit.verdict) == (1, "incomplete")
    assert command in audit.stdout


@pytest.mark.parametrize("worker, cause", [
    (None, "cannot start"),
    ("exit 0", "exited with status 0"),
    ("kill -SEGV $$", "SIGSEGV"),
    ("echo noise >&3", "not JSON"),
    ("""echo '{"version":1,"type":"result","verdict":"pass"}' >&3""", "makes no sense"),
])
def test_a_worker_that_gives_no_report_is_incomplete(user, worker, cause):
    shutil.copy(user.programs / "mcpassay", user.tmp)
    user.programs = user.tmp
    if worker:
        user.write({"mcpassay-worker": f"#!/bin/sh\nread -r job <&3\n{worker}\n"}, user.tmp)
        (user.tmp / "mcpassay-worker").chmod(0o755)
    audit = user.audit(QUICK)
    assert (audit.status, audit.verdict) == (1, "incomplete")
    assert cause in audit.stdout


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_stopping_the_client_leaves_nothing_behind(each_user, stop):
    command = each_user.server(STUCK)
    with each_user.start("audit", "--json", "--call-timeout=600", "--", *command) as client:
        started = once_serving(client.pid)
        client.send_signal(stop)
        client.wait(timeout=PATIENCE)
        if stop == signal.SIGKILL:
            until(lambda: not alive(started))
        else:
            assert client.returncode == 1 and not alive(started)
            assert json.load(client.stdout)["verdict"] == "incomplete"
    assert not list(each_user.tmp.iterdir())


def test_no_sandbox_ignores_the_daemons_variable(user):
    audit = user.audit(QUICK, "--no-sandbox", env={"MCPASSAY_SOCKET": "/nonexistent"})
    assert audit.report["isolation"]["sandboxed"] is False
    assert audit.coverage() == {"greet": "skipped"}


def test_doctor_prints_its_checks(each_user):
    done = each_user.run("doctor", "--json")
    result = json.loads(done.stdout)
    assert (done.returncode, result["ok"]) == (0, True)
    assert f"[ok] {result['checks'][0]['name']}" in each_user.run("doctor").stdout
