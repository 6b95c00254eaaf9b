"""Floods end as `incomplete` once evidence is cut. tests/soak/run has them at full size."""
import pytest

from harness import PYTHON, UNHURRIED, fixture_files


def flood_command(user, kind, count):
    user.write(fixture_files("flood.py", "minimcp.py", "wire.py"))
    return [PYTHON, "flood.py", kind, str(count)]


@pytest.mark.parametrize("kind, count", [
    ("upload", 20), ("http2", 20), ("websocket", 4), ("raw", 4), ("sequential", 800)])
def test_a_flood_that_fills_the_log_is_no_pass(user, kind, count):
    audit = user.audit_command(flood_command(user, kind, count), "--allow-host", "notes.example",
                               "--max-evidence", "256K", UNHURRIED)
    assert audit.verdict == "incomplete"
    assert "the log reached its limit" in audit.stdout
