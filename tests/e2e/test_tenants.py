"""Several users on one daemon: what each may see and do, and whose turn it is."""
import json
import os
import signal
import socket
import struct

import pytest

from daemons import (LISTING, ask, connect, jobs, plain_job, states, submit, submit_listing,
                     submit_with)
from harness import PYTHON, SHORT_TIMEOUT, Audit
from processes import QUICK, STUCK, until

ANN, BOB, STAFF = 61001, 61002, 61100
READER = """
@tool()
def read(arguments):
    return "read"

def attempt(path):
    try:
        return open(path).read().strip()
    except OSError as error:
        return type(error).__name__

read_all = {name: attempt(name) for name in ("note", "link", "theirs", ".env", "sub/.env")}
for name, text in read_all.items():
    tool(name=name.replace("/", "_") + "-" + text.split("=")[0])(read)
"""


@pytest.fixture
def host(make_user, start_daemon):
    """Starts root's daemon, and gives it with root and two other users."""
    def start(config=None, **keywords):
        users = make_user(0), make_user(ANN), make_user(BOB)
        daemon = start_daemon(users[0], config=config, **keywords)
        daemon.serve(*users)
        return daemon, *users
    return start


def test_the_admin_group_sees_and_cancels_all(host):
    _, _, ann, bob = host(f"admin-group = {STAFF}")
    job = submit(ann, STUCK)
    assert states(bob) == {}
    for command in (["wait"], ["report"], ["cancel"]):
        assert "you have no job" in bob.run(*command, job).stderr
    assert "you have no job" in bob.run("evidence", job, "kept").stderr
    status = json.loads(bob.run("status", "--json").stdout)
    assert [user["uid"] for user in status["users"]] == [BOB]
    assert list(states(bob, extra_groups=[STAFF])) == [job]
    assert "cancelled" in bob.run("cancel", job, extra_groups=[STAFF]).stdout


def test_a_newcomer_gets_the_next_free_worker(host):
    daemon, root, ann, _ = host()
    blocker = submit(root, STUCK)
    queued = [next(ask(root, {"type": "submit", "job": plain_job()}))["id"] for _ in range(40)]
    waiting = ask(root, {"type": "wait", "id": queued[2]})
    assert [next(waiting).get("position") for _ in range(2)] == [None, 3]
    newcomer = submit_listing(ann)
    assert next(waiting)["position"] == 4
    root.run("cancel", blocker)
    assert ann.run("wait", newcomer).returncode == 0
    assert [line["job"] for line in daemon.log("job")[:2]] == [blocker, newcomer]


def test_users_take_turns(host):
    daemon, root, ann, bob = host()
    blocker = submit(root, STUCK)
    last = [submit_listing(user) for user in (ann, ann, ann, bob, bob, bob)][-1]
    root.run("cancel", blocker)
    bob.run("wait", last)
    assert [line["uid"] for line in daemon.log("job")] == [0, ANN, BOB, ANN, BOB, ANN, BOB]


def test_quotas_refuse_at_once_and_bind_only_their_user(host):
    _, root, ann, bob = host("user-jobs = 2\nuser-connections = 3\nuser-storage = 128K")
    submit(root, STUCK)
    submit_listing(ann)
    ann.write({"large.json": LISTING + " " * 200_000})
    assert "user-storage" in ann.run("submit", "--listing", "large.json").stderr
    submit_listing(ann)
    refused = ann.run("submit", "--listing", "listing.json")
    assert refused.returncode == 1 and "2 queued jobs" in refused.stderr and not refused.stdout
    with connect(root), connect(root), connect(root):
        assert "user-connections" in root.run("status").stderr
        submit_listing(bob)
    assert len(states(ann)) == 2


def test_the_operator_sets_ceilings(host):
    _, root, ann, _ = host(f"max-memory = 1G\ncall-timeout = {SHORT_TIMEOUT}")
    assert "at most 1G" in root.run("submit", "--max-memory=3G", "--", "true").stderr
    assert "--max-processes of at most" in ann.run("submit", "--max-processes=60000", "--",
                                                   "true").stderr
    submit_with(root, "--max-processes=60000", "--", "true")
    # The default of ten seconds is lowered, not refused.
    slow = ann.audit("@tool()\ndef nap(arguments):\n    time.sleep(8)\n    return 'up'")
    assert slow.coverage() == {"nap": "timeout"}


def test_the_operator_decides_on_the_network(host):
    daemon, root, ann, _ = host("")

    def refusal(user, host):
        return user.run("submit", "--network=live", "--allow-host", host, "--", "true").stderr

    def reload(text, event="reloaded"):
        before = len(daemon.log(event))
        daemon.config.write_text(text)
        daemon.process.send_signal(signal.SIGHUP)
        until(lambda: len(daemon.log(event)) > before)

    assert "live-network" in refusal(ann, "api.example") and not refusal(root, "api.example")
    reload("live-network = yes\nlive-hosts = api.example, other.test")
    assert not refusal(ann, "eu.api.example")
    assert "notapi.example is not among" in refusal(ann, "notapi.example")
    reload("live-network = no\nlive-hsots = api.example", "trouble")
    assert "line 2" in daemon.log("trouble")[0]["message"] and not refusal(ann, "api.example")
    reload("live-network = no")
    assert "live-network" in refusal(root, "api.example")


def test_the_operator_names_registries_and_the_proxy(user, start_daemon):
    daemon = start_daemon(user, config="""registries = https://Packages.example/n, 192.0.2.7:8080
                                          proxy = http://proxy.example:3128""")
    submit(user, STUCK)

    def offer(url):
        upstream = {"registries": [{"url": url}], "proxy": "http://mine.example"}
        return next(ask(user, {"type": "submit", "job": plain_job(upstream=upstream)}))

    for url in ("https://packages.example:443/other", "http://192.0.2.7:8080/"):
        assert offer(url)["type"] == "accepted"
    for url in ("https://packages.example.test/", "https://packages.example:444",
                "http://192.0.2.7"):
        assert "is not among this daemon's registries" in offer(url)["message"]
    stored = b"".join(path.read_bytes() for path in daemon.state.glob("*.db*"))
    assert b"proxy.example" in stored and b"mine.example" not in stored


def elsewhere(user, script):
    """Runs a client as in a container: its project is a file system that the daemon can't see."""
    drop = f"setpriv --reuid={user.uid} --regid={user.uid} --clear-groups"
    return {"user": 0, "group": 0, "through": [
        "unshare", "--mount", "sh", "-ec",
        f'cp -a . "$TMPDIR/copy"; mount -t tmpfs none "$PWD"; cd "$PWD"; cp -a "$TMPDIR/copy/." .;'
        f' rm -r "$TMPDIR/copy"; {script}; exec {drop} "$@"', "sh"]}


@pytest.mark.parametrize("owner", [0, ANN], ids=["root's daemon", "own daemon"])
def test_a_client_in_another_mount_namespace(make_user, start_daemon, owner):
    ann = make_user(ANN)
    operator = ann if owner == ANN else make_user(0)
    daemon = start_daemon(operator)
    daemon.serve(ann)
    blocker = submit(operator, STUCK)
    until(lambda: states(operator)[blocker] == "running")
    job = submit(ann, READER, **elsewhere(ann, (
        "echo inside >note; ln -s note link; echo hidden >theirs; chmod 600 theirs; mkdir sub;"
        "echo REAL=s3cret-one >.env; echo REAL=s3cret-two >values; ln -s ../values sub/.env")))
    stored = [path.read_bytes() for path in daemon.state.rglob("*") if path.is_file()]
    assert b"inside\n" in stored
    assert not any(b"s3cret" in data or data == b"hidden\n" for data in stored)
    daemon.kill()
    start_daemon(operator)
    operator.run("cancel", blocker)
    assert set(Audit(ann.run("wait", "--json", job)).coverage()) == {
        "read", "note-inside", "link-inside", "theirs-PermissionError", ".env-SESSION_SECRET",
        "sub_.env-SESSION_SECRET"}
    until(lambda: not [*daemon.state.glob("inputs/*"), *daemon.state.glob("trash/*")])


def test_a_copy_counts_against_its_users_share(host):
    daemon, _, ann, _ = host("user-storage = 1M")
    done = ann.run("submit", "--", *ann.server(QUICK), **elsewhere(ann, "truncate -s 1T sparse"))
    assert done.returncode == 1 and "sparse" in done.stderr and "user-storage" in done.stderr
    until(lambda: not [*daemon.state.glob("inputs/*"), *daemon.state.glob("trash/*")])
    assert states(ann) == {}


def test_a_path_means_only_what_its_descriptor_is(host):
    """The job names a folder that it may not read, and passes the descriptor of another."""
    _, root, ann, _ = host()
    root.server(QUICK)
    root.project.chmod(0o700)
    ann.server(QUICK.replace("greet", "own"))
    job = plain_job(argv=[PYTHON, "server.py"], cwd=str(root.project),
                    mounts=[{"path": str(root.project), "role": "project"}])
    request = json.dumps({"version": 1, "type": "submit", "job": job}).encode() + b"\n"
    script = f"""
import os, socket
with socket.socket(socket.AF_UNIX) as s:
    s.connect(os.environ["MCPASSAY_SOCKET"])
    socket.send_fds(s, [{request!r}], [os.open(".", os.O_RDONLY)])
    print(s.makefile().readline())
"""
    accepted = json.loads(ann.run(through=[PYTHON, "-c", script]).stdout)
    assert list(Audit(ann.run("wait", "--json", accepted["id"])).coverage()) == ["own"]


def test_a_program_is_looked_for_in_the_hosts_usr(user, start_daemon):
    start_daemon(user)

    def offer(program):
        return next(ask(user, {"type": "submit", "job": plain_job(argv=[program])}))

    assert "has no /usr/local/bin/absent" in offer("/usr/local/bin/absent")["message"]
    job = offer("/usr/lib/elsewhere/false")["id"]
    assert "status 1" in user.run("wait", job).stdout


def test_a_descriptor_that_is_slow_to_close_holds_nobody_up(user, start_daemon):
    daemon = start_daemon(user)
    with socket.create_server(("127.0.0.1", 0)) as listener, connect(user) as partial, \
            connect(user) as unread:
        for connection, before in ((partial, b"{"), (unread, b"garbage\n")):
            lingering = socket.create_connection(listener.getsockname())
            lingering.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 600))
            lingering.setblocking(False)
            with pytest.raises(BlockingIOError):
                while True:
                    lingering.send(b"x" * 65536)
            os.kill(daemon.pid, signal.SIGSTOP)
            os.waitid(os.P_PID, daemon.pid, os.WSTOPPED)
            connection.sendall(before)
            socket.send_fds(connection, [b"\n"], [lingering.fileno()])
            lingering.close()
            os.kill(daemon.pid, signal.SIGCONT)
            assert b"not JSON" in connection.recv(1000)
        assert user.run("wait", submit_listing(user)).returncode == 0


def test_clients_that_stall_or_never_read_hold_little(user, start_daemon):
    start_daemon(user)
    job = submit_listing(user)
    deaf = [connect(user) for _ in range(20)]
    for connection in deaf:
        connection.sendall(json.dumps({"version": 1, "type": "wait", "id": job}).encode() + b"\n")
    stalled = [connect(user) for _ in range(5)]
    for connection in stalled[:4]:
        connection.sendall(b" " * (2**20 - 1))
    until(lambda: user.run("status").returncode == 0)
    stalled[4].sendall(b" " * 1000)
    assert b"only partly arrived" in stalled[4].recv(1000)
    assert user.audit(QUICK).verdict == "pass"
    assert jobs(user)[job]["verdict"] == "pass"
    for connection in deaf + stalled:
        connection.close()
