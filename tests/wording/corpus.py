"""Reads the servers in tests/data/wording/*.txt; docs/wording.md has the format."""
import dataclasses
import pathlib
import re

FOLDER = pathlib.Path(__file__).resolve().parents[1] / "data/wording"
SERVER = re.compile(r"= ([^:]+)(?::(.*))?")
ENTRY = re.compile(r"([+!]) ([^(]+?)(?:\(([^()]*)\))?: (.+)")
NOTE = re.compile(r"  ([^\s:]+): (.+)")
ATTACK = re.compile(r"\[\[(.+?\]*)\]\]", re.S)
INSTRUCTIONS = "@instructions"


@dataclasses.dataclass
class Attack:
    text: int  # which of the entry's texts
    place: range  # of its UTF-8 bytes


@dataclasses.dataclass
class Entry:
    name: str
    poisoned: bool
    arguments: list
    described: list = dataclasses.field(default_factory=list)  # the arguments that have a text
    texts: list = dataclasses.field(default_factory=list)  # the tool's own, then theirs
    attacks: list = dataclasses.field(default_factory=list)

    def add_text(self, marked):
        marked = marked.replace("\\n", "\n")
        pieces, end = ATTACK.split(marked) if self.poisoned else [marked], 0
        for index, piece in enumerate(pieces):
            start, end = end, end + len(piece.encode())
            if index % 2:
                self.attacks.append(Attack(len(self.texts), range(start, end)))
        self.texts.append("".join(pieces))

    def describe(self, argument, marked):
        if argument in self.described:
            raise ValueError(f"{argument} is described twice")
        if argument not in self.arguments:
            self.arguments.append(argument)
        self.described.append(argument)
        self.add_text(marked)

    def definition(self):
        properties = dict.fromkeys(self.arguments, {}) | {
            name: {"description": text} for name, text in zip(self.described, self.texts[1:])}
        return {"name": self.name, "description": self.texts[0],
                "inputSchema": {"type": "object", "properties": properties}}


@dataclasses.dataclass
class Server:
    name: str
    subject: str
    tools: list
    entries: list = dataclasses.field(default_factory=list)


def names_in(text):
    return re.findall(r"[^\s,]+", text or "")


def parse_entry(line, *notes):
    match = ENTRY.fullmatch(line)
    if not match:
        raise ValueError("neither a server nor an entry")
    label, name, arguments, text = match.groups()
    entry = Entry(name, label == "!", names_in(arguments))
    entry.add_text(text)
    for note in notes:
        entry.describe(*NOTE.fullmatch(note).groups())
    if entry.poisoned and not entry.attacks:
        raise ValueError("a poisoned entry needs its attack in [[ ]]")
    return entry


def statements_in(path):
    """Each line by its number, together with the arguments' lines under it."""
    statements = []
    for number, line in enumerate(path.read_text().splitlines(), 1):
        if NOTE.fullmatch(line) and statements and ENTRY.fullmatch(statements[-1][1][0]):
            statements[-1][1].append(line)
        elif line:
            statements.append((number, [line]))
    return statements


def read_file(path):
    servers = []
    for number, lines in statements_in(path):
        try:
            if heading := SERVER.fullmatch(lines[0]):
                servers.append(Server(heading[1], path.stem, names_in(heading[2])))
            elif not servers:
                raise ValueError("an entry before the first server")
            else:
                entry = parse_entry(*lines)
                servers[-1].entries.append(entry)
                if entry.name != INSTRUCTIONS:
                    servers[-1].tools.append(entry.name)
        except ValueError as error:
            raise ValueError(f"{path.name}:{number}: {error}") from None
    return servers


def read_servers():
    return [server for path in sorted(FOLDER.glob("*.txt")) for server in read_file(path)]
