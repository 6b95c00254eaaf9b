"""The official suite's scenarios for clients."""
import json
import os
import pathlib
import shlex
import subprocess
import sys

import pytest

SUITE = pathlib.Path(os.environ["CONFORMANCE_PACKAGES"]) / "node_modules/.bin/conformance"
CLIENT = pathlib.Path(__file__).with_name("client.py")


# The counts matter, since a run that checked nothing also exits 0.
@pytest.mark.parametrize("scenario, revision, count", [
    ("initialize", "2025-11-25", 1),
    ("tools_call", "2025-11-25", 2),
    ("tools_call", "2026-07-28", 2),
    ("sse-retry", "2025-11-25", 3),
    ("request-metadata", "2026-07-28", 8),
    ("sep-2322-client-request-state", "2026-07-28", 5),
    ("http-standard-headers", "2026-07-28", 10),
    ("http-custom-headers", "2026-07-28", 18),
    ("http-invalid-tool-headers", "2026-07-28", 12),
    ("json-schema-ref-no-deref", "2026-07-28", 1),
])
def test_scenario(programs, tmp_path, scenario, revision, count):
    command = shlex.join([sys.executable, str(CLIENT), str(programs / "mcpassay")])
    done = subprocess.run([SUITE, "client", "--command", command, "--scenario", scenario,
                           "--spec-version", revision, "-o", tmp_path],
                          capture_output=True, text=True, timeout=120)
    [results] = tmp_path.rglob("checks.json")
    checks = json.loads(results.read_text())
    assert [check for check in checks if check["status"] in ("FAILURE", "WARNING")] == []
    assert len({(check["id"], check["name"]) for check in checks
                if check["status"] == "SUCCESS"}) == count
    assert done.returncode == 0, done.stderr
