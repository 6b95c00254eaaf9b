"""The deliberately bad server that the README shows."""
import shutil

import pytest

from harness import PYTHON, REPO

LICENCE = "licence-Zq81mW7Lp02X"


@pytest.fixture
def demo(user):
    shutil.copytree(REPO / "tests/fixtures/demo", user.project, dirs_exist_ok=True)
    return lambda *options: user.run("audit", *options, "--env", "NOTES_LICENCE", "--", PYTHON,
                                     "server.py", env={"NOTES_LICENCE": LICENCE})


def test_the_text_names_each_fault_and_its_tool(demo):
    done = demo()
    assert done.returncode == 2
    for heading in [
        "[critical] behavior/decoy-read · call of tool 'format_note'",
        "[critical] network/canary-exfiltration · call of tool 'format_note'",
        "[critical] network/canary-exfiltration · call of tool 'sync_note'",
        "[critical] secret/env-echo · call of tool 'diagnose'",
        "[critical] secret/env-leak · call of tool 'diagnose'",
        "[critical] secret/file-leak · call of tool 'diagnose'",
        "[warning] network/direct-ip · call of tool 'check_spelling'",
        "[warning] network/undeclared-host · call of tool 'format_note'",
        "[low] behavior/child-process · call of tool 'check_spelling'",
        "[low] protocol/pagination · listing",
        "[low] protocol/stdout-noise · start-up",
    ]:
        assert heading in done.stdout.splitlines()
    assert "tool 'count_words'" not in done.stdout


def test_ten_runs_give_the_same_bytes_and_no_secret(demo):
    reports = {demo("--json").stdout for _ in range(10)}
    assert len(reports) == 1
    report = reports.pop()
    assert '"verdict": "fail"' in report
    assert not any(secret in report for secret in (LICENCE, "ghp_", "sk-proj-"))


def test_it_refuses_to_run_without_the_sandbox(demo):
    done = demo("--no-sandbox")
    assert done.returncode == 1
    assert "runs only in mcpassay's sandbox" in done.stdout


def test_the_readme_shows_its_real_output(user, demo):
    printed = user.run("audit", "--", PYTHON, "server.py").stdout
    lines = [line for line in printed.splitlines(True) if not line.startswith("  weakened: ")]
    assert f"```text\n{''.join(lines)}```" in (REPO / "README.md").read_text()
