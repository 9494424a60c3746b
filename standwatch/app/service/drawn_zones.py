"""Zones drawn on the dashboard. Of those and the configuration's, the later edit holds."""

from collections.abc import Mapping
from typing import Any

from standwatch.app.service.ledger import Ledger
from standwatch.risk.zones import Site, View, Zone

_MEMO = "zones 1"


class DrawnZones:
    def __init__(self, configured: Site, ledger: Ledger) -> None:
        self._configured, self._ledger, self.site = configured, ledger, configured
        self._drawn: dict[str, Any] = ledger.read(lambda store: store.recall(_MEMO)) or {}

    def restore(self, camera: str) -> bool:
        """False if its drawn zones give way, as the configuration's have been changed since."""
        if not (drawn := self._drawn.get(camera)):
            return True
        if drawn["over"] != _plain(self._configured.view(camera).zones):
            self._keep({name: each for name, each in self._drawn.items() if name != camera})
            return False
        self.site = self.site.with_zones(camera, View(zones=drawn["zones"]).zones)
        return True

    def draw(self, camera: str, zones: Mapping[str, Zone]) -> None:
        self.site = self.site.with_zones(camera, zones)
        over = _plain(self._configured.view(camera).zones)
        self._keep(self._drawn | {camera: {"zones": _plain(zones), "over": over}})

    def _keep(self, drawn: dict[str, Any]) -> None:
        self._drawn = drawn
        self._ledger.remember(_MEMO, drawn)


def _plain(zones: Mapping[str, Zone]) -> dict[str, Any]:
    return {name: zone.model_dump(mode="json") for name, zone in zones.items()}
