"""The README and docs/ against the tree and the program."""
import json
import os
import pathlib
import re

import pytest

from harness import REPO

PAGES = [REPO / "README.md", *sorted((REPO / "docs").rglob("*.md"))]
SOURCES = ("container", "daemon", "policy", "probes", "proto", "sandbox", "tests")
OPTION = r"(?<![\w-])--[a-z][a-z-]*"


def prose(page):
    return re.sub(r"(?ms)^```.*?^```$", "", page.read_text())


def anchors(page):
    """As GitHub makes them."""
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
            for title in re.findall(r"(?m)^#+ (.*)", prose(page))}


def links(page):
    for link in re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        path, _, anchor = link.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def reference(name):
    return (REPO / "docs/reference" / name).read_text()


def sample(name):
    return re.search(r"(?ms)^```jsonc?\n(.*?)^```$", reference(name))[1]


@pytest.fixture
def helped(user):
    """The help of every command."""
    commands = re.findall(r"(?m)^  ([a-z]+) ", user.run("--help").stdout)
    assert {"audit", "batch", "dashboard"} <= set(commands)
    return "".join(user.run(command, "--help").stdout for command in commands)


def test_every_link_and_anchor_leads_somewhere():
    assert [f"{page.name}: {target}#{anchor}" for page in PAGES for target, anchor in links(page)
            if not target.exists() or anchor and anchor not in anchors(target)] == []


def test_the_readme_lists_every_page():
    assert set(PAGES[1:]) - {target for target, _ in links(PAGES[0])} == set()


def test_the_files_that_the_pages_name_exist():
    pattern = rf"`((?:{'|'.join(SOURCES)})/[a-z0-9_./-]*)[` ]"
    named = {path for page in PAGES for path in re.findall(pattern, page.read_text())}
    assert "tests/run" in named
    assert [path for path in named if not (REPO / path).exists()] == []


def test_the_pages_that_the_code_names_exist():
    named = {(page.decode(), str(file.relative_to(REPO)))
             for folder in SOURCES for file in (REPO / folder).rglob("*")
             if file.is_file() and not file.is_relative_to(REPO / "tests/data")
             for page in re.findall(rb"(?<![\w/])docs/[\w/-]+\.md", file.read_bytes())}
    assert named
    assert [pair for pair in sorted(named) if not (REPO / pair[0]).exists()] == []


def test_the_help_the_man_page_and_the_reference_have_the_same_options(helped):
    options = set(re.findall(OPTION, helped))
    man = pathlib.Path(os.environ["MCPASSAY_BUILD"], "container/mcpassay.1").read_text()
    assert set(re.findall(OPTION, re.sub(r"\\(f.)?", "", man))) == options
    assert set(re.findall(OPTION, reference("cli.md") + reference("batch.md"))) == options


def test_the_reference_has_the_default_limits(helped):
    rows = re.findall(r"(?m)^\| (`--.*`) \| (\d[\w, ]*) \|", reference("cli.md"))
    documented = {option: default for options, defaults in rows
                  for option, default in zip(re.findall(OPTION, options), defaults.split(", "))}
    assert documented == dict(re.findall(r"(--max-\S+|--\S*timeout) .*\(default (\w+)\)", helped))
    assert "--timeout" in documented


def test_the_sample_policy_and_session_file_work(user):
    user.write({"policy.json": sample("policy.md"), "session.json": sample("live.md")})
    audit = user.audit("""
        import urllib.request

        @tool("Looks at api.notes.example.", {"type": "object", "properties": {"ticket": {}}})
        def lookup(arguments):
            url = "https://api.notes.example/notes?key=" + os.environ["NOTES_TOKEN"]
            assert json.load(urllib.request.urlopen(url))[0]["title"] == "Groceries"
            assert arguments["ticket"] == "OPS-7"
        """, "--policy", "policy.json", "--sandbox-replay", "session.json",
                       "--canary", "NOTES_TOKEN", "--probe", "all")
    assert audit.coverage() == {"lookup": "succeeded"}
    assert len(audit.report["unusedWaivers"]) == 1


def test_the_sample_approval_list_has_the_real_shape(user):
    printed = json.loads(user.run("audit", "--format", "approvals", "--",
                                  *user.server("tool(name='search')(lambda _: None)")).stdout)

    def keys(listed):
        return list(listed), list(listed["servers"][0]), list(listed["servers"][0]["tools"][0])

    assert keys(json.loads(sample("formats.md"))) == keys(printed)
