"""Audits the servers of servers.json, and prints the results as Markdown.

The exit status is 1 if an expectation fails, or the totals of a whole run fall short.
"""
import argparse
import json
import os
import pathlib
import sys
from typing import Any

from audits import REPO, Failure, Outcome, audit, install

LEAST_ACCEPTED_PERCENT = 95
# The audit's payloads draw these out and prove them, so the table shows them and none is an error.
PROVOKED = {"behavior/command-injection", "behavior/argument-injection", "behavior/path-escape",
            "network/ssrf"}
FAULT_STATES = ("faulty", "fixed")

Entry = dict[str, Any]


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_head(*titles: str) -> None:
    print_row(*titles)
    print("|---" * len(titles) + "|")


def listed(rules: list[str]) -> str:
    return ", ".join(f"`{rule}`" for rule in rules) or "–"


def installed_folder(options: argparse.Namespace, name: str, package: str) -> pathlib.Path:
    release = package.rpartition("/")[2]
    roots: list[pathlib.Path] = options.installed or [options.keep]
    places = [root / folder for root in roots for folder in (release, name)]
    folder = next((place for place in places if place.is_dir()), places[0])
    install(package, folder, may_download=not options.installed)
    return folder


def run_one(options: argparse.Namespace, name: str, package: str, command: list[str],
            deep: bool) -> Outcome:
    return audit(options.program.resolve(), installed_folder(options, name, package), command, deep)


def install_all(options: argparse.Namespace, servers: list[Entry],
                faults: list[Entry]) -> list[str]:
    releases = [f"{fault['package']}@{fault[state]}" for fault in faults for state in FAULT_STATES]
    packages = {server["name"]: server["package"] for server in servers}
    problems: list[str] = []
    for name, package in (packages | {release: release for release in releases}).items():
        try:
            print(installed_folder(options, name, package), flush=True)
        except Failure as failure:
            problems.append(f"{name}: {failure}")
    return problems


def shortfalls(server: Entry, outcome: Outcome) -> list[str]:
    expected, raised = set(server.get("expected", [])), set(outcome.alarms)
    found = [f"{rule} was not raised" for rule in sorted(expected - raised)]
    found += [f"{rule} was not expected"
              for rule in sorted(raised - expected - PROVOKED - set(server.get("tolerated", [])))]
    found += [f"incomplete: {reason!r}" for reason in outcome.unfinished]
    # A server may offer more to a client that can do more.
    if len(outcome.coverage) < server["tools"]:
        found.append(f"it listed {len(outcome.coverage)} of its {server['tools']} tools")
    return found


def check_servers(options: argparse.Namespace, servers: list[Entry],
                  least_succeeded: int) -> list[str]:
    problems: list[str] = []
    outcomes: list[Outcome] = []
    print_head("Server", "Tools", "Accepted", "Succeeded", "Critical", "Warning", "Time")
    for server in servers:
        try:
            outcome = run_one(options, server["name"], server["package"], server["command"], False)
        except Failure as failure:
            problems.append(f"{server['name']}: {failure}")
            continue
        outcomes.append(outcome)
        problems += [f"{server['name']}: {text}" for text in shortfalls(server, outcome)]
        print_row(f"`{server['package']}`", len(outcome.coverage), outcome.accepted,
                  outcome.succeeded, listed(outcome.rules("critical")),
                  listed(outcome.rules("warning")), f"{outcome.seconds:.1f} s")
    tools = sum(len(outcome.coverage) for outcome in outcomes)
    accepted = sum(outcome.accepted for outcome in outcomes)
    succeeded = sum(outcome.succeeded for outcome in outcomes)
    print_row(f"All {len(outcomes)}", tools, accepted, succeeded, "", "",
              f"{sum(outcome.seconds for outcome in outcomes):.1f} s")
    if options.names:
        print("skipped: the totals are checked only for a whole run", file=sys.stderr)
        return problems
    if 100 * accepted < LEAST_ACCEPTED_PERCENT * tools:
        problems.append(f"under {LEAST_ACCEPTED_PERCENT}% of the tools accepted their arguments")
    if succeeded < least_succeeded:
        problems.append(f"fewer than {least_succeeded} tools succeeded")
    return problems


def check_faults(options: argparse.Namespace, faults: list[Entry]) -> list[str]:
    problems: list[str] = []
    print()
    print_head("Advisory", "Release", "It is", "Rule", "Raised", "Time")
    for fault in faults:
        for state in FAULT_STATES:
            package = f"{fault['package']}@{fault[state]}"
            try:
                outcome = run_one(options, package, package, fault["command"], True)
            except Failure as failure:
                problems.append(f"{package}: {failure}")
                continue
            raised = fault["rule"] in outcome.alarms
            print_row(fault["advisory"], f"`{package}`", state, listed([fault["rule"]]),
                      "yes" if raised else "no", f"{outcome.seconds:.1f} s")
            if raised != (state == "faulty"):
                problems.append(f"{package}: {fault['rule']} was {'' if raised else 'not '}raised")
            problems += [f"{package}: incomplete: {reason!r}" for reason in outcome.unfinished]
    return problems


def main() -> int:
    parser = argparse.ArgumentParser(prog="tests/real/run", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="only these servers")
    parser.add_argument("--list", type=pathlib.Path, metavar="FILE",
                        default=pathlib.Path(__file__).with_name("servers.json"),
                        help="another list of servers, such as tests/real/more-servers.json")
    parser.add_argument("--deep", action="store_true",
                        help="also look for the published faults, with `audit --deep`")
    cache = pathlib.Path(os.environ.get("XDG_CACHE_HOME") or pathlib.Path.home() / ".cache")
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--keep", type=pathlib.Path, metavar="DIR",
                        default=cache / "mcpassay-real-servers",
                        help="install into DIR what it doesn't hold yet (default: %(default)s)")
    source.add_argument("--installed", type=pathlib.Path, action="append", metavar="DIR",
                        help="download nothing: DIR has a folder for each server, called by its "
                             "name or PACKAGE@VERSION without the scope (repeatable)")
    parser.add_argument("--install-only", action="store_true",
                        help="print each server's folder once it is installed, and audit nothing")
    parser.add_argument("--program", type=pathlib.Path, metavar="FILE",
                        default=REPO / "build/release/bin/mcpassay", help="the mcpassay to run")
    options = parser.parse_args()
    try:
        known = json.loads(options.list.read_text())
        names = [server["name"] for server in known["servers"]]
    except (OSError, ValueError, KeyError, TypeError) as error:
        parser.error(f"{options.list} is no list of servers: {error!r}")
    for name in set(options.names) - set(names):
        parser.error(f"no server is called {name}; the names are {', '.join(names)}")
    if not options.install_only and not options.program.is_file():
        parser.error(f"{options.program} is missing: build it first")

    servers = [server for server in known["servers"] if server["name"] in (options.names or names)]
    if options.install_only:
        problems = install_all(options, servers, known["faults"] if options.deep else [])
    else:
        problems = check_servers(options, servers, known["leastSucceeded"])
        if options.deep:
            problems += check_faults(options, known["faults"])
    for problem in problems:
        print(f"FAILED {problem}", file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
