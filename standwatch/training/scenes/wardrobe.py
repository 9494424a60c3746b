"""Hair, a face and work clothes for a bare body. Sizes are metres on the resting body."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from scipy import sparse
from scipy.spatial import ConvexHull

from standwatch.training.camera import Camera
from standwatch.training.scenes import belongings
from standwatch.training.scenes.acting import CONTROLS
from standwatch.training.scenes.anatomy import PARTS, REST_HEIGHT, SIDES, Body, Build, body_of
from standwatch.training.scenes.mesh import Colour, Mesh, ellipsoid, joined, linear, turned, unit
from standwatch.training.scenes.raster import depth_map

# Colours along each side of a face, which keeps hems crisp on a coarse mesh.
PAINT_GRID = 5
REFLECTIVE = (225, 228, 230)


@dataclass(frozen=True)
class Look:
    build: Build = field(default_factory=Build)
    skin: Colour = (214, 163, 132)
    hair: Colour = (58, 42, 32)
    bun: bool = False
    beard: bool = False
    shirt: Colour = (70, 100, 150)
    long_sleeves: bool = False
    vest: Colour | None = None
    hard_hat: Colour | None = None
    trousers: Colour = (52, 60, 78)
    shoes: Colour = (62, 44, 32)
    iris: Colour = (45, 32, 26)
    glasses: Literal["clear", "dark"] | None = None
    phone_in: Literal["left", "right"] | None = None  # that hand


def dressed(look: Look) -> tuple[Body, np.ndarray]:
    """The body in the shape of its clothes, and the paint for its faces."""
    bare = body_of(look.build)
    cut = _cut(bare, look)
    figure = Mesh(_tailored(bare, cut, look), bare.faces, _paint(bare, cut, look))
    carried = [(mesh, "head") for mesh in _headwear(bare, look)]
    if look.phone_in:
        carried.append((belongings.phone(bare, look.phone_in), f"{look.phone_in}_hand"))
    whole = joined([figure, *(mesh for mesh, _ in carried)])
    parts = [PARTS.index(part) for mesh, part in carried for _ in mesh.vertices]
    weights = np.concatenate([bare.weights, np.eye(len(PARTS))[parts]])
    expressions = np.pad(bare.expressions, ((0, 0), (0, len(parts)), (0, 0)))
    return Body(whole.vertices, whole.faces, weights, bare.joints, expressions), whole.paint


def _all(*margins: np.ndarray) -> np.ndarray:
    return np.min(margins, axis=0)


def _within(body: Body, *parts: str) -> np.ndarray:
    return (body.share(*parts) - 0.5) * 0.1


def _from_eye(body: Body, points: np.ndarray) -> np.ndarray:
    """Outwards, backwards and upwards from the front of the nearer eye."""
    mirrored = np.concatenate([np.abs(points[..., :1]), points[..., 1:]], axis=-1)
    return np.moveaxis(mirrored - body.joint("left_eye"), -1, 0)


def _cut(body: Body, look: Look) -> dict[str, np.ndarray]:
    """For each covering, roughly how far inside its edge each vertex lies."""
    x, y, z = np.abs(body.vertices[:, 0]), body.vertices[:, 1], body.vertices[:, 2]
    _, back, up = _from_eye(body, body.vertices)
    shoulder, waist = body.joint("left_shoulder"), body.joint("left_hip")[2] - 0.01
    cuff = body.joint("left_wrist" if look.long_sleeves else "left_elbow")
    down_arm = unit(cuff - shoulder)
    to_cuff = (cuff - np.stack([x, y, z], axis=1)) @ down_arm - (
        0.02 if look.long_sleeves else 0.08
    )
    on_arm = body.share("arm", "forearm", "hand") > 0.5
    collar = shoulder[2] + 0.055 + 0.4 * (y - shoulder[1]) + 2 * np.maximum(x - 0.06, 0) - z
    shirt = np.where(on_arm, to_cuff, _all(collar, z - waist, -_within(body, "head", "eyes")))
    opening = x - np.where(
        y < shoulder[1], np.clip(0.4 * (z - shoulder[2] + 0.17), 0.004, 0.08), -1
    )
    hairline = np.interp(back, [0.02, 0.045, 0.06, 0.11, 0.14], [0.06, 0.04, 0.012, 0.012, -0.06])
    return {
        "shirt": shirt,
        "vest": _all(
            shirt, -_within(body, "arm", "forearm", "hand") - 0.005, collar - 0.02, opening
        ),
        "trousers": np.where(on_arm, -0.05, _all(waist + 0.03 - z, z - 0.09)),
        "shoes": 0.11 - z,
        "hair": _all(up - hairline, _within(body, "head", "neck")),
    }


def _tailored(body: Body, cut: dict[str, np.ndarray], look: Look) -> np.ndarray:
    """Cloth spans the body's hollows and stands off the skin."""
    vertices = body.vertices.copy()
    z = body.vertices[:, 2]
    trunk = body.share("pelvis", "belly", "chest") * np.clip(cut["shirt"] / 0.03 + 1, 0, 1)
    chest_height = np.clip((body.joint("left_shoulder")[2] - z) / 0.08, 0, 1)
    _drape(vertices, trunk * chest_height * (cut["shirt"] > -0.03))
    for side in SIDES:
        leg = body.share(f"{side}_thigh", f"{side}_shin") * (cut["trousers"] > 0)
        _drape(vertices, 0.8 * leg * np.clip((body.joint("left_hip")[2] - 0.1 - z) / 0.1, 0, 1))
        _drape(vertices, body.share(f"{side}_foot") * (z < 0.07), levelly=False)

    cloth = np.clip(np.max([cut["shirt"], cut["trousers"], cut["shoes"]], axis=0) / 0.01, 0, 1)
    ends = body.faces.ravel(), body.faces[:, [1, 2, 0]].ravel()
    neighbours = sparse.csr_array((np.ones(len(ends[0])), ends), shape=(len(z), len(z)))
    for _ in range(4):
        mean = neighbours @ vertices / neighbours.sum(axis=1)[:, None]
        vertices += 0.6 * cloth[:, None] * (mean - vertices)

    x, y, _ = body.vertices.T
    folds = 0.003 * np.sin(55 * z + 3 * np.sin(21 * x + 9 * z) + 3 * np.sin(25 * y))
    looseness = np.interp(z, [1.0, 1.35], [0.018, 0.006])
    stand_off = np.max(
        [
            np.clip(cut["shirt"], 0, looseness) + folds * (cut["shirt"] > 0.02),
            (cut["trousers"] > 0) * (np.interp(z, [0.1, 0.5, 0.9], [0.022, 0.012, 0.008]) + folds),
            np.clip(cut["shoes"], 0, 0.011),
            np.clip(0.6 * cut["hair"], 0, 0.002 if look.hard_hat else 0.012),
        ],
        axis=0,
    )
    return vertices + stand_off[:, None] * Mesh(vertices, body.faces, np.empty(0)).normals()


def _drape(vertices: np.ndarray, amount: np.ndarray, levelly: bool = True) -> None:
    """Moves vertices out to their convex hull: from their upright axis, or from their centre."""
    chosen = amount > 0.1
    points = vertices[chosen]
    core = points[amount[chosen] > 0.6 * amount.max()]
    centres = np.broadcast_to(core.mean(axis=0), points.shape)
    if levelly:
        lean = np.polyfit(core[:, 2], core, 1)
        centres = points[:, 2:] * lean[0] + lean[1]
    planes = ConvexHull(core).equations
    if levelly:
        planes = planes[np.abs(planes[:, 2]) < 0.8]
    outwards = points - centres
    room = -(centres @ planes[:, :3].T + planes[:, 3])
    reach = (room / np.maximum(outwards @ planes[:, :3].T, 1e-9)).min(axis=1)
    vertices[chosen] += (amount[chosen] * (np.clip(reach, 1, 4) - 1))[:, None] * outwards


def _paint(body: Body, cut: dict[str, np.ndarray], look: Look) -> np.ndarray:
    second, third = (np.indices((PAINT_GRID, PAINT_GRID)).reshape(2, -1) + 0.5) / PAINT_GRID
    samples = np.stack([np.maximum(1 - second - third, 0), second, third])
    samples = (samples / samples.sum(axis=0)).astype(np.float32)

    def sampled(of_vertices: np.ndarray) -> np.ndarray:
        return (of_vertices[body.faces].astype(np.float32) @ samples).ravel()

    points = np.stack([sampled(axis) for axis in body.vertices.T], axis=1)
    covers = {name: sampled(margin) for name, margin in cut.items()}
    paint = np.tile(linear(look.skin), (len(points), 1))
    head = sampled(body.share("head", "eyes")) > 0.3
    paint[head] = _face(body, points[head], sampled(body.share("eyes"))[head] > 0.5, look)
    lashes = np.clip(sampled(_lashes(body)), 0, 1)[:, None]
    paint += lashes * (linear((26, 20, 18)) - paint)
    paint[sampled(_inside_mouth(body)) > 0.5] = linear((74, 28, 30))

    x, z = np.abs(points[:, 0]), points[:, 2]
    strands = 1 + 0.25 * np.sin(330 * x + 4 * np.sin(40 * points[:, 1]))
    hair = covers["hair"] > 0
    paint[hair] = linear(look.hair) * strands[hair, None]
    paint[covers["shoes"] > 0] = linear(look.shoes)
    paint[z < 0.008] = linear((30, 28, 28))
    for garment, colour in (("trousers", look.trousers), ("shirt", look.shirt)):
        paint[covers[garment] > 0] = linear(colour)
        paint[(covers[garment] > 0) & (covers[garment] < 0.012)] *= 0.7
    if look.vest:
        band = z - (body.joint("left_shoulder")[2] - 0.25)
        braces = (band > 0) & (np.abs(x - 0.1) < 0.02)
        stripes = (np.abs(band) < 0.022) | (np.abs(band + 0.11) < 0.022) | braces
        paint[covers["vest"] > 0] = linear(look.vest)
        paint[(covers["vest"] > 0) & stripes] = linear(REFLECTIVE)
    return paint.reshape(-1, PAINT_GRID, PAINT_GRID, 3)


def _face(body: Body, points: np.ndarray, on_eyeball: np.ndarray, look: Look) -> np.ndarray:
    out, back, up = _from_eye(body, points)
    x, below_nose = np.abs(points[:, 0]), body.joint("nose")[2] - points[:, 2]
    skin, hair = linear(look.skin), linear(look.hair)
    paint = np.tile(skin, (len(points), 1))

    def tint(distance: np.ndarray, colour: np.ndarray, strength: float | np.ndarray = 1.0) -> None:
        """Colours the front of the head where the distance is under 1."""
        amount = strength * np.clip((1.2 - distance) / 0.4, 0, 1) * (back < 0.075)
        paint[:] += amount[:, None] * (colour - paint)

    if look.beard:
        tint(1 + (0.016 - 0.25 * x - below_nose) / 0.03, hair, 0.8)
    tint(np.hypot(x / 0.024, (below_nose - 0.039) / 0.008), skin * (0.72, 0.42, 0.46))
    tint(np.hypot(x / 0.025, (below_nose - 0.039) / 0.002), skin * 0.2)
    tint(np.hypot(out / 0.015, (up + 0.004) / 0.005), skin * 0.6, 0.5 * (up < -0.003))
    tint(np.hypot((out - 0.003) / 0.024, (up - 0.019 + 9 * out**2) / 0.0045), hair)
    paint[on_eyeball] = linear((225, 220, 215))
    paint[on_eyeball & (np.hypot(out, up + 0.002) < 0.006)] = linear(look.iris)
    paint[on_eyeball & (np.hypot(out, up + 0.002) < 0.0025)] = linear((14, 12, 12))
    return paint


def _lashes(body: Body) -> np.ndarray:
    """1 along the rim of the upper lids, so that a shut eye is a dark line."""
    out, back, up = _from_eye(body, body.vertices)
    travel = np.linalg.norm(body.expressions[list(CONTROLS).index("lids")], axis=1)
    above_rim = up + 22 * (out - 0.002) ** 2
    on_lid = (travel > 0.001) & (back < 0.006) & (np.abs(out - 0.002) < 0.014)
    return on_lid * np.clip((0.003 - np.abs(above_rim)) / 0.0012, 0, 1)


def _inside_mouth(body: Body) -> np.ndarray:
    """The vertices that closed lips hide."""
    mouth = body.joint("nose") + np.array([0, 0.045, -0.039])
    ahead = Camera.looking_at(mouth - (0, 1, 0), mouth, 8, (200, 200))
    near = np.flatnonzero(
        np.linalg.norm((body.vertices - mouth) / (0.04, 0.065, 0.035), axis=1) < 1
    )
    x, y, depth = ahead.project(body.vertices[near]).T
    skin = depth_map(Mesh(body.vertices, body.faces, np.empty(0)), ahead)
    inside = np.zeros(len(body.vertices))
    inside[near] = depth > skin[y.astype(int), x.astype(int)] + 0.006
    return inside


def _headwear(body: Body, look: Look) -> list[Mesh]:
    eye = body.joint("left_eye") * (0, 1, 1)
    worn = [belongings.glasses(body, look.glasses == "dark")] if look.glasses else []
    if look.bun:
        worn.append(ellipsoid((0.046,) * 3, look.hair).placed(np.add(eye, (0, 0.17, 0.085))))
    if look.hard_hat:
        rise = REST_HEIGHT - eye[2] - 0.02
        dome = [(0.094 * np.cos(a), rise * np.sin(a)) for a in np.linspace(0.1, np.pi / 2, 8)]
        hat = turned(
            [(0, 0), (0.106, -0.004), (0.106, 0.002), (0.095, 0.006), *dome], look.hard_hat
        )
        x, y, z = hat.vertices.T
        peak = 0.25 * np.minimum(y, 0) * (np.hypot(x, y) > 0.1)
        hat = replace(hat, vertices=np.stack([x, 1.27 * y + peak, z], axis=1))
        worn.append(hat.placed(np.add(eye, (0, 0.09, 0.048)), -10, "x"))
    return worn
