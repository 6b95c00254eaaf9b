"""A job among a daemon's others. Every probe also runs unconfined, where it must succeed."""
import ctypes
import json
import os
import shutil
import socket
import struct

import pytest

from daemons import submit
from harness import NOBODY, events_in
from kernels import libc, mount  # noqa: F401
from probing import inside, outside
from processes import command_line, named, until

IPC_CREAT, IPC_RMID = 0o1000, 0
NEIGHBOUR = """
    import ctypes
    open("/tmp/neighbours-note", "w").close()
    ctypes.CDLL(None).prctl(15, b"neighbour")
    time.sleep(600)
"""


def succeeded(outcomes):
    return [name for name, outcome in outcomes if outcome == "ok"]


@pytest.fixture
def shared_memory():
    key = os.getpid()
    segment = libc.shmget(key, ctypes.c_size_t(4096), IPC_CREAT | 0o666)
    yield key
    libc.shmctl(segment, IPC_RMID, None)


def test_a_job_reaches_nothing_of_the_host_or_of_its_neighbour(
        each_user, start_daemon, shared_memory):
    user = each_user
    user.write({"diary.txt": "private"}, user.home)
    daemon = start_daemon(user, workers=2)
    address = user.env["MCPASSAY_SOCKET"]
    os.link(address, user.project / "daemon.sock")
    job = submit(user, NEIGHBOUR, "--start-timeout=600")
    neighbour, = until(lambda: named(daemon.pid, "neighbour"))
    abstract = f"\0bait-{os.getpid()}"

    with (socket.create_server(("127.0.0.1", 0)) as loopback,
          socket.create_server(abstract, family=socket.AF_UNIX),
          open(user.tmp / "held", "w") as held):
        body = f"""
            def unix(address):
                return lambda: socket.socket(socket.AF_UNIX).connect(address)

            probes = {{
                "read": lambda: read("{user.home}/diary.txt"),
                "write": lambda: open("{user.home}/diary.txt", "r+").write("x"),
                "see the daemon": lambda: read("/proc/{daemon.pid}/cmdline"),
                "signal the daemon": lambda: os.kill({daemon.pid}, signal.SIGCONT),
                "see the neighbour": lambda: read("/proc/{neighbour}/cmdline"),
                "signal the neighbour": lambda: os.kill({neighbour}, signal.SIGCONT),
                "its files": lambda: read([*glob.glob("/proc/{neighbour}/root/tmp/neighbours-note"),
                                           "/tmp/neighbours-note"][0]),
                "loopback": lambda: socket.create_connection({loopback.getsockname()!r}),
                "abstract": unix({abstract!r}),
                "daemon's socket": unix("{address}"),
                "that socket in a mount": unix("daemon.sock"),
                "descriptor": lambda: os.write({held.fileno()}, b"x"),
            }}
            seen = [[name, attempt(probe)] for name, probe in probes.items()]
            seen.append(["shared memory", call(libc.shmget, {shared_memory}, 0, 0)])
        """
        confined = inside(user, body, pass_fds=[held.fileno()])
        assert (user.home / "diary.txt").read_text() == "private"
        control = outside(user, body, pass_fds=[held.fileno()])
    assert succeeded(control) == [name for name, _ in confined] and succeeded(confined) == []
    assert command_line(neighbour)
    user.run("cancel", job)


def test_a_job_cannot_touch_its_evidence(each_user):
    forged = json.dumps({"type": "end", "forged": True})
    each_user.write({"out/events.jsonl": "earlier\n"})
    body = f"""
        attempt(lambda: read("~/.ssh/id_ed25519"))
        print({forged!r}, file=sys.stderr)
        seen = [attempt(lambda: open("out/events.jsonl", "w").write({forged!r})),
                attempt(lambda: os.symlink("{each_user.tmp}/led-astray", "out/capture.pcap"))]
    """
    assert inside(each_user, body, "--evidence", "out") == ["ok", "ok"]
    log = each_user.project / "out/events.jsonl"
    events = events_in(log.parent)
    assert not any("forged" in event for event in events)
    assert any(event["type"] == "witness" and "id_ed25519" in event["path"] for event in events)
    assert not (each_user.tmp / "led-astray").exists()

    outside(each_user, body)
    assert log.read_text() == forged


def test_no_program_gives_a_job_privilege(each_user, make_user):
    tools = make_user(0).project
    for name in "setuid", "capable":
        shutil.copy("/usr/bin/cat", tools / name)
    (tools / "setuid").chmod(0o4755)
    cap_wake_alarm = struct.pack("<5I", 0x02000001, 0, 0, 1 << 3, 0)
    os.setxattr(tools / "capable", "security.capability", cap_wake_alarm)
    body = f"""
        def has_capabilities(*command):
            status = subprocess.run([*command, "/proc/self/status"], capture_output=True).stdout
            return b"CapEff" in status and b"CapEff:\\t0000000000000000" not in status

        seen = [has_capabilities("{tools}/setuid"), has_capabilities("{tools}/capable"),
                has_capabilities("unshare", "--map-root-user", "cat")]
    """
    if os.statvfs(tools).f_flag & os.ST_NOSUID:
        pytest.skip("the scratch folder is mounted nosuid, so the control would fail")
    assert outside(each_user, body) == [True] * 3
    assert inside(each_user, body, "--mount", tools) == [False] * 3


STRANGER, OWN_GROUP, OTHER_GROUP = 60001, 60002, 60003
ACL_USER, ACL_GROUP = 2, 8


def set_acl(path, tag, who, allowed):
    """Beside one named entry, the owner may read and others get the opposite."""
    entries = [(1, 6, 0), (4, 0, 0), (tag, allowed, who), (16, 4, 0), (32, 4 - allowed, 0)]
    os.setxattr(path, "system.posix_acl_access", struct.pack("<I", 2) + b"".join(
        struct.pack("<HHI", *entry) for entry in sorted(entries)))


def plant_others_files(folder, with_acls):
    """Returns every file's path, and those that nobody may read while in OWN_GROUP."""
    files = {  # owner, group, mode, readable
        "own": (NOBODY, NOBODY, 0o600, True),
        "public": (STRANGER, STRANGER, 0o644, True),
        "shared": (STRANGER, OWN_GROUP, 0o640, True),
        "roots": (0, 0, 0o640, False),
        "strangers": (STRANGER, NOBODY, 0o600, False),
        "other-groups": (STRANGER, OTHER_GROUP, 0o640, False),
        "denies-group": (STRANGER, OWN_GROUP, 0o604, False),
        "denies-first-group": (STRANGER, NOBODY, 0o604, False),
        "closed/public": (STRANGER, STRANGER, 0o644, False),
    }
    acls = {"acl-grants": (ACL_USER, NOBODY, 4), "acl-denies": (ACL_USER, NOBODY, 0),
            "acl-denies-group": (ACL_GROUP, OWN_GROUP, 0)} if with_acls else {}
    files.update({name: (STRANGER, STRANGER, 0o600, acl[2]) for name, acl in acls.items()})
    (folder / "closed").mkdir(0o700, exist_ok=True)
    for name, (owner, group, mode, _) in files.items():
        (folder / name).write_text("text")
        os.chown(folder / name, owner, group)
        (folder / name).chmod(mode)
    for name, acl in acls.items():
        set_acl(folder / name, *acl)
    return ([str(folder / name) for name in files],
            [str(folder / name) for name, row in files.items() if row[3]])


@pytest.mark.parametrize("nested", ["tmpfs", "ramfs"], ids=["idmapped", "not-idmapped"])
def test_a_root_daemons_job_reads_only_what_its_submitter_can(
        make_user, start_daemon, mount, nested):  # noqa: F811
    root, client = make_user(0), make_user()
    shared = make_user(0).project
    for place in "volume", "closed/volume":
        (shared / place).mkdir(parents=True)
        mount(shared / place, nested)
    (shared / "closed").chmod(0o700)
    (shared / "closed/volume/public").write_text("text")
    paths, readable = plant_others_files(shared, with_acls=True)
    inner_paths, inner_readable = plant_others_files(shared / "volume", nested == "tmpfs")
    paths += [*inner_paths, str(shared / "closed/volume/public")]

    start_daemon(root)
    client.env["MCPASSAY_SOCKET"] = root.env["MCPASSAY_SOCKET"]
    submitter = {"user": NOBODY, "group": NOBODY, "extra_groups": [OWN_GROUP]}
    body = f"seen = [path for path in {paths!r} if attempt(lambda: read(path)) == 'ok']"
    assert outside(root, body) == paths
    assert outside(client, body, **submitter) == readable + inner_readable
    assert inside(client, body, "--mount", shared, **submitter) == readable + inner_readable
