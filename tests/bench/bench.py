"""Times audits beside what they are compared with. Runs are interleaved, and each figure is a
median. Servers are installed with their scripts off, and then run in a closed network."""
import argparse
import json
import os
import pathlib
import shutil
import subprocess
import sys
import tempfile

from audits import REPO, Failure, install
from rig import Rig
from rows import ROWS, Figure


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tests/bench/run", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"only these: {', '.join(ROWS)}")
    parser.add_argument("--rounds", type=int, default=11, metavar="N",
                        help="runs of each (default 11; the longest rows stop at 3 or 5)")
    parser.add_argument("--servers", type=pathlib.Path, default=REPO / "build/servers",
                        metavar="DIR", help="where servers are installed and kept")
    parser.add_argument("--program", type=pathlib.Path, metavar="FILE",
                        help="the mcpassay to run, in place of a fresh release build")
    parser.add_argument("--inside", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    for name in set(options.rows) - set(ROWS):
        parser.error(f"no row is called {name}; the rows are {', '.join(ROWS)}")
    if options.rounds < 1:
        parser.error("--rounds must be 1 or more")
    if options.program and not options.program.is_file():
        parser.error(f"{options.program} is missing")
    for tool, package in (("strace", "strace"), ("bwrap", "bubblewrap")):
        if not shutil.which(tool):
            parser.error(f"{tool} is missing: install the package {package}")
    return options


def show(figure: Figure) -> None:
    ratio = figure.value / figure.reference
    met = ratio >= figure.target if figure.at_least else ratio <= figure.target
    value, reference = (f"{number:,.{int(number < 100)}f} {figure.unit}"
                        for number in (figure.value, figure.reference))
    print(f"| {figure.work} | {value} | {figure.beside} | {reference} | {ratio:.2f} | "
          f"{'≥' if figure.at_least else '≤'} {figure.target:.3g} | {'yes' if met else 'no'} |",
          flush=True)


def main() -> None:
    options = parse()
    rows = [ROWS[name] for name in options.rows or ROWS]
    known = json.loads((REPO / "tests/real/servers.json").read_text())["servers"]
    needed = [server for server in known if server["name"] in dict(rows)]
    folder = options.servers.resolve()
    if not options.inside:
        if not options.program:
            subprocess.run([REPO / "run", "--version"], stdout=sys.stderr, check=True)
        for server in needed:
            install(server["package"], folder / server["name"], True)
        os.execv(REPO / "tests/offline", ["offline", sys.executable, "-B", *sys.argv, "--inside"])
    if pathlib.Path("/proc/net/route").read_text().count("\n") > 1:
        raise Failure("servers run here with no sandbox, so the network must be closed")

    os.environ.pop("MCPASSAY_SOCKET", None)
    program = (options.program or REPO / "build/release/bin/mcpassay").resolve()
    servers = {server["name"]: (folder / server["name"], server["command"]) for server in needed}
    print("| Work | Takes | Beside | Takes | Ratio | Target | Met |\n" + "|---" * 7 + "|")
    for _, measure in rows:
        with tempfile.TemporaryDirectory() as scratch:
            for figure in measure(Rig(program, pathlib.Path(scratch), options.rounds, servers)):
                show(figure)


if __name__ == "__main__":
    try:
        main()
    except Failure as failure:
        sys.exit(f"tests/bench/run: {failure}")
