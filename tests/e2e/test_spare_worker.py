"""The worker that the daemon starts ahead of a job, and the clean-up that nobody waits for."""
import datetime
import os
import shutil
import signal

import pytest

from daemons import LISTING, states, submit
from harness import PATIENCE
from processes import QUICK, STUCK, alive, children, command_line, once_serving, until


def spare_of(daemon, *others):
    return until(lambda: [pid for pid in children(daemon.pid) if pid not in others
                          and command_line(pid).endswith(b"mcpassay-worker\0")])[0]


def with_worker(user, script):
    """Gives the user programs of their own, with a shell script for the worker."""
    for name in ("mcpassay", "mcpassayd"):
        shutil.copy(user.programs / name, user.tmp)
    user.write({"mcpassay-worker": f"#!/bin/sh\nREAL={user.programs}/mcpassay-worker\n{script}\n"},
               user.tmp)
    (user.tmp / "mcpassay-worker").chmod(0o755)
    user.programs = user.tmp


def test_a_spare_runs_one_job_and_is_replaced(user, start_daemon):
    daemon = start_daemon(user)
    first = spare_of(daemon)
    job = submit(user, STUCK)
    assert once_serving(daemon.pid)[0] == first
    second = spare_of(daemon, first)
    user.run("cancel", job)
    assert alive([first, second]) == [second]
    submit(user, STUCK)
    assert once_serving(daemon.pid)[0] == second


@pytest.mark.parametrize("cause", ["death", "reload"])
def test_a_spare_is_replaced_after(user, start_daemon, cause):
    daemon = start_daemon(user)
    first = spare_of(daemon)
    os.kill(*((first, signal.SIGKILL) if cause == "death" else (daemon.pid, signal.SIGHUP)))
    spare_of(daemon, first)
    assert first not in children(daemon.pid)
    assert [line["message"] for line in daemon.log("trouble")] == (
        ["the spare worker was killed by SIGKILL"] if cause == "death" else [])
    assert user.audit(QUICK).verdict == "pass"


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_a_spare_ends_with_its_daemon(user, start_daemon, stop):
    daemon = start_daemon(user)
    spare = spare_of(daemon)
    daemon.process.send_signal(stop)
    daemon.wait(timeout=PATIENCE)
    until(lambda: not alive([spare]))


def test_a_worker_that_cannot_run_is_tried_ever_less_often(user, start_daemon):
    with_worker(user, "exit 42")
    daemon = start_daemon(user)
    until(lambda: len(daemon.log("trouble")) >= 3)
    first, _, third = (datetime.datetime.fromisoformat(line["time"])
                       for line in daemon.log("trouble")[:3])
    assert (third - first).total_seconds() > 0.7
    audit = user.audit(QUICK)
    assert audit.verdict == "incomplete" and "exited with status 42" in audit.stdout


def test_the_client_does_not_wait_for_the_clean_up(user, start_daemon):
    gate = user.folder / "cleaned"
    with_worker(user, f"$REAL && until [ -e {gate} ]; do sleep 0.1; done")
    start_daemon(user)
    user.write({"listing.json": LISTING})
    try:
        assert user.run("audit", "--listing", "listing.json").returncode == 0
        assert list(states(user).values()) == ["done"]
    finally:
        gate.touch()
