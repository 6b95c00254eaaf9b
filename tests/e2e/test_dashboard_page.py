"""The dashboard's page, in a browser."""
import json
import shlex

import pytest

import browser
from dashboards import STUCK
from harness import PYTHON, REPO
from processes import until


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
    visitor.audit("command", shlex.join([PYTHON, f"{REPO}/tests/fixtures/demo/server.py"]))
    assert visitor.verdict_of(1) == "FAIL"

    visitor.audit("command", " ".join(user.server(STUCK)))
    until(lambda: visitor.text("#activity").startswith("Calling <b>slow</b>"))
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
