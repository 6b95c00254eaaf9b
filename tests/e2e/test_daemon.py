"""mcpassayd, through the client and through its socket."""
import json
import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from daemons import connect, states, submit
from harness import NOBODY, PATIENCE, Audit
from processes import QUICK, STUCK, alive, once_serving, until


def test_every_route_gives_the_same_report(each_user, start_daemon):
    alone = each_user.audit(QUICK)
    start_daemon(each_user)
    assert alone.verdict == "pass" and each_user.audit(QUICK).stdout == alone.stdout
    job = submit(each_user, QUICK)
    for command in ("wait", "wait", "report"):
        audit = Audit(each_user.run(command, "--json", job))
        assert (audit.status, audit.stdout) == (0, alone.stdout)
    assert list(states(each_user).values()) == ["done", "done"]
    assert each_user.run("doctor").returncode == 0


def test_jobs_queue_and_can_be_cancelled(user, start_daemon):
    daemon = start_daemon(user)
    first, second = submit(user, STUCK), submit(user, STUCK)
    started = once_serving(daemon.pid)
    assert states(user) == {first: "running", second: "queued"}
    status = json.loads(user.run("status", "--json").stdout)
    assert (status["workers"], status["running"], status["queued"]) == (1, 1, 1)
    assert "no report yet" in user.run("report", first).stderr
    for job in (second, first):
        assert user.run("cancel", job).stdout.split()[:2] == [job, "cancelled"]
        audit = Audit(user.run("wait", "--json", job))
        assert (audit.status, audit.verdict) == (1, "incomplete")
    assert not alive(started)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_an_audit_ends_with_its_client(user, start_daemon, stop):
    daemon = start_daemon(user)
    with user.start("audit", "--call-timeout=600", "--", *user.server(STUCK)) as client:
        started = once_serving(daemon.pid)
        client.send_signal(stop)
    assert stop == signal.SIGKILL or (client.returncode == 1 and not alive(started))
    until(lambda: list(states(user).values()) == ["cancelled"])
    assert not alive(started)


@pytest.mark.parametrize("victim, stop", [("daemon", signal.SIGINT), ("daemon", signal.SIGKILL),
                                          ("auditor", signal.SIGKILL)])
def test_a_death_makes_the_audit_incomplete(user, start_daemon, victim, stop):
    daemon = start_daemon(user)
    with user.start("audit", "--json", "--call-timeout=600", "--reconnect-timeout=0", "--",
                    *user.server(STUCK)) as client:
        started = once_serving(daemon.pid)
        os.kill(daemon.pid if victim == "daemon" else started[1], stop)
        assert json.load(client.stdout)["verdict"] == "incomplete"
    assert client.returncode == 1
    until(lambda: not alive(started))
    if victim == "daemon":
        daemon.wait(timeout=PATIENCE)
        assert (user.folder / "socket").exists() == (stop == signal.SIGKILL)
        start_daemon(user)
    assert user.audit(QUICK).verdict == "pass"


def test_a_second_daemon_takes_nothing_over(user, start_daemon):
    start_daemon(user, "--state-dir", user.folder / "state")
    user.write({"file": "kept"})
    for options, cause in [([], "already answers"), (["--socket", "file"], "not a socket"),
                           (["--socket", "other", "--state-dir", "../state"], "another daemon"),
                           (["--workers", "0"], "--workers"), (["--bogus"], "unknown option")]:
        done = user.run(*options, program="mcpassayd")
        assert done.returncode == 1 and cause in done.stderr
    assert (user.project / "file").read_text() == "kept"
    assert user.run("status").returncode == 0


def test_a_socket_that_is_about_to_close_stops_no_daemon(user, start_daemon):
    with socket.socket(socket.AF_UNIX) as lingering, ThreadPoolExecutor() as pool:
        lingering.bind(str(user.folder / "socket"))
        lingering.listen()
        starting = pool.submit(start_daemon, user)
        lingering.accept()[0].close()
        lingering.close()
        starting.result()
    assert user.run("status").returncode == 0


def test_users_see_only_their_own_jobs(make_user, start_daemon):
    root, other = make_user(0), make_user(NOBODY)
    start_daemon(root)
    other.env["MCPASSAY_SOCKET"] = root.env["MCPASSAY_SOCKET"]
    theirs, ours = submit(other, QUICK), submit(root, STUCK)
    assert other.run("wait", theirs).returncode == 0
    assert list(states(other)) == [theirs] and list(states(root)) == [theirs, ours]
    for command in ("wait", "report", "cancel"):
        assert "you have no job" in other.run(command, ours).stderr
    assert states(root)[ours] == "running"


def test_an_ordinary_users_daemon_serves_only_them(make_user, start_daemon):
    owner, root = make_user(NOBODY), make_user(0)
    start_daemon(owner)
    with connect(owner) as connection:
        assert "serves only" in json.loads(connection.makefile().readline())["message"]
    assert "belongs to uid" in root.run("jobs", "--socket", owner.folder / "socket").stderr


def test_bad_clients_cost_only_their_own_connection(user, start_daemon):
    daemon = start_daemon(user)
    descriptors = daemon.descriptors()
    unsandboxed = {"command": ["true"], "argv": ["/bin/true"], "probe": "all", "sandboxed": False}
    with connect(user) as stalled:
        stalled.sendall(b'{"version":')
        for request, cause in [
                (b"\xff\x00\n", "not JSON"),
                (b" " * (2**20 + 1), "over the limit"),
                ({"version": 2, "type": "status"}, "version 2"),
                ({"version": 1, "type": "dance"}, "no request 'dance'"),
                ({"version": 1, "type": "wait"}, 'no "id"'),
                ({"version": 1, "type": "submit", "job": 3}, "not an object"),
                ({"version": 1, "type": "submit", "job": unsandboxed}, "outside the sandbox")]:
            with connect(user) as connection:
                connection.sendall(request if isinstance(request, bytes)
                                   else json.dumps(request).encode() + b"\n")
                assert cause in json.loads(connection.makefile().readline())["message"]
        assert user.audit(QUICK).verdict == "pass"
    until(lambda: daemon.descriptors() <= descriptors)
