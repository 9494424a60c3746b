"""How far someone is from a marked edge."""

from dataclasses import dataclass

import numpy as np
import shapely

from standwatch.risk.zones import View


@dataclass(frozen=True, slots=True)
class Gap:
    edge: str  # the zone's name
    distance: float  # 0 inside the zone


class Brink:
    """One camera's edges. Points are on the floor, in pixels."""

    def __init__(self, view: View) -> None:
        self._floor = floor = view.floor
        self._in_picture = {name: zone.shape for name, zone in view.of_kind("edge").items()}
        on_ground = {k: floor.in_metres(v) for k, v in self._in_picture.items()} if floor else {}
        self._on_ground = {name: shape for name, shape in on_ground.items() if not shape.is_empty}

    @property
    def is_marked(self) -> bool:
        return bool(self._in_picture)

    def in_metres(self, point: np.ndarray, size: tuple[int, int]) -> Gap | None:
        """None where the floor is not calibrated, or the point cannot be on it."""
        if not (self._floor and self._on_ground):
            return None
        place = self._floor.in_metres(shapely.Point(point / size))
        return None if place.is_empty else _nearest(place, self._on_ground)

    def in_heights(self, point: np.ndarray, size: tuple[int, int], height: float) -> Gap:
        """As it looks in the picture, beside a body that is `height` pixels tall."""
        scale = np.divide(size, height)
        edges = {k: shapely.transform(v, scale.__mul__) for k, v in self._in_picture.items()}
        return _nearest(shapely.Point(point / height), edges)


def _nearest(place: shapely.Geometry, edges: dict[str, shapely.Geometry]) -> Gap:
    gaps = (Gap(name, float(shape.distance(place))) for name, shape in edges.items())
    return min(gaps, key=lambda gap: gap.distance)
