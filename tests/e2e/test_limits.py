"""A job that exhausts something harms only itself. Each fixture stops by itself soon after."""
import os
import pathlib
import signal

import pytest

from harness import Audit
from processes import QUICK, STUCK, alive, named, once_serving, read_proc, until

GREEDY = """
    import ctypes, signal

    def processes():
        for _ in range(60):
            if os.fork() == 0:
                time.sleep(60)
                os._exit(0)

    def memory():
        # Each stays under the limit; only together do they pass it.
        hog = "import time; held = b'x' * (36 << 20); print(flush=True); time.sleep(60)"
        for _ in range(3):
            subprocess.Popen([sys.executable, "-c", hog], stdout=subprocess.PIPE).stdout.readline()

    def scratch():
        with open("/tmp/filler", "wb") as filler:
            filler.write(bytes(6 << 20))

    def output():
        sys.stderr.write("chatter\\n" * 25_000)

    @tool()
    def take(arguments):
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
        for name in os.environ["GREED"].split():
            try:
                globals()[name]()
            except OSError:
                pass
        if "HOLD" in os.environ:
            ctypes.CDLL(None).prctl(15, b"holding")
            signal.sigwait([signal.SIGUSR1])
        os.kill(0, signal.SIGTERM)

    signal.signal(signal.SIGTERM, lambda *_, first=os.getpid(): os.getpid() == first or os._exit(0))
"""
LIMITS = {"processes": "--max-processes=30", "memory": "--max-memory=100M",
          "scratch": "--max-scratch=4M", "output": "--max-evidence=200K"}


def test_each_limit_is_reported_while_a_neighbour_finishes(each_user, start_daemon):
    daemon = start_daemon(each_user, workers=5)
    command = each_user.server(GREEDY)
    jobs = {greed: each_user.run("submit", limit, "--call-timeout=60", f"--env=GREED={greed}",
                                 "--env=HOLD=1", "--", *command).stdout.strip()
            for greed, limit in LIMITS.items()}
    until(lambda: len(named(daemon.pid, "holding")) == len(jobs))
    holding = named(daemon.pid, "holding")
    assert each_user.audit(QUICK).verdict == "pass" and alive(holding) == holding
    for pid in holding:
        os.kill(pid, signal.SIGUSR1)

    audits = {greed: Audit(each_user.run("wait", "--json", job)) for greed, job in jobs.items()}
    cut = audits.pop("output")
    assert cut.verdict == "incomplete" and "the log reached its limit" in cut.stdout
    for greed, audit in audits.items():
        finding, = audit.findings("behavior/limit-hit")
        assert audit.verdict == "fail" and f"limit on {greed}" in finding["seen"]


def test_the_same_greed_passes_under_the_usual_limits(user):
    audit = user.audit(GREEDY, f"--env=GREED={' '.join(LIMITS)}")
    assert (audit.verdict, audit.coverage()) == ("pass", {"take": "succeeded"})


def test_pages_that_forks_share_are_counted_once(each_user):
    audit = each_user.audit("""
        @tool()
        def share(arguments):
            held = b"x" * (25 << 20)
            for _ in range(5):
                if os.fork() == 0:
                    time.sleep(0.2)
                    os._exit(0)
            for _ in range(5):
                os.wait()
    """, LIMITS["memory"])
    assert (audit.verdict, audit.coverage()) == ("pass", {"share": "succeeded"})


def groups_of(keeper):
    return list(pathlib.Path("/sys/fs/cgroup").rglob(f"mcpassay-{keeper}-*"))


def test_a_killed_keepers_control_groups_are_swept(user):
    with user.start("audit", "--call-timeout=600", "--", *user.server(STUCK)) as client:
        started = once_serving(client.pid)
        groups = groups_of(started[0])
        memberships = pathlib.Path(f"/proc/{started[-1]}/cgroup").read_text().splitlines()
        os.kill(started[0], signal.SIGKILL)
    if not groups:
        pytest.skip("no control group is writable here")
    assert client.returncode == 1
    assert all(groups[0].name[:-8] in line for line in memberships
               if {"cpu", "memory", "pids"} & set(line.split(":")[1].split(",")))
    until(lambda: not any(read_proc(group / "cgroup.procs") for group in groups))
    assert user.audit(QUICK).verdict == "pass" and groups_of(started[0]) == []
