"""Finds people with a YOLO pose engine."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from standwatch.engines.engine import LoadEngine, Pixels
from standwatch.engines.manifest import Manifest
from standwatch.errors import UsageError
from standwatch.pipelines.frames import Frame
from standwatch.pipelines.views import View, input_side, people_in_source, whole_view
from standwatch.pipelines.yolo_output import decode_people
from standwatch.risk.observations import People


class YoloPose:
    def __init__(self, model: Path, load: LoadEngine, input_size: int) -> None:
        manifest = Manifest.read_beside(model)
        if manifest.task != "pose":
            raise UsageError(f"{model} is a {manifest.task} model, not a pose model")
        self._end_to_end = manifest.end_to_end
        self._engine = load(model, Pixels())
        self._input_size = input_size

    def side_for(self, size: tuple[int, int]) -> int:
        """The long side at which it sees a picture whole."""
        return input_side(size, self._input_size)

    def whole_view(self, frame: Frame) -> View:
        return whole_view(frame.image, self.side_for(frame.size))

    def prepare(self, shapes: Iterable[tuple[int, int]]) -> None:
        """A shape's first use compiles the network, for which a live camera would lose frames."""
        for width, height in shapes:
            self._engine(np.zeros((1, height, width, 3), np.uint8))

    def find_in_whole(self, frame: Frame) -> People:
        return self.find_in_views([self.whole_view(frame)], [frame.size])[0]

    def find_in_views(
        self, views: Sequence[View], source_sizes: Sequence[tuple[int, int]]
    ) -> list[People]:
        """The people in each view, in the pixels of its source."""
        by_shape = defaultdict(list)
        for index, view in enumerate(views):
            by_shape[view.pixels.shape].append(index)
        found = {}
        for indices in by_shape.values():
            outputs = self._engine(np.stack([views[index].pixels for index in indices]))[0]
            for index, output in zip(indices, outputs, strict=True):
                people = decode_people(output, self._end_to_end)
                found[index] = people_in_source(people, views[index].to_source, source_sizes[index])
        return [found[index] for index in range(len(views))]

    def close(self) -> None:
        self._engine.close()
