"""A box's status as Prometheus reads it."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from standwatch.app.service.status import Status

_OF_A_CAMERA = (
    ("camera_up", "1 while the camera is seen well", lambda camera: camera.sight == "ok"),
    ("camera_fps", "Frames analysed a second", lambda camera: camera.fps),
    ("camera_overloaded", "1 while frames come too fast", lambda camera: camera.overloaded),
    ("camera_delay_seconds", "From decoding to decision", lambda camera: camera.delay_s),
    ("camera_persons", "People being followed", lambda camera: len(camera.persons)),
)
_OF_A_DESTINATION = (
    ("destination_up", "1 while it has no problem", lambda each: each.problem is None),
    ("destination_queued", "Messages that wait", lambda each: each.queued),
    ("destination_delivered_total", "Messages that it took", lambda each: each.delivered),
    ("destination_given_up_total", "Messages rejected or shed", lambda each: each.given_up),
)


def exposition(status: Status) -> bytes:
    return generate_latest(_Snapshot(status))


@dataclass(frozen=True)
class _Snapshot(Collector):
    status: Status

    def collect(self) -> Iterator[Metric]:
        status, store = self.status, self.status.store
        yield _family("info", "The box's name", {(status.box,): 1}, "box")
        for name, words, value in (
            ("healthy", "1 while the box has no problem", not status.problems),
            ("uptime_seconds", "Since the service started", status.uptime_s),
            ("worker_restarts_total", "Restarts of the video worker", status.restarts),
            ("store_up", "1 while the store has no problem", store.problem is None),
            ("store_used_bytes", "Taken by events and evidence", store.used_bytes),
            ("store_free_bytes", "Left on the store's disk", store.free_bytes),
        ):
            yield _family(name, words, {(): value})
        for name, words, of_camera in _OF_A_CAMERA:
            values = {(each.name,): of_camera(each) for each in status.cameras}
            yield _family(name, words, values, "camera")
        for name, words, of_destination in _OF_A_DESTINATION:
            values = {(each.name,): of_destination(each) for each in status.destinations}
            yield _family(name, words, values, "destination")
        armed = {(each.name,): each.armed for each in status.arming}
        yield _family("armed", "1 while it is armed", armed, "name")
        yield from self._alerts()

    def _alerts(self) -> Iterator[Metric]:
        status = self.status
        # `increase` would miss the first alert of a series that did not start at nought.
        none = {(camera.name, kind): 0 for camera in status.cameras for kind in status.kinds}
        yield _family("alerts_total", "Alerts raised", none | status.raised, "camera", "kind")
        now = Counter((e.raised.camera, e.raised.kind) for e in status.incidents if e.is_open)
        yield _family("alerts_open", "Alerts not yet cleared", none | now, "camera", "kind")
        waiting = Counter(each.raised.level for each in status.incidents if each.awaits_answer)
        levels = {(level,): waiting[level] for level in ("S1", "S2", "S3")}
        yield _family("alerts_unacknowledged", "Alerts that await an answer", levels, "level")


def _family(name: str, words: str, values: Mapping, *labels: str) -> Metric:
    kind = CounterMetricFamily if name.endswith("_total") else GaugeMetricFamily
    family = kind(f"standwatch_{name}", words, labels=labels)
    for named, value in values.items():
        family.add_metric(named, float(value))
    return family
