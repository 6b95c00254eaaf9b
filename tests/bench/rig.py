"""Runs and times things for the rows, in a scratch folder."""
import contextlib
import json
import os
import pathlib
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator

import bare
from audits import Failure

Action = Callable[[], object]
Command = list[str]


class Rig:
    def __init__(self, program: pathlib.Path, scratch: pathlib.Path, rounds: int,
                 servers: dict[str, tuple[pathlib.Path, Command]]) -> None:
        self.program, self.scratch, self.rounds, self.servers = program, scratch, rounds, servers
        self.work = scratch / "work"
        self.work.mkdir()
        self.output_at = 0.0  # when the last client began to print
        self.files: dict[pathlib.Path, set[pathlib.Path]] = {}

    def server(self, name: str) -> Command:
        """Gives a copy, because a server with no sandbox may write beside its code."""
        installed, command = self.servers[name]
        copy = self.scratch / name
        self.files = {copy: set(shutil.copytree(installed, copy, symlinks=True,
                                                dirs_exist_ok=True).rglob("*"))}
        return [str(copy / "node_modules/.bin" / command[0]), *command[1:]]

    def tiny(self, *numbers: int) -> Command:
        program = self.scratch / "tiny/tiny"
        if not program.exists():
            program.parent.mkdir()
            subprocess.run(["cc", "-O2", "-o", program, pathlib.Path(__file__).with_name("tiny.c")],
                           check=True)
        return [str(program), *map(str, numbers)]

    def tidy(self) -> None:
        """Every bare run starts from the same files, as every audit does."""
        shutil.rmtree(self.work)
        self.work.mkdir()
        for folder, known in self.files.items():
            for path in set(folder.rglob("*")) - known:
                if not path.is_dir():
                    path.unlink()

    def client(self, *words: str) -> tuple[bytes, float]:
        """Gives the output, and the peak memory in MiB of the largest process waited for."""
        with subprocess.Popen([self.program, *words], cwd=self.work, stdin=subprocess.DEVNULL,
                              stdout=subprocess.PIPE) as client:
            assert client.stdout
            output = client.stdout.read(1)
            self.output_at = time.perf_counter()
            output += client.stdout.read()
            _, status, usage = os.wait4(client.pid, 0)
        if os.waitstatus_to_exitcode(status) not in (0, 2):
            raise Failure(f"`mcpassay {' '.join(words)}` did not complete: {output[-600:]!r}")
        return output, usage.ru_maxrss / 1024

    def audit(self, command: Command, *options: str) -> float:
        """Gives the peak memory. A cut audit would be quick, so it is an error."""
        output, mebibytes = self.client("audit", "--json", *options, "--", *command)
        if json.loads(output)["incomplete"]:
            raise Failure(f"the audit of {command} is incomplete: {output[-600:]!r}")
        return mebibytes

    def messages(self, command: Command) -> bare.Messages:
        with tempfile.TemporaryDirectory() as kept:
            self.audit(command, "--evidence", kept)
            return bare.recorded(pathlib.Path(kept))

    def talk(self, messages: bare.Messages, command: Command) -> Action:
        return lambda: bare.converse(messages, command, self.work)

    @contextlib.contextmanager
    def daemon(self, workers: int) -> Iterator[str]:
        """Gives the option that leads a client to it."""
        socket = pathlib.Path(tempfile.mkdtemp(dir=self.scratch), "socket")
        log = socket.with_name("log")
        with log.open("w") as out, subprocess.Popen(
                [self.program.with_name("mcpassayd"), "--socket", socket, "--workers",
                 str(workers)], stdout=out, stderr=out) as daemon:
            try:
                while "listening" not in log.read_text():
                    if daemon.poll() is not None:
                        raise Failure(f"the daemon did not start: {log.read_text()!r}")
                    time.sleep(0.01)
                yield f"--socket={socket}"
            finally:
                daemon.terminate()

    def medians(self, *actions: Action, most_rounds: int | None = None) -> list[float]:
        """In milliseconds. Interleaved, so that a change in load falls on all alike."""
        times: list[list[float]] = [[] for _ in actions]
        for _ in range(min(self.rounds, most_rounds or self.rounds)):
            for action, taken in zip(actions, times):
                self.tidy()
                began = time.perf_counter()
                action()
                taken.append((time.perf_counter() - began) * 1000)
        return [statistics.median(taken) for taken in times]
