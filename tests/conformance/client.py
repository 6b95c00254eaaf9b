"""The command that the conformance suite runs: client.py MCPASSAY URL.

The suite judges the traffic, so the audit's own verdict doesn't matter here.
"""
import json
import os
import subprocess
import sys
import tempfile


def audit(arguments):
    with tempfile.NamedTemporaryFile("w", suffix=".json") as policy:
        json.dump({"arguments": arguments}, policy)
        policy.flush()
        done = subprocess.run([sys.argv[1], "audit", "--json", "--probe", "all", "--policy",
                               policy.name, "--url", sys.argv[2]], stdout=subprocess.PIPE)
    print(json.dumps(json.loads(done.stdout)))


context = json.loads(os.environ.get("MCP_CONFORMANCE_CONTEXT", "{}"))
audit({call["name"]: call["arguments"] for call in context.get("toolCalls", [])})
