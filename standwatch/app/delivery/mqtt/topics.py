"""The names of one box's topics."""

import hashlib
import json
from urllib.parse import quote


def escaped(text: str) -> str:
    """One level of a topic, with no wildcard. No two texts give the same."""
    return quote(text, safe="")


def fingerprint(*names: str) -> str:
    """For ids that may hold only letters and digits."""
    return hashlib.sha256(json.dumps(names).encode()).hexdigest()[:12]


class Topics:
    def __init__(self, prefix: str, box: str) -> None:
        self.root = f"{prefix}/{escaped(box)}"
        self.id = f"standwatch{fingerprint(prefix, box)}"
        self.availability, self.status = f"{self.root}/availability", f"{self.root}/status"
        self.acknowledge = f"{self.root}/acknowledge"

    def alerts(self, camera: str, kind: str) -> str:
        return f"{self.root}/alerts/{escaped(camera)}/{escaped(kind)}"

    def state(self, *names: str) -> str:
        return "/".join([self.root, "state", *map(escaped, names)])

    def arm(self, name: str) -> str:
        return f"{self.root}/arm/{escaped(name)}"
