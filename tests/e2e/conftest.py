import os
import pathlib
import shutil
import socket

import pytest

from daemons import Daemon
from dashboards import Dashboard, running
from harness import NOBODY, User, open_folder


def pytest_configure():
    if [name for _, name in socket.if_nameindex()] != ["lo"] or "MCPASSAY_BUILD" not in os.environ:
        raise pytest.UsageError("start the tests with tests/run, which closes the network first")
    # Other users must be able to read what a test writes.
    os.umask(0o022)


def pytest_addoption(parser):
    parser.addoption("--first-of-each", action="store_true", help="only each file's first test")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--first-of-each"):
        items[:] = reversed({item.path: item for item in reversed(items)}.values())


@pytest.fixture(scope="session")
def programs():
    folder = open_folder()
    copy = shutil.copytree(pathlib.Path(os.environ["MCPASSAY_BUILD"]) / "bin", folder / "bin")
    for path in copy, *copy.iterdir():
        path.chmod(0o755)
    yield copy
    shutil.rmtree(folder)


@pytest.fixture
def make_user(programs):
    folders = []

    def make(uid=None):
        if uid is not None and os.geteuid() != 0:
            pytest.skip("only root can act as another user")
        folders.append(open_folder())
        return User(programs, folders[-1], uid)

    yield make
    for folder in folders:
        shutil.rmtree(folder)


@pytest.fixture
def user(make_user):
    return make_user()


@pytest.fixture(params=[None, NOBODY], ids=["self", "nobody"])
def each_user(make_user, request):
    return make_user(request.param)


@pytest.fixture
def start_daemon(make_user):
    """Asks for make_user so as to end before the users' folders go."""
    daemons = []

    def start(user, *options, **keywords):
        daemons.append(Daemon(user, *options, **keywords))
        return daemons[-1]

    yield start
    for daemon in daemons:
        daemon.stop()


@pytest.fixture
def dashboard(user):
    with running(user, "dashboard") as process:
        yield Dashboard(process)
