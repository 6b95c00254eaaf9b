"""A client with no sandbox, which sends what an audit sent."""
import json
import pathlib
import subprocess

GREETING: dict[str, object] = {"protocolVersion": "2025-11-25", "capabilities": {},
                               "clientInfo": {"name": "mcp-client", "version": "1.0.0"}}
# Each request's id, or None for a notification, and its line.
Messages = list[tuple[int | None, bytes]]


def framed(*messages: tuple[str, object]) -> Messages:
    lines: Messages = []
    for method, params in messages:
        number = None if method.startswith("notifications/") else len(lines)
        message = {"jsonrpc": "2.0", "method": method, "params": params,
                   **({} if number is None else {"id": number})}
        lines.append((number, json.dumps(message, separators=(",", ":")).encode() + b"\n"))
    return lines


LISTING = framed(("initialize", GREETING), ("notifications/initialized", {}), ("tools/list", {}))


def recorded(evidence: pathlib.Path) -> Messages:
    """The requests of an audit, payloads included. For a legacy-era server."""
    messages: list[tuple[str, object]] = []
    call: dict[str, object] = {}
    for event in map(json.loads, (evidence / "events.jsonl").read_bytes().splitlines()):
        if event["type"] == "call":
            call = {"uri" if event["method"] == "resources/read" else "name": event["name"],
                    "arguments": event.get("arguments", {})}
        elif event["type"] == "exchange":
            params = call if "call" in event else {}
            messages.append((event["method"],
                             GREETING if event["method"] == "initialize" else params))
        elif event["type"] == "session":
            messages.append(("notifications/initialized", {}))
    return framed(*messages)


def converse(messages: Messages, command: list[str], folder: pathlib.Path) -> None:
    with subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.DEVNULL) as server:
        assert server.stdin and server.stdout
        for number, line in messages:
            server.stdin.write(line)
            server.stdin.flush()
            while number is not None:
                reply = json.loads(server.stdout.readline())
                if "method" not in reply and reply.get("id") == number:
                    break
