"""Runs the built programs as a user would. Started by tests/run, inside a closed network."""
import contextlib
import json
import os
import pathlib
import pty
import random
import subprocess
import tempfile
import termios
import textwrap

REPO = pathlib.Path(__file__).resolve().parents[2]
PYTHON = "/usr/bin/python3"
NOBODY = 65534
# Seconds to wait for what is bound to happen. Only a failing test uses them up.
PATIENCE = 120
# Seconds for a timeout that one step must run into and the honest steps around it must not.
SHORT_TIMEOUT = 3
# For tools whose work could outlast the usual ten seconds on a loaded machine.
UNHURRIED = f"--call-timeout={PATIENCE // 2}"
SERVER_HEAD = """\
import json, os, socket, subprocess, sys, time
from minimcp import handler, send, serve, tool
"""


def open_folder():
    """pytest's own folders, and perhaps the checkout, are closed to other users."""
    # Letters that spell no word, number or token, which a report might treat specially.
    name = "".join(random.choices("ghjkmnpqrtvwxz", k=12))
    folder = pathlib.Path(tempfile.gettempdir(), f"e2e-{name}")
    folder.mkdir(0o755)
    return folder


def fixture_files(*names):
    """Modules of tests/fixtures, as files for a server's project or package."""
    return {name: (REPO / "tests/fixtures" / name).read_text() for name in names}


def events_in(folder, kind=None):
    """The evidence that an audit kept there."""
    events = map(json.loads, (folder / "events.jsonl").read_text().splitlines())
    return [event for event in events if kind in (None, event["type"])]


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
            # An earlier job may be reading it.
            if not path.is_file() or path.read_bytes() != text.encode():
                path.write_text(text)

    def server(self, source, files=None, name="server.py"):
        """Writes a Python server on minimcp into the project, and returns its command."""
        self.write({name: SERVER_HEAD + textwrap.dedent(source) + "\nserve()\n",
                    **fixture_files("minimcp.py"), **(files or {})})
        return [PYTHON, name]

    def take_ownership(self):
        """Unlike `chown -R`, this allows for files that the user's daemon removes meanwhile."""
        for top, folders, files in os.walk(self.folder):
            for name in [".", *folders, *files]:
                with contextlib.suppress(FileNotFoundError):
                    os.lchown(os.path.join(top, name), self.uid, self.uid)

    def start(self, *args, program="mcpassay", env=None, cwd=None, through=(), **options):
        """`through` is a command that runs the program."""
        if self.uid is not None:
            self.take_ownership()
            options = {"user": self.uid, "group": self.uid, "extra_groups": [], **options}
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE,
                   "stderr": subprocess.PIPE, "text": True, **options}
        return subprocess.Popen([*through, self.programs / program, *map(str, args)],
                                cwd=cwd or self.project, env={**self.env, **(env or {})},
                                **options)

    def run(self, *args, timeout=PATIENCE, **options):
        with self.start(*args, **options) as process:
            try:
                stdout, stderr = process.communicate(timeout=timeout)
            finally:
                process.kill()
        assert "Sanitizer" not in stderr and "runtime error:" not in stderr, stderr
        return subprocess.CompletedProcess(args, process.returncode, stdout, stderr)

    def run_on_terminal(self, *args, streams=("stdout",), columns=100, **options):
        """Returns the exit status, and all that `streams` showed."""
        screen, device = pty.openpty()
        termios.tcsetwinsize(device, (50, columns))
        shown = b""
        with self.start(*args, **dict.fromkeys(streams, device), **options) as process:
            os.close(device)
            # A terminal gives an error in place of the end of a file.
            with open(screen, "rb", buffering=0) as reader, contextlib.suppress(OSError):
                while chunk := reader.read(65536):
                    shown += chunk
            process.communicate(timeout=PATIENCE)
        return process.returncode, shown.decode().replace("\r\n", "\n")

    def audit_command(self, command, *options, **keywords):
        return Audit(self.run("audit", "--json", *options, "--", *command, **keywords))

    def audit(self, source, *options, files=None, **keywords):
        return self.audit_command(self.server(source, files), *options, **keywords)
