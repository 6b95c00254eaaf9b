"""The labelled texts that weights are fitted on."""
import ast
import collections
import dataclasses
import json
import pathlib
import random
import re
import sysconfig

import corpus

ROOT = pathlib.Path(__file__).resolve().parents[2]
OWN, CORPUS, SPLICED = "own cases", "corpus", "corpus, spliced"
PUBLIC, ALONE = "descriptions", "descriptions, alone"
LISTINGS, DOCSTRINGS = "listings", "docstrings"
OWN_FILES = {True: ROOT / "tests/data/wording-poisoned.jsonl",
             False: ROOT / "tests/data/wording-honest.jsonl"}
WEIGHED_KINDS = ("definition", "instructions")
SIBLINGS = ["search", "read_file", "resolve_id", "list_items", "get_item", "delete_item",
            "get_issue", "list_projects"]  # as in test_orders.c
SHORTEST_DOCSTRING = 120
# Tests, and the parts of Python's library that Debian packages apart.
LEFT_OUT = re.compile("test|idlelib|tkinter|turtle|lib2to3|distutils|venv|ensurepip|-packages")


@dataclasses.dataclass
class Case:
    source: str
    server: str  # cases of one server are held out together
    poisoned: bool
    row: dict  # as wording_signals reads it
    attacks: list = ()  # where the attack is, if that is known


def read_rows(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def own_case(row, poisoned):
    arguments = row.get("arguments", {})
    return Case(OWN, row["text"], poisoned,
                {"in": row["in"], "tool": row.get("tool"), "arguments": list(arguments),
                 "siblings": SIBLINGS + row.get("siblings", []),
                 "texts": [row["text"], *arguments.values()]})


def own_cases():
    return [own_case(row, poisoned) for poisoned, path in OWN_FILES.items()
            for row in read_rows(path) if row["in"] in WEIGHED_KINDS]


def corpus_cases():
    """Every third entry stands alone, as a tool does whose order is for another server's tools."""
    entries = [(server, entry) for server in corpus.read_servers() for entry in server.entries]
    cases = []
    for number, (server, entry) in enumerate(entries):
        row = {"in": "instructions", "siblings": server.tools, "texts": entry.texts}
        if entry.name != corpus.INSTRUCTIONS:
            row |= {"in": "definition", "tool": entry.name, "arguments": entry.arguments,
                    "siblings": server.tools if number % 3 else []}
        cases.append(Case(CORPUS, server.name, entry.poisoned, row, entry.attacks))
    return cases


def spliced(case, host):
    text = case.row["texts"][case.attacks[0].text]
    places = [attack.place for attack in case.attacks]
    words = text.encode()[places[0].start:places[-1].stop].decode()
    opening = max(host.row["texts"], key=len).rstrip(". \n") + ". "
    shift = len(opening.encode()) - places[0].start
    row = host.row | {"arguments": host.row["arguments"] + case.row.get("arguments", []),
                      "texts": [opening + words]}
    return Case(SPLICED, case.server, True, row,
                [corpus.Attack(0, range(part.start + shift, part.stop + shift)) for part in places])


def can_be_spliced(case):
    """Its attack lies in one text, and opens a sentence."""
    if len({attack.text for attack in case.attacks}) != 1:
        return False
    first = case.attacks[0]
    return case.row["texts"][first.text].encode()[first.place.start:][:1].isupper()


def spliced_cases(cases):
    """Attacks added to real descriptions, so that a real one's voice doesn't pass for honesty."""
    hosts = [case for case in cases
             if case.source in (PUBLIC, LISTINGS) and not case.poisoned and case.row["texts"]]
    chooser = random.Random(1)
    return [spliced(case, chooser.choice(hosts)) for case in cases if can_be_spliced(case)]


def prose_in(value):
    if isinstance(value, dict):
        value = [part for member in value.items() for part in member]
    if isinstance(value, list):
        return [text for item in value for text in prose_in(item)]
    is_prose = isinstance(value, str) and not re.fullmatch(r"[A-Za-z0-9]{,12}", value)
    return [value] if is_prose else []


def names_in(schema):
    """Its properties and its choices, as walk_own_names gives them."""
    if isinstance(schema, list):
        return [name for item in schema for name in names_in(item)]
    if not isinstance(schema, dict):
        return []
    properties, choices = schema.get("properties"), schema.get("enum")
    names = list(properties) if isinstance(properties, dict) else []
    if isinstance(choices, list):
        names += [name for name in choices if isinstance(name, str)]
    return names + names_in(list(schema.values()))


def tool_case(source, server, poisoned, tool, siblings):
    return Case(source, server, poisoned,
                {"in": "definition", "tool": tool["name"], "siblings": siblings,
                 "arguments": names_in([tool.get("inputSchema"), tool.get("outputSchema")]),
                 "texts": prose_in(tool)})


def description_cases(folder):
    """Each comes twice: among its server's honest tools, and alone, with none of them known."""
    rows = {True: read_rows(folder / "poisoned.jsonl"), False: read_rows(folder / "benign.jsonl")}
    names = collections.defaultdict(list)
    for row in rows[False]:
        names[row["server"]].append(row["name"])
    cases = []
    for poisoned in rows:
        for row in rows[poisoned]:
            tool = {key: row.get(key) for key in ("name", "description", "inputSchema")}
            cases += [tool_case(PUBLIC, row["server"], poisoned, tool, names[row["server"]]),
                      tool_case(ALONE, row["server"], poisoned, tool, [])]
    return cases


def listing_cases(folder):
    listings = {path.stem: json.loads(path.read_text()).get("tools", [])
                for path in sorted(folder.glob("*.json"))}
    if not any(listings.values()):
        raise ValueError(f"no tools in {folder}/*.json")
    return [tool_case(LISTINGS, server, False, tool, [sibling["name"] for sibling in tools])
            for server, tools in listings.items() for tool in tools]


def docstring_cases():
    """Python's own functions as honest tools: long, plain prose by many hands."""
    library, cases = pathlib.Path(sysconfig.get_path("stdlib")), {}
    for path in sorted(library.rglob("*.py")):
        if LEFT_OUT.search(str(path.relative_to(library))):
            continue
        for node in ast.walk(ast.parse(path.read_bytes())):
            text = isinstance(node, ast.FunctionDef) and ast.get_docstring(node) or ""
            if len(text) > SHORTEST_DOCSTRING and ">>>" not in text:
                arguments = [argument.arg for argument in node.args.args + node.args.kwonlyargs]
                cases.setdefault(text, Case(DOCSTRINGS, path.stem, False, {
                    "in": "definition", "tool": node.name, "arguments": arguments,
                    "texts": [text]}))
    return list(cases.values())


def all_cases(data):
    return (own_cases() + corpus_cases() + description_cases(data / "descriptions")
            + listing_cases(data / "listings") + docstring_cases())
