"""What a back end brings to a run."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass

from standwatch.app.config import Config
from standwatch.engines.engine import LoadEngine
from standwatch.pipelines.backend import Backend
from standwatch.pipelines.runner import MakeStage, Observed, observe
from standwatch.pipelines.second_look import FindInViews
from standwatch.pipelines.sources import Source
from standwatch.risk.monitor import Monitor
from standwatch.risk.settings import load_monitor


@dataclass(frozen=True)
class Perception:
    backend: Backend
    load: LoadEngine  # the runtime for recognisers
    find_in_views: FindInViews | None  # for the second look
    close: Callable[[], None] = lambda: None  # frees the networks that look at crops
    stages: Sequence[MakeStage] = ()

    def observe(self, sources: Sequence[Source]) -> Generator[Observed, None, None]:
        return observe(sources, self.backend, self.find_in_views, self.stages)

    def monitor(self, config: Config) -> Monitor:
        return load_monitor(config.rules, config.recognisers, self.load, config.site)
