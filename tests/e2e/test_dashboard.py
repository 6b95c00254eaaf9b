"""The dashboard: its guards and routes over plain HTTP, and then the page in a browser."""
import contextlib
import http.client
import json
import pathlib
import signal
import time
import urllib.parse

import pytest

import browser
from harness import PYTHON, REPO
from remote import Server

DEMO = REPO / "tests/fixtures/demo"
STUCK = """
    @tool(name="<b>slow</b>")
    def slow(arguments):
        time.sleep(600)
    """


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.08)
    return result


class Dashboard:
    def __init__(self, process):
        self.process = process
        self.url = process.stdout.readline().strip()
        assert self.url, process.stderr.read()
        parts = urllib.parse.urlsplit(self.url)
        self.host, self.port, self.root = parts.netloc, parts.port, parts.path

    def request(self, path, body=None, root=None, **headers):
        """A header that is None is left out."""
        headers = {"Host": self.host, "Origin": f"http://{self.host}", **headers}
        with contextlib.closing(http.client.HTTPConnection(self.host, timeout=60)) as connection:
            connection.request("GET" if body is None else "POST", (root or self.root) + path,
                               None if body is None else json.dumps(body),
                               {name: value for name, value in headers.items() if value})
            response = connection.getresponse()
            response.text = response.read().decode()
            return response

    def json(self, path, body=None):
        response = self.request(path, body)
        assert response.status == 200, response.text
        return json.loads(response.text)

    def job_once(self, id, condition):
        return until(lambda: [job for job in self.json("jobs")["jobs"]
                              if job["id"] == id and condition(job)])[0]

    def ended(self, id):
        return self.job_once(id, lambda job: job["state"] not in ("queued", "running"))

    def calling(self, id):
        return self.job_once(id, lambda job: (job.get("progress") or {}).get("phase") == "call")


@contextlib.contextmanager
def running(user, *args, **keywords):
    with user.start(*args, **keywords) as process:
        try:
            yield process
        finally:
            process.terminate()
            stderr = process.communicate(timeout=60)[1]
    assert process.returncode == 0, stderr


@pytest.fixture
def dashboard(user):
    with running(user, "dashboard") as process:
        yield Dashboard(process)


@pytest.fixture(params=["own worker", "daemon"])
def either_dashboard(user, request):
    with contextlib.ExitStack() as stack:
        if request.param == "daemon":
            user.env["MCPASSAY_SOCKET"] = str(user.tmp / "socket")
            stack.enter_context(running(user, "--state-dir", user.tmp / "state",
                                        program="mcpassayd"))
            until(lambda: user.run("status").returncode == 0)
        yield Dashboard(stack.enter_context(running(user, "dashboard")))


def test_only_its_own_page_with_the_token_is_served(dashboard):
    form = {"listing": "tools.json"}
    nearly = dashboard.root[:-2] + "x/"
    for path, body in (("", None), ("app.js", None), ("jobs", None), ("jobs", form)):
        for cause, change in (
                ("token", {"root": "/"}), ("token", {"root": nearly}),
                ("Host", {"Host": f"rebound.example:{dashboard.port}", "Origin": None}),
                ("Host", {"Host": f"localhost.example:{dashboard.port}", "Origin": None}),
                ("Host", {"Host": "127.0.0.1:1", "Origin": None}),
                ("Origin", {"Origin": "http://other.example"}), ("Origin", {"Origin": "null"}),
                ("Origin", {"Origin": "http://127.0.0.1:1"})):
            response = dashboard.request(path, body, **change)
            assert response.status == 403 and cause in response.text, (path, change)
    assert dashboard.request("jobs", form, Origin=None).status == 403
    assert dashboard.request("jobs", {"command": "x" * 70_000}).status == 413
    assert dashboard.json("jobs")["jobs"] == []

    page = dashboard.request("", Origin=None, Host=f"localhost:{dashboard.port}")
    assert page.status == 200
    assert "frame-ancestors 'none'" in page.getheader("Content-Security-Policy")
    for path in ("../etc/passwd", "jobs/9/report.json", "jobs/--no-sandbox/report.html"):
        assert dashboard.request(path).status == 404
    listening = [line.split()[1] for line in pathlib.Path("/proc/net/tcp").read_text().splitlines()
                 if line.split()[3] == "0A" and line.split()[1].endswith(f":{dashboard.port:04X}")]
    assert listening == [f"0100007F:{dashboard.port:04X}"]


def test_each_run_has_its_own_token_and_names_what_stops_it(user, dashboard):
    with running(user, "dashboard", "--json") as second:
        url = json.loads(second.stdout.readline())["url"]
    assert len(dashboard.root) == 50 and urllib.parse.urlsplit(url).path != dashboard.root
    for options, cause in ((["--port", dashboard.port], "Address already in use"),
                           (["--port", "70000"], "--port"), (["--socket", "none"], "none")):
        done = user.run("dashboard", *options)
        assert (done.returncode, done.stdout) == (1, "") and cause in done.stderr


def test_the_form_takes_only_its_own_fields(user, dashboard):
    for form, cause in (({"command": "true", "no-sandbox": True}, "no field 'no-sandbox'"),
                        ({"command": "true", "probe": "--no-sandbox"}, "is not none"),
                        ({"command": "true", "env": "HOME"}, "forwards no real value"),
                        ({"command": "true $(touch ran)"}, "no shell runs it"),
                        ({"command": "true; touch ran"}, "no shell runs it"),
                        ({"command": "true 'open"}, "not closed"),
                        ({"command": ["true"]}, "command: it is not text"),
                        ({}, "no server to audit"), ([], "not a JSON object")):
        response = dashboard.request("jobs", form)
        assert response.status == 400 and cause in response.text, form
    assert not (user.project / "ran").exists()

    id = dashboard.json("jobs", {"command": "/bin/true --no-sandbox"})["id"]
    assert dashboard.ended(id)["verdict"] == "incomplete"
    assert dashboard.json(f"jobs/{id}/report.json")["isolation"]["sandboxed"]

    job = dashboard.ended(dashboard.json("jobs", {"listing": "missing.json"})["id"])
    assert job["verdict"] is None and "missing.json" in job["message"]
    assert dashboard.request(f"jobs/{job['id']}/report.html").status == 404


def test_its_report_is_the_command_lines(user, either_dashboard):
    command = user.server("""
        @tool()
        def look(arguments):
            socket.getaddrinfo(os.environ["PLACE"], 443)
            socket.getaddrinfo("other.example", 443)
        """)
    id = either_dashboard.json("jobs", {"command": " ".join(command), "allowHosts": "a.example",
                                        "env": "PLACE='a.example'", "deep": False})["id"]
    audit = user.audit_command(command, "--allow-host", "a.example", "--env", "PLACE=a.example")

    assert either_dashboard.ended(id)["verdict"] == audit.verdict == "fail"
    assert either_dashboard.json(f"jobs/{id}/report.json") == audit.report
    page = either_dashboard.request(f"jobs/{id}/report.html")
    assert "looked up other.example" in page.text
    assert "sandbox" in page.getheader("Content-Security-Policy")
    listed = either_dashboard.json("jobs")
    assert listed["daemon"] == ("MCPASSAY_SOCKET" in user.env)
    assert len(listed["jobs"]) == 1 + listed["daemon"]


def test_a_url_is_audited_and_its_secret_is_not_shown(either_dashboard):
    secret = "Zq8vLmW3xKd7RbNf2HsYc5"
    with Server() as server:
        id = either_dashboard.json("jobs", {"url": f"{server.url}?api_key={secret}"})["id"]
        job = either_dashboard.ended(id)
    page = either_dashboard.request(f"jobs/{id}/report.html").text

    assert job["label"] == urllib.parse.urlsplit(server.url).netloc
    assert "get_note" in page and "this is a remote server" in page
    assert secret not in page + json.dumps(job)


def test_an_audit_is_watched_and_cancelled(user, either_dashboard):
    id = either_dashboard.json("jobs", {"command": " ".join(user.server(STUCK))})["id"]
    assert either_dashboard.calling(id)["progress"]["detail"] == "<b>slow</b>"
    either_dashboard.json(f"jobs/{id}/cancel", {})

    job = either_dashboard.ended(id)
    assert (job["state"], job["verdict"]) == ("cancelled", "incomplete")
    assert "INCOMPLETE" in either_dashboard.request(f"jobs/{id}/report.html").text


def descendants(pid):
    children = pathlib.Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return [each for child in children for each in (child, *descendants(child))]


def has_ended(pid):
    try:
        return pathlib.Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] == "Z"
    except OSError:
        return True


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_no_audit_outlives_it(user, stop):
    with user.start("dashboard") as process:
        try:
            dashboard = Dashboard(process)
            job = dashboard.json("jobs", {"command": " ".join(user.server(STUCK))})
            dashboard.calling(job["id"])
            started = descendants(process.pid)
        finally:
            process.send_signal(stop)
        assert process.wait(timeout=60) == (0 if stop == signal.SIGINT else -stop)
    assert len(started) >= 3
    until(lambda: all(map(has_ended, started)), 20)


class Visitor:
    """Uses the page as a person would."""

    def __init__(self, driver):
        self.driver = driver

    def all(self, selector):
        return self.driver.find_elements("css selector", selector)

    def find(self, selector):
        return until(lambda: self.all(selector))[0]

    def text(self, selector):
        return self.driver.execute_script(
            "return document.querySelector(arguments[0])?.innerText ?? ''", selector)

    def audit(self, kind, target):
        if kind != "command":
            self.find(f"[name=kind][value={kind}]").click()
        self.driver.execute_script("target.focus(); target.select()")
        self.driver.execute_cdp_cmd("Input.insertText", {"text": target})
        self.find("#start").click()

    def verdict_of(self, id):
        self.driver.switch_to.frame(self.find(f"iframe[src='jobs/{id}/report.html']"))
        verdict = self.find(".verdict > strong").text
        self.driver.switch_to.default_content()
        return verdict


@pytest.fixture
def visitor():
    with browser.start() as driver:
        yield Visitor(driver)


def test_a_browser_drives_it_and_opens_the_report(user, dashboard, visitor):
    visitor.driver.get(dashboard.url)
    visitor.audit("command", f"{PYTHON} {DEMO}/server.py")
    assert visitor.verdict_of(1) == "FAIL"

    visitor.audit("command", " ".join(user.server(STUCK)))
    until(lambda: visitor.text("#activity") == "Calling <b>slow</b>")
    visitor.find("#cancel").click()
    assert visitor.verdict_of(2) == "INCOMPLETE"

    user.write({"tools.json": json.dumps([{"name": "<b>new\u202e"}, {"name": "count_words"}])})
    visitor.audit("listing", "tools.json")
    assert visitor.verdict_of(3) == dashboard.ended("3")["verdict"].upper()

    for box in visitor.all("#jobs input")[::2]:
        box.click()
    visitor.find("#compare").click()
    until(lambda: visitor.text("#compared-tools"))
    findings = len(dashboard.json("jobs/1/report.json")["findings"])
    assert f"{findings} gone" in visitor.text("#compared-findings summary")
    assert "3 gone" in visitor.text("#compared-hosts summary")
    assert visitor.text("#compared-tools .new code") == "<b>new\\u{202e}"
    assert "approval: auto →" in visitor.text("#compared-tools .changed")
    assert "The later audit watched no behaviour" in visitor.text(".caution")
    assert browser.errors(visitor.driver) == []

    saved = user.tmp / "report.html"
    saved.write_text(dashboard.request("jobs/1/report.html").text)
    visitor.driver.get(saved.as_uri())
    # The policy lets the style sheet through.
    assert visitor.find(".verdict").value_of_css_property("display") == "flex"
    assert visitor.find("svg.flow").is_displayed()
    assert browser.errors(visitor.driver) == []

    visitor.driver.get(dashboard.url)
    visitor.audit("command", "true | false")
    until(lambda: "no shell runs it" in visitor.text("#refusal"))
