"""Source code for the tools of a test's server."""
import json
import shutil

import pytest


def between_two_tools(action):
    return f"""
        import threading
        tool(name="before")(lambda arguments: None)

        @tool()
        def acts(arguments):
            {action}

        tool(name="after")(lambda arguments: None)
    """


def running(program, *arguments):
    """An expression that runs one of the host's programs. Skips the test if that is missing."""
    path = shutil.which(program, path="/usr/bin")
    if not path:
        pytest.skip(f"{program} is not installed in /usr/bin")
    return (f"subprocess.run({json.dumps([path, *arguments])}, check=True, "
            "stdout=subprocess.DEVNULL)")
