"""The job store: what outlasts a daemon, what is never stored, and what happens when it is full."""
import contextlib
import json
import os
import shutil
import sqlite3
import subprocess

import pytest

from crowd import Crowd
from daemons import LISTING, ask, jobs, states, submit, submit_listing, submit_with
from harness import REPO, Audit
from processes import HOLD, QUICK, STUCK, alive, once_holding, once_serving, release, until

SECRET = "ghp_" + "Zq8vN2xLk4Rb7TcW1yHm5JdA9sPe3UoG6fXi"
# It is stuck until its project holds a file that wasn't there at first.
GATED = """
@tool()
def greet(arguments):
    time.sleep(0 if os.path.exists("gate") else 600)
    return "hello"
"""


def stored_bytes(daemon):
    return b"".join(path.read_bytes() for path in daemon.state.rglob("*") if path.is_file())


def test_a_kill_loses_no_job(each_user, start_daemon):
    daemon = start_daemon(each_user)
    finished = submit(each_user, QUICK)
    report = each_user.run("wait", "--json", finished).stdout
    running = submit(each_user, GATED)
    started = once_serving(daemon.pid)
    queued, listing = submit(each_user, GATED), submit_listing(each_user)
    (each_user.project / "listing.json").unlink()
    with each_user.start("wait", "--json", queued) as waiting:
        until(lambda: json.loads(each_user.run("status", "--json").stdout)["connections"] == 2)
        daemon.kill()
        until(lambda: not alive(started))
        each_user.write({"gate": ""})
        start_daemon(each_user)
        assert (waiting.stdout.read(), waiting.wait()) == (report, 0)
    assert each_user.run("wait", listing).returncode == 0
    for job in (finished, running):
        assert each_user.run("report", "--json", job).stdout == report
    assert set(states(each_user).values()) == {"done"}


def test_an_audit_comes_back_and_still_owns_its_job(user, start_daemon):
    daemon = start_daemon(user)
    with user.start("audit", "--call-timeout=600", "--", *user.server(STUCK)) as client:
        once_serving(daemon.pid)
        daemon.kill()
        once_serving(start_daemon(user).pid)
        until(lambda: json.loads(user.run("status", "--json").stdout)["connections"] == 2)
        client.kill()
    until(lambda: list(states(user).values()) == ["cancelled"])


def test_a_job_is_not_run_for_ever(user, start_daemon):
    daemon = start_daemon(user)
    job = submit(user, STUCK)
    for _ in range(3):
        once_serving(daemon.pid)
        daemon.kill()
        daemon = start_daemon(user)
    audit = Audit(user.run("wait", "--json", job))
    assert (audit.status, states(user)) == (1, {job: "interrupted"})
    assert "died each time" in audit.stdout


@pytest.mark.parametrize("change, cause", [("replace", "has been replaced"),
                                           ("link", "can no longer be opened"),
                                           ("close", "Permission denied")])
def test_a_folder_is_reopened_as_its_submitter_and_must_be_the_same(make_user, start_daemon, change,
                                                                    cause):
    root, other = make_user(0), make_user(61001)
    daemon = start_daemon(root)
    daemon.serve(other)
    job = submit(other, STUCK)
    daemon.kill()
    moved = other.folder / "moved"
    if change == "close":
        other.folder.chmod(0)
    else:
        other.project.rename(moved)
    if change == "replace":
        shutil.copytree(moved, other.project)
    elif change == "link":
        other.project.symlink_to(moved)
    start_daemon(root)
    audit = Audit(root.run("wait", "--json", job))
    assert (audit.verdict, states(root)) == ("incomplete", {job: "interrupted"})
    assert cause in audit.stdout and cause in jobs(root)[job]["reason"]


def test_real_secrets_never_reach_the_disk(user, start_daemon):
    daemon = start_daemon(user)
    user.env["TOKEN"] = SECRET
    command = user.server("tool(name=os.environ['TOKEN'])(lambda arguments: os.environ['TOKEN'])")
    ways = [["--env", "TOKEN", "--", *command], ["--env", f"TOKEN={SECRET}", "--", *command],
            ["--env=TOKEN=none", "--", *command, "--api-key", SECRET],
            ["--network=live", "--secret", "TOKEN@api.example", "--", *command]]
    for job in [submit_with(user, *way) for way in ways]:
        assert len(Audit(user.run("wait", "--json", job)).coverage()) == 1
    blocker = submit(user, STUCK)
    queued = [submit_with(user, *way) for way in ways]
    daemon.kill()
    assert blocker.encode() in stored_bytes(daemon)
    assert SECRET.encode() not in stored_bytes(daemon) + daemon.log_file.read_bytes()
    start_daemon(user)
    for job in queued:
        audit = Audit(user.run("wait", "--json", job))
        assert audit.status == 1 and "held a real secret" in audit.stdout
    assert [states(user)[job] for job in queued] == ["interrupted"] * len(ways)


def test_stored_evidence_judges_as_the_report_did(each_user, start_daemon):
    daemon = start_daemon(each_user)
    job = submit(each_user, QUICK)
    report = each_user.run("wait", "--json", job).stdout
    daemon.kill()
    start_daemon(each_user)
    assert each_user.run("evidence", job, "kept/here").returncode == 0
    assert (each_user.project / "kept/here/capture.pcap").exists()
    assert each_user.run("judge", "--json", "kept/here").stdout == report
    stuck = submit(each_user, STUCK)
    assert "no report yet" in each_user.run("evidence", stuck, "early").stderr
    each_user.run("cancel", stuck)
    done = each_user.run("evidence", stuck, "early")
    assert done.returncode == 1 and "no evidence" in done.stderr


def test_a_job_cannot_see_a_state_folder_in_its_project(user, start_daemon):
    start_daemon(user, "--state-dir", "state")
    audit = user.audit("tool(name=f'sees_{os.path.isdir(\"state/results\")}')(lambda _: 'done')")
    assert (user.project / "state/results").is_dir() and list(audit.coverage()) == ["sees_False"]


def test_old_jobs_are_forgotten(user, start_daemon):
    daemon = start_daemon(user, config="keep-for = 1")
    ended = submit_listing(user)
    running = submit(user, STUCK)
    until(lambda: list(states(user)) == [running])
    assert "you have no job" in user.run("report", ended).stderr
    until(lambda: not [*daemon.state.glob("results/*"), *daemon.state.glob("trash/*")])


def test_whoever_stores_the_most_makes_way(make_user, start_daemon):
    root, other = make_user(0), make_user(61001)
    start_daemon(root, config="keep-size = 100K").serve(other)
    modest = submit_listing(other)
    many = [submit_listing(root) for _ in range(12)]
    root.run("wait", many[-1])
    until(lambda: json.loads(root.run("status", "--json").stdout)["storedBytes"] <= 100 * 1024)
    kept = list(states(root))
    assert 2 < len(kept) < 13 and kept == [modest, *many[1 - len(kept):]]


def test_evidence_over_the_share_is_dropped_and_the_report_kept(user, start_daemon):
    start_daemon(user, config="user-storage = 64K")
    job = submit(user, "tool(name='talk')(lambda arguments: 'words ' * 20000)")
    assert user.run("wait", job).returncode == 0 == user.run("report", job).returncode
    assert "user-storage" in user.run("evidence", job, "kept").stderr


def test_a_full_disk_fails_the_job_alone(make_user, start_daemon):
    root = make_user(0)
    (root.folder / "disk").mkdir()
    daemon = start_daemon(root, "--state-dir", root.folder / "disk", through=[
        "unshare", "--mount", "sh", "-ec",
        f'mount -t tmpfs -o size=4M none {root.folder}/disk; exec "$@"', "sh"])
    earlier = submit_listing(root)
    report = root.run("wait", earlier).stdout
    blocker, victim = submit(root, STUCK), submit(root, f"{HOLD}hold(){QUICK}")
    disk = f"/proc/{daemon.pid}/root{root.folder}/disk"
    filler = f"{disk}/filler"

    def fill():
        until(lambda: not os.listdir(f"{disk}/trash"))
        with contextlib.suppress(OSError), open(filler, "ab", buffering=0) as file:
            while True:
                file.write(b"x" * 4096)

    fill()
    refused = root.run("submit", "--listing", "listing.json")
    assert refused.returncode == 1 and "No space left" in refused.stderr
    root.run("cancel", blocker)
    held = once_holding(daemon.pid)
    fill()
    release(held)
    audit = Audit(root.run("wait", "--json", victim))
    assert audit.verdict == "incomplete" and "No space left" in audit.stdout
    assert root.run("report", earlier).stdout == report
    subprocess.run(["rm", filler], check=True)
    assert root.run("wait", submit_listing(root, LISTING)).returncode == 0
    until(lambda: list(states(root).values()) == ["done", "cancelled", "interrupted", "done"])


@pytest.mark.parametrize("damage, cause", [
    (None, "not a database"), ("PRAGMA user_version = 99", "from a later release"),
    ("PRAGMA application_id = 7", "another program's")])
def test_a_store_that_cannot_be_read_is_left_alone(user, start_daemon, damage, cause):
    daemon = start_daemon(user)
    daemon.stop()
    path = daemon.state / "mcpassayd.db"
    if damage:
        with contextlib.closing(sqlite3.connect(path)) as database:
            database.execute(damage)
    else:
        path.write_bytes(b"not what it was " * 100)
    before = path.read_bytes()
    done = user.run(program="mcpassayd")
    assert done.returncode == 1 and cause in done.stderr and path.read_bytes() == before


def test_a_store_of_version_1_opens_whole(make_user, start_daemon):
    root = make_user(0)
    state = shutil.copytree(REPO / "tests/data/store-1", root.folder / "socket.state")
    with contextlib.closing(sqlite3.connect(state / "mcpassayd.db")) as database:
        database.executescript((state / "database.sql").read_text())
    for shelf in ("inputs", "results"):
        (state / shelf).chmod(0o700)
    start_daemon(root, config="keep-for = 36500d")
    done, cancelled, secret, queued = states(root)
    assert list(Audit(root.run("wait", "--json", queued)).coverage()) == ["greet"]
    assert list(states(root).values()) == ["done", "cancelled", "interrupted", "done"]
    assert json.loads(root.run("report", "--json", done).stdout) == json.loads(
        (state / "results" / done / "report").read_text())
    assert root.run("evidence", done, "kept").returncode == 0
    assert root.run("judge", "kept").returncode == 0
    assert "was cancelled" in root.run("report", cancelled).stdout
    assert next(ask(root, {"type": "report", "id": secret}))["verdict"] == "incomplete"


def test_a_crowd_loses_nothing_to_kills(make_user):
    """The short form of `tests/soak/run jobs`."""
    crowd = Crowd(make_user, users=3, workers=2)
    try:
        crowd.run(count=24, clients=6, kills=2)
        crowd.check_nothing_is_lost()
        crowd.check_nothing_is_left()
    finally:
        crowd.daemon.kill()
    assert crowd.outcomes["done"] >= 20
