"""Prints, as JSON, where pip is and the settings that `pip install ARGUMENT...` would use."""
import glob
import importlib
import importlib.util
import json
import os
import shlex
import sys
import sysconfig

# A Python without pip still has the wheel from which its venvs get one.
if not importlib.util.find_spec("pip"):
    for folder in (sysconfig.get_config_var("WHEEL_PKG_DIR"),
                   os.path.join(sysconfig.get_path("stdlib"), "ensurepip", "_bundled")):
        sys.path += glob.glob(os.path.join(folder or os.devnull, "pip-*.whl"))

command = importlib.import_module("pip._internal.commands").create_command("install")
options, packages = command.parse_args(
    [word for text in sys.argv[1:] for word in shlex.split(text)])
json.dump({**vars(options), "pip": sys.modules["pip"].__path__[0], "packages": packages},
          sys.stdout, default=str)
