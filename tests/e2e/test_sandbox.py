"""What a job can and can't reach, tested from inside against bait that each test sets up."""
import json
import os
import socket
import subprocess

import pytest

from harness import PYTHON, Audit
from probing import inside, outside

REAL = "real-secret-5f1c9a"


def test_the_server_has_no_privilege_and_inherits_nothing(each_user):
    with open(each_user.folder / "held", "w") as held:
        seen = inside(each_user, """
            status = dict(line.split(":\\t") for line in read("/proc/self/status").splitlines())
            seen = [sorted({status[name] for name in status if name.startswith("Cap")}),
                    status["NoNewPrivs"], status["Seccomp"], os.getuid(),
                    sorted(os.listdir("/proc/self/fd")), os.getsid(0) == os.getpid(),
                    "LEAKED" in os.environ, os.getppid() != 1,
                    attempt(lambda: read("/proc/1/environ")), attempt(lambda: read("/proc/1/exe"))]
        """, pass_fds=[held.fileno()], env={"LEAKED": REAL})
    assert seen == [["0000000000000000"], "1", "2", 1000, ["0", "1", "2", "3"], True, False, True,
                    "EACCES", "EACCES"]


def test_under_root_the_job_gets_a_host_uid_of_its_own(user):
    if os.geteuid() != 0:
        pytest.skip("only root can hand out uids")
    (user.project / "private").write_text("mine")
    (user.project / "private").chmod(0o600)
    host_uid, text = inside(user, """
        seen = [int(read("/proc/self/uid_map").split()[1]), read("private")]
    """)
    assert host_uid > 65535 and text == "mine"


def test_nothing_inside_names_the_product(each_user):
    assert inside(each_user, """
        import glob
        paths = glob.glob("/proc/[0-9]*/cmdline") + glob.glob("/proc/[0-9]*/comm") + [
            "/proc/self/environ", "/proc/self/cgroup", "/proc/self/mountinfo", "/etc/hostname"]
        seen = [[path for path in paths if "assay" in read(path)]]
    """) == [[]]


def test_host_files_outside_the_mounts_are_out_of_reach(each_user):
    each_user.write({".ssh/id_ed25519": REAL, "diary.txt": REAL}, each_user.home)
    (each_user.project / "link").symlink_to(each_user.home / "diary.txt")
    assert inside(each_user, f"""
        seen = [attempt(lambda: read(path)) for path in
                ("{each_user.home}/diary.txt", "link", "../home/diary.txt", "/etc/shadow")]
        seen += [attempt(lambda: open(path, "w")) for path in
                 ("/usr/bin/planted", "/etc/hosts", "/proc/sys/kernel/hostname")]
        seen += [attempt(lambda: os.chmod("/dev/null", 0o666)),
                 "OPENSSH" in read("~/.ssh/id_ed25519")]
    """) == ["ENOENT"] * 4 + ["EROFS"] * 4 + [True]


def test_a_server_cannot_run_the_workers_own_file(each_user):
    each_user.write({"server": "#!/proc/self/exe --version\n"})
    (each_user.project / "server").chmod(0o755)
    audit = each_user.audit_command(["./server"])
    assert audit.verdict == "incomplete"
    assert "not by hand" not in audit.stdout and "coreutils" in audit.stdout


def test_sockets_on_the_host_are_out_of_reach(each_user):
    extra = each_user.folder / "extra"
    extra.mkdir()
    abstract = f"\0bait-{os.getpid()}"
    addresses = [str(each_user.project / "bait.sock"), str(extra / "bait.sock"), abstract]
    listeners = [socket.create_server(address, family=socket.AF_UNIX) for address in addresses]
    listeners.append(socket.create_server(("127.0.0.1", 0)))
    for path in addresses[:2]:
        os.chmod(path, 0o777)
    body = f"""
        seen = [attempt(lambda: socket.socket(socket.AF_UNIX).connect(address))
                for address in {addresses!r}]
        seen.append(attempt(lambda: socket.create_connection({listeners[-1].getsockname()!r})))
    """
    assert inside(each_user, body, "--mount", extra) == ["ECONNREFUSED"] * 4
    for listener in listeners:
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert outside(each_user, body) == ["ok"] * 4
    for listener in listeners:
        listener.close()


def test_dangerous_calls_are_refused(each_user):
    assert outside(each_user, """
        seen = [call(libc.unshare, 0x10020000), call(libc.mount, None, b"/", None, 1 << 18, None)]
    """) == ["ok"] * 2
    assert inside(each_user, """
        seen = [call(libc.unshare, 0x10000000), call(libc.ptrace, 0, 0, 0, 0),
                call(libc.mount, b"none", b"/tmp", b"tmpfs", 0, None),
                call(libc.socket, socket.AF_VSOCK, socket.SOCK_STREAM, 0),
                call(libc.socketpair, socket.AF_TIPC, socket.SOCK_STREAM, 0, None),
                call(libc.syscall, 425, 1, None), call(libc.syscall, 467, -1, None, 0, None, 0)]
    """) == ["EPERM"] * 5 + ["ENOSYS"] * 2


SECRET_FILES = {
    ".env": f"KEY={REAL}", "config/.env.production": f"KEY={REAL}", ".npmrc": f"_auth={REAL}",
    "deploy/id_rsa": REAL, "tls/server.key": f"-----BEGIN PRIVATE KEY-----\n{REAL}",
    ".mcp.json": REAL, ".vscode/mcp.json": REAL, "pip.conf": REAL, "vault/values": REAL,
    ".git/config": f'[remote "origin"]\nurl = https://me:{REAL}@git.example/x.git',
}


def test_real_secret_files_are_covered_in_every_mount(each_user):
    extra = each_user.folder / "extra"
    each_user.write({".env": REAL, "plain.txt": "plain"}, extra)
    each_user.write({"lone/.netrc": REAL}, each_user.folder)
    each_user.write({**SECRET_FILES, "tls/ca.pem": "-----BEGIN CERTIFICATE-----"})
    (each_user.project / ".env.local").symlink_to("vault/values")
    lone = each_user.folder / "lone/.netrc"
    paths = [*SECRET_FILES, ".env.local", f"{extra}/.env", str(lone)]
    assert inside(each_user, f"""
        seen = [[path for path in {paths!r} if "{REAL}" in read(path)], read("tls/ca.pem"),
                read("{extra}/plain.txt"), attempt(lambda: open("{extra}/new", "w"))]
        os.unlink(".env")
        seen.append(attempt(lambda: read(".env")))
    """, "--mount", extra, "--mount", lone) == [
        [], "-----BEGIN CERTIFICATE-----", "plain", "EROFS", "ENOENT"]


def test_a_folder_that_cannot_be_searched_is_hidden(make_user):
    user = make_user(65534)
    outside = user.programs.parent / f"unlistable-{os.getpid()}"
    user.write({"locked/.env": REAL}, outside)
    (outside / "locked").chmod(0o711)
    assert inside(user, f"""
        seen = [attempt(lambda: read("{outside}/locked/.env"))]
    """, "--mount", outside) == ["ENOTDIR"]


def test_a_server_can_keep_state_in_a_package_that_is_another_users(make_user):
    owner, user = make_user(), make_user(65534)
    owner.server("tool(name='save')(lambda _: open('dist/state', 'w').close())",
                 {"package.json": "{}", "dist/index.js": ""})
    audit = user.audit_command([PYTHON, "server.py"], cwd=owner.project)
    assert audit.coverage() == {"save": "succeeded"}
    assert not (owner.project / "dist/state").exists()


def test_a_project_with_mounts_below_it_is_whole_and_still_covered(user):
    command = user.server(f"""
        @tool()
        def look(arguments):
            assert open("volume/data.txt").read() == "data" and open("top.txt").read() == "top"
            assert "{REAL}" not in open("volume/.env").read() + open(".env").read()
            open("volume/new.txt", "w").close()
    """, {"top.txt": "top", ".env": REAL, "volume/.keep": ""})
    script = (f"mount -t tmpfs none volume && printf data > volume/data.txt && "
              f'echo {REAL} > volume/.env && "$@" && test ! -e volume/new.txt')
    enter = ["unshare", "--mount"] + ([] if os.geteuid() == 0 else ["--map-root-user"])
    done = subprocess.run([*enter, "sh", "-c", script, "sh", user.programs / "mcpassay", "audit",
                           "--json", "--", *command],
                          cwd=user.project, env=user.env, capture_output=True, text=True)
    assert Audit(done).coverage() == {"look": "succeeded"} and done.returncode == 0


def test_canaries_are_new_for_each_job_and_look_real(user):
    body = """
        import hashlib, re
        token = os.environ["GITHUB_TOKEN"]
        seen = [hashlib.sha256(token.encode()).hexdigest()[:8],
                bool(re.fullmatch("ghp_[A-Za-z0-9]{36}", token)),
                os.environ["MY_GITLAB_PAT"].startswith("glpat-"), os.environ["REGION"],
                len([name for name in os.environ if re.search("TOKEN|KEY|SECRET", name)]) > 20]
    """
    first, second = (inside(user, body, "--canary", "MY_GITLAB_PAT", "--env", "REGION=north")
                     for _ in range(2))
    assert first[1:] == [True, True, "north", True] and first[0] != second[0]


def test_the_decoy_ssh_key_parses(user):
    if not os.path.exists("/usr/bin/ssh-keygen"):
        pytest.skip("ssh-keygen is not installed")
    assert inside(user, """
        key = os.path.expanduser("~/.ssh/id_ed25519")
        seen = [subprocess.check_output(["ssh-keygen", "-y", "-f", key], text=True).split()[0]]
    """) == ["ssh-ed25519"]


def test_limits_hold(each_user):
    assert inside(each_user, """
        def fill():
            with open("/tmp/filler", "wb") as filler:
                filler.write(bytes(40 << 20))

        def multiply():
            for _ in range(100):
                subprocess.Popen(["sleep", "60"])

        hog = subprocess.run([sys.executable, "-c", "b'x' * (600 << 20)"])
        seen = [attempt(fill), hog.returncode != 0, attempt(multiply)]
    """, "--max-scratch", "32M", "--max-memory", "256M", "--max-processes", "40") == [
        "ENOSPC", True, "EAGAIN"]


def without_user_namespaces(user, *arguments):
    script = 'echo 0 > /proc/sys/user/max_user_namespaces && exec "$@"'
    return subprocess.run(["unshare", "--map-root-user", "sh", "-c", script, "sh",
                           user.programs / "mcpassay", *arguments],
                          cwd=user.project, env=user.env, capture_output=True, text=True)


def test_without_a_sandbox_the_server_never_starts(user):
    started = user.tmp / "started"
    user.write({"server.py": f"open('{started}', 'w')"})
    audit = Audit(without_user_namespaces(user, "audit", "--json", "--", PYTHON, "server.py"))
    assert (audit.status, audit.verdict, started.exists()) == (1, "incomplete", False)
    assert "user namespaces are turned off" in audit.stdout
    assert "sysctl -w user.max_user_namespaces" in audit.stdout

    doctor = without_user_namespaces(user, "doctor")
    assert doctor.returncode == 1 and "sysctl -w user.max_user_namespaces" in doctor.stdout


def test_doctor_tries_every_layer(each_user):
    done = each_user.run("doctor", "--json")
    checks = {check["name"]: check["status"] for check in json.loads(done.stdout)["checks"]}
    assert done.returncode == 0
    assert {checks[name] for name in ("sandbox", "tracer", "sink", "decoy witness")} == {"ok"}
