"""Runs the pip in the folder sys.argv[1], which may start no program.

pip builds a dependency that is given by URL or path in spite of --only-binary, and every build is
another process.
"""
import os
import runpy
import sys


def refuse_programs(event: str, arguments: object) -> None:
    if event in ("subprocess.Popen", "os.exec", "os.fork", "os.posix_spawn", "os.system"):
        raise PermissionError("only wheels are installed, so nothing is built")


sys.addaudithook(refuse_programs)
sys.path.append(os.path.dirname(sys.argv.pop(1)))
runpy.run_module("pip", run_name="__main__")
