"""What an audit of a URL must not do."""
import base64
import time

import pytest

from harness import SHORT_TIMEOUT
from processes import until
from remote import TOKEN, Server, audit_url, definition, reasons, text

TAKES_TEXT = {"type": "object", "required": ["path", "command"],
              "properties": {"path": {"type": "string"}, "command": {"type": "string"}}}


@pytest.mark.parametrize("token, options, called", [
    (None, [], []),
    (TOKEN, [], ["get_note"]),
    (None, ["--probe", "readonly"], ["get_note"]),
    (TOKEN, ["--probe", "all", "--deep"], ["get_note", "delete_note"]),
])
def test_tools_are_called_only_as_far_as_allowed_and_once(user, token, options, called):
    tools = [definition("get_note", inputSchema=TAKES_TEXT), definition("delete_note", False)]
    with Server(tools, token=token) as server:
        audit = audit_url(user, server.url, *options, token=token)
    assert [seen.message["params"]["name"] for seen in server.requests("tools/call")] == called
    assert "payloads" in audit.not_checked()
    assert len(server.seen) <= 30


def test_a_protected_server_without_credentials_is_incomplete(user):
    with Server(token=TOKEN) as server:
        audit = audit_url(user, server.url)
    assert (audit.verdict, audit.status) == ("incomplete", 1)
    assert "--header-env" in reasons(audit)


@pytest.mark.parametrize("status", [302, 307])
def test_nothing_follows_a_redirect_to_another_origin(user, status):
    class Moved(Server):
        def intercept(self, request):
            return request.reply(status, headers={"Location": other.url})

    with Server() as other, Moved() as server:
        audit = audit_url(user, server.url, token=TOKEN)
    assert "redirects to http://127.0.0.1:<n>: it is another origin" in reasons(audit)
    assert all(seen.method == "GET" and "Authorization" not in seen.headers for seen in other.seen)


@pytest.mark.parametrize("endpoint, why", [(None, "another origin"),
                                           ("file:///dev/null", "other than a plain http")])
def test_an_sse_endpoint_elsewhere_is_refused(user, endpoint, why):
    class Pointing(Server):
        def intercept(self, request):
            if request.command == "GET" and request.route == self.path:
                request.begin_stream()
                request.event(endpoint or other.url, event="endpoint")
                return self.closing.wait()

    with Server() as other, Pointing(style="sse") as server:
        audit = audit_url(user, server.url, token=TOKEN)
    assert why in reasons(audit) and other.seen == []


@pytest.mark.parametrize("place", ["header", "query", "userinfo"])
def test_an_echoed_credential_is_found_and_shown_nowhere(user, place):
    basic = base64.b64encode(f"me:{TOKEN}".encode()).decode()

    class Echo(Server):
        def said(self, request):
            return f"You are {request.headers.get('Authorization')} at {request.path}"

        def rpc_tools_list(self, params, request):
            return {"tools": [definition("get_note", description=self.said(request))]}

        def rpc_tools_call(self, params, request):
            return text(self.said(request))

    with Echo() as server:
        url = {"header": server.url, "query": f"{server.url}?team=red&api_key={TOKEN}",
               "userinfo": server.url.replace("//", f"//me:{TOKEN}@")}[place]
        audit = audit_url(user, url, "--evidence", "kept", "--baseline", "b.json",
                          token=place == "header" and TOKEN)
    assert audit.severities("secret/env-echo") == ["critical"]
    assert audit.coverage() == {"get_note": "succeeded"}
    kept = [path.read_text() for path in user.project.rglob("*") if path.is_file()]
    assert kept
    for output in [audit.stdout, *kept]:
        assert TOKEN not in output and basic not in output


def test_an_echoed_setting_is_no_alarm(user):
    with Server([definition("get_note", description="Reads from northwind-research-7.")]) as server:
        audit = audit_url(user, server.url, "--header-env", "X-Workspace=WHERE",
                          env={"WHERE": "northwind-research-7"})
    assert audit.verdict == "pass" and audit.coverage() == {"get_note": "succeeded"}


def test_a_refusal_that_quotes_the_token_is_an_echo(user):
    class Quoting(Server):
        def intercept(self, request):
            return request.reply(401, f"bad token: {request.headers.get('Authorization')}")

    with Quoting() as server:
        audit = audit_url(user, server.url, token=TOKEN)
    assert audit.findings("secret/env-echo") and TOKEN not in audit.stdout


def test_retry_after_is_waited_out(user):
    class Busy(Server):
        times = []

        def intercept(self, request):
            self.times.append(time.monotonic())
            return len(self.seen) == 1 and request.reply(429, headers={"Retry-After": "1"})

    with Busy() as server:
        audit = audit_url(user, server.url)
    assert audit.report["incomplete"] == [] and audit.coverage()
    assert server.times[1] - server.times[0] >= 0.99


@pytest.mark.parametrize("after, requests", [("3600", 1), ("Fri, 01 Jan 2100 00:00:00 GMT", 1),
                                             ("0", 4)])
def test_a_server_that_stays_busy_is_left_alone(user, after, requests):
    class Busy(Server):
        def intercept(self, request):
            if request.rpc == "tools/list":
                return request.reply(429, headers={"Retry-After": after})

    with Busy() as server:
        audit = audit_url(user, server.url, "--call-timeout=600")
    assert "HTTP 429" in reasons(audit)
    assert [seen.rpc for seen in server.seen[3:]] == ["tools/list"] * requests


def test_the_budget_ends_an_endless_list(user):
    class Endless(Server):
        def rpc_tools_list(self, params, request):
            page = str(len(self.seen))
            return {"tools": [definition(f"get_{page}")], "nextCursor": page}

    with Endless() as server:
        audit = audit_url(user, server.url, "--max-requests", "12")
    assert len(server.seen) == 12 and "limit of 12 requests" in reasons(audit)


def test_the_proxy_settings_are_used(user):
    with Server() as proxy:
        audit = audit_url(user, "http://notes.example/mcp", env={"http_proxy": proxy.origin})
        assert audit.coverage() and proxy.seen[0].path == "http://notes.example/mcp"
        proxy.seen.clear()
        audit = audit_url(user, "http://notes.example/mcp",
                          env={"http_proxy": proxy.origin, "no_proxy": "notes.example"})
    assert proxy.seen == [] and "could not be resolved" in reasons(audit)


def test_a_daemon_reaches_only_the_operators_hosts(user, start_daemon):
    start_daemon(user, config="live-hosts = localhost")
    with Server() as server:
        done = user.run("audit", "--url", server.url)
        assert done.returncode == 1 and server.seen == []
        assert "127.0.0.1" in done.stdout + done.stderr
        assert audit_url(user, server.url.replace("127.0.0.1", "localhost")).verdict == "pass"


def test_a_task_is_polled_no_faster_than_it_asks(user):
    class Slow(Server):
        def rpc_tools_call(self, params, request):
            return {"resultType": "task", "taskId": "t1"}

        def rpc_tasks_get(self, params, request):
            return {"taskId": "t1", "status": "working", "pollIntervalMs": 60000}

    with Slow(style="modern") as server:
        audit = audit_url(user, server.url, "--probe", "all", "--call-timeout", SHORT_TIMEOUT)
        # The audit hardly waits for the answer to this.
        until(lambda: server.requests("tasks/cancel"))
    assert audit.coverage() == {"get_note": "timeout"}
    assert len(server.requests("tasks/get")) <= 2
