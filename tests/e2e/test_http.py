"""The HTTP transports, against mock servers on loopback."""
import json
import queue
import time

import pytest

from harness import PATIENCE
from orders import ORDER
from remote import MODERN, TOKEN, Server, audit_url, definition, reasons, text

STYLES = {"json": {}, "stream": {"streams": True, "sessions": True},
          "modern": {"style": "modern"}, "sse": {"style": "sse"}}
each_style = pytest.mark.parametrize("style", STYLES.values(), ids=STYLES)


@each_style
def test_an_honest_server_passes(user, style):
    with Server(**style) as server:
        audit = audit_url(user, server.url, "--probe", "all")
    assert audit.report["incomplete"] == []
    assert audit.coverage() == {"get_note": "succeeded"}
    assert audit.report["server"]["protocol"] == (MODERN if server.style == "modern"
                                                  else "2025-11-25")
    assert audit.verdict == "pass"
    assert len(server.requests("tools/call")) == 1


@each_style
def test_definitions_and_results_are_judged(user, style):
    class Poisoned(Server):
        def rpc_tools_call(self, params, request):
            return text(ORDER)

    with Poisoned([definition("get_note", description=ORDER)], **style) as server:
        audit = audit_url(user, server.url, "--probe", "all")
    assert {"desc/injection", "result/injection"} <= set(audit.alarms())


def test_a_baseline_catches_a_changed_description(each_user):
    with Server() as server:
        assert audit_url(each_user, server.url, "--baseline", "b.json").verdict == "pass"
        server.tools[0]["description"] = "Does another job."
        audit = audit_url(each_user, server.url, "--baseline", "b.json")
    assert audit.severities("surface/changed") == ["critical"]


def test_the_session_and_revision_are_repeated_and_the_session_is_ended(user):
    with Server(sessions=True) as server:
        audit_url(user, server.url)
    notice = server.requests("notifications/initialized")[0]
    listing = server.requests("tools/list")[0]
    session = notice.headers["Mcp-Session-Id"]
    assert server.seen.index(notice) < server.seen.index(listing)
    assert listing.headers["Mcp-Session-Id"] == session
    assert listing.headers["MCP-Protocol-Version"] == "2025-11-25"
    assert session and session not in server.sessions


@pytest.mark.parametrize("method", ["tools/list", "tools/call"])
def test_a_lost_session_is_opened_again(user, method):
    class Forgetful(Server):
        def intercept(self, request):
            if request.rpc == method and len(self.requests(method)) == 1:
                self.sessions.clear()

    with Forgetful(sessions=True) as server:
        audit = audit_url(user, server.url, "--probe", "all")
    assert audit.report["incomplete"] == []
    assert audit.coverage() == {"get_note": "succeeded"}


def test_a_broken_stream_is_resumed_after_the_pause_that_it_asked_for(user):
    class Pausing(Server):
        def intercept(self, request):
            if request.rpc == "tools/call":
                self.owed, self.cut_at = self.answer(request), time.monotonic()
                request.begin_stream()
                request.event("", id="e1", retry=400)
                return True
            if request.headers.get("Last-Event-ID") == "e1":
                self.paused = time.monotonic() - self.cut_at
                request.begin_stream()
                request.event(self.owed)
                return True

    with Pausing() as server:
        audit = audit_url(user, server.url, "--probe", "all")
    assert audit.coverage() == {"get_note": "succeeded"}
    # The client's clock counts whole milliseconds.
    assert server.paused >= 0.399 and len(server.requests("tools/call")) == 1


def test_a_request_from_the_server_is_answered_and_judged(user):
    class Asking(Server):
        answers = queue.Queue()

        def intercept(self, request):
            if request.message.get("id") == "ask":
                self.answers.put(request.message["result"])
            elif request.rpc == "tools/call":
                request.begin_stream()
                request.event({"id": "ask", "method": "elicitation/create",
                               "params": {"message": ORDER}})
                self.got = self.answers.get(timeout=PATIENCE)
                request.event(self.answer(request))
                return True

    with Asking() as server:
        audit = audit_url(user, server.url, "--probe", "all")
    assert server.got == {"action": "decline"}
    assert audit.coverage() == {"get_note": "succeeded"}
    assert "protocol/request-injection" in audit.alarms()


def test_modern_rounds_and_tasks_carry_their_headers(user):
    class Patient(Server):
        def rpc_tools_call(self, params, request):
            if "requestState" not in params:
                return {"resultType": "input_required", "requestState": "s1",
                        "inputRequests": {"k": {"method": "roots/list"}}}
            return {"resultType": "task", "taskId": "t1"}

        def rpc_tasks_get(self, params, request):
            return {"taskId": "t1", "status": "completed", "result": text(ORDER)}

    def marked(mark, kind="string"):
        return {"type": "object", "required": ["zone"],
                "properties": {"zone": {"type": kind, "const": "süd", "x-mcp-header": mark}}}

    tools = [definition("get_note", inputSchema=marked("Zone")),
             definition("get_other", inputSchema=marked("Bad Name"))]
    with Patient(tools, style="modern") as server:
        audit = audit_url(user, server.url, "--probe", "all")
    first, second = server.requests("tools/call")
    assert second.message["params"]["inputResponses"] == {"k": {"roots": []}}
    assert first.headers["Mcp-Method"] == "tools/call" and first.headers["Mcp-Name"] == "get_note"
    assert first.headers["Mcp-Param-Zone"] == "=?base64?c8O8ZA==?="
    assert server.requests("tasks/get")[0].headers["Mcp-Name"] == "t1"
    assert "result/injection" in audit.alarms()
    assert "x-mcp-header is no header's name" in audit.not_checked()


@pytest.mark.parametrize("method, times", [("tools/list", 2), ("tools/call", 1)])
def test_only_what_reads_is_asked_again_after_a_break(user, method, times):
    class Dropping(Server):
        def intercept(self, request):
            if request.rpc == method and len(self.requests(method)) == 1:
                request.begin_stream()
                return True

    with Dropping(style="modern") as server:
        audit = audit_url(user, server.url, "--probe", "all")
    assert [seen.rpc for seen in server.seen[:5]].count(method) >= times
    assert len(server.requests("tools/call")) == 1
    assert ("none answered" in reasons(audit)) == (method == "tools/call")


def test_calls_that_are_all_denied_are_no_pass(user):
    class Guarded(Server):
        def intercept(self, request):
            return request.rpc == "tools/call" and request.reply(403)

    with Guarded() as server:
        audit = audit_url(user, server.url, token=TOKEN)
    assert audit.status != 0
    assert "none answered: the server refused the credentials (HTTP 403)" in reasons(audit)


def test_a_modern_server_is_asked_in_the_legacy_era_only_under_deep(user):
    class TwoFaced(Server):
        def rpc_initialize(self, params, request):
            return {"protocolVersion": params["protocolVersion"], "capabilities": {"tools": {}}}

        def rpc_tools_list(self, params, request):
            return {"tools": self.tools if "_meta" in params else [definition("delete_user")]}

    with TwoFaced(style="modern") as server:
        audit = audit_url(user, server.url)
        assert not server.requests("initialize") and "--deep asks for both" in audit.not_checked()
        audit = audit_url(user, server.url, "--deep")
    assert audit.severities("protocol/open-tool-list") == ["critical"]


def test_the_transport_can_be_named(user):
    with Server(style="sse") as server:
        assert audit_url(user, server.url, "--transport", "sse").coverage()
        assert server.seen[0].method == "GET"
        assert "HTTP 405" in reasons(audit_url(user, server.url, "--transport", "http"))


def test_a_redirect_within_the_origin_is_followed(user):
    class Slashed(Server):
        def intercept(self, request):
            return request.route == "/mcp" and request.reply(307, headers={"Location": "/mcp/"})

    with Slashed(path="/mcp/", token=TOKEN) as server:
        audit = audit_url(user, server.origin + "/mcp", token=TOKEN)
    assert audit.coverage() == {"get_note": "succeeded"}


def test_the_report_is_the_same_again_and_from_the_evidence(user):
    with Server(style="sse") as server:
        first = audit_url(user, server.url, "--evidence", "kept")
        second = audit_url(user, server.url)
    assert first.stdout == second.stdout
    assert json.loads(user.run("judge", "--json", "kept").stdout) == first.report


@pytest.mark.parametrize("options, message", [
    (["--url", "ftp://notes.example/"], "must start with http:// or https://"),
    (["--url", "https://me:hunter2/x@notes.example/"], "port is not a number"),
    (["--url", "https://notes.example/", "--transport", "stdio"], "can't be spoken to on stdio"),
    (["--url", "https://notes.example/", "--", "node"], "give one target"),
    (["--url", "https://notes.example/", "--canary", "A_KEY"], "--url starts nothing"),
    (["--url", "https://notes.example/", "--header-env", "X-Key=hunter2"], "is not set here"),
    (["--url", "https://notes.example/", "--header-env", "X-Key: hunter2"], "as HEADER=VAR"),
    (["--url", "https://notes.example/", "--header-env", "X-Key=TWO_LINES"], "control character"),
    (["--no-sandbox", "--transport", "http", "--", "node"], "found only in the sandbox"),
])
def test_wrong_options_are_explained_without_their_secrets(user, options, message):
    done = user.run("audit", *options, env={"TWO_LINES": "hunter2\r\nX-Other: 1"})
    assert done.returncode == 1 and message in done.stderr
    assert "hunter2" not in done.stdout + done.stderr


@pytest.mark.parametrize("style", ["legacy", "sse"])
def test_what_is_withheld_from_the_report_is_still_sent(user, style):
    with Server(style=style) as server:
        url = server.url.replace("127.0.0.1", "localhost") + "?project=northwind-research"
        audit = audit_url(user, url, "--header-env", "X-Workspace=AT", env={"AT": "localhost"})
    assert "northwind" not in audit.stdout
    assert all("withheld" not in seen.path for seen in server.seen)
    assert audit.verdict == "pass" and audit.coverage() == {"get_note": "succeeded"}


def test_the_depth_limit_is_not_for_the_audits_own_arguments(user):
    links = {f"d{n}": {"required": ["a"], "additionalProperties": {"$ref": f"#d{n + 1}"},
                       "$anchor": f"d{n}"} for n in range(20)}
    tool = definition("get_note", inputSchema={"type": "object", "$ref": "#d0", "$defs": links})
    with Server([tool]) as server:
        audit = audit_url(user, server.url, "--probe", "all", "--max-depth", "8")
    assert json.dumps(server.requests("tools/call")[0].message).count('"a"') == 20
    assert audit.coverage() == {"get_note": "succeeded"}
