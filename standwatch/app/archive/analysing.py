"""`run` on an archive. A recording's events are held back until all of it has been analysed."""

from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path

from standwatch.app.archive.jobs import Abandoned, Batches, Do, Done, Job, Message, Note, Reached
from standwatch.app.archive.options import ArchiveOptions
from standwatch.app.archive.working import working_on
from standwatch.app.config import Config
from standwatch.app.evidence.recorder import Recorder
from standwatch.app.outputs.events_file import STDOUT
from standwatch.app.outputs.report import Timesheet, Totals
from standwatch.app.outputs.videos import Videos
from standwatch.app.perception import Perception
from standwatch.errors import StandwatchError, UsageError
from standwatch.pipelines.analysed import Analysed
from standwatch.pipelines.backend import Ended, Opened
from standwatch.pipelines.runner import assess
from standwatch.pipelines.sources import Source
from standwatch.risk.events import Event
from standwatch.risk.monitor import Monitor
from standwatch.risk.observations import Health
from standwatch.risk.zones import Site, View

Told = Reached | Note | Event | Totals | Ended


@contextmanager
def analysed_archive(
    sources: Sequence[Source],
    config: Config,
    options: ArchiveOptions,
    videos: dict[str, Path],
    files: Sequence[Path | None],
    store: Path | None,
) -> Iterator[Generator[list[Told], None, None]]:
    """The journal lies beside the first of the output `files` that is one."""
    _refuse_real_time(sources, config, options)
    beside = [f for f in files if f and f != STDOUT and (f.is_file() or not f.exists())]
    if options.resume and not beside:
        raise UsageError("--resume keeps its journal beside the events; add --events FILE")
    journal = Path(f"{beside[0]}.journal") if beside else None
    Videos(videos).close()  # makes their folder, or says why it cannot
    jobs = [replace(job, store=store) for job in _jobs(sources, config.site, videos)]
    with working_on(jobs, _analysing, config, options, journal) as batches:
        yield ([told for message in batch for told in _unpacked(message)] for batch in batches)


def _refuse_real_time(sources: Sequence[Source], config: Config, options: ArchiveOptions) -> None:
    flag, screens = options.flag, config.deepstream
    if live := next((source for source in sources if source.live), None):
        raise UsageError(f"{live.shown} is live, and {flag} is for recordings; watch it without")
    for setting, is_on in {
        "bnwas.recordings": config.bnwas.recordings,
        "deepstream.display": screens.display,
        "deepstream.rtsp_port": screens.rtsp_port,
    }.items():
        if is_on:
            raise UsageError(f"`{setting}` needs each frame as it comes; leave out it or {flag}")


def _jobs(sources: Sequence[Source], site: Site, videos: dict[str, Path]) -> list[Job]:
    """The cameras of a space are judged together, so they are one job."""
    together: defaultdict[tuple[str | None, str], list[Source]] = defaultdict(list)
    for source in sources:
        space = site.space_of(source.name)
        together[space, source.name if space is None else ""].append(source)
    marks = set(View.model_fields)
    return [
        Job(
            tuple(own),
            tuple(videos[source.name] for source in own if videos),
            {
                "views": [site.view(s.name).model_dump(mode="json", include=marks) for s in own],
                "space": None if space is None else [space, site.spaces[space]],
            },
        )
        for (space, _), own in together.items()
    ]


def _unpacked(message: Message) -> list[Told]:
    if isinstance(message, Abandoned):
        return [Ended(source.name, message.reason) for source in message.job.sources]
    if not isinstance(message, Done):
        return [message]
    return [
        *(Event(**event) for event in message.result["events"]),
        Totals(message.frames, message.result["seconds"]),
        *(Ended(*ended) for ended in message.result["ended"]),
    ]


@contextmanager
def _analysing(config: Config, perception: Perception) -> Iterator[Do]:
    with closing(perception.monitor(config)) as monitor:
        yield partial(_analyse, config.privacy, perception, monitor)


def _analyse(
    privacy: bool, perception: Perception, monitor: Monitor, jobs: Sequence[Job]
) -> Batches:
    sources = [source for job in jobs for source in job.sources]
    monitor.expect({source.name: False for source in sources})
    findings = {s.name: own for own in map(_Findings, jobs) for s in own.job.sources}
    paths = {s.name: path for j in jobs for s, path in zip(j.sources, j.outputs, strict=False)}
    durations: dict[str, float | None] = {}
    with ExitStack() as stack:
        videos, problems = stack.enter_context(closing(Videos(paths, privacy))), list[str]()
        store = next((job.store for job in jobs), None)
        recorder = stack.enter_context(closing(Recorder(store, privacy, problems.append)))
        for batch in stack.enter_context(closing(perception.observe(recorder.tapped(sources)))):
            reached: dict[str, Message] = {}
            messages: list[Message] = []
            for item in assess(batch, monitor):
                camera = item.observations.camera if isinstance(item, Analysed) else item.camera
                own = findings[camera]
                try:
                    if isinstance(item, Opened):
                        durations[camera] = item.duration
                    elif isinstance(item, Analysed):
                        reached[camera] = Reached(camera, item.observations.t, durations[camera])
                        videos.write(item)
                    elif isinstance(item, Ended):
                        videos.end(camera)
                except StandwatchError as error:
                    own.whole = False
                    messages.append(Note(str(error), is_error=True))
                recorder.take(item)
                if isinstance(item, Ended):
                    recorder.flush()  # a job is done only once its evidence is on disk
                while problems:
                    own.whole = False
                    messages.append(Note(problems.pop(0), is_error=True))
                own.take(item)
                if len(own.ended) == len(own.job.sources):
                    messages.append(own.done())
                    for source in own.job.sources:
                        del findings[source.name]
            yield [*reached.values(), *messages]


@dataclass
class _Findings:
    job: Job
    events: list[Event] = field(default_factory=list)
    ended: list[Ended] = field(default_factory=list)
    times: Timesheet = field(default_factory=Timesheet)
    frames: int = 0
    whole: bool = True

    def take(self, item: Opened | Analysed | Event | Ended) -> None:
        self.times.take(item)
        if isinstance(item, Analysed):
            self.frames += item.observations.health is not Health.LOST
        elif isinstance(item, Event):
            self.events.append(item)
        elif isinstance(item, Ended):
            self.ended.append(item)
            self.whole &= not item.failure

    def done(self) -> Done:
        result = {
            "events": [asdict(event) for event in self.events],
            "seconds": list(self.times.seconds.items()),
            "ended": [(ended.camera, ended.failure) for ended in self.ended],
        }
        return Done(self.job, result, self.whole, self.frames)
