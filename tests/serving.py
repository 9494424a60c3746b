"""A real `standwatch serve`."""

import subprocess
from contextlib import closing, suppress

import httpx
import yaml

from standwatch.app.store.store import Store
from tests.broker import eventually, free_port
from tests.running import COMMAND

PATIENCE_S = 60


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
