"""The ways in to a dashboard."""

import shutil
from contextlib import contextmanager

import httpx
from playwright.sync_api import expect, sync_playwright

from standwatch.app.dashboard import passwords
from tests.broker import eventually
from tests.serving import PATIENCE_S

USER, PASSWORD = "Åsa <b>/1", "a long pässword"
USERS = {USER: passwords.hashed(PASSWORD)}

# Counts the notes that a page plays.
_LISTENER = """
window.notes = [];
const start = OscillatorNode.prototype.start;
OscillatorNode.prototype.start = function (when) {
  if (this.context.state === "running") notes.push(this.frequency.value);
  start.call(this, when);
};
"""


@contextmanager
def client(url, signed_in=True, **options):
    with httpx.Client(base_url=url, trust_env=False, timeout=PATIENCE_S, **options) as http:
        if signed_in:
            http.post("api/login", json={"user": USER, "password": PASSWORD}).raise_for_status()
        yield http


@contextmanager
def chromium():
    path = shutil.which("chromium")
    assert path, "install chromium"
    expect.set_options(timeout=PATIENCE_S * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@contextmanager
def window(browser, **options):
    """A page that fails its test if a script throws, or breaks the content security policy."""
    with browser.new_context(**{"viewport": {"width": 1440, "height": 900}} | options) as context:
        context.set_default_timeout(PATIENCE_S * 1000)
        context.add_init_script(_LISTENER)
        page, said = context.new_page(), []
        page.on("pageerror", lambda error: said.append(error.stack))
        page.on("console", lambda line: "Security Policy" in line.text and said.append(line.text))
        yield page
        assert not said


def sign_in(page, password=PASSWORD):
    page.get_by_label("Name").fill(USER)
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Sign in").click()


def sounds(page):
    """Waits for a note that is yet to be played."""
    played = page.evaluate("notes.length")
    eventually(lambda: page.evaluate("notes.length") > played)
