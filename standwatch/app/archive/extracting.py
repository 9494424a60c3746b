"""`extract` on a folder of videos."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict
from functools import partial

from standwatch.app.archive.jobs import Abandoned, Batches, Do, Done, Job, Note
from standwatch.app.archive.options import ArchiveOptions
from standwatch.app.archive.working import working_on
from standwatch.app.config import Config
from standwatch.app.perception import Perception
from standwatch.errors import StandwatchError
from standwatch.pipelines.sources import Source
from standwatch.training.extraction import Extracted, Extraction
from standwatch.training.progress import progress_bar
from standwatch.training.usage import writing_into

log = logging.getLogger(__name__)

_JOURNAL = ".extract.journal"  # hidden, so that it is no part of the data set


def extract_videos(
    extraction: Extraction,
    videos: Mapping[str, Source],
    config: Config,
    picture_size: int | None,
    options: ArchiveOptions,
) -> Iterator[Extracted]:
    jobs = [
        Job((videos[name],), extraction.outputs(name), [extraction.recipe(name), picture_size])
        for name in extraction.wanted
    ]
    work = partial(_extracting, extraction, picture_size)
    journal = extraction.out / _JOURNAL
    with working_on(jobs, work, config, options, journal) as batches, progress_bar() as bar:
        task = bar.add_task("Extracting", total=len(jobs))
        for message in (message for batch in batches for message in batch):
            bar.advance(task, isinstance(message, Done | Abandoned))
            if isinstance(message, Done):
                yield Extracted(**message.result)
            elif isinstance(message, Abandoned):
                yield extraction.failed(message.job.name, message.reason)
            elif isinstance(message, Note):
                if message.is_error:  # the disk that fails the journal holds the skeletons too
                    raise StandwatchError(message.text)
                log.warning("%s", message.text)


@contextmanager
def _extracting(
    extraction: Extraction, picture_size: int | None, _: Config, perception: Perception
) -> Iterator[Do]:
    def do(jobs: Sequence[Job]) -> Batches:
        named = {job.name: job for job in jobs}
        with (
            writing_into(extraction.out),
            closing(perception.observe([job.sources[0] for job in jobs])) as observed,
            closing(extraction.of_videos(observed, picture_size)) as batches,
        ):
            for batch in batches:
                yield [Done(named[each.name], asdict(each), not each.failure) for each in batch]

    yield do
