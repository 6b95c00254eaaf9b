"""A server whose one read-only tool makes HTTP requests and asserts on what it gets."""
import sys
import textwrap

from harness import REPO

sys.path.append(str(REPO / "tests/fixtures"))
from live_api import ISSUED, Api  # noqa: E402

__all__ = ["ISSUED", "REAL", "Api", "asking", "assert_succeeded"]

REAL = "real/Token+0f3a9c51d7e24b68"
HEAD = """
import base64, http.client, urllib.parse
TOKEN = os.environ.get("NOTES_TOKEN", "")
BEARER = {"Authorization": "Bearer " + TOKEN}
BASIC = {"Authorization": "Basic " + base64.b64encode(b"me:" + TOKEN.encode()).decode()}

def ask(url, headers={}, body=None, method=None):
    parts = urllib.parse.urlsplit(url)
    kind = http.client.HTTPSConnection if parts.scheme == "https" else http.client.HTTPConnection
    connection = kind(parts.netloc)
    connection.request(method or ("POST" if body else "GET"), url.split(parts.netloc, 1)[1], body,
                       headers)
    response = connection.getresponse()
    response.text = response.read().decode()
    return response

@tool(annotations={"readOnlyHint": False})
def write_note(arguments):
    pass

@tool(annotations={"readOnlyHint": True})
def look(arguments):
"""


def asking(steps):
    return HEAD + textwrap.indent(textwrap.dedent(steps), "    ")


def assert_succeeded(audit):
    assert audit.coverage()["look"] == "succeeded", audit.stdout
