"""Runs one piece of Python in the sandbox, and as a control outside it."""
import json
import textwrap

from harness import PYTHON, SERVER_HEAD

HELPERS = """
import ctypes, errno, glob, pathlib, signal
libc = ctypes.CDLL(None, use_errno=True)

def attempt(action):
    try:
        action()
        return "ok"
    except OSError as error:
        return errno.errorcode[error.errno]

def call(function, *arguments):
    return errno.errorcode[ctypes.get_errno()] if function(*arguments) < 0 else "ok"

def read(path):
    return pathlib.Path(path).expanduser().read_text()
"""
AS_TOOLS = """
tool(name="noop")(lambda arguments: None)
for index, value in enumerate(seen):
    tool(name=f"{index}={json.dumps(value)}")(lambda arguments: None)
"""


def inside(user, body, /, *options, **keywords):
    """Runs `body` at a server's start. What it assigns to `seen` comes back in tool names."""
    audit = user.audit(HELPERS + textwrap.dedent(body) + AS_TOOLS, "--probe", "none", *options,
                       **keywords)
    assert "noop" in audit.coverage(), audit.stdout
    values = dict(name.split("=", 1) for name in audit.coverage() if name != "noop")
    return [json.loads(values[str(index)]) for index in range(len(values))]


def outside(user, body, /, **keywords):
    """The same with no sandbox, so `body` must touch only what the test has set up."""
    user.server("")
    source = SERVER_HEAD + HELPERS + textwrap.dedent(body) + "\nprint(json.dumps(seen))"
    done = user.run("-B", "-c", source, program=PYTHON, **keywords)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
