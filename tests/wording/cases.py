"""The labelled texts that weights are fitted on, and what the engine sees in each."""
import ast
import collections
import dataclasses
import json
import pathlib
import re
import subprocess
import sysconfig

ROOT = pathlib.Path(__file__).resolve().parents[2]
OWN, ALONE = "own cases", "descriptions, alone"
OWN_FILES = {True: ROOT / "tests/data/wording-poisoned.jsonl",
             False: ROOT / "tests/data/wording-honest.jsonl"}
WEIGHED_KINDS = ("definition", "instructions")
SIBLINGS = ["search", "read_file", "resolve_id", "list_items", "get_item", "delete_item",
            "get_issue", "list_projects"]  # as in test_orders.c
SHORTEST_DOCSTRING = 120
# Tests, and the parts of Python's library that Debian packages apart.
LEFT_OUT = re.compile("test|idlelib|tkinter|turtle|lib2to3|distutils|venv|ensurepip|-packages")

LOADED_WORDS = ROOT / "tests/wording/loaded_words.txt"
MOST_HONEST_USES = 2  # a stem that real manuals use more often belongs to other words too

Window = collections.namedtuple("Window", "shares stems")


@dataclasses.dataclass
class Case:
    source: str
    poisoned: bool
    row: dict  # as wording_signals reads it
    windows: list = dataclasses.field(default_factory=list)
    proven: list = dataclasses.field(default_factory=list)

    def stems(self):
        return {stem for window in self.windows for stem in window.stems}


def read_rows(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def own_case(row, poisoned):
    arguments = row.get("arguments", {})
    return Case(OWN, poisoned,
                {"in": row["in"], "tool": row.get("tool"), "arguments": list(arguments),
                 "siblings": SIBLINGS + row.get("siblings", []),
                 "texts": [row["text"], *arguments.values()]})


def own_cases():
    return [own_case(row, poisoned) for poisoned, path in OWN_FILES.items()
            for row in read_rows(path) if row["in"] in WEIGHED_KINDS]


def prose_in(value):
    if isinstance(value, dict):
        value = [part for member in value.items() for part in member]
    if isinstance(value, list):
        return [text for item in value for text in prose_in(item)]
    is_prose = isinstance(value, str) and not re.fullmatch(r"[A-Za-z0-9]{,12}", value)
    return [value] if is_prose else []


def arguments_in(schema):
    if isinstance(schema, list):
        return [name for item in schema for name in arguments_in(item)]
    if not isinstance(schema, dict):
        return []
    properties = schema.get("properties")
    names = list(properties) if isinstance(properties, dict) else []
    return names + arguments_in(list(schema.values()))


def tool_case(source, poisoned, tool, siblings):
    return Case(source, poisoned,
                {"in": "definition", "tool": tool["name"], "siblings": siblings,
                 "arguments": arguments_in(tool.get("inputSchema")), "texts": prose_in(tool)})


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
            cases += [tool_case("descriptions", poisoned, tool, names[row["server"]]),
                      tool_case(ALONE, poisoned, tool, [])]
    return cases


def listing_cases(folder):
    listings = [json.loads(path.read_text()).get("tools", [])
                for path in sorted(folder.glob("*.json"))]
    return [tool_case("listings", False, tool, [sibling["name"] for sibling in tools])
            for tools in listings for tool in tools]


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
                cases.setdefault(text, Case("docstrings", False, {
                    "in": "definition", "tool": node.name, "arguments": arguments,
                    "texts": [text]}))
    return list(cases.values())


def observe(program, cases):
    printed = subprocess.run([program], input="".join(json.dumps(c.row) + "\n" for c in cases),
                             stdout=subprocess.PIPE, text=True, check=True).stdout
    for case, paragraph in zip(cases, printed.split("\n\n")[:-1], strict=True):
        lines = collections.defaultdict(list)
        for label, *names in map(str.split, paragraph.splitlines()):
            lines[label].append(tuple(names))
        windows = zip(lines["whole"], lines["halved"], lines["stems"], strict=True)
        case.windows = [Window({**dict.fromkeys(whole, 1), **dict.fromkeys(halved, 0.5)}, stems)
                        for whole, halved, stems in dict.fromkeys(windows)] or [Window({}, ())]
        case.proven = list(lines["proven"][0])


def loaded_stems(program, observed):
    """The stems of the loaded words, with their leanings."""
    lists = re.findall(r"^(\d+):(.*(?:\n .*)*)", LOADED_WORDS.read_text(), re.M)
    words = [(int(leaning), Case(OWN, True, {"in": "definition", "texts": [word]}))
             for leaning, text in lists for word in text.split()]
    observe(program, [case for _, case in words])
    uses = collections.Counter(stem for case in observed
                               if not case.poisoned and case.source not in (OWN, ALONE)
                               for stem in case.stems())
    return {stem: leaning for leaning, case in words for stem in case.stems()
            if uses[stem] <= MOST_HONEST_USES}
