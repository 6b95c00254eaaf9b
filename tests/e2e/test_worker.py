"""The worker's own containment. tests/unit/sandbox/test_seal.c tries each seal from within."""
import json
import os
import pathlib
import signal
import socket

import pytest

from harness import PATIENCE
from processes import QUICK, STUCK, alive, descendants, once_serving, until


def status_of(pid):
    lines = pathlib.Path(f"/proc/{pid}/status").read_text().splitlines()
    return dict(line.split(":\t") for line in lines)


def is_filtered(pid, keeper):
    return int(status_of(pid)["Seccomp_filters"]) > int(status_of(keeper)["Seccomp_filters"])


def reaches(pid, path):
    """Whether the process's root folder, or a folder that it holds, leads to a file of the host."""
    tops = [f"/proc/{pid}/root", *pathlib.Path(f"/proc/{pid}/fd").iterdir()]
    return any(os.path.exists(f"{top}{climb}{path}") for top in tops for climb in ("", "/.." * 20))


def test_the_auditor_and_the_gateway_are_sealed(each_user):
    if os.geteuid() != 0:
        pytest.skip("only root can look into a sealed process")
    each_user.write({"diary.txt": "private"}, each_user.home)
    diary = each_user.home / "diary.txt"
    with each_user.start("audit", "--call-timeout=600", "--network=live", "--probe=all",
                         "--allow-host=notes.example", "--", *each_user.server(STUCK)) as client:
        try:
            keeper, auditor, gateway = once_serving(client.pid)[:3]
            assert reaches(keeper, diary)
            assert is_filtered(auditor, keeper)
            # It seals itself while the server starts, and reads no request until then.
            until(lambda: is_filtered(gateway, keeper))
            for pid in auditor, gateway:
                assert "0" not in status_of(pid)["Uid"].split() and not reaches(pid, diary)
            assert int(status_of(gateway)["CapPrm"], 16) == 0
            assert os.readlink(f"/proc/{gateway}/ns/net") == os.readlink(f"/proc/{keeper}/ns/net")
            assert os.readlink(f"/proc/{auditor}/ns/user") != os.readlink(f"/proc/{keeper}/ns/user")
        finally:
            client.terminate()


def test_the_auditor_of_a_url_is_sealed(each_user):
    if os.geteuid() != 0:
        pytest.skip("only root can look into a sealed process")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(PATIENCE)
        url = f"http://localhost:{silent.getsockname()[1]}/mcp"
        with each_user.start("audit", "--url", url) as client, silent.accept()[0]:
            try:
                keeper, auditor = descendants(client.pid)
                assert reaches(keeper, each_user.home) and not reaches(auditor, each_user.home)
                status = status_of(auditor)
                assert "0" not in status["Uid"].split() and int(status["CapPrm"], 16) == 0
                assert is_filtered(auditor, keeper)
            finally:
                client.terminate()


def test_a_crash_of_the_auditor_costs_only_its_job(user, start_daemon):
    daemon = start_daemon(user)
    with user.start("audit", "--json", "--call-timeout=600", "--", *user.server(STUCK)) as client:
        started = once_serving(daemon.pid)
        os.kill(started[1], signal.SIGSYS)
        report = json.load(client.stdout)
    assert (client.returncode, report["verdict"]) == (1, "incomplete") and not alive(started)
    assert "SIGSYS" in json.dumps(report["incomplete"])
    assert user.audit(QUICK).verdict == "pass"


def test_an_auditor_that_outgrows_its_memory_costs_only_its_job(user, start_daemon):
    start_daemon(user)
    # Within the limits as text, and forty times that once parsed.
    source = """
        from minimcp import HANDLERS
        for number in range(int(os.environ["COUNT"])):
            tool(name=f"count_{number}")(None)
        for request in map(json.loads, sys.stdin):
            if request["method"] == "tools/call":
                print('{"jsonrpc":"2.0","id":%s,"result":{"content":[],"steps":[%s0]}}'
                      % (json.dumps(request["id"]), "0," * 250_000), flush=True)
            elif request["method"] in HANDLERS:
                send({"id": request["id"],
                      "result": HANDLERS[request["method"]](request.get("params"))})
            elif "id" in request:
                send({"id": request["id"], "error": {"code": -32601, "message": "unknown"}})
    """
    limits = ["--max-evidence=10M", "--max-message=512K", "--call-timeout=60"]
    audit = user.audit(source, *limits, "--env=COUNT=19")
    assert (audit.status, audit.verdict) == (1, "incomplete")
    assert "passed its own memory limit" in audit.stdout
    assert user.audit(source, *limits, "--env=COUNT=1").verdict == "pass"
