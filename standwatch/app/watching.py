"""One run over some sources, from the first frame to closed outputs."""

from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path

from standwatch.app import needs
from standwatch.app.analysis import analysis
from standwatch.app.archive.analysing import Told, analysed_archive
from standwatch.app.archive.jobs import Note
from standwatch.app.archive.options import ArchiveOptions
from standwatch.app.clock_jumps import survive_clock_jumps
from standwatch.app.config import Config
from standwatch.app.evidence.recorder import Recorder
from standwatch.app.outputs.bnwas.output import Bnwas
from standwatch.app.outputs.events_file import STDOUT, EventsFile
from standwatch.app.outputs.heartbeat import Heartbeat
from standwatch.app.outputs.report import Report
from standwatch.app.outputs.terminal import Terminal
from standwatch.app.outputs.videos import Videos, video_paths
from standwatch.app.outputs.wall import Wall
from standwatch.app.readiness import check_ready
from standwatch.app.signals import stop_signals
from standwatch.app.store.database import StoreError
from standwatch.app.store.store import Store
from standwatch.errors import StandwatchError, UsageError
from standwatch.pipelines.analysed import Analysed
from standwatch.pipelines.backend import Ended, Opened
from standwatch.pipelines.sources import VIDEO_SUFFIXES, Source
from standwatch.risk import skeleton_file
from standwatch.risk.events import Event

INTERRUPTED = 130

_Batches = Generator[Iterable[Opened | Analysed | Told], None, None]


@dataclass
class Outcome:
    status: int = 0
    raised: set[tuple[str, str]] = field(default_factory=set)  # cameras and kinds


def watch(
    sources: Sequence[Source],
    config: Config,
    events: Path | None = None,
    video: Path | None = None,
    config_file: Path | None = None,
    report: Path | None = None,
    archive: ArchiveOptions | None = None,
    store: Path | None = None,
) -> Outcome:
    notes = check_ready(config, sources)
    videos_at = video_paths(video, sources) if video else {}
    inputs = [*(source.path for source in sources), config_file, *needs.model_files(config)]
    _protect_inputs(inputs, events, report, list(videos_at.values()))
    outcome, heartbeat = Outcome(), Heartbeat(sources)
    unfinished = {source.name for source in sources if not source.live}
    with ExitStack() as stack:
        batches: _Batches
        kept = stack.enter_context(closing(_writable(store))) if store else None
        # An archive's evidence, like its videos, is made where its frames are.
        here = None if archive and archive.flag else store
        recorder = Recorder(here, config.privacy, lambda problem: complain(problem))
        if archive and archive.flag:
            jobs = analysed_archive(sources, config, archive, videos_at, [events, report], store)
            batches, videos_at = stack.enter_context(jobs), {}
        else:
            batches, _ = stack.enter_context(analysis(recorder.tapped(sources), config))
        stop = stack.enter_context(stop_signals())
        survive_clock_jumps()
        terminal = stack.enter_context(Terminal(sources, json_on_stdout=events == STDOUT))
        for note in notes:
            terminal.note(note, "yellow")
        videos = stack.enter_context(closing(Videos(videos_at, config.privacy)))
        wall = stack.enter_context(closing(Wall(config.deepstream, config.privacy)))
        # What live cameras showed cannot be analysed again, so their log is only ever added to.
        live = [source.name for source in sources if source.live]
        log = stack.enter_context(closing(EventsFile(events, bool(live)))) if events else None

        def complain(problem: str) -> None:
            terminal.note(f"error: {problem}", "red")
            outcome.status = 1

        def attempt(write: Callable[..., None], *item: object) -> None:
            """A full disk must not end the watch."""
            try:
                write(*item)
            except StandwatchError as error:
                complain(str(error))

        stack.callback(recorder.close)
        bnwas = stack.enter_context(closing(Bnwas(config.bnwas, live, complain)))
        if times := Report(report) if report else None:
            stack.callback(attempt, times.save)
        for batch in stack.enter_context(closing(batches)):
            for item in batch:
                if isinstance(item, Note):
                    (complain if item.is_error else terminal.note)(item.text)
                    continue
                if kept and isinstance(item, Event):
                    attempt(kept.add, item)  # before anyone is told
                bnwas.take(item)
                if isinstance(item, Analysed):
                    attempt(videos.write, item)
                    wall.show(item)
                elif isinstance(item, Event):
                    outcome.raised.add((item.camera, item.kind))
                    if log:
                        attempt(log.write, item)
                elif isinstance(item, Ended):
                    attempt(videos.end, item.camera)
                    wall.end(item.camera)
                    unfinished.discard(item.camera)
                    outcome.status = 1 if item.failure else outcome.status
                if times:
                    attempt(times.take, item)
                attempt(heartbeat.take, item)
                terminal.take(item)
                recorder.take(item)
            if stop.is_set():
                break
        if unfinished:
            terminal.note(f"Stopped with {len(unfinished)} of the recordings unfinished.")
            outcome.status = INTERRUPTED
    return outcome


def _writable(folder: Path) -> Store:
    try:
        store = Store(folder)
        with store.database.transaction():
            return store
    except StoreError as error:
        raise UsageError(f"cannot write {error}") from error


def _protect_inputs(
    inputs: list[Path | None], events: Path | None, report: Path | None, videos: list[Path]
) -> None:
    if report and report.suffix.lower() != ".csv":
        raise UsageError(f"--report {report}: the report is CSV; end its name in .csv")
    if report and events and report.resolve() == events.resolve():
        raise UsageError(f"--events and --report both name {report}; write to two files")
    if events and events.suffix.lower() in (*VIDEO_SUFFIXES, skeleton_file.SUFFIX):
        raise UsageError(f"--events {events}: that is a recording's name; try events.jsonl")
    taken = {_identity(path) for path in inputs if path and path.exists()}
    for output in filter(None, [events, report, *videos]):
        if output.is_file() and _identity(output) in taken:
            raise UsageError(f"{output} is also an input; write to another file")


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
