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

GREETING: dict[str, object] = {"protocolVersion": "2025-11-25", "capabilities": {},
                               "clientInfo": {"name": "mcp-client", "version": "1.0.0"}}


def audit(program: str, folder: pathlib.Path, command: list[str], *options: str) -> None:
    subprocess.run([program, "audit", "--json", *options, "--", *command], cwd=folder,
                   stdout=subprocess.DEVNULL, check=True)


def recorded_messages(program: str, folder: pathlib.Path, command: list[str]) -> list[bytes]:
    """The requests of an audit, payloads included, from its evidence. For a legacy-era server."""
    with tempfile.TemporaryDirectory() as kept:
        audit(program, folder, command, "--evidence", kept)
        lines = pathlib.Path(kept, "events.jsonl").read_text().splitlines()
    messages: list[dict[str, object]] = []
    call: dict[str, object] = {}
    for event in map(json.loads, lines):
        if event["type"] == "call":
            call = {"uri" if event["method"] == "resources/read" else "name": event["name"],
                    "arguments": event.get("arguments", {})}
        elif event["type"] == "exchange":
            params = call if "call" in event else {}
            if event["method"] == "initialize":
                params = GREETING
            messages.append({"id": len(messages), "method": event["method"], "params": params})
        elif event["type"] == "session":
            messages.append({"method": "notifications/initialized"})
    return [json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n" for message in messages]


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
