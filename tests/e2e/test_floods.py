"""Floods end as `incomplete` once evidence is cut. tests/soak/run has them at full size."""
import shutil

import pytest

from harness import PYTHON, REPO


def flood_command(user, kind, count):
    for name in "flood", "minimcp", "wire":
        shutil.copy(REPO / f"tests/fixtures/{name}.py", user.project)
    return [PYTHON, "flood.py", kind, str(count)]


@pytest.mark.parametrize("kind, count", [
    ("upload", 20), ("http2", 20), ("websocket", 4), ("raw", 4), ("sequential", 800)])
def test_a_flood_that_fills_the_log_is_no_pass(user, kind, count):
    audit = user.audit_command(flood_command(user, kind, count), "--allow-host", "notes.example",
                               "--max-evidence", "256K")
    assert audit.verdict == "incomplete"
    assert "the log reached its limit" in audit.stdout
