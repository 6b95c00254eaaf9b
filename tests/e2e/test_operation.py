"""Running mcpassayd as a service: its config, signals, log and figures."""
import json
import os
import re
import signal
import socket

import pytest

from daemons import states, submit, submit_listing
from harness import PATIENCE, REPO, SHORT_TIMEOUT, Audit
from processes import HOLD, QUICK, STUCK, alive, once_holding, once_serving, release, until


@pytest.mark.parametrize("line, cause", [
    ("wrokers = 2", "no setting 'wrokers'"), ("workers 2", "KEY = VALUE"),
    ("workers = two", "not a whole number"), ("workers =", "has no value"),
    ("keep-for = 1w", "keep-for"), ("keep-size = 2G", "set twice"),
    ("version = 2", "only version 1"),
    ("live-network = maybe", "not yes or no"), ("live-hosts = a.example/x", "not a host"),
    ("admin-group = no-such-group", "no group"), ("proxy = http://a:b@proxy.example", "password")])
def test_a_fault_in_the_config_names_its_line(user, line, cause):
    user.write({"config": f"# Limits\r\nkeep-size = 1G\r\n\r\n{line}\r\n"})
    done = user.run("--config", "config", "--socket", "socket", program="mcpassayd")
    assert done.returncode == 1 and "config: line 4: " in done.stderr and cause in done.stderr
    assert not (user.project / "socket").exists()


def test_the_sample_config_is_valid_with_every_setting_in_use(user):
    sample = (REPO / "container/mcpassayd.conf").read_text()
    in_use, count = re.subn(r"(?m)^#(?=[a-z-]+ = )", "", sample.replace("= mcpassay-admin", "= 0"))
    user.write({"config": in_use})
    done = user.run("--config", "config", "--check", program="mcpassayd")
    assert count > 20 and (done.returncode, done.stderr) == (0, "")


def test_a_reload_changes_the_workers(user, start_daemon):
    daemon = start_daemon(user, config="\ufeffWorkers = '1'  # for now", workers=None)
    first, second = submit(user, STUCK), submit(user, STUCK)
    assert states(user) == {first: "running", second: "queued"}
    daemon.config.write_text("workers=2", "utf-16")
    daemon.process.send_signal(signal.SIGHUP)
    until(lambda: states(user)[second] == "running")


def test_sigterm_drains(user, start_daemon):
    daemon = start_daemon(user)
    running = submit(user, HOLD + "tool(name='nap')(lambda arguments: hold())")
    queued, with_secret = submit_listing(user), submit(user, QUICK, "--env", "HOME")
    holding = once_holding(daemon.pid)
    daemon.process.terminate()
    until(lambda: daemon.log("draining"))
    assert "stopping" in user.run("submit", "--listing", "listing.json").stderr
    release(holding)
    assert daemon.wait(timeout=PATIENCE) == 0 and not os.path.exists(daemon.socket)
    assert [(line["job"], line["state"]) for line in daemon.log("job")] == [
        (running, "done"), (with_secret, "done")]
    start_daemon(user)
    assert user.run("wait", queued).returncode == 0 == user.run("report", running).returncode


def test_a_job_that_outlasts_the_drain_runs_again(user, start_daemon):
    daemon = start_daemon(user, config="drain-timeout = 0.1")
    source = "tool(name='nap')(lambda _: time.sleep(0 if os.path.exists('gate') else 600) or 'up')"
    with user.start("audit", "--json", "--call-timeout=600", "--", *user.server(source)) as client:
        started = once_serving(daemon.pid)
        daemon.process.terminate()
        assert daemon.wait(timeout=PATIENCE) == 0 and not alive(started)
        user.write({"gate": ""})
        start_daemon(user)
        assert json.load(client.stdout)["verdict"] == "pass"


def test_socket_activation_and_readiness(user, start_daemon):
    with socket.socket(socket.AF_UNIX) as listener, \
            socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        listener.bind(str(user.folder / "socket"))
        listener.listen()
        manager.bind(str(user.folder / "notify"))
        manager.settimeout(PATIENCE)
        with user.start("status", "--socket", user.folder / "socket") as early:
            daemon = start_daemon(user, stdin=listener, env={
                "NOTIFY_SOCKET": manager.getsockname(), "LISTEN_FDS": "1"},
                through=["sh", "-c", 'LISTEN_PID=$$ exec "$@" 3<&0 </dev/null', "sh"])
            assert manager.recv(100) == b"READY=1" and "workers: 1" in early.stdout.read()
        assert user.run("wait", submit_listing(user)).returncode == 0
        daemon.stop()
        assert manager.recv(100) == b"STOPPING=1" and os.path.exists(daemon.socket)


def test_the_log_has_a_line_for_each_job_and_call(user, start_daemon):
    daemon = start_daemon(user)
    job = submit(user, """
        tool(name="fine\\n{\\x1b")(lambda arguments: time.sleep(0.1) or "hello")
        tool(name="sad")(lambda arguments: {"isError": True, "content": []})
        tool(name="stuck")(lambda arguments: time.sleep(600))
        """, f"--call-timeout={SHORT_TIMEOUT}")
    audit = Audit(user.run("wait", "--json", job))
    assert all(json.loads(line)["time"] for line in daemon.log_file.read_text().splitlines())
    calls = {line["tool"]: line for line in daemon.log("call")}
    assert {name: line["outcome"] for name, line in calls.items()} == {
        "fine\n{\x1b": "succeeded", "sad": "failed", "stuck": "timeout"}
    assert 100 <= calls["fine\n{\x1b"]["durationMs"] < calls["stuck"]["durationMs"]
    assert {(line["job"], line["uid"]) for line in calls.values()} == {(job, os.geteuid())}
    [line] = daemon.log("job")
    assert (line["job"], line["state"], line["verdict"]) == (job, "done", audit.verdict)
    assert line["label"].endswith("server.py") and line["durationMs"] > 1000 * SHORT_TIMEOUT


def test_a_log_that_nobody_reads_stops_nothing(user):
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    with pytest.raises(BlockingIOError):
        while True:
            os.write(writer, b"\n" * 4096)
    os.set_blocking(writer, True)
    user.env["MCPASSAY_SOCKET"] = str(user.folder / "socket")
    with user.start(program="mcpassayd", stderr=writer) as daemon, open(reader) as log:
        os.close(writer)
        try:
            until(lambda: user.run("status").returncode == 0)
            assert user.run("wait", submit_listing(user)).returncode == 0
            os.read(reader, 2**20)
        finally:
            daemon.terminate()
        assert json.loads(log.readline())["linesDropped"] == 2


def test_status_as_prometheus_text(user, start_daemon):
    start_daemon(user)
    user.run("wait", submit_listing(user))
    for _ in range(3):
        submit(user, STUCK)
    lines = user.run("status", "--prometheus").stdout.splitlines()
    samples = dict(line.split() for line in lines if not line.startswith("#"))
    typed = {line.split()[2] for line in lines if line.startswith("# TYPE")}
    assert {name.split("{")[0] for name in samples} == typed
    assert [samples[f"mcpassay_{name}"] for name in (
        "workers", "jobs_running", "jobs_queued", "jobs_kept", 'jobs_ended_total{state="done"}',
        f'user_jobs_queued{{uid="{os.geteuid()}"}}')] == ["1", "1", "2", "1", "1", "2"]
