"""What `cmake --install` gives, after it has been moved elsewhere."""
import os
import re
import shutil
import subprocess

import pytest

from harness import open_folder
from processes import QUICK


@pytest.fixture(scope="module")
def prefix():
    folder = open_folder()
    subprocess.run(["cmake", "--install", os.environ["MCPASSAY_BUILD"], "--prefix", folder / "a"],
                   check=True, capture_output=True)
    yield (folder / "a").rename(folder / "b")
    shutil.rmtree(folder)


def options_in(text):
    return set(re.findall(r"(?m)^  (--[a-z-]+)", text))


def test_the_programs_find_one_another(prefix, user, start_daemon):
    user.programs = prefix / "bin"
    alone = user.audit(QUICK)
    start_daemon(user)
    assert alone.verdict == "pass" and user.audit(QUICK).stdout == alone.stdout


def test_the_man_pages_have_every_command_and_option(prefix, user):
    client, daemon = ((prefix / "share/man" / page).read_text().replace("\\-", "-")
                      for page in ("man1/mcpassay.1", "man8/mcpassayd.8"))
    commands = re.findall(r"(?m)^  ([a-z]+) ", user.run("--help").stdout)
    assert {"audit", "batch", "dashboard"} <= set(commands)
    for command in commands:
        for name in {command} | options_in(user.run(command, "--help").stdout):
            assert f"\\fB{name}\\fR" in client
    options = options_in(user.run("--help", program="mcpassayd").stdout)
    assert "--config" in options and all(option in daemon for option in options)


@pytest.mark.parametrize("words, offered", [
    (["au"], ["audit"]), (["audit", "--pro"], ["--probe"]), (["status", "--pro"], ["--prometheus"]),
    (["audit", "--probe", "r"], ["readonly"]), (["audit", "--probe", "=", "n"], ["none"]),
    (["explain", "launch/unp"], ["launch/unpinned"])])
def test_bash_completes(prefix, words, offered):
    script = """. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _mcpassay "$1"
                echo "${COMPREPLY[@]}" """
    completion = prefix / "share/bash-completion/completions/mcpassay"
    done = subprocess.run(["bash", "-c", script, completion, prefix / "bin/mcpassay", *words],
                          capture_output=True, text=True)
    assert (done.stdout.split(), done.stderr) == (offered, "")
