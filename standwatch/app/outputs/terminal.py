"""Alerts, failures and progress, for the person at the terminal."""

import time
from collections import Counter
from collections.abc import Sequence
from datetime import datetime

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TextColumn
from rich.text import Text

from standwatch.app.archive.jobs import Reached
from standwatch.app.outputs.report import Totals
from standwatch.app.wording import announcement, clock, printable, reason
from standwatch.pipelines.analysed import Analysed
from standwatch.pipelines.backend import Ended, Opened
from standwatch.pipelines.sources import Source
from standwatch.risk.events import Event
from standwatch.risk.observations import Health

_STYLES = {"S1": "bold yellow", "S2": "bold dark_orange", "S3": "bold white on red"}


class Terminal:
    """Alerts go to standard output, unless JSON does. All else goes to standard error."""

    def __init__(self, sources: Sequence[Source], json_on_stdout: bool) -> None:
        self._sources = {source.name: source for source in sources}
        self._notes = Console(stderr=True, soft_wrap=True)
        self._alerts = self._notes if json_on_stdout else Console(soft_wrap=True)
        if self._alerts.is_terminal and self._notes.is_terminal:
            self._alerts = self._notes  # only that console can print above its progress bars
        self._progress = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TaskProgressColumn(),
            console=self._notes,
            transient=True,
            redirect_stdout=False,
            disable=not self._notes.is_terminal,
        )
        self._bars: dict[str, TaskID] = {}
        files = sum(not source.live for source in sources)
        self._all_files = self._progress.add_task(f"{files} files", total=files, visible=files > 1)
        self._raised: Counter[str] = Counter()
        self._open = self._frames = 0
        self._began = time.perf_counter()

    def __enter__(self) -> "Terminal":
        self._progress.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._progress.stop()
        if self._frames:
            rate = self._frames / (time.perf_counter() - self._began)
            kinds = ", ".join(f"{count} {kind}" for kind, count in self._raised.items())
            alerts = f"Alerts: {kinds} ({self._open} still open)." if kinds else "No alerts."
            self.note(f"{alerts} Analysed {self._frames} frames, {rate:.0f} a second.")

    def note(self, text: str, style: str = "") -> None:
        self._notes.print(Text(printable(text), style))

    def take(self, item: Opened | Analysed | Reached | Totals | Event | Ended) -> None:
        if isinstance(item, Analysed):
            seen = item.observations
            self._frames += seen.health is not Health.LOST
            if seen.camera in self._bars:
                self._progress.update(self._bars[seen.camera], completed=seen.t)
        elif isinstance(item, Reached):
            self._progress.update(self._bar(item.camera, item.duration), completed=item.t)
        elif isinstance(item, Totals):
            self._frames += item.frames
        elif isinstance(item, Event):
            self._alert(item)
        elif isinstance(item, Ended):
            self._end(item)
        elif item.duration is None and self._sources[item.camera].live:
            self.note(f"Watching {item.camera}; Ctrl-C stops.")
        else:
            self._bar(item.camera, item.duration)

    def _bar(self, camera: str, duration: float | None) -> TaskID:
        if camera not in self._bars:
            self._bars[camera] = self._progress.add_task(printable(camera), total=duration)
        return self._bars[camera]

    def _alert(self, event: Event) -> None:
        raised = event.state == "raised"
        self._raised.update([event.kind] * raised)
        self._open += 1 if raised else -1
        live = self._sources[event.camera].live
        when = f"{datetime.fromtimestamp(event.time):%Y-%m-%d %H:%M:%S}" if live else clock(event.t)
        self._alerts.print(
            Text.assemble(
                f"{printable(event.camera)} {when}  ",
                (announcement(event), _STYLES[event.level] if raised else "green"),
                f": {printable(reason(event))}",
            )
        )

    def _end(self, ended: Ended) -> None:
        source = self._sources[ended.camera]
        if ended.camera in self._bars:
            self._progress.remove_task(self._bars.pop(ended.camera))
        self._progress.advance(self._all_files, not source.live)
        if ended.failure:
            self.note(f"error: {source.shown}: {ended.failure}", "red")
        if ended.dropped:
            self.note(f"{ended.camera}: {ended.dropped} frames came too fast to be analysed.")
