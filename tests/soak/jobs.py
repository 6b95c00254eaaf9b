"""Thousands of jobs from many users, on a daemon that keeps being killed. Started by ./run."""
import os
import pathlib
import shutil
import sys
import tempfile
import time

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1] / "e2e"))
from crowd import Crowd  # noqa: E402
from daemons import ask, plain_job, submit, submit_listing  # noqa: E402
from harness import User  # noqa: E402
from processes import STUCK  # noqa: E402

MOST_MIB = 25
MOST_GROWTH_MIB = 1
BACKLOG = 500


def check_memory(crowd, count):
    def peak(start, end):
        return max(mib for finished, mib in crowd.memory if start <= finished / count <= end)

    early, late = peak(0.6, 0.7), peak(0.9, 1)
    print(f"daemon's memory: at most {peak(0, 1):.1f} MiB; {early:.1f} MiB at 70% of the jobs, "
          f"{late:.1f} MiB at the end")
    assert peak(0, 1) < MOST_MIB and late - early < MOST_GROWTH_MIB


def check_fairness(crowd):
    blocker = submit(crowd.root, STUCK)
    for _ in range(BACKLOG):
        assert next(ask(crowd.root, {"type": "submit", "job": plain_job()}))["type"] == "accepted"
    newcomer = submit_listing(crowd.users[0])
    crowd.root.run("cancel", blocker)
    crowd.users[0].run("wait", newcomer)
    assert [line["job"] for line in crowd.daemon.log("job")[:2]] == [blocker, newcomer]
    print(f"behind another user's {BACKLOG} jobs, a job got the next free worker")


def soak(make_user, count=2000, kills=20):
    began = time.monotonic()
    crowd = Crowd(make_user, users=8)
    try:
        crowd.run(count, clients=32, kills=kills)
        print(f"{count} jobs and {kills} kills in {time.monotonic() - began:.0f} s: "
              f"{dict(crowd.outcomes)}", flush=True)
        crowd.check_nothing_is_lost()
        crowd.check_nothing_is_left()
        print("no job is lost or mixed up; no process, mount, control group or descriptor is left")
        check_memory(crowd, count)
        crowd = Crowd(make_user, users=1, workers=1)
        check_fairness(crowd)
        crowd.daemon.stop()
    finally:
        crowd.daemon.kill()


def main():
    if os.geteuid() != 0:
        sys.exit("only root can act as several users")
    with tempfile.TemporaryDirectory() as scratch:
        os.chmod(scratch, 0o755)
        programs = shutil.copytree(pathlib.Path(os.environ["MCPASSAY_BUILD"]) / "bin",
                                   pathlib.Path(scratch) / "bin")

        def make_user(uid):
            folder = pathlib.Path(tempfile.mkdtemp(dir=scratch))
            folder.chmod(0o755)
            return User(programs, folder, uid)

        soak(make_user, *map(int, sys.argv[1:]))


main()
