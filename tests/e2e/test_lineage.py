"""A fork belongs to the program that made it, whatever has become of its parent."""
import pytest

# The fork makes no traced call until the parent's end of the pipe has closed.
HELPER = """
import os, sys, time
waiting, held = os.pipe()
parent = os.getpid()
if os.fork() == 0:
    os.close(held)
    os.read(waiting, 1)
    while sys.argv[1] == "ends" and os.getppid() == parent:
        time.sleep(0.001)
    os.execv("/usr/bin/uname", ["uname"])
if sys.argv[1] == "runs-another":
    os.execv("/usr/bin/sleep", ["sleep", "0.3"])
"""


@pytest.mark.parametrize("parent", ["ends", "runs-another"])
def test_a_fork_keeps_its_chain(user, parent):
    audit = user.audit(f"""
        tool(name="work")(lambda a: subprocess.check_output(
            [sys.executable, "helper.py", "{parent}"], text=True))
    """, files={"helper.py": HELPER})
    chains = [proof["chain"] for finding in audit.findings("behavior/child-process")
              for proof in finding["evidence"]]
    assert ["/usr/bin/python3 server.py", f"/usr/bin/python3 helper.py {parent}", "uname"] in chains
    assert all(chain[0] == "/usr/bin/python3 server.py" for chain in chains)
