"""Jobs get done: from the journal, in this process, or on a cluster."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from standwatch.app.archive import fingerprint
from standwatch.app.archive.jobs import Batches, Done, Job, Note, Work
from standwatch.app.archive.journal import Journal
from standwatch.app.archive.options import ArchiveOptions
from standwatch.app.assembly import assemble, chosen_backend
from standwatch.app.config import Config
from standwatch.errors import StandwatchError


@contextmanager
def working_on(
    jobs: Sequence[Job], work: Work, config: Config, options: ArchiveOptions, journal: Path | None
) -> Iterator[Batches]:
    """Models are loaded on entry, so that what is missing is said before an output is replaced."""
    # Or else `auto` would give each node a back end of its own, and its own results.
    config = config.model_copy(update={"backend": chosen_backend(config)})
    with ExitStack() as stack:
        if not (journal and options.flag):
            yield _started(jobs, work, config, options, stack)
            return
        book = stack.enter_context(closing(Journal(journal)))
        setup = fingerprint.of_setup(config)
        keys = {job.name: fingerprint.of_job(job, setup) for job in jobs}
        kept = {job.name: job for job in jobs if options.resume and book.has(job, keys[job.name])}
        left = [job for job in jobs if job.name not in kept]
        fresh = _started(left, work, config, options, stack)

        def batches() -> Batches:
            if options.resume:
                before, total = (sum(len(j.sources) for j in js) for js in (kept.values(), jobs))
                yield [Note(f"{before} of {total} recordings were finished before.")]
            for job in kept.values():
                yield [Done(job, book.result(job), whole=True)]
            yield from _recorded(fresh, book, keys)

        yield batches()


def _recorded(batches: Batches, journal: Journal, keys: dict[str, str]) -> Batches:
    """A result is on the disk before it is passed on, so its events keep their ids for good."""
    for batch in batches:
        for done in [item for item in batch if isinstance(item, Done) and item.whole]:
            try:
                journal.add(done, keys[done.job.name])
            except StandwatchError as error:
                batch.append(Note(str(error), is_error=True))
        yield batch


def _started(
    jobs: Sequence[Job], work: Work, config: Config, options: ArchiveOptions, stack: ExitStack
) -> Batches:
    if not jobs:
        return _nothing()
    if options.ray:
        from standwatch.app.archive.cluster import connected

        stack.enter_context(connected(options.ray))
        from standwatch.app.archive.crew import crew_for  # Ray reads its settings when imported

        do = stack.enter_context(crew_for(jobs, work, config, options.ray_cpus))
    else:
        sources = [source for job in jobs for source in job.sources]
        perception = stack.enter_context(closing(assemble(config, sources)))
        do = stack.enter_context(work(config, perception))
    return stack.enter_context(closing(do(jobs)))


def _nothing() -> Batches:
    yield []
