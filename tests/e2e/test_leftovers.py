"""An audit leaves no process, file, mount or control group behind."""
import hashlib
import os
import pathlib

import pytest

from harness import PATIENCE
from processes import HOLD, control_groups, descendants, once_holding, release, running_with

WRECKER = HOLD + """
@tool()
def wreck(arguments):
    open("new.txt", "w").write("x")
    open("old.txt", "a").write("x")
    os.chmod("old.txt", 0o777)
    os.unlink("sub/gone.txt")
    open("/tmp/scratch", "w").write("x")
    hold()
"""


def snapshot(folder):
    return {path: (path.lstat().st_mode, path.lstat().st_mtime_ns,
                   path.is_file() and hashlib.sha256(path.read_bytes()).digest())
            for path in [folder, *folder.rglob("*")]}


@pytest.mark.parametrize("option", ["--sandbox", "--no-sandbox"])
def test_no_process_outlives_an_audit(each_user, option):
    marker = f"86400.{os.getpid()}"
    audit = each_user.audit(f"""
        subprocess.run("setsid sleep {marker} </dev/null >/dev/null 2>&1 &", shell=True)
        tool(name="noop")(lambda arguments: None)
    """, option)
    assert audit.verdict == "pass" and running_with(f"{marker}\0") == []


def test_an_audit_leaves_nothing_behind(each_user):
    command = each_user.server(WRECKER, {"old.txt": "old", "sub/gone.txt": "still here"})
    before, mounts = snapshot(each_user.folder), pathlib.Path("/proc/self/mountinfo").read_text()
    with each_user.start("audit", "--call-timeout=600", "--", *command) as client:
        holding = once_holding(client.pid)
        keeper = descendants(client.pid)[0]
        release(holding)
        assert "1 of 1 tool succeeded" in client.communicate(timeout=PATIENCE)[0]
    assert snapshot(each_user.folder) == before
    assert pathlib.Path("/proc/self/mountinfo").read_text() == mounts
    assert not control_groups(keeper)
