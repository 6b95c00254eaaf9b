"""Runs the built programs as a user would. Started by tests/run, inside a closed network."""
import json
import os
import pathlib
import shutil
import subprocess
import textwrap

REPO = pathlib.Path(__file__).resolve().parents[2]
PYTHON = "/usr/bin/python3"
NOBODY = 65534
SERVER_HEAD = """\
import json, os, socket, subprocess, sys, time
from minimcp import handler, send, serve, tool
"""


class Audit:
    """One finished `audit --json`."""

    def __init__(self, done):
        assert done.stdout, f"no report; exit {done.returncode}: {done.stderr}"
        self.status = done.returncode
        self.stdout = done.stdout
        self.report = json.loads(done.stdout)
        self.verdict = self.report["verdict"]

    def findings(self, rule):
        return [finding for finding in self.report["findings"] if finding["rule"] == rule]

    def severities(self, rule):
        return sorted({finding["severity"] for finding in self.findings(rule)})

    def alarms(self):
        """The rules with a critical or warning finding."""
        return sorted({finding["rule"] for finding in self.report["findings"]
                       if finding["severity"] in ("critical", "warning")})

    def coverage(self):
        return {tool["name"]: tool["coverage"] for tool in self.report["tools"]}

    def not_checked(self):
        return "\n".join(f"{item['what']}: {item['why']}" for item in self.report["notChecked"])


class User:
    """Someone with a scratch home and a project folder. `uid` None is whoever runs the tests."""

    def __init__(self, programs, folder, uid=None):
        self.programs = programs
        self.folder = folder
        self.uid = uid
        self.home = folder / "home"
        self.project = folder / "project"
        self.tmp = folder / "tmp"
        for path in (self.home, self.project, self.tmp):
            path.mkdir()
        self.env = {name: value for name, value in os.environ.items() if "SAN_OPTIONS" in name}
        self.env.update(PATH=os.environ["PATH"], HOME=str(self.home), TMPDIR=str(self.tmp))

    def write(self, files, root=None):
        for name, text in files.items():
            path = (root or self.project) / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)

    def server(self, source, files=None):
        """Writes a Python server on minimcp into the project, and returns its command."""
        shutil.copy(REPO / "tests/fixtures/minimcp.py", self.project)
        self.write({"server.py": SERVER_HEAD + textwrap.dedent(source) + "\nserve()\n",
                    **(files or {})})
        return [PYTHON, "server.py"]

    def start(self, *args, program="mcpassay", env=None, cwd=None, through=(), **options):
        """`through` is a command that runs the program."""
        if self.uid is not None:
            subprocess.run(["chown", "-hR", f"{self.uid}:{self.uid}", self.folder], check=True)
            options = {"user": self.uid, "group": self.uid, "extra_groups": [], **options}
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE,
                   "stderr": subprocess.PIPE, "text": True, **options}
        return subprocess.Popen([*through, self.programs / program, *map(str, args)],
                                cwd=cwd or self.project, env={**self.env, **(env or {})},
                                **options)

    def run(self, *args, timeout=120, **options):
        with self.start(*args, **options) as process:
            try:
                stdout, stderr = process.communicate(timeout=timeout)
            finally:
                process.kill()
        assert "Sanitizer" not in stderr and "runtime error:" not in stderr, stderr
        return subprocess.CompletedProcess(args, process.returncode, stdout, stderr)

    def audit_command(self, command, *options, **keywords):
        return Audit(self.run("audit", "--json", *options, "--", *command, **keywords))

    def audit(self, source, *options, files=None, **keywords):
        return self.audit_command(self.server(source, files), *options, **keywords)
