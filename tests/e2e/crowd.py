"""Many users at once on a daemon that keeps being killed, and a count of what is left."""
import collections
import concurrent.futures
import json
import os
import pathlib
import re
import subprocess
import threading
import time

from daemons import Daemon, jobs
from processes import command_line, control_groups, read_proc, running_with, until

FIRST_UID = 62000
# Its name comes from its user's project and its version from the command, so a report shows whose
# it is. It is a shell script because that starts quickly.
SERVER = r"""
read -r owner <owner
while read -r line; do
    id=${line#*\"id\":}
    case $line in
    *'"initialize"'*) reply='"result":{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},
        "serverInfo":{"name":"'$owner'","version":"'$1'"}}' ;;
    *'"tools/list"'*) reply='"result":{"tools":[{"name":"greet",
        "inputSchema":{"type":"object"}}]}' ;;
    *'"tools/call"'*) reply='"result":{"content":[]}' ;;
    *'"id":'*) reply='"error":{"code":-32601,"message":"unknown"}' ;;
    *) continue ;;
    esac
    echo '{"jsonrpc":"2.0","id":'${id%%[,\}]*},$reply}
done
"""


def abandoned_control_groups():
    return {group for group in control_groups() if not command_line(group.name.split("-")[1])}


def resident_mib(pid):
    fields = read_proc(pathlib.Path(f"/proc/{pid}/statm")).split()
    return int(fields[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20 if fields else 0


class Crowd:
    """The kills fall in the first half of the jobs, so that the second shows any growth."""

    def __init__(self, make_user, users, workers=None):
        self.root = make_user(0)
        self.users = [make_user(FIRST_UID + i) for i in range(users)]
        self.workers = workers
        self.daemon = Daemon(self.root, workers=workers)
        self.daemon.serve(*self.users)
        for user in self.users:
            user.write({"server.sh": SERVER, "owner": f"user{user.uid}\n"})
            assert user.run("status").returncode == 0
        self.idle_descriptors = self.daemon.descriptors()
        self.mounts = pathlib.Path("/proc/self/mountinfo").read_text()
        self.control_groups = abandoned_control_groups()
        self.acknowledged = {}
        self.outcomes = collections.Counter()
        self.finished = 0
        self.memory = []
        self.lock = threading.Lock()

    def run_client(self, user, *args):
        return subprocess.run([user.programs / "mcpassay", *args], cwd=user.project, env=user.env,
                              user=user.uid, group=user.uid, extra_groups=[], text=True,
                              capture_output=True, timeout=300)

    def client(self, user, *args):
        """Asks again until a daemon has heard it."""
        def attempt():
            done = self.run_client(user, *args)
            assert done.stdout or re.search("no daemon answers|closed the connection", done.stderr)
            return done.stdout
        return until(attempt, 300)

    def check(self, user, number, report, may_be_cancelled=False):
        report = json.loads(report)
        why = json.dumps(report["incomplete"])
        outcome = ("cancelled" if "was cancelled" in why and may_be_cancelled
                   else "interrupted" if "died each time" in why else "done")
        if outcome == "done":
            server = report["server"]
            assert (report["verdict"], server["name"], server["version"]) == (
                "pass", f"user{user.uid}", f"job{number}"), report
        else:
            assert report["verdict"] == "incomplete"
        return outcome

    def one_job(self, number):
        user = self.users[number % len(self.users)]
        target = "--", "sh", "server.sh", f"job{number}", self.root.folder.name
        cancels = number % 7 == 0
        if number % 7 == 1:
            outcome = self.check(user, number, self.client(user, "audit", "--json", *target))
        else:
            job = self.client(user, "submit", *target).strip()
            if cancels:
                while number % 2 and "is queued" in self.run_client(user, "report", job).stderr:
                    time.sleep(0.1)
                self.client(user, "cancel", job)
            report = self.client(user, "wait", "--json", job)
            outcome = self.check(user, number, report, cancels)
            self.acknowledged[job] = user, outcome, report
        with self.lock:
            self.outcomes[outcome] += 1
            self.finished += 1

    def run(self, count, clients, kills):
        due = [count * (i + 1) // (2 * kills) for i in range(kills)]
        with concurrent.futures.ThreadPoolExecutor(clients) as pool:
            futures = [pool.submit(self.one_job, number) for number in range(count)]
            while due or not all(future.done() for future in futures):
                if due and sum(future.done() for future in futures) >= due[0]:
                    due.pop(0)
                    self.daemon.kill()
                    self.daemon.stop()
                    self.daemon = Daemon(self.root, workers=self.workers)
                self.memory.append((self.finished, resident_mib(self.daemon.pid)))
                time.sleep(0.05)
            for future in futures:
                future.result()

    def check_nothing_is_lost(self):
        listed = jobs(self.root)
        for job, (user, outcome, report) in self.acknowledged.items():
            assert (listed[job]["state"], listed[job]["uid"]) == (outcome, user.uid)
            assert self.client(user, "report", "--json", job) == report

    def check_nothing_is_left(self):
        until(lambda: all(job["verdict"] for job in jobs(self.root).values()), 120)
        until(lambda: self.daemon.descriptors() <= self.idle_descriptors)
        until(lambda: not [*self.daemon.state.glob("inputs/*"), *self.daemon.state.glob("trash/*")])
        self.daemon.stop()
        for mark in str(self.root.programs), self.root.folder.name:
            until(lambda: not running_with(mark))
        assert pathlib.Path("/proc/self/mountinfo").read_text() == self.mounts
        until(lambda: abandoned_control_groups() <= self.control_groups)
