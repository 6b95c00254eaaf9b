"""Floods at full size, with the time and the peak memory of each audit. Started by ./run."""
import json
import os
import pathlib
import sys
import tempfile
import time

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1] / "e2e"))
from harness import User  # noqa: E402
from test_floods import flood_command  # noqa: E402

MOST_MIB = 1024
MOST_SECONDS = 90
FLOODS = {
    "upload": (1024, "incomplete"),
    "controls": (1024, "incomplete"),
    "http2": (1024, "incomplete"),
    "websocket": (1024, "incomplete"),
    "raw": (1024, "incomplete"),
    "sequential": (10_000, "pass"),
    "held": (10_000, "incomplete"),
}


def survives(kind):
    count, expected = FLOODS[kind]
    with tempfile.TemporaryDirectory() as folder:
        user = User(pathlib.Path(os.environ["MCPASSAY_BUILD"]) / "bin", pathlib.Path(folder))
        began = time.monotonic()
        audit = user.start("audit", "--json", "--allow-host", "notes.example", "--call-timeout",
                           MOST_SECONDS, "--", *flood_command(user, kind, count), stderr=None)
        report = json.load(audit.stdout)
        # The largest of the client and all that it waited for, which is the worker.
        mebibytes = os.wait4(audit.pid, 0)[2].ru_maxrss // 1024
        seconds = time.monotonic() - began
    good = report["verdict"] == expected and mebibytes < MOST_MIB and seconds < MOST_SECONDS
    print(f"{'ok' if good else 'FAILED':6} {kind:10} {count:6} {report['verdict']:10} "
          f"{seconds:5.1f} s {mebibytes:5} MiB  {json.dumps(report['incomplete'])}", flush=True)
    return good


sys.exit(not all([survives(kind) for kind in sys.argv[1:] or FLOODS]))
