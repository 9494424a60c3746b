"""One run over some sources, from the first frame to closed outputs."""

import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from standwatch.app.assembly import assemble
from standwatch.app.config import Config
from standwatch.app.outputs.events_file import STDOUT, EventsFile
from standwatch.app.outputs.heartbeat import Heartbeat
from standwatch.app.outputs.terminal import Terminal
from standwatch.app.outputs.videos import Videos, video_paths
from standwatch.app.outputs.wall import Wall
from standwatch.errors import StandwatchError, UsageError
from standwatch.pipelines.backend import Ended
from standwatch.pipelines.runner import Analysed, assess
from standwatch.pipelines.sources import VIDEO_SUFFIXES, Source
from standwatch.risk.events import Event

INTERRUPTED = 130


@dataclass
class Outcome:
    status: int = 0
    raised: set[str] = field(default_factory=set)  # kinds


def watch(
    sources: Sequence[Source],
    config: Config,
    events: Path | None = None,
    video: Path | None = None,
    config_file: Path | None = None,
) -> Outcome:
    videos_at = video_paths(video, sources) if video else {}
    _protect_inputs([*(s.path for s in sources), config_file], events, list(videos_at.values()))
    outcome, heartbeat = Outcome(), Heartbeat(sources)
    unfinished = {source.name for source in sources if not source.live}
    with ExitStack() as stack:
        perception = stack.enter_context(closing(assemble(config, sources)))
        monitor = stack.enter_context(closing(perception.monitor(config)))
        stop = stack.enter_context(_stop_signals())
        terminal = stack.enter_context(Terminal(sources, json_on_stdout=events == STDOUT))
        videos = stack.enter_context(closing(Videos(videos_at)))
        wall = stack.enter_context(closing(Wall(config.deepstream)))
        # What live cameras showed cannot be analysed again, so their log is only ever added to.
        live = any(source.live for source in sources)
        log = stack.enter_context(closing(EventsFile(events, append=live))) if events else None

        def attempt(write: Callable[..., None], item: object) -> None:
            """A full disk must not end the watch."""
            try:
                write(item)
            except StandwatchError as error:
                terminal.note(f"error: {error}", "red")
                outcome.status = 1

        batches = perception.observe(sources)
        for batch in stack.enter_context(closing(batches)):
            for item in assess(batch, monitor):
                if isinstance(item, Analysed):
                    attempt(videos.write, item)
                    wall.show(item)
                elif isinstance(item, Event):
                    outcome.raised.add(item.kind)
                    if log:
                        attempt(log.write, item)
                elif isinstance(item, Ended):
                    attempt(videos.end, item.camera)
                    wall.end(item.camera)
                    unfinished.discard(item.camera)
                    outcome.status = 1 if item.failure else outcome.status
                attempt(heartbeat.take, item)
                terminal.take(item)
            if stop.is_set():
                break
        if unfinished:
            terminal.note(f"Stopped with {len(unfinished)} of the recordings unfinished.")
            outcome.status = INTERRUPTED
    return outcome


def _protect_inputs(inputs: list[Path | None], events: Path | None, videos: list[Path]) -> None:
    if events and events.suffix.lower() in VIDEO_SUFFIXES:
        raise UsageError(f"--events {events}: that is a video's name; try events.jsonl")
    taken = {_identity(path) for path in inputs if path and path.exists()}
    for output in filter(None, [events, *videos]):
        if output.is_file() and _identity(output) in taken:
            raise UsageError(f"{output} is also an input; write to another file")


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


@contextmanager
def _stop_signals() -> Iterator[threading.Event]:
    """The first signal asks for a clean stop. A second one is handled as it was before."""
    stop = threading.Event()

    def restore() -> None:
        for number, handler in before.items():
            signal.signal(number, handler)

    def ask(*_: object) -> None:
        stop.set()
        restore()

    numbers = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as it is under nohup
        numbers.append(signal.SIGHUP)
    before = {number: signal.signal(number, ask) for number in numbers}
    try:
        yield stop
    finally:
        restore()
