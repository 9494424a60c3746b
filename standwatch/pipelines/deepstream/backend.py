"""Feeds, the shared analysis and each camera's identities, joined into a back end."""

import tempfile
import textwrap
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Generator, Sequence
from pathlib import Path

from standwatch.errors import StandwatchError
from standwatch.pipelines import gstreamer
from standwatch.pipelines.backend import Ended, Notice, Sighting
from standwatch.pipelines.deepstream.analysis import Analysis
from standwatch.pipelines.deepstream.feed import Feed
from standwatch.pipelines.deepstream.framing import Framing, Size
from standwatch.pipelines.deepstream.identities import Identities
from standwatch.pipelines.deepstream.plan import Plan
from standwatch.pipelines.deepstream.probes import Network
from standwatch.pipelines.deepstream.settings import DeepStreamSettings
from standwatch.pipelines.inbox import Inbox
from standwatch.pipelines.sources import Source

# Given the largest batch: the pose network, and the one for objects if there is one.
LoadNetworks = Callable[[int], tuple[Network, Network | None]]

_FRAMES_AT_ONCE = 16
_MOMENT_S = 0.1
_STALLED_AFTER_S = 60.0
_SHUTDOWN_S = 10.0
_EXAMPLE_SIZE = 1920, 1080


class DeepStreamBackend:
    def __init__(
        self, settings: DeepStreamSettings, network: Size, fps: float, load: LoadNetworks
    ) -> None:
        self._settings, self._network, self._fps, self._load = settings, network, fps, load

    def plan(self, sources: Sequence[Source]) -> Plan:
        return Plan(self._settings, self._network, self._fps, sources)

    def describe(self, sources: Sequence[Source]) -> str:
        plan, framing = self.plan(sources), Framing.of(_EXAMPLE_SIZE, self._network)
        converting = plan.picture(framing) + plan.letterbox(framing)
        chains = {source.name: plan.decoding(source, source.shown) for source in sources}
        chains["then each, here for a {}x{} picture".format(*_EXAMPLE_SIZE)] = converting
        chains["then all together"] = plan.analysis(Path())
        parts = {title: gstreamer.describe(chain) for title, chain in chains.items()}
        objects_engine = Path("<cache>/objects.engine") if self._settings.objects else None
        parts |= plan.files(Path("<cache>/pose.engine"), objects_engine)
        return "\n".join(
            f"{title}:\n{textwrap.indent(text.strip(), '  ')}" for title, text in parts.items()
        )

    def watch(self, sources: Sequence[Source]) -> Generator[list[Sighting | Notice], None, None]:
        if all(s.problem() and not s.awaited for s in sources):  # not worth an engine
            yield [Ended(source.name, source.problem()) for source in sources]
            return
        plan, inbox = self.plan(sources), Inbox[Sighting]()
        networks = self._load(plan.lanes)
        feeds: dict[str, Feed] = {}
        with tempfile.TemporaryDirectory(prefix="standwatch-") as folder:
            analysis = Analysis(plan, Path(folder), *networks, inbox)
            try:
                analysis.start()
                yield from _batches(plan, analysis, inbox, feeds)
            finally:
                inbox.close()
                # A GPU that has hung must not keep the process from ending.
                closer = threading.Thread(target=_shut_down, args=(analysis, feeds), daemon=True)
                closer.start()
                closer.join(_SHUTDOWN_S)


def _batches(
    plan: Plan, analysis: Analysis, inbox: Inbox[Sighting], feeds: dict[str, Feed]
) -> Generator[list[Sighting | Notice], None, None]:
    waiting = deque(sorted(plan.sources, key=lambda source: not source.live))
    free_lanes = deque(analysis.lanes)
    identities: dict[str, Identities] = defaultdict(Identities)
    stalled_for = 0.0
    while feeds or waiting:
        while waiting and free_lanes:
            source = waiting.popleft()
            feeds[source.name] = Feed(source, inbox, plan, analysis, free_lanes.popleft())
            feeds[source.name].start()
        asked_at = time.monotonic()
        batch = inbox.take(_FRAMES_AT_ONCE, _MOMENT_S)
        analysis.check()
        is_stalled = any(lane.in_flight for lane in analysis.lanes)
        for index, item in enumerate(batch):
            if isinstance(item, Sighting):
                batch[index], is_stalled = identities[item.camera].mended(item), False
            elif isinstance(item, Ended):
                feed = feeds.pop(item.camera)
                feed.join()
                free_lanes.append(feed.lane)
                identities.pop(item.camera, None)
        stalled_for = stalled_for + time.monotonic() - asked_at if is_stalled else 0
        if stalled_for > _STALLED_AFTER_S:
            raise StandwatchError(
                f"the GPU has returned no frame for {_STALLED_AFTER_S:.0f} s; restart standwatch"
            )
        yield batch


def _shut_down(analysis: Analysis, feeds: dict[str, Feed]) -> None:
    for feed in feeds.values():
        feed.stop()
    for feed in feeds.values():
        feed.join()
    analysis.stop()
