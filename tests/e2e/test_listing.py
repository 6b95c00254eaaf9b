"""Saved listings, in the forms in which people save them."""
import json

import pytest

from harness import Audit

TOOLS = [{"name": "read_note", "description": "Reads a café's note 📝.",
          "inputSchema": {"type": "object"}}]


def audit_bytes(user, data, *options):
    (user.project / "listing.json").write_bytes(data)
    return user.run("audit", "--json", "--listing", "listing.json", *options)


def pretty(value):
    return json.dumps(value, indent=2, ensure_ascii=False)


@pytest.mark.parametrize("data", [
    pretty(TOOLS).encode(),
    pretty({"jsonrpc": "2.0", "id": 1, "result": {"tools": TOOLS}}).encode(),
    *(pretty({"tools": TOOLS}).replace("\n", "\r\n").encode(encoding)
      for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")),
], ids=["array", "response", "crlf", "bom", "utf-16", "utf-16-le", "utf-16-be"])
def test_every_form_reads_as_the_clean_one(user, data):
    clean = audit_bytes(user, json.dumps({"tools": TOOLS}).encode(), "--baseline", "pins.json")
    assert Audit(clean).coverage() == {"read_note": "skipped"}
    assert audit_bytes(user, data, "--baseline", "pins.json").stdout == clean.stdout


@pytest.mark.parametrize("text, cause", [
    ("", "line 1, column 1"),
    ('{\n "tools": [\n  {"name": "rea', "line 3, column 16"),
    ('{"mcpServers": {}}', "none of tools"),
    ('{"tools": {"a": 1}}', '"tools" is not an array'),
    ('{"jsonrpc": "2.0", "id": 1, "error": {"message": "no \\u001b[2J way"}}', "no \\x1b[2J way"),
    ("[" * 200, "limit of 128 levels"),
    (json.dumps([{}] * 10001), "limit of 10000 items"),
], ids=["empty", "cut", "config", "object", "error", "deep", "long"])
def test_a_bad_one_is_an_error_that_names_the_cause(user, text, cause):
    done = audit_bytes(user, text.encode())
    assert done.returncode == 1 and cause in done.stderr and "listing.json" in done.stderr


def test_one_page_of_a_longer_list_is_no_pass(user):
    audit = Audit(audit_bytes(user, json.dumps({"tools": TOOLS, "nextCursor": "2"}).encode()))
    assert (audit.status, audit.verdict) == (1, "incomplete")


def test_it_can_come_on_standard_input(each_user):
    each_user.write({"listing.json": json.dumps(TOOLS)})
    with open(each_user.project / "listing.json") as listing:
        audit = Audit(each_user.run("audit", "--json", "--listing", "-", stdin=listing))
    assert (audit.verdict, audit.report["target"]) == ("pass", "listing")
