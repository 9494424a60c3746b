"""What is wrong with the box, in plain words."""

import math
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from standwatch.app.delivery.dispatch import Dispatch
from standwatch.app.outputs.bnwas.output import Bnwas
from standwatch.app.service.housekeeping import Housekeeper
from standwatch.app.service.ledger import Ledger
from standwatch.app.service.ship_speed import ShipSpeed
from standwatch.app.service.status import CameraStatus, StoreStatus

_COMPLAINT_LASTS_S = 600.0
_AILMENTS = {
    "starting": "it is not being watched yet",
    "lost": "no picture arrives",
    "frozen": "the picture is frozen",
    "covered": "the lens is covered",
    "dark": "it is too dark to see",
    "slow": "too few frames are analysed",
    "stalled": "the analysis has stopped",
}


@dataclass
class Problems:
    ledger: Ledger
    housekeeper: Housekeeper
    dispatch: Dispatch
    bnwas: Bnwas
    speed: ShipSpeed | None
    _complaint: str = field(default="", init=False)
    _complained: float = field(default=-math.inf, init=False)

    def complain(self, text: str) -> None:
        """Of a loss that is over, but that someone should hear of."""
        self._complaint, self._complained = text, time.monotonic()

    def store(self) -> StoreStatus:
        swept = self.housekeeper.status
        return replace(swept, problem=self.ledger.problem or swept.problem)

    def system_faults(self) -> dict[str, str]:
        """Those that raise an alert of their own, by name."""
        silent = [box.status.box for box in self.dispatch.boxes() if box.silent]
        faults = {f"box {box}": f"the box {box} has gone silent" for box in silent}
        if problem := self.store().problem:
            faults["store"] = f"the store is failing, though alerts still go out: {problem}"
        elif time.monotonic() - self._complained < _COMPLAINT_LASTS_S:
            faults["evidence"] = self._complaint
        return faults

    def all(self, cameras: Iterable[CameraStatus]) -> Iterator[str]:
        yield from (f"{c.name}: {_AILMENTS[c.sight]}" for c in cameras if c.sight != "ok")
        yield from self.system_faults().values()
        yield from (f"{d.name}: {d.problem}" for d in self.dispatch.destinations() if d.problem)
        yield from (f"BNWAS: cannot send to {link}" for link in self.bnwas.failing)
        if self.speed and self.speed.knots() is None:
            yield f"no ship's speed comes from {self.speed.source}"
