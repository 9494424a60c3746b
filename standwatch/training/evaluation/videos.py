"""The alerts that whole videos raise, against their labels."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from standwatch.errors import StandwatchError
from standwatch.pipelines.analysed import Analysed
from standwatch.pipelines.backend import Ended
from standwatch.pipelines.runner import Observed, assess
from standwatch.pipelines.sources import Kind, Source
from standwatch.risk.events import Event
from standwatch.risk.monitor import Monitor
from standwatch.risk.skeleton_file import Label, Recording
from standwatch.training.event_scores import Incident, Video, score_events
from standwatch.training.label_sheet import Notes
from standwatch.training.labels import folder_class
from standwatch.training.progress import progress_bar

log = logging.getLogger(__name__)


@dataclass
class Watched:
    seconds: float = 0.0
    alerts: list[Event] = field(default_factory=list)
    labels: Sequence[Label] = ()


def watched(
    sources: Mapping[str, Source],
    batches: Iterable[Observed],
    monitor: Monitor,
    sheet: Mapping[str, Notes],
) -> tuple[dict[str, Watched], dict[str, str]]:
    """What each source showed, and why any could not be scored."""
    videos: dict[str, Watched] = defaultdict(Watched)
    failures = {}
    with progress_bar() as bar:
        task = bar.add_task("Watching", total=len(sources))
        for item in (item for batch in batches for item in assess(batch, monitor)):
            if isinstance(item, Analysed):
                videos[item.observations.camera].seconds = item.observations.t
            elif isinstance(item, Event) and item.state == "raised":
                videos[item.camera].alerts.append(item)
            elif isinstance(item, Ended):
                bar.advance(task)
                try:
                    if item.failure:
                        raise StandwatchError(item.failure)
                    video = videos[item.camera]
                    video.labels = _truth(sources[item.camera], video.seconds, sheet)
                except StandwatchError as error:
                    log.error("error: %s: %s", item.camera, error)
                    failures[item.camera] = str(error)
    return {name: videos[name] for name in sources if name not in failures}, failures


def _truth(source: Source, seconds: float, sheet: Mapping[str, Notes]) -> Sequence[Label]:
    if sheet:
        return sheet[source.name].labels(seconds)
    if source.kind is Kind.SKELETONS and source.path:
        return Recording.load(source.path).header.labels
    name, _ = folder_class(source.name)
    return [Label(name=name, start=0, end=seconds)] if name else []


def video_metrics(
    videos: Mapping[str, Watched], kinds: Mapping[str, str], within: float
) -> dict[str, Any]:
    """`kinds` gives the kind of alert that each label calls for. Other labels call for none.

    Only kinds that are labelled are scored: a `person_down` after a labelled fall is not false.
    With no incident at all the footage is taken to be quiet, and every kind is scored.
    """
    labels = {label.name for video in videos.values() for label in video.labels}
    scored = sorted({kinds[name] for name in labels if name in kinds} or set(kinds.values()))
    others = (a.kind for video in videos.values() for a in video.alerts if a.kind not in scored)
    return {
        "format": 1,
        "videos": len(videos),
        "seconds": sum(video.seconds for video in videos.values()),
        "kinds": {kind: _one_kind(kind, videos, kinds, within) for kind in scored},
        "unscored_alerts": dict(Counter(others)),
        "harmless_labels": sorted(labels - kinds.keys()),
    }


def _one_kind(
    kind: str, videos: Mapping[str, Watched], kinds: Mapping[str, str], within: float
) -> dict[str, Any]:
    def scored(name: str, video: Watched) -> Video:
        own = [label for label in video.labels if kinds.get(label.name) == kind]
        incidents = [
            # A label on a whole video does not say when it happened.
            Incident(
                la.start, la.end + within, la.start if la.start or la.end < video.seconds else None
            )
            for la in own
            if la.certain
        ]
        alerts = [
            alert.t
            for alert in video.alerts
            if alert.kind == kind
            if any(each.start <= alert.t <= each.end for each in incidents)
            or not any(la.start <= alert.t <= la.end for la in own)  # else either answer is fair
        ]
        return Video(name, video.seconds, incidents, alerts)

    scores = score_events(scored(name, video) for name, video in videos.items())
    return {
        "incidents": scores.incidents,
        "caught": scores.caught,
        "false_alerts_an_hour": scores.false_alerts_an_hour,
        "median_seconds_to_alert": scores.median_delay,
        "seconds_to_alert": scores.delays,
        "missed": scores.missed,
        "false_alerts": [{"video": name, "t": round(t, 2)} for name, t in scores.false_alerts],
    }
