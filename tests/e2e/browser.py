"""Headless Chromium, for the tests of the HTML report and the dashboard."""
import os
import shutil

import pytest

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--disable-dev-shm-usage",
         "--disable-extensions", "--no-proxy-server", "--window-size=1400,900",
         # Pages of the browser's own, which cost seconds to load.
         "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup"]


def start():
    """The driver makes an empty profile. Skips the test if there is no browser."""
    webdriver = pytest.importorskip("selenium.webdriver", reason="python3-selenium is missing")
    from selenium.webdriver.chrome.service import Service
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    driver = shutil.which("chromedriver")
    if not program or not driver:
        pytest.skip("chromium or chromedriver is not on PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    # As root, Chromium won't start with its own sandbox.
    for flag in [*FLAGS, *["--no-sandbox"] * (os.geteuid() == 0)]:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(service=Service(driver), options=options)


def errors(page):
    """The console's errors and warnings since the last call."""
    return [entry["message"] for entry in page.get_log("browser")
            if entry["level"] in ("SEVERE", "WARNING")]
