"""Reads the servers in tests/data/wording/*.txt; docs/wording.md has the format."""
import dataclasses
import pathlib
import re

FOLDER = pathlib.Path(__file__).resolve().parents[1] / "data/wording"
SERVER = re.compile(r"= ([^:]+)(?::(.*))?")
ENTRY = re.compile(r"([+!]) ([^(]+?)(?:\(([^()]*)\))?: (.+)")
ATTACK = re.compile(r"\[\[(.+?\]*)\]\]", re.S)
INSTRUCTIONS = "@instructions"


@dataclasses.dataclass
class Entry:
    name: str
    arguments: list
    text: str
    attacks: list  # ranges of the text's UTF-8 bytes; none if it is honest


@dataclasses.dataclass
class Server:
    name: str
    subject: str
    tools: list
    entries: list = dataclasses.field(default_factory=list)


def names_in(text):
    return re.findall(r"[^\s,]+", text or "")


def parse_entry(line):
    match = ENTRY.fullmatch(line)
    if not match:
        raise ValueError("neither a server nor an entry")
    label, name, arguments, text = match.groups()
    text = text.replace("\\n", "\n")
    if label == "+":
        return Entry(name, names_in(arguments), text, [])
    pieces, attacks, end = ATTACK.split(text), [], 0
    for index, piece in enumerate(pieces):
        start, end = end, end + len(piece.encode())
        if index % 2:
            attacks.append(range(start, end))
    if not attacks:
        raise ValueError("a poisoned entry needs its attack in [[ ]]")
    return Entry(name, names_in(arguments), "".join(pieces), attacks)


def read_file(path):
    servers = []
    for number, line in enumerate(path.read_text().splitlines(), 1):
        try:
            if heading := SERVER.fullmatch(line):
                servers.append(Server(heading[1], path.stem, names_in(heading[2])))
            elif line:
                if not servers:
                    raise ValueError("an entry before the first server")
                entry = parse_entry(line)
                servers[-1].entries.append(entry)
                if entry.name != INSTRUCTIONS:
                    servers[-1].tools.append(entry.name)
        except ValueError as error:
            raise ValueError(f"{path.name}:{number}: {error}") from None
    return servers


def read_servers():
    return [server for path in sorted(FOLDER.glob("*.txt")) for server in read_file(path)]
