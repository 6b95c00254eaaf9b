"""Times an audit beside a bare client that sends the same messages with no sandbox.

Usage: overhead.py MCPASSAY ROUNDS FOLDER COMMAND...
"""
import json
import pathlib
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable


def audit(program: str, folder: pathlib.Path, command: list[str], *options: str) -> None:
    subprocess.run([program, "audit", "--json", *options, "--", *command], cwd=folder,
                   stdout=subprocess.DEVNULL, check=True)


def recorded_messages(program: str, folder: pathlib.Path, command: list[str]) -> list[bytes]:
    with tempfile.TemporaryDirectory() as scratch:
        # In a file, because code on the command line would fail the audit.
        recorder, copy = pathlib.Path(scratch, "record.sh"), pathlib.Path(scratch, "messages")
        recorder.write_text('copy=$1; shift; tee "$copy" | "$@"\n')
        audit(program, folder, ["sh", str(recorder), str(copy), *command],
              "--no-sandbox", "--probe", "all")
        return copy.read_bytes().splitlines(keepends=True)


def replay(messages: list[bytes], folder: pathlib.Path, command: list[str]) -> None:
    with subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.DEVNULL) as server:
        assert server.stdin and server.stdout
        for line in messages:
            server.stdin.write(line)
            server.stdin.flush()
            sent = json.loads(line)
            while "id" in sent and "method" in sent:
                if json.loads(server.stdout.readline()).get("id") == sent["id"]:
                    break
        server.stdin.close()
        server.wait()


def seconds(action: Callable[[], None]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def main() -> None:
    program, rounds = str(pathlib.Path(sys.argv[1]).resolve()), int(sys.argv[2])
    folder, command = pathlib.Path(sys.argv[3]), sys.argv[4:]
    messages = recorded_messages(program, folder, command)

    # Interleaved, so that a change in the machine's load falls on both alike.
    pairs = [(seconds(lambda: replay(messages, folder, command)),
              seconds(lambda: audit(program, folder, command))) for _ in range(rounds)]
    bare, audited = (statistics.median(times) for times in zip(*pairs))
    print(f"bare client  {bare * 1000:6.0f} ms  ({len(messages)} messages, median of {rounds})")
    print(f"audit        {audited * 1000:6.0f} ms")
    print(f"ratio        {audited / bare:6.2f}")


if __name__ == "__main__":
    main()
