"""A daemon of a test's own, and ways to talk to it."""
import json
import os
import signal
import socket
import zlib

from harness import PATIENCE
from processes import until

LISTING = '[{"name": "greet", "description": "Says hello.", "inputSchema": {"type": "object"}}]'


class Daemon:
    """One worker by default. Its socket, state and log lie in the user's folder."""

    def __init__(self, user, *options, config=None, workers=1, **keywords):
        user.env["MCPASSAY_SOCKET"] = self.socket = str(user.folder / "socket")
        self.state = user.folder / "socket.state"
        self.config = user.folder / "config"
        self.log_file = user.folder / f"log-{len(list(user.folder.glob('log-*')))}"
        if config is not None:
            self.config.write_text(config)
            options += ("--config", self.config)
        if workers:
            options = ("--workers", workers, *options)
        with self.log_file.open("w") as log:
            self.process = user.start(*options, program="mcpassayd", stdout=log, stderr=log,
                                      **keywords)
        self.pid, self.wait = self.process.pid, self.process.wait
        until(lambda: self.log_file.read_text().endswith("\n"))
        assert self.log("listening"), self.log_file.read_text()

    def log(self, event):
        lines = [json.loads(line) for line in self.log_file.read_text().splitlines(True)
                 if line.startswith("{") and line.endswith("\n")]
        return [line for line in lines if line["event"] == event]

    def serve(self, *users):
        for user in users:
            user.env["MCPASSAY_SOCKET"] = self.socket

    def kill(self):
        self.process.kill()
        self.wait()

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        status = self.wait(timeout=PATIENCE)
        log = self.log_file.read_text()
        assert status in (0, -signal.SIGKILL) and "Sanitizer" not in log, log

    def descriptors(self):
        return len(os.listdir(f"/proc/{self.pid}/fd"))


def submit_with(user, /, *args, **keywords):
    done = user.run("submit", *args, **keywords)
    assert done.returncode == 0, done.stderr
    return done.stdout.rstrip("\n")


def submit(user, /, source, *options, **keywords):
    """Each source has its own file, since a job that was submitted earlier may start later."""
    command = user.server(source, name=f"{zlib.crc32(source.encode())}-server.py")
    return submit_with(user, "--call-timeout=600", *options, "--", *command, **keywords)


def submit_listing(user, text=LISTING):
    user.write({"listing.json": text})
    return submit_with(user, "--listing", "listing.json")


def jobs(user, **keywords):
    listing = json.loads(user.run("jobs", "--json", **keywords).stdout)
    return {job["id"]: job for job in listing["jobs"]}


def states(user, **keywords):
    return {id: job["state"] for id, job in jobs(user, **keywords).items()}


def connect(user):
    connection = socket.socket(socket.AF_UNIX)
    connection.settimeout(PATIENCE)
    connection.connect(user.env["MCPASSAY_SOCKET"])
    return connection


def ask(user, request, descriptors=()):
    """Sends one request as the tests' own user, and yields the replies."""
    with connect(user) as connection:
        socket.send_fds(connection, [json.dumps({"version": 1, **request}).encode() + b"\n"],
                        descriptors)
        for line in connection.makefile():
            yield json.loads(line)


def plain_job(**members):
    return {"command": ["true"], "argv": ["/usr/bin/true"], "probe": "none", **members}
