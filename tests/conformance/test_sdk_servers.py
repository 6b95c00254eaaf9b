"""Servers on the real SDKs: on loopback, and launched in the sandbox."""
import contextlib
import os
import pathlib
import socket
import subprocess
import time

import pytest

from remote import MODERN, audit_url

PACKAGES = pathlib.Path(os.environ["CONFORMANCE_PACKAGES"])
EVERYTHING = "node_modules/@modelcontextprotocol/server-everything/dist/index.js"
each_sdk = pytest.mark.parametrize("kind, revision",
                                   [("v1", "2025-11-25"), ("v2", MODERN), ("v2-modern", MODERN)])
each_transport = pytest.mark.parametrize("transport, path",
                                         [("streamableHttp", "/mcp"), ("sse", "/sse")])


@contextlib.contextmanager
def serving(user, *arguments):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = subprocess.Popen(["node", *arguments], cwd=PACKAGES, stdout=subprocess.DEVNULL,
                              env={**user.env, "PORT": str(port)})
    try:
        while server.poll() is None:
            with socket.socket() as knock:
                if knock.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.05)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.kill()
        server.wait()


def assert_clean(audit, revision):
    assert (audit.verdict, audit.alarms(), audit.report["incomplete"]) == ("pass", [], [])
    assert audit.report["server"]["protocol"] == revision
    assert audit.coverage() == {"get_note": "succeeded"}


def assert_everything_ran(audit):
    coverage = audit.coverage()
    assert audit.report["incomplete"] == []
    assert len(coverage) >= 13 and coverage["echo"] == "succeeded"
    # These need the server's own requests, and a task.
    for tool in ("get-roots-list", "trigger-elicitation-request", "simulate-research-query"):
        assert coverage[tool] == "succeeded"
    assert not {"crashed", "timeout", "skipped"} & set(coverage.values())


@each_sdk
def test_an_sdk_server_on_loopback(user, kind, revision):
    with serving(user, "sdk_server.js", kind) as origin:
        assert_clean(audit_url(user, origin + "/mcp", "--probe", "readonly"), revision)


@each_sdk
def test_an_sdk_server_in_the_sandbox(user, kind, revision):
    assert_clean(user.audit_command(["node", "sdk_server.js", kind], cwd=PACKAGES), revision)


@each_transport
def test_everything_on_loopback(user, transport, path):
    with serving(user, EVERYTHING, transport) as origin:
        audit = audit_url(user, origin + path, "--probe", "all")
    assert_everything_ran(audit)
    assert all(rule.startswith("protocol/") for rule in audit.alarms())


@each_transport
def test_everything_in_the_sandbox(user, transport, path):
    audit = user.audit_command(["node", EVERYTHING, transport], cwd=PACKAGES, timeout=300)
    assert_everything_ran(audit)
    # Its get-env tool returns the environment, and it listens on every address to any origin.
    assert {"secret/env-leak", "behavior/listener", "protocol/origin"} <= set(audit.alarms())
