"""A real `standwatch serve`, and the ways in to its dashboard."""

import shutil
import subprocess
from contextlib import closing, contextmanager, suppress

import httpx
import yaml
from playwright.sync_api import expect, sync_playwright

from standwatch.app.dashboard import passwords
from standwatch.app.store.store import Store
from tests.broker import eventually, free_port
from tests.running import COMMAND

USER, PASSWORD = "Åsa <b>/1", "a long pässword"
USERS = {USER: passwords.hashed(PASSWORD)}
PATIENCE_S = 60

# Counts the notes that a page plays.
_LISTENER = """
window.notes = [];
const start = OscillatorNode.prototype.start;
OscillatorNode.prototype.start = function (when) {
  if (this.context.state === "running") notes.push(this.frequency.value);
  start.call(this, when);
};
"""


class Service:
    """It keeps its port and its store over a restart. `config` may be changed in between."""

    def __init__(self, folder, dashboard=None, **config):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.port, self.process = folder, free_port(), None
        self.url = f"http://127.0.0.1:{self.port}/"
        self.config = config | {
            "dashboard": {"listen": f"127.0.0.1:{self.port}", **(dashboard or {})}
        }

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        path, log = self.folder / "box.yaml", self.folder / "serve.log"
        path.write_text(yaml.safe_dump(self.config, sort_keys=False))
        with log.open("a") as output:
            command = [*COMMAND, "serve", "--config", path]
            self.process = subprocess.Popen(command, stdout=output, stderr=output)

        def answers():
            assert self.process.poll() is None, log.read_text()
            with suppress(httpx.TransportError):
                return httpx.get(f"{self.url}health", trust_env=False, verify=False)

        eventually(answers, 300)

    def stop(self):
        self.process.terminate()
        self.process.wait(PATIENCE_S)
        assert "Traceback" not in (self.folder / "serve.log").read_text()

    def store(self):
        return closing(Store(self.folder / "store"))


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
