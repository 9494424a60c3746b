"""Adds the phones and cigarettes that close-ups show to a camera's observations."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from standwatch.engines import catalogue
from standwatch.engines.engine import LoadEngine
from standwatch.pipelines.images import Image
from standwatch.pipelines.objects.attention import Attention, Crop
from standwatch.pipelines.objects.detectors import Detector, OwnYolo, YoloxPhones
from standwatch.pipelines.runner import MakeStage
from standwatch.pipelines.views import boxes_in_source, turned_view
from standwatch.risk.boxes import long_sides
from standwatch.risk.observations import Health, Objects, Observations
from standwatch.risk.rules.distraction import DistractionSettings

log = logging.getLogger(__name__)


def object_stage(settings: DistractionSettings, load: LoadEngine) -> MakeStage:
    """Raises MissingModelError, which names the setting that goes without the detector."""
    detectors: list[Detector] = [
        YoloxPhones(catalogue.fetch(weights), load) for weights in settings.downloads
    ]
    if settings.weights:
        detectors.append(OwnYolo(settings.weights, settings.classes, settings.input_size, load))
    elif settings.classes:
        log.warning(
            "rules.distraction has `classes` and no `weights`, "
            "so only deepstream.objects can find those things."
        )
    for detector in detectors:  # an engine is built at its first call, which no camera should await
        detector(np.zeros((1, detector.side, detector.side, 3), np.uint8))
    cigarettes = bool(settings.weights) and "cigarette" in settings.classes.values()
    return lambda: ObjectStage(detectors, Attention(cigarettes))


class ObjectStage:
    """For one camera."""

    def __init__(self, detectors: Sequence[Detector], attention: Attention) -> None:
        self._detectors, self._attention = detectors, attention

    def __call__(self, seen: Observations, image: Image) -> Observations:
        if not self._detectors or seen.health is not Health.OK:
            return seen
        if not (crops := self._attention.crops(seen.t, seen.people)):
            return seen
        found = Objects.joined(list(self._found(image, crops, seen.size)))
        self._attention.note(found)
        return replace(seen, objects=Objects.joined([seen.objects, found]))

    def _found(
        self, image: Image, crops: Sequence[Crop], size: tuple[int, int]
    ) -> Iterator[Objects]:
        for detect in self._detectors:
            views = [turned_view(image, crop.centre, crop.span, 0, detect.side) for crop in crops]
            results = detect(np.stack([view.pixels for view in views]))
            for crop, view, things in zip(crops, views, results, strict=True):
                boxes = boxes_in_source(things.boxes, view.to_source, size)
                yield replace(things, boxes=boxes)[long_sides(boxes) <= crop.longest_thing]
