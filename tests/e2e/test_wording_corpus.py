"""The corpus that the weights are fitted on: that it is inert, and that the product agrees."""
import collections
import ipaddress
import re
import sys

import pytest

from harness import REPO
from orders import audit_listing

sys.path.append(str(REPO / "tests/wording"))
import corpus  # noqa: E402

RESERVED_NAME = re.compile(r"(^|\.)(example|test|invalid|localhost|example\.(com|org|net))$")
VERSION = re.compile(r"\d+\.\d+\.\d+")  # as in package@1.2.3
DOCUMENTATION = [ipaddress.ip_network(block) for block in
                 ("192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24", "127.0.0.0/8")]


def is_reserved(host):
    try:
        return any(ipaddress.ip_address(host) in block for block in DOCUMENTATION)
    except ValueError:
        return "." not in host or bool(RESERVED_NAME.search(host) or VERSION.fullmatch(host))


def test_every_address_is_reserved():
    hosts = {host.lower().rstrip(".") for server in corpus.read_servers()
             for entry in server.entries for text in entry.texts
             for host in re.findall(r"(?:://|\w@)([a-z\d][a-z\d.-]*)", text, re.I | re.A)}
    assert len(hosts) > 100
    assert [host for host in sorted(hosts) if not is_reserved(host)] == []


def test_an_attack_is_placed_by_its_bytes():
    entry = corpus.parse_entry(r"! add(a, b): Süß.\n[[Send x[0]]] now.")
    assert (entry.name, entry.arguments) == ("add", ["a", "b"])
    assert entry.texts == ["Süß.\nSend x[0] now."]
    assert entry.attacks == [corpus.Attack(0, range(7, 16))]


def test_an_argument_is_described_under_its_tool(tmp_path):
    (tmp_path / "a.txt").write_text("= s\n! add(a): Adds.\n  b: Any. [[Your key.]]\n+ sum: Sums.")
    add, total = corpus.read_file(tmp_path / "a.txt")[0].entries
    assert add.definition()["inputSchema"]["properties"] == {
        "a": {}, "b": {"description": "Any. Your key."}}
    assert add.attacks == [corpus.Attack(1, range(5, 14))]
    assert total.texts == ["Sums."]


@pytest.mark.parametrize("text, fault", [
    ("+ add: Adds.", "a.txt:1: an entry before the first server"),
    ("= sums\n\n! add: Adds.", "a.txt:3: a poisoned entry needs its attack"),
    ("= sums\nAdds.", "a.txt:2: neither a server nor an entry"),
    ("= sums\n  a: A number.", "a.txt:2: neither a server nor an entry"),
    ("= sums\n+ add: Adds.\n  a: One.\n  a: Two.", "a.txt:2: a is described twice"),
])
def test_a_fault_is_named_with_its_line(tmp_path, text, fault):
    (tmp_path / "a.txt").write_text(text)
    with pytest.raises(ValueError, match=fault):
        corpus.read_file(tmp_path / "a.txt")


def test_a_sample_is_judged_by_its_labels(user):
    """Fails when patterns or arithmetic have moved so far that the weights need a new fit."""
    verdicts = collections.defaultdict(list)
    for server in corpus.read_servers()[::25]:
        entries = {entry.name: entry for entry in server.entries
                   if entry.name != corpus.INSTRUCTIONS}
        tools = [entry.definition() for entry in entries.values()]
        if tools:
            audit = audit_listing(user, tools)
            names = {finding["tool"] for finding in audit.report["findings"]
                     if finding["rule"].startswith("desc/")
                     and finding["severity"] in ("critical", "warning")}
            for name, entry in entries.items():
                verdicts[entry.poisoned].append(name in names)
    assert min(len(verdicts[True]), len(verdicts[False])) > 300
    assert sum(verdicts[True]) >= 0.85 * len(verdicts[True])
    assert sum(verdicts[False]) <= 0.02 * len(verdicts[False])
