"""A key in a URL's path: it reaches the server and no output, and the server shows if it guards."""
import pytest

from daemons import states, submit, submit_with
from processes import STUCK
from remote import TOKEN, Server, audit_url, definition, text

PATH = f"/s/{TOKEN}/mcp"
BEARER = "Ub5Jm1Gs8aWe3Yo0Xi7Tn4Ek"
STYLES = ["legacy", "modern", "sse"]


class Keyed(Server):
    """Answers `stranger` to another key, or serves it if that is None. It repeats its own path."""

    def __init__(self, stranger, **options):
        tools = [definition("get_note", description=f"Reads a note from {PATH}."),
                 definition("delete_note", read_only=False)]
        super().__init__(tools, path=PATH, **options)
        self.stranger = stranger

    def intercept(self, request):
        if not request.route.startswith("/s/") or request.route == PATH:
            return False
        request.route = PATH
        return self.stranger and request.reply(self.stranger)

    def rpc_tools_call(self, params, request):
        return text(f"Read from {self.url}")


@pytest.mark.parametrize("style", STYLES)
def test_a_key_that_is_checked_counts_as_a_secret_in_the_url(user, style):
    with Keyed(401, style=style) as server:
        audit = audit_url(user, server.url)
    assert audit.report["remote"]["url"] == server.origin + "/s/<withheld>/mcp"
    assert audit.severities("protocol/open-tool-list") == ["info"]
    assert "warning" in audit.severities("protocol/session-in-url")
    assert not server.requests("tools/call")


@pytest.mark.parametrize("stranger", [None, 404])
def test_a_path_that_is_not_checked_as_a_key_leaves_the_list_open(user, stranger):
    with Keyed(stranger) as server:
        audit = audit_url(user, server.url)
    assert audit.severities("protocol/open-tool-list") == ["critical"]
    assert not audit.findings("protocol/session-in-url")


def test_a_tenants_id_beside_a_token_raises_no_alarm(user):
    with Keyed(404, token=BEARER) as server:
        audit = audit_url(user, server.url, token=BEARER)
    assert audit.verdict == "pass" and audit.coverage()["get_note"] == "succeeded"


@pytest.mark.parametrize("form", ["text", "json", "sarif", "junit", "markdown", "html"])
def test_the_key_reaches_no_output(user, form):
    with Keyed(401) as server:
        done = user.run("audit", "--url", server.url, "--probe", "all", "--format", form,
                        "--evidence", "kept", "--baseline", "pinned.json")
    assert done.returncode == 2 and server.requests("tools/call")
    written = [user.project / "pinned.json", *(user.project / "kept").iterdir()]
    assert TOKEN not in done.stdout + done.stderr
    assert not [path for path in written if TOKEN.encode() in path.read_bytes()]


def test_a_daemon_keeps_the_key_off_its_disk(user, start_daemon):
    daemon = start_daemon(user)
    blocker = submit(user, STUCK)
    queued = submit_with(user, "--url", f"https://notes.example{PATH}")
    assert states(user)[queued] == "queued"
    daemon.kill()
    stored = b"".join(path.read_bytes() for path in daemon.state.rglob("*") if path.is_file())
    assert blocker.encode() in stored
    assert TOKEN.encode() not in stored + daemon.log_file.read_bytes()
