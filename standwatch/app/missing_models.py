"""Models that are missing, and that a watch can go without."""

from standwatch.engines.catalogue import MissingModelError, or_go_without


class _OptionalModelError(MissingModelError):
    def __init__(self, why: str, way_without: str) -> None:
        super().__init__(why, way_without)  # both, so that it can be pickled
        self.why, self._way_without = why, way_without

    def __str__(self) -> str:
        return self.why + or_go_without(self._way_without)


class MissingYoloError(_OptionalModelError):
    """BlazePose can take its place."""


class MissingDetectorError(_OptionalModelError):
    """Of phones."""
