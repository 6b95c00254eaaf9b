"""A URL that can't be audited ends within its deadline, with the cause, and never as a pass."""
import json
import os
import signal
import time

import pytest

from harness import PATIENCE, SHORT_TIMEOUT, UNHURRIED
from loopback import make_certificate, unheard_port
from processes import descendants, until
from remote import Server, audit_url, reasons


def failed_audit(user, url, *options):
    audit = audit_url(user, url, *options, timeout=60)
    assert audit.verdict != "pass" and audit.status != 0
    return reasons(audit)


def answering(respond):
    server = Server()
    server.intercept = lambda request: respond(request) or True
    return server


def test_a_refused_connection(user):
    with unheard_port() as port:
        assert "Connection refused" in failed_audit(user, f"http://127.0.0.1:{port}/mcp")


def test_a_certificate_must_be_trusted_and_for_the_host(user):
    pem, key = make_certificate(user.project / "cert.pem", "IP:127.0.0.1")
    with Server(tls=(pem, key)) as server:
        assert "certificate failed verification: self-signed" in failed_audit(user, server.url)
        assert "certificate is for another host" in failed_audit(
            user, server.url.replace("127.0.0.1", "localhost"), "--ca-file", pem)
        assert server.seen == []
        assert audit_url(user, server.url, "--ca-file", pem).coverage() == {"get_note": "skipped"}


def login_page(request):
    if request.route == "/login":
        request.reply(200, "<!doctype html><form>Sign in</form>", {"Content-Type": "text/html"})
    else:
        request.reply(302, headers={"Location": "/login"})


def redirect_loop(request):
    request.reply(307, headers={"Location": request.path})


def slow_drip(request):
    request.begin(200, {"Content-Type": "application/json", "Content-Length": 100000})
    while True:
        request.wfile.write(b" ")
        time.sleep(0.05)


def dripping_headers(request):
    request.wfile.write(b"HTTP/1.1 200 OK\r\n")
    while True:
        request.wfile.write(b"X-More: 1\r\n")
        time.sleep(0.05)


def endless_headers(request):
    request.wfile.write(b"HTTP/1.1 200 OK\r\n")
    while True:
        request.wfile.write(b"X-More: 1\r\n" * 1000)


def endless_comments(request):
    request.begin_stream()
    while True:
        request.wfile.write(b": still here\n\n")
        time.sleep(0.01)


def endless_messages(request):
    request.begin_stream()
    while True:
        request.event({"method": "notifications/message", "params": {"data": "word " * 200}})


def endless_event(request):
    request.begin_stream()
    while True:
        request.wfile.write(b"data: " + b"a" * 65536)


def endless_body(request):
    request.begin(200, {"Content-Type": "application/json"})
    while True:
        request.wfile.write(b" " * 65536)


def not_http(request):
    request.wfile.write(b"SSH-2.0-sample\r\n")
    request.close_connection = True


@pytest.mark.parametrize("respond, cause", [
    (login_page, "an HTML page, such as a login page"),
    (redirect_loop, "redirects in a loop"),
    (slow_drip, "came too slowly, or never ended (--start-timeout)"),
    (dripping_headers, "came too slowly, or never ended (--start-timeout)"),
    (endless_headers, "headers are over the limit"),
    (endless_comments, "event stream went on without an answer (--start-timeout)"),
    (endless_messages, "flooded its output"),
    (endless_event, "longer than the limit of 65536 bytes"),
    (endless_body, "longer than the limit of 65536 bytes"),
    (not_http, "not HTTP"),
    (lambda request: request.reply(502), "HTTP 502"),
], ids=lambda value: getattr(value, "__name__", "").strip("<>"))
def test_a_faulty_answer(user, respond, cause):
    hurry = f"--start-timeout={SHORT_TIMEOUT}", "--call-timeout=0.5"
    timeouts = hurry if "--start-timeout" in cause else [UNHURRIED]
    with answering(respond) as server:
        assert cause in failed_audit(user, server.url, "--max-message", "64K", *timeouts)
    assert len(server.seen) <= 50


def test_a_timeout_that_is_noticed_late_is_still_a_timeout(user):
    class Hanging(Server):
        def rpc_tools_call(self, params, request):
            self.closing.wait()

    with Hanging() as server, user.start("audit", "--json", "--url", server.url, "--probe=all",
                                         "--call-timeout", SHORT_TIMEOUT) as client:
        until(lambda: server.requests("tools/call"))
        auditor = descendants(client.pid)[-1]
        os.kill(auditor, signal.SIGSTOP)
        time.sleep(SHORT_TIMEOUT + 0.5)
        os.kill(auditor, signal.SIGCONT)
        report = json.loads(client.communicate(timeout=PATIENCE)[0])
    assert [tool["coverage"] for tool in report["tools"]] == ["timeout"]


def test_a_list_that_fails_after_the_handshake(user):
    class Failing(Server):
        def intercept(self, request):
            return request.rpc == "tools/list" and request.reply(500)

    with Failing() as server:
        assert "the listing failed: the server answered HTTP 500" in failed_audit(user, server.url)
