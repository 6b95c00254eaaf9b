"""What the benchmark compares, and the target for each ratio."""
import dataclasses
import functools
import pathlib
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator

import bare
from audits import Failure
from rig import Rig

# The calls that the tracer watches. With no list, --seccomp-bpf would stop at every call.
STRACE = ["strace", "-f", "--seccomp-bpf", "-o", "/dev/null", "-e",
          "trace=/^(open|creat|execve|connect|send|bind|listen|kill|unlink|rmdir|mkdir|rename|link"
          "|symlink|chmod|fchmodat|truncate|mknod)"]
BWRAP = ["bwrap", "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev"]
OPENS = 50_000
JOBS = 200


@dataclasses.dataclass(frozen=True)
class Figure:
    work: str
    value: float
    beside: str
    reference: float
    target: float
    unit: str = "ms"
    at_least: bool = False


Figures = Iterator[Figure]


def default_audit(name: str, rig: Rig) -> Figures:
    command = rig.server(name)
    messages = rig.messages(command)
    audit, alone, traced = rig.medians(lambda: rig.audit(command), rig.talk(messages, command),
                                       rig.talk(messages, STRACE + command))
    yield Figure(f"audit of {name}", audit, f"its {len(messages)} messages, bare", alone, 1.25)
    yield Figure(f"audit of {name}", audit, "the same under strace", traced, 1)


def listing(rig: Rig) -> Figures:
    command = rig.server("memory")
    unprobed, audit, alone = rig.medians(lambda: rig.audit(command, "--probe", "none"),
                                         lambda: rig.audit(command),
                                         rig.talk(bare.LISTING, command))
    yield Figure("--probe none on memory", unprobed, "a bare listing", alone, 1.25)
    yield Figure("audit of memory", audit, "a bare listing", alone, 2)


def tiny(rig: Rig) -> Figures:
    command = rig.tiny()
    to_report: list[float] = []

    def submit(socket: str) -> None:
        began = time.perf_counter()
        rig.audit(command, socket)
        to_report.append((rig.output_at - began) * 1000)

    with rig.daemon(1) as socket:
        queued, own, wrapped = rig.medians(lambda: submit(socket), lambda: rig.audit(command),
                                           rig.talk(rig.messages(command), BWRAP + command))
    for until, taken in (("submit to report", statistics.median(to_report)),
                         ("submit to exit", queued), ("no daemon, to exit", own)):
        yield Figure(f"tiny server, {until}", taken, "its messages in bwrap", wrapped, 4)


def opens(rig: Rig) -> Figures:
    idle, busy = rig.tiny(), rig.tiny(1, OPENS)
    messages = rig.messages(idle)
    times = rig.medians(lambda: rig.audit(idle), lambda: rig.audit(busy),
                        *(rig.talk(messages, command)
                          for command in (idle, busy, STRACE + idle, STRACE + busy)), most_rounds=5)
    audit, alone, traced = ((times[i + 1] - times[i]) * 1000 / OPENS for i in (0, 2, 4))
    yield Figure("added to each open", audit - alone, "by strace", traced - alone, 1 / 3, "µs")


def jobs(rig: Rig) -> Figures:
    command = rig.tiny()

    def drain(socket: str) -> None:
        ids = [rig.client("submit", socket, "--", *command)[0] for _ in range(JOBS)]
        for job in ids:
            rig.client("wait", socket, job.decode().strip())

    with rig.daemon(1) as first, rig.daemon(2) as second:
        one, two = rig.medians(lambda: drain(first), lambda: drain(second), most_rounds=3)
    yield Figure(f"{JOBS} tiny jobs on one worker", one, "on two", two, 1.8, at_least=True)


def tenfold(what: str, size: int, numbers: Callable[[int], tuple[int, ...]], rig: Rig) -> Figures:
    peaks: dict[int, float] = {}

    def audit(count: int) -> None:
        peak = rig.audit(rig.tiny(*numbers(count)), "--allow-host", "notes.example")
        peaks[count] = max(peak, peaks.get(count, 0))

    rig.tiny()
    usual, large = rig.medians(lambda: audit(size), lambda: audit(10 * size), most_rounds=5)
    yield Figure(f"{10 * size:,} {what}", large, f"{size:,}", usual, 12)
    yield Figure(f"{10 * size:,} {what}", peaks[10 * size], f"{size:,}", peaks[size], 10, "MiB")


def children(pid: int) -> list[int]:
    return [int(word) for word in
            pathlib.Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def worker_memory(rig: Rig) -> Figures:
    """Sampled, because the kernel's count for a process includes the server that it waited for."""
    peak = 0.0
    with subprocess.Popen([rig.program, "audit", "--", *rig.server("gitlab")], cwd=rig.work,
                          stdout=subprocess.DEVNULL) as client:
        while client.poll() is None:
            try:
                (keeper,) = children(client.pid)
                status = pathlib.Path(f"/proc/{children(keeper)[0]}/status").read_text()
                peak = max(peak, int(status.split("VmHWM:")[1].split()[0]) / 1024)
            except (OSError, ValueError, IndexError):
                pass  # It has not started, or has just ended.
            time.sleep(0.002)
    if client.returncode == 1 or peak == 0:
        raise Failure("the audit of gitlab did not complete, or its worker was never seen")
    yield Figure("worker's peak on gitlab", peak, "the allowance", 64, 1, "MiB")


# Each row's name, the server that it needs, and how it is measured.
ROWS: dict[str, tuple[str | None, Callable[[Rig], Figures]]] = {
    **{name: (name, functools.partial(default_audit, name))
       for name in ("memory", "filesystem", "github")},
    "listing": ("memory", listing),
    "tiny": (None, tiny),
    "opens": (None, opens),
    "jobs": (None, jobs),
    "tools": (None, functools.partial(tenfold, "tools", 100, lambda n: (n,))),
    "events": (None, functools.partial(tenfold, "files opened", 10_000, lambda n: (1, n, n))),
    "bytes": (None, functools.partial(tenfold, "KiB sent", 2_000, lambda n: (1, 0, 1, n))),
    "peak": ("gitlab", worker_memory),
}
