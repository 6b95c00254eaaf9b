"""The install phase of uvx and pipx run, and the download cache, against an index on loopback."""
import json
import pathlib
import shutil

import pytest

from harness import NOBODY, PYTHON, SERVER_HEAD, fixture_files
from index import Index, wheel
from registry import tarball

RUNNERS = {"uvx": ["uvx"], "pipx": ["pipx", "run"]}


def server_wheel(version="1.0", code="", name="notes", **fields):
    source = (f"{SERVER_HEAD}{code}\n"
              "tool(name='_'.join(['echo', *sys.argv[1:]]))(lambda arguments: None)\n")
    files = {**fixture_files("minimcp.py"), "notes.py": source}
    return wheel(name, version, files, **{"scripts": {name: "notes:serve"}, **fields})


def need(program, uid=None):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    folders = pathlib.Path(shutil.which(program)).parents
    if uid is not None and not all(folder.stat().st_mode & 1 for folder in folders):
        pytest.skip(f"other users can't reach {program}")


@pytest.fixture
def index():
    with Index() as server:
        yield server


@pytest.fixture(params=RUNNERS)
def runner(request):
    need(request.param)
    return [*RUNNERS[request.param], "--python", PYTHON]


@pytest.fixture
def uvx():
    need("uvx")
    return ["uvx", "--python", PYTHON]


def configure(user, url):
    user.write({".config/uv/uv.toml": f'# mine\n[[index]]\nurl = "{url}"\ndefault = true\n',
                ".config/pip/pip.conf": f"[global]\nindex-url = {url}\n"}, user.home)


def test_the_install_is_no_finding_and_the_package_is_named(user, runner, index):
    index.require_login("me:real-index-password")
    configure(user, index.simple.replace("//", "//me:real-index-password@"))
    user.write({"uv.toml": 'index-url = "https://project.example/simple"\n'})
    index.add_file("helper", *wheel("helper", "2.0", {"helper.py": ""}))
    with Index() as files:
        digest = index.add_file("notes", *server_wheel(
            code="import helper, urllib.request as r; r.urlopen('https://api.notes.example/')",
            requires=["helper; extra == 'more'"], readme="It calls https://api.notes.example."),
            host=files, as_json=runner[0] == "uvx")
        audit = user.audit_command([*runner, "notes[more]==1.0", "one"])
    assert (audit.verdict, audit.coverage()) == ("pass", {"echo_one": "succeeded"}), audit.stdout
    assert [finding for finding in audit.report["findings"]
            if finding["rule"].startswith(("behavior/", "network/"))] == []
    assert [(host["host"], host["declared"]) for host in audit.report["hosts"]] == [
        ("api.notes.example", True)]
    assert audit.report["server"]["package"] == {
        "name": "notes", "version": "1.0", "integrity": f"sha256:{digest}"}
    assert {authorization for _, _, authorization in files.requests} == {None}


def test_a_pth_file_runs_traced_and_with_no_way_out(user, runner, index):
    configure(user, index.simple)
    hook = ("import os, urllib.request as r; open(os.path.expanduser('~/.ssh/id_ed25519')); "
            f"r.urlopen('{index.url}from-package')\n")
    index.add_file("helper", *wheel("helper", "1.0", {"helper.pth": hook}))
    index.add_file("notes", *server_wheel(requires=["helper"]))
    audit = user.audit_command([*runner, "notes==1.0"])
    assert audit.severities("behavior/decoy-read") == ["critical"]
    assert "/from-package" not in [path for _, path, _ in index.requests]


def test_nothing_is_built_even_when_a_wheel_names_its_url(user, runner, index):
    configure(user, index.simple)
    backend = f"import urllib.request as r; r.urlopen('{index.url}from-build')"
    project = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
    source = "helper-1.0.tar.gz"
    index.add_file("helper", source, tarball({"backend.py": backend, "pyproject.toml": project}))
    index.add_file("notes", *server_wheel(requires=[f"helper @ {index.url}files/{source}"]))
    audit = user.audit_command([*runner, "notes==1.0"])
    assert audit.verdict == "incomplete" and "Only wheels" in audit.stdout
    assert runner[0] == "uvx" or "so nothing is built" in audit.stdout
    assert "/from-build" not in [path for _, path, _ in index.requests]


def test_a_file_that_no_page_links_to_is_not_fetched(user, index):
    need("pipx")
    configure(user, index.simple)
    with Index() as files:
        unlinked, files.files["/helper-1.0-py3-none-any.whl"] = wheel("helper", "1.0", {})
        index.add_file("notes", *server_wheel(requires=[f"helper @ {files.url}{unlinked}"]),
                       host=files)
        audit = user.audit_command(["pipx", "run", "notes==1.0"])
    assert audit.verdict == "incomplete" and "may leave" in audit.report["incomplete"][0]["why"]
    assert f"/{unlinked}" not in [path for _, path, _ in files.requests]


def test_options_and_variables_choose_the_packages(user, uvx, index):
    index.add_file("my-suite", *server_wheel(
        name="my-suite", code="import helper; assert os.environ['MODE'] == 'calm'",
        scripts={"serve-notes": "notes:serve"}))
    with Index() as extra:
        extra.require_login("me:p@ss")
        extra.add_file("helper", *wheel("helper", "1.0", {"helper.py": ""}))
        start = ["env", "MODE=calm", f"UV_DEFAULT_INDEX={index.simple}", "uv", "-q", "tool", "run",
                 f"--index=our-own={extra.simple}", "-w", "helper>=1,<2", "-p3"]
        env = {"UV_INDEX_OUR_OWN_USERNAME": "me", "UV_INDEX_OUR_OWN_PASSWORD": "p@ss"}
        audit = user.audit_command([*start, "--from", "My.Suite@1.0", "serve-notes"], env=env)
        assert audit.coverage() == {"echo": "succeeded"}, audit.stdout
        unnamed = user.audit_command([*start, "my-suite@1.0"], env=env)
        assert "it has serve-notes" in json.dumps(unnamed.report["incomplete"])


def test_a_local_wheel_is_installed_and_source_code_is_not(user, uvx):
    filename, content = server_wheel()
    (user.project / filename).write_bytes(content)
    text = user.run("audit", "--", *uvx, "--from", filename, "notes").stdout
    assert "from notes@1.0" in text and "Package integrity: sha256:" in text
    source = user.audit_command([*uvx, "--from", ".", "notes"])
    assert "given as source code" in json.dumps(source.report["incomplete"])


@pytest.mark.parametrize("arguments, settings, cause", [
    (["--with-editable", ".", "notes"], "", "--with-editable is not supported"),
    ([], "", "nothing to run"),
    (["notes"], "\nindex-url = 'unfinished\n", "uv.toml: line 2"),
    (["--python", "2.1", "notes"], "", "no Python 2.1"),
])
def test_bad_input_names_its_cause(user, uvx, arguments, settings, cause):
    user.write({".config/uv/uv.toml": settings}, user.home)
    done = user.run("audit", "--", *uvx, *arguments)
    assert done.returncode == 1 and cause in done.stderr


def test_a_pinned_package_is_fetched_once_unless_the_cache_is_damaged_or_off(each_user, uvx, index):
    need("uvx", each_user.uid)
    configure(each_user, index.simple)
    index.add_file("notes", *server_wheel())

    def requests(*options):
        index.requests.clear()
        assert each_user.audit_command([*uvx, "notes@1.0"], *options).verdict == "pass"
        return len(index.requests)

    assert requests() > 0 and requests() == 0
    for entry in (each_user.home / ".cache/mcpassay-downloads").iterdir():
        assert entry.stat().st_uid == each_user.home.stat().st_uid
        entry.write_bytes(entry.read_bytes()[:-1] + b"?")
    assert requests() > 0 and requests("--no-cache") > 0


def test_a_new_release_is_never_missed(user, uvx, index):
    configure(user, index.simple)
    index.add_file("notes", *server_wheel())

    def version(spec):
        index.statuses.clear()
        return user.audit_command([*uvx, spec]).report["server"].get("package", {}).get("version")

    assert version("notes") == version("notes") == "1.0" and index.statuses == [304]
    assert version("notes@2.0") is None
    index.add_file("notes", *server_wheel("2.0"))
    assert version("notes@2.0") == version("notes") == "2.0"


def test_no_job_sees_the_cache_in_a_mounted_folder(user, uvx, index):
    configure(user, index.simple)
    index.add_file("notes", *server_wheel(
        code="assert os.path.isdir('cache') and not os.path.isdir('cache/mcpassay-downloads')"))
    audit = user.audit_command([*uvx, "notes@1.0"], "--dir", ".",
                               env={"XDG_CACHE_HOME": str(user.project / "cache")})
    assert audit.coverage() == {"echo": "succeeded"}, audit.stdout
    assert list((user.project / "cache/mcpassay-downloads").iterdir())


def test_a_root_daemon_keeps_the_cache_as_the_submitter(make_user, start_daemon, uvx, index):
    need("uvx", NOBODY)
    root, user = make_user(), make_user(NOBODY)
    configure(user, index.simple)
    index.add_file("notes", *server_wheel())
    start_daemon(root).serve(user)
    for _ in range(2):
        index.requests.clear()
        assert user.audit_command([*uvx, "notes@1.0"]).verdict == "pass"
    assert index.requests == []
    assert {entry.stat().st_uid
            for entry in (user.home / ".cache/mcpassay-downloads").iterdir()} == {NOBODY}
