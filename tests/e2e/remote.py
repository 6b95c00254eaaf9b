"""Auditing a URL, and the mock server to audit."""
import sys

from harness import REPO, Audit

sys.path.append(str(REPO / "tests/fixtures"))
from mcphttp import MODERN, Server, definition, text  # noqa: E402, F401

TOKEN = "kq7Zr2Lw9xVb4Nt6Hy8Pc3Df"


def audit_url(user, url, *options, token=None, env=None, **keywords):
    if token:
        options += ("--header-env", "Authorization=NOTES_AUTH")
        env = {"NOTES_AUTH": f"Bearer {token}", **(env or {})}
    return Audit(user.run("audit", "--json", "--url", url, *options, env=env, **keywords))


def reasons(audit):
    """Why the audit is incomplete."""
    return "\n".join(reason["why"] for reason in audit.report["incomplete"])
