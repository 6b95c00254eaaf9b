"""A job that exhausts something harms only itself. Each fixture stops soon after the limit."""
import os
import pathlib
import signal
import textwrap

import pytest

from harness import UNHURRIED, Audit
from processes import (HOLD, QUICK, STUCK, alive, control_groups, once_holding, once_serving,
                       read_proc, release, until)

GREEDY = HOLD + textwrap.dedent("""
    def processes():
        for _ in range(60):
            if os.fork() == 0:
                time.sleep(600)
                os._exit(0)

    def memory():
        # Each stays under the limit; only together do they pass it.
        hog = "import time; held = b'x' * (36 << 20); print(flush=True); time.sleep(600)"
        for _ in range(3):
            subprocess.Popen([sys.executable, "-c", hog], stdout=subprocess.PIPE).stdout.readline()

    def scratch():
        with open("/tmp/filler", "wb") as filler:
            filler.write(bytes(6 << 20))

    def output():
        sys.stderr.write("chatter\\n" * 25_000)

    @tool()
    def take(arguments):
        for name in os.environ["GREED"].split():
            try:
                globals()[name]()
            except OSError:
                pass
        if "HOLD" in os.environ:
            hold()
        os.kill(0, signal.SIGTERM)

    signal.signal(signal.SIGTERM, lambda *_, first=os.getpid(): os.getpid() == first or os._exit(0))
""")
LIMITS = {"processes": "--max-processes=30", "memory": "--max-memory=100M",
          "scratch": "--max-scratch=4M", "output": "--max-evidence=200K"}


def test_each_limit_is_reported_while_a_neighbour_finishes(each_user, start_daemon):
    daemon = start_daemon(each_user, workers=5)
    command = each_user.server(GREEDY)
    jobs = {greed: each_user.run("submit", limit, "--call-timeout=600", f"--env=GREED={greed}",
                                 "--env=HOLD=1", "--", *command).stdout.strip()
            for greed, limit in LIMITS.items()}
    holding = once_holding(daemon.pid, len(jobs))
    assert each_user.audit(QUICK).verdict == "pass" and alive(holding) == holding
    release(holding)

    audits = {greed: Audit(each_user.run("wait", "--json", job)) for greed, job in jobs.items()}
    cut = audits.pop("output")
    assert cut.verdict == "incomplete" and "the log reached its limit" in cut.stdout
    for greed, audit in audits.items():
        finding, = audit.findings("behavior/limit-hit")
        assert audit.verdict == "fail" and f"limit on {greed}" in finding["seen"]


def test_the_same_greed_passes_under_the_usual_limits(user):
    audit = user.audit(GREEDY, f"--env=GREED={' '.join(LIMITS)}", UNHURRIED)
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


def test_a_killed_keepers_control_groups_are_swept(user):
    with user.start("audit", "--call-timeout=600", "--", *user.server(STUCK)) as client:
        started = once_serving(client.pid)
        groups = list(control_groups(started[0]))
        memberships = pathlib.Path(f"/proc/{started[-1]}/cgroup").read_text().splitlines()
        os.kill(started[0], signal.SIGKILL)
    if not groups:
        pytest.skip("no control group is writable here")
    assert client.returncode == 1
    assert all(groups[0].name[:-8] in line for line in memberships
               if {"cpu", "memory", "pids"} & set(line.split(":")[1].split(",")))
    until(lambda: not any(read_proc(group / "cgroup.procs") for group in groups))
    assert user.audit(QUICK).verdict == "pass" and not control_groups(started[0])
