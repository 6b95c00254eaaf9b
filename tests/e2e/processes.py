"""Waiting on, and finding, the processes that a test started."""
import glob
import os
import pathlib
import signal
import time

from harness import PATIENCE

QUICK = """
@tool()
def greet(arguments):
    return "hello"
"""
STUCK = """
@tool()
def ponder(arguments):
    time.sleep(600)
"""
# A server that calls hold() stays there until the test calls release(). It needs no clock.
HOLD = """
import ctypes, signal

def hold():
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
    ctypes.CDLL(None).prctl(15, b"holding")
    signal.sigwait([signal.SIGUSR1])
"""


def until(condition, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)
    return result


def read_proc(path):
    try:
        return path.read_bytes()
    except OSError:
        return b""


def children(pid):
    # Unlike pathlib's, this glob allows for a process that ends meanwhile.
    return [int(child) for path in glob.glob(f"/proc/{pid}/task/*/children")
            for child in read_proc(pathlib.Path(path)).split()]


def descendants(pid):
    found = children(pid)
    return found + [lower for child in found for lower in descendants(child)]


def command_line(pid):
    """Empty once the process has ended."""
    return read_proc(pathlib.Path(f"/proc/{pid}/cmdline"))


def named(pid, name):
    """The process's descendants that have given themselves this name."""
    return [each for each in descendants(pid)
            if read_proc(pathlib.Path(f"/proc/{each}/comm")).strip() == name.encode()]


def once_serving(pid):
    """The worker that runs the fixture server, then its descendants, as soon as that has started.
    A daemon's spare worker is not among them."""
    def look():
        for child in children(pid):
            found = [child, *descendants(child)]
            # Until its exec, a worker has its client's command line.
            lines = [line for line in map(command_line, found) if b"/mcpassay\0" not in line]
            if any(b"server.py" in line for line in lines):
                return found
        return None
    return until(look)


def once_holding(pid, count=1):
    """The process's descendants that wait in hold(), as soon as there are so many."""
    until(lambda: len(named(pid, "holding")) == count)
    return named(pid, "holding")


def release(pids):
    for pid in pids:
        os.kill(pid, signal.SIGUSR1)


def running_with(mark):
    """The host's processes with this in their command line, so it must be the test's own."""
    return [pid for pid in os.listdir("/proc")
            if pid.isdigit() and mark.encode() in command_line(pid)]


def control_groups(keeper="*"):
    """Each is named after its keeper's pid. This glob allows for groups that go meanwhile."""
    return {pathlib.Path(path)
            for path in glob.glob(f"/sys/fs/cgroup/**/mcpassay-{keeper}-*", recursive=True)}


def alive(pids):
    return [pid for pid in pids if command_line(pid)]
