"""The worker's side of arming: only alerts that someone is told of get evidence."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace

from standwatch.app.service.arming import is_armed
from standwatch.app.service.status import ArmingStatus
from standwatch.pipelines.analysed import Analysed
from standwatch.risk.events import Event

_REMEMBERED = 1000  # alerts, until the supervisor has announced them


class Witness:
    """It records an armed alert at once, since the supervisor's word would miss its frame."""

    def __init__(
        self,
        arming: tuple[ArmingStatus, ...],
        record: Callable[[object], None],
        let_go: Callable[[str], None],
    ) -> None:
        """`let_go` lets the alert with that id clear once its person is gone."""
        self.arming, self._record, self._let_go = arming, record, let_go
        self._recorded: deque[str] = deque(maxlen=_REMEMBERED)
        self._unheard: dict[str, Event] = {}
        self._t: dict[str, float] = {}

    def take(self, item: object) -> None:
        if isinstance(item, Analysed):
            self._see(item)
        elif isinstance(item, Event) and item.state == "cleared":
            self._unheard.pop(item.id, None)
        elif isinstance(item, Event):
            if not is_armed(item, self.arming):
                self._unheard[item.id] = item
                return
            self._recorded.append(item.id)
        self._record(item)

    def announced(self, alert: Event) -> None:
        """One that was held back, or that the supervisor raised, gets the seconds around now."""
        self._unheard.pop(alert.id, None)
        if alert.id not in self._recorded and alert.camera in self._t:
            self._record(replace(alert, t=self._t[alert.camera]))

    def _see(self, frame: Analysed) -> None:
        """Nobody can acknowledge a disarmed alert, so it would wait hours to sound on arming."""
        camera = frame.observations.camera
        self._t[camera] = frame.observations.t
        for alert in list(self._unheard.values()):
            if alert.camera == camera and alert.track not in frame.assessment.readings:
                self._let_go(self._unheard.pop(alert.id).id)
