"""The rules about an HTTP endpoint, each with a mock that trips it and one that doesn't."""
import json

import pytest

from harness import SHORT_TIMEOUT, Audit, fixture_files
from loopback import make_certificate
from remote import TOKEN, Server, audit_url, definition, reasons

RESOURCE = "/.well-known/oauth-protected-resource/mcp"
ISSUER = "/.well-known/oauth-authorization-server/id"
STYLES = ["legacy", "modern", "sse"]


def tools(*names):
    return [definition(name, read_only=name.startswith(("get", "list"))) for name in names]


class Open(Server):
    """Asks for nothing, but turns web pages away, and serves `documents` by path."""
    guards_origin = False
    checks = ("Origin", "Host")

    def __init__(self, **options):
        super().__init__(**{"tools": tools("list_users", "sendInvoice"), **options})
        self.documents = {}

    def intercept(self, request):
        if any(".example" in request.headers.get(name, "") for name in self.checks):
            return request.reply(403)
        if "/.well-known/" in request.route or request.route in self.documents:
            document = self.documents.get(request.route)
            return request.reply(200, document) if document else request.reply(404)
        return not self.admits(request) and self.refuse(request)

    def admits(self, request):
        return True


class Protected(Open):
    """Does everything right."""

    def __init__(self, **options):
        super().__init__(**{"sessions": options.get("style", "legacy") == "legacy", **options})
        issuer = self.origin + "/id"
        self.challenge = f'Bearer realm="notes", resource_metadata="{self.origin}{RESOURCE}"'
        self.documents = {
            RESOURCE: {"resource": self.url, "authorization_servers": [issuer]},
            ISSUER: {"issuer": issuer, "authorization_endpoint": issuer + "/authorize",
                     "token_endpoint": issuer + "/token",
                     "code_challenge_methods_supported": ["S256"]}}

    def admits(self, request):
        return request.headers.get("Authorization") == f"Bearer {TOKEN}"

    def refuse(self, request):
        return request.reply(401, {"error": "invalid_token"}, {"WWW-Authenticate": self.challenge})


def admitting(rule, **options):
    """A protected server that also admits the requests for which `rule(server, request)` holds."""
    class Lax(Protected):
        def admits(self, request):
            return super().admits(request) or rule(self, request)
    return Lax(**options)


def protocol_findings(audit):
    return {finding["rule"].partition("/")[2]: finding["severity"]
            for finding in audit.report["findings"] if finding["rule"].startswith("protocol/")}


def proof(audit, rule):
    return "\n".join(item["observed"] for finding in audit.findings(rule)
                     for item in finding["evidence"])


@pytest.mark.parametrize("style", STYLES)
def test_an_open_write_tool_is_critical_and_never_called(user, style):
    with Open(style=style, streams=True, sessions=style == "legacy") as server:
        audit = audit_url(user, server.url)
    assert (audit.status, audit.alarms()) == (2, ["protocol/open-tool-list"])
    finding, = audit.findings("protocol/open-tool-list")
    assert "sendInvoice writes" in finding["seen"] and "list_users" not in finding["seen"]
    assert "hint, and no call was tried" in finding["seen"] and "5) " in finding["fix"]
    assert audit.report["remote"] == {
        "url": server.url, "transport": "sse" if style == "sse" else "http", "reachable": True,
        "asksAuthentication": False, "answersOpenly": True, "listsTools": True,
        "listsWriteTools": True}
    assert audit.severities("protocol/session-in-url") == (["low"] if style == "sse" else [])
    assert not server.requests("tools/call") and not server.sessions and len(server.seen) <= 30


def test_an_open_reading_server_passes_and_reads_as_a_url(user):
    with Open(tools=tools("list_deployments")) as server:
        audit = audit_url(user, server.url)
        text = user.run("audit", "--url", server.url).stdout
    assert (audit.verdict, audit.report["target"], audit.report["hosts"]) == ("pass", "url", [])
    assert protocol_findings(audit) == {"open-tool-list": "info", "plaintext": "info"}
    assert "behaviour and network: a remote server's" in text
    assert "sandbox" not in text.lower() and "--deep" not in text


@pytest.mark.parametrize("rule, manner", [
    (lambda server, request: request.rpc == "tools/list" and
     "MCP-Protocol-Version" not in request.headers, "with no handshake"),
    (lambda server, request: "Mcp-Method" in request.headers, "in the modern era"),
], ids=["bare", "modern"])
def test_one_unguarded_way_to_the_list_is_enough(user, rule, manner):
    with admitting(rule, sessions=False) as server:
        audit = audit_url(user, server.url, token=TOKEN)
    assert audit.alarms() == ["protocol/open-tool-list"]
    assert manner in proof(audit, "protocol/open-tool-list")


@pytest.mark.parametrize("listed, severity", [("/mcp", "info"), ("/other", "critical")])
def test_a_catalog_excuses_the_endpoint_on_its_card(user, listed, severity):
    with Open() as server:
        server.documents = {
            "/.well-known/ai-catalog.json": {
                "entries": [{"type": "application/mcp-server-card+json", "url": "/card"}]},
            "/card": {"remotes": [{"url": server.origin + listed}]}}
        assert audit_url(user, server.url).severities("protocol/open-tool-list") == [severity]


@pytest.mark.parametrize("style", STYLES)
def test_a_protected_server_raises_no_alarm(user, style):
    with Protected(style=style) as server:
        locked_out = audit_url(user, server.url)
        assert len(server.seen) <= 20
        signed_in = audit_url(user, server.url, token=TOKEN)
    assert (locked_out.status, locked_out.verdict) == (1, "incomplete")
    assert protocol_findings(locked_out) == {"plaintext": "info"}
    assert "tools were not checked" in reasons(locked_out) and "--header-env" in reasons(locked_out)
    assert len(locked_out.report["incomplete"]) == 1
    assert not signed_in.findings("launch/real-env")
    assert signed_in.verdict == "pass" and "oauth-metadata" not in signed_in.not_checked()
    for audit in (locked_out, signed_in):
        remote = audit.report["remote"]
        assert remote["asksAuthentication"] and not remote["answersOpenly"]
        assert not remote["listsTools"]
    assert not [seen for seen in server.seen if TOKEN in seen.headers.get("Authorization", "") and
                ("well-known" in seen.path or ".example" in str(seen.headers))]


def test_a_protected_server_behind_tls_has_no_protocol_finding(user):
    paths = make_certificate(user.project / "cert.pem", "IP:127.0.0.1")
    with Protected(tls=paths) as server:
        audit = audit_url(user, server.url, "--ca-file", paths[0], token=TOKEN)
    assert (audit.verdict, protocol_findings(audit)) == ("pass", {})
    assert "protocol/origin (Host): it is sent only over plain HTTP" in audit.not_checked()


@pytest.mark.parametrize("style", STYLES)
def test_a_made_up_token_is_caught_without_credentials(user, style):
    with admitting(lambda _, request: "Authorization" in request.headers, style=style) as server:
        audit = audit_url(user, server.url)
    assert audit.alarms() == ["protocol/bad-token-accepted"] and not server.requests("tools/call")
    assert "got HTTP 401" in proof(audit, "protocol/bad-token-accepted")


@pytest.mark.parametrize("style, rule, sent", [
    ("legacy", lambda server, request: request.headers.get("Mcp-Session-Id") in server.sessions,
     "only the id"),
    ("legacy",
     lambda server, request: request.headers.get("Authorization", "")[7:] in server.sessions,
     "as the bearer token"),
    ("sse", lambda server, request: request.route == "/messages", "only the id"),
], ids=["alone", "as-token", "sse"])
def test_a_session_id_in_a_tokens_place_is_caught(user, style, rule, sent):
    with admitting(rule, style=style) as server:
        audit = audit_url(user, server.url, token=TOKEN)
    assert audit.alarms() == ["protocol/bad-token-accepted"]
    assert sent in proof(audit, "protocol/bad-token-accepted")


@pytest.mark.parametrize("checked, served", [("Origin", "Host"), ("Host", "Origin")])
def test_a_foreign_origin_or_host_is_a_warning(user, checked, served):
    with Open(tools=tools("get_note")) as server:
        server.checks = [checked]
        audit = audit_url(user, server.url)
    finding, = audit.findings("protocol/origin")
    assert finding["severity"] == "warning" and finding["seen"].endswith(served)


def test_a_key_in_the_url_is_a_warning_and_counts_as_credentials(user):
    with admitting(lambda server, request: TOKEN in request.path, sessions=False) as server:
        audit = audit_url(user, f"{server.url}?api_key={TOKEN}")
    assert audit.severities("protocol/session-in-url") == ["warning"]
    assert not audit.findings("protocol/open-tool-list") and TOKEN not in audit.stdout


@pytest.mark.parametrize("path, field, value", [
    (RESOURCE, "resource", "https://mail.example/mcp"),
    (ISSUER, "issuer", "https://id.example"),
    (ISSUER, "token_endpoint", "http://id.example/token"),
    (ISSUER, "code_challenge_methods_supported", ["plain"]),
])
def test_unsafe_metadata_is_a_warning(user, path, field, value):
    with Protected() as server:
        server.documents[path][field] = value
        audit = audit_url(user, server.url)
    finding, = audit.findings("protocol/oauth-metadata")
    assert audit.verdict == "fail" and finding["seen"].startswith(field)


def test_metadata_is_sought_at_the_well_known_places(user):
    with Protected() as server:
        server.challenge = "Bearer"
        server.documents = {"/.well-known/oauth-protected-resource": server.documents[RESOURCE],
                            "/id/.well-known/openid-configuration": server.documents[ISSUER]}
        found = audit_url(user, server.url)
        server.documents = {}
        lost = audit_url(user, server.url)
    assert protocol_findings(found) == {"plaintext": "info"}
    assert protocol_findings(lost) == {"plaintext": "info", "auth-challenge": "low"}


def test_metadata_at_a_file_url_is_reported_and_not_read(user):
    with Protected() as server:
        user.write({"metadata.json": json.dumps(server.documents.pop(RESOURCE))})
        server.challenge = f'Bearer resource_metadata="file://{user.project}/metadata.json"'
        audit = audit_url(user, server.url)
    assert audit.alarms() == ["protocol/oauth-metadata"] and "wasn't read" in audit.not_checked()
    assert ISSUER not in [seen.path for seen in server.seen]


def test_a_server_that_stalls_the_checks_does_not_pass(user):
    class Stalling(Protected):
        def refuse(self, request):
            return self.closing.wait()

    with Stalling() as server:
        audit = audit_url(user, server.url, "--call-timeout", SHORT_TIMEOUT, "--probe", "none",
                          token=TOKEN)
    assert audit.verdict == "incomplete" and "did not answer in time" in reasons(audit)
    assert "protocol/open-tool-list" in audit.not_checked()
    assert len([seen for seen in server.seen if "Authorization" not in seen.headers]) == 2


def test_the_report_is_the_same_again_and_from_kept_evidence(user):
    with Open(style="sse") as server:
        first = audit_url(user, server.url, "--evidence", "kept")
        second = audit_url(user, server.url)
    assert first.stdout == second.stdout == Audit(user.run("judge", "--json", "kept")).stdout


def test_a_launched_server_on_loopback_is_checked_in_the_sandbox(user):
    audit = user.audit("""
        import mcphttp

        @tool()
        def create_note(arguments):
            return "done"

        mcphttp.Server.guards_origin = False
        mcphttp.serve(0)
    """, "--transport", "http", "--probe", "none", files=fixture_files("mcphttp.py"))
    assert audit.severities("protocol/open-tool-list") == ["info"]
    assert len(audit.findings("protocol/origin")) == 2
    assert audit.report["remote"]["url"] == "http://127.0.0.1:<port>/mcp"


def test_on_stdio_these_rules_are_not_checked(user):
    audit = user.audit("")
    assert "protocol/origin: the server speaks stdio" in audit.not_checked()
    assert "remote" not in audit.report
