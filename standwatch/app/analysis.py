"""Sources, analysed frame by frame in this process."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager

from standwatch.app.assembly import assemble
from standwatch.app.config import Config
from standwatch.pipelines.analysed import Analysed
from standwatch.pipelines.backend import Ended, Opened
from standwatch.pipelines.runner import assess
from standwatch.pipelines.sources import Source
from standwatch.risk.events import Event
from standwatch.risk.monitor import Monitor

Batches = Generator[Iterator[Opened | Analysed | Event | Ended], None, None]


@contextmanager
def analysis(sources: Sequence[Source], config: Config) -> Iterator[tuple[Batches, Monitor]]:
    """The sources start when the first batch is asked for, and stop when the batches are closed."""

    def assessed() -> Batches:
        with closing(perception.observe(sources)) as observed:
            for batch in observed:
                yield assess(batch, monitor)

    with (
        closing(assemble(config, sources)) as perception,
        closing(perception.monitor(config)) as monitor,
        closing(assessed()) as batches,
    ):
        monitor.expect({source.name: source.live for source in sources})
        yield batches, monitor
