"""Installs a published server, and audits it inside a closed network."""
import dataclasses
import json
import pathlib
import shutil
import subprocess
import tempfile
import time

REPO = pathlib.Path(__file__).resolve().parents[2]
ANSWERED = ("succeeded", "failed")


class Failure(Exception):
    """Why there is no report."""


@dataclasses.dataclass(frozen=True)
class Outcome:
    coverage: list[str]
    alarms: dict[str, str]  # the worst severity of each rule with a critical or warning finding
    unfinished: list[str]
    seconds: float

    @property
    def succeeded(self) -> int:
        return self.coverage.count("succeeded")

    @property
    def accepted(self) -> int:
        return sum(state in ANSWERED for state in self.coverage)

    def rules(self, severity: str) -> list[str]:
        return sorted(rule for rule, worst in self.alarms.items() if worst == severity)


def install(package: str, folder: pathlib.Path, may_download: bool) -> None:
    """None of the package's code runs here: that happens only in the sandbox."""
    name, _, version = package.rpartition("@")
    manifest = folder / "node_modules" / name / "package.json"
    if manifest.exists():
        found = json.loads(manifest.read_text())["version"]
        if found != version:
            raise Failure(f"{folder} holds version {found}, not {version}")
        return
    if not may_download:
        raise Failure(f"{folder} doesn't hold {package}")
    if not shutil.which("npm"):
        raise Failure("npm is needed to install it")
    folder.parent.mkdir(parents=True, exist_ok=True)
    # Moved into place when whole, so that an interrupted run leaves nothing to be mistaken for it.
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        staged = pathlib.Path(scratch, "staged")
        staged.mkdir()
        (staged / "package.json").write_text('{"private": true}\n')
        done = subprocess.run(["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund",
                               "--save-exact", package], cwd=staged, capture_output=True, text=True)
        if done.returncode != 0:
            raise Failure(f"npm could not install {package}: {done.stderr[-400:]!r}")
        staged.rename(folder)


def audit(program: pathlib.Path, folder: pathlib.Path, command: list[str], deep: bool) -> Outcome:
    began = time.monotonic()
    done = subprocess.run([str(REPO / "tests/offline"), str(program), "audit", "--json",
                           *(["--deep"] if deep else []), "--",
                           f"node_modules/.bin/{command[0]}", *command[1:]],
                          cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    seconds = time.monotonic() - began
    try:
        report = json.loads(done.stdout)
        return Outcome(
            [tool["coverage"] for tool in report["tools"]],
            {finding["rule"]: severity for severity in ("warning", "critical")
             for finding in report["findings"] if finding["severity"] == severity},
            [f"{reason['what']}: {reason['why']}" for reason in report["incomplete"]], seconds)
    except (ValueError, KeyError) as error:
        raise Failure(f"no report (exit {done.returncode}): {done.stderr[-400:]!r}") from error
