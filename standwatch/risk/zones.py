"""Marked places in each camera's picture: the `site:` section of a configuration."""

from collections import Counter
from collections.abc import Collection, Mapping
from functools import cached_property
from itertools import combinations
from typing import Annotated, Any, Literal, get_args

import numpy as np
import shapely
from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from standwatch.configs.strict import Strict, suggest
from standwatch.errors import UsageError

ZoneKind = Literal["edge", "controls", "manned", "rest", "ignore"]
Point = tuple[float, float]

MOST_ZONES, MOST_POINTS = 200, 1000  # in a picture, and in a zone
_ROUNDING = 1e-6
# The floor is taken to end where things look this many times smaller than at the marked points.
_FARTHEST = 20


def _in_shares(point: Point) -> Point:
    if not all(0 <= share <= 1 for share in point):
        raise ValueError(
            f"[{point[0]:g}, {point[1]:g}] is outside the picture; give shares from 0 to 1: "
            "divide pixels by the picture's width and height"
        )
    return point


def _named(values: Any) -> Any:
    """YAML reads a name such as 1 as a number."""
    if isinstance(values, dict | None):
        return {str(name): value for name, value in (values or {}).items()}
    raise ValueError("give each a name, as 'name: ...'")


Share = Annotated[Point, AfterValidator(_in_shares)]  # from the top left corner
Name = Annotated[str, BeforeValidator(str)]
_NAMED = BeforeValidator(_named)


class Zone(Strict):
    kind: ZoneKind
    # A polygon's corners in order. An edge may be a line of two.
    points: list[Share] = Field(max_length=MOST_POINTS)

    @field_validator("kind", mode="before")
    @classmethod
    def _is_known(cls, kind: Any) -> Any:
        if kind not in get_args(ZoneKind):
            raise ValueError(suggest(str(kind), list(get_args(ZoneKind))))
        return kind

    @model_validator(mode="after")
    def _has_a_shape(self) -> "Zone":
        corners = len(set(self.points))
        if corners < (2 if self.kind == "edge" else 3):
            raise ValueError("a zone needs three different points, or two for an edge")
        if corners > 2 and not self.shape.convex_hull.area > _ROUNDING:
            raise ValueError("the points are in one line; outline an area")
        if not self.shape.is_valid:
            raise ValueError("the outline crosses itself; list the corners in order around it")
        return self

    @cached_property
    def shape(self) -> shapely.Geometry:
        """In shares of the picture."""
        is_line = len(set(self.points)) == 2
        return shapely.LineString(self.points) if is_line else shapely.Polygon(self.points)

    def holds(self, point: np.ndarray) -> bool:
        """Feet below the picture count as on its border, where a zone has to stop."""
        x, y = np.clip(point, _ROUNDING, 1 - _ROUNDING)
        return bool(shapely.intersects_xy(self.shape, x, y))


class FloorPlan(Strict):
    """Four points of a flat floor, in the picture and on the ground."""

    points: tuple[Share, Share, Share, Share]
    metres: tuple[Point, Point, Point, Point]

    @model_validator(mode="after")
    def _is_a_view_of_a_plane(self) -> "FloorPlan":
        for name, four in (("points", self.points), ("metres", self.metres)):
            whole = shapely.MultiPoint(four).envelope.area
            if any(shapely.Polygon(three).area <= whole / 200 for three in combinations(four, 3)):
                raise ValueError(f"three of the {name} are in one line; spread them out")
        if (_lifted(self.points) @ self._projection[2] <= 0).any():
            raise ValueError("list the points and the metres in the same order")
        return self

    @property
    def _projection(self) -> np.ndarray:
        """The homography, scaled so that depth is positive at the marked points."""

        def from_basis(four: tuple[Point, ...]) -> np.ndarray:
            lifted = _lifted(four).T
            return lifted[:, :3] * np.linalg.solve(lifted[:, :3], lifted[:, 3])

        return from_basis(self.metres) @ np.linalg.inv(from_basis(self.points))

    def in_metres(self, shape: shapely.Geometry) -> shapely.Geometry:
        """A shape of the picture on the ground, without what lies beyond the horizon."""
        projection = self._projection
        slope, least = projection[2, :2], 1 / _FARTHEST - projection[2, 2]
        if (steepness := float(np.linalg.norm(slope))) > 1e-2:
            down = slope / steepness
            start, along = down * least / steepness, np.array([down[1], -down[0]]) * 1e3
            ends = start - along, start + along
            shape = shape & shapely.Polygon([*ends, ends[1] + down * 1e3, ends[0] + down * 1e3])

        def project(points: np.ndarray) -> np.ndarray:
            moved = _lifted(points) @ projection.T
            return moved[:, :2] / moved[:, 2:]

        return shapely.transform(shape, project)


def _lifted(points: Any) -> np.ndarray:
    return np.column_stack([points, np.ones(len(points))])


class View(Strict):
    """What is marked in one camera's picture."""

    zones: Annotated[dict[str, Zone], Field(max_length=MOST_ZONES), _NAMED] = Field(
        default_factory=dict
    )
    floor: FloorPlan | None = None

    def of_kind(self, kind: ZoneKind) -> dict[str, Zone]:
        return {name: zone for name, zone in self.zones.items() if zone.kind == kind}

    def zones_at(self, point: np.ndarray, size: tuple[int, int]) -> dict[str, ZoneKind]:
        """The kind of each zone that holds a point in pixels, by name."""
        share = point / np.maximum(size, 1)
        return {name: zone.kind for name, zone in self.zones.items() if zone.holds(share)}


class Site(View):
    """Its own `zones` and `floor` serve each camera that `cameras` does not name."""

    cameras: Annotated[dict[str, View], _NAMED] = Field(default_factory=dict)
    # The cameras that look into one room, by the room's name.
    spaces: Annotated[dict[str, Annotated[list[Name], Field(min_length=1)]], _NAMED] = Field(
        default_factory=dict
    )

    @model_validator(mode="after")
    def _each_camera_is_in_one_space(self) -> "Site":
        listed = Counter(camera for cameras in self.spaces.values() for camera in cameras)
        for camera, times in listed.items():
            if times > 1:
                raise ValueError(f"the camera '{camera}' is in `spaces` twice; list it once")
        return self

    def view(self, camera: str) -> View:
        return self.cameras.get(camera, self)

    def with_zones(self, camera: str, zones: Mapping[str, Zone]) -> "Site":
        view = View(zones=dict(zones), floor=self.view(camera).floor)
        return self.model_copy(update={"cameras": {**self.cameras, camera: view}})

    def space_of(self, camera: str) -> str | None:
        return next((name for name, cameras in self.spaces.items() if camera in cameras), None)

    def check_cameras(self, known: Collection[str]) -> None:
        """A mistyped name would silently leave a camera without its zones."""
        lists = {"cameras": list(self.cameras)} | {f"spaces.{k}": v for k, v in self.spaces.items()}
        for where, cameras in lists.items():
            for camera in cameras:
                if camera not in known:
                    hint = suggest(camera, list(known)[:20])
                    raise UsageError(
                        f"site.{where}: no camera called '{camera}' is watched; {hint}"
                    )
