"""Close pictures of a rendered head, with a camera's faults."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from standwatch.risk.layouts import HEAD
from standwatch.training.camera import Camera
from standwatch.training.scenes.anatomy import Build
from standwatch.training.scenes.mesh import Colour, Mesh, unit
from standwatch.training.scenes.raster import rasterise
from standwatch.training.scenes.renderer import lit_figures, openness_of
from standwatch.training.scenes.wardrobe import Look, dressed

_SKINS = np.array([(238, 200, 178), (214, 163, 132), (168, 120, 86), (104, 70, 52)])
_HAIRS = ((28, 24, 22), (58, 42, 32), (110, 74, 44), (176, 146, 96), (150, 148, 144))
_IRISES = ((45, 32, 26), (84, 56, 34), (78, 104, 128), (84, 100, 72))
_DISTANCE, _FIELD = 2.0, 0.32  # metres to the head, and across the picture there


@dataclass(frozen=True)
class Shot:
    """How one clip is filmed."""

    eye_pixels: float = 30  # between the pupils, seen from the front
    towards_light: tuple[float, float, float] = (-0.4, -0.8, 0.7)
    gain: float = 1.0
    noise: float = 2.0  # levels
    blur: float = 0.5  # pixels
    quality: int = 80  # of JPEG, for an encoder's faults
    grey: bool = False
    wall: Colour = (150, 156, 160)

    @classmethod
    def random(cls, rng: np.random.Generator) -> "Shot":
        return cls(
            float(np.exp(rng.uniform(np.log(21), np.log(44)))),
            (rng.uniform(-0.9, 0.9), -rng.uniform(0.5, 1), rng.uniform(0, 1)),
            rng.uniform(0.65, 1.2),
            rng.uniform(0.5, 4),
            rng.uniform(0.3, 0.8),
            int(rng.integers(55, 95)),
            rng.random() < 0.2,
            _any_colour(rng),
        )


def random_look(rng: np.random.Generator) -> Look:
    build = Build(rng.random(), rng.uniform(0.55, 1), rng.random(), rng.random())
    tone = rng.uniform(0, len(_SKINS) - 1)
    red, green, blue = (int(np.interp(tone, range(len(_SKINS)), row)) for row in _SKINS.T)
    return Look(
        build,
        skin=(red, green, blue),
        hair=_HAIRS[rng.integers(len(_HAIRS))],
        beard=build.femininity < 0.5 and rng.random() < 0.4,
        shirt=_any_colour(rng),
        iris=_IRISES[rng.integers(len(_IRISES))],
        glasses="clear" if rng.random() < 0.25 else None,
    )


def _any_colour(rng: np.random.Generator) -> Colour:
    red, green, blue = (rng.integers(50, 190) + rng.integers(-30, 30, 3)).tolist()
    return red, green, blue


class Sitter:
    """A head and shoulders, which turn as one."""

    def __init__(self, look: Look) -> None:
        body, paint = dressed(look)
        shown = body.vertices[body.faces, 2].max(axis=1) > body.joint("nose")[2] - 0.24
        used, faces = np.unique(body.faces[shown], return_inverse=True)
        self._bust = Mesh(body.vertices[used], faces.reshape(-1, 3), paint[shown])
        self._body = replace(
            body,
            vertices=self._bust.vertices,
            weights=body.weights[used],
            expressions=body.expressions[:, used],
        )
        self._openness = openness_of(self._bust, self._body)
        self._centre = (body.joint("nose") + body.joint("left_ear")) * (0, 0.5, 0.5)

    def picture(
        self, controls: dict[str, float], degrees: np.ndarray, shot: Shot, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """RGB, and COCO's five joints of the head in it. `degrees` is turn, nod and tilt."""
        side = round(shot.eye_pixels * _FIELD / (2 * self._body.joint("left_eye")[0]))
        fine = max(side * 3 // 2, 160)
        field = np.degrees(2 * np.arctan(_FIELD / 2 / _DISTANCE))
        camera = Camera.looking_at((0, -_DISTANCE, 0), (0, 0, 0), field, (fine, fine))
        turn = Rotation.from_euler("ZXY", degrees, degrees=True)
        vertices = turn.apply(self._body.showing(controls).vertices - self._centre)
        seen = rasterise(replace(self._bust, vertices=vertices), camera)
        values = np.tile(np.array(shot.wall, np.float32), (fine * fine, 1))
        values[seen.pixels] = lit_figures(seen, self._openness, unit(np.array(shot.towards_light)))
        sharp = cv2.resize(
            values.reshape(fine, fine, 3), (side, side), interpolation=cv2.INTER_AREA
        )
        joints = camera.project(turn.apply(self._body.joints[HEAD] - self._centre))
        return _through_a_camera(sharp, shot, rng), joints[:, :2] * side / fine


def _through_a_camera(sharp: np.ndarray, shot: Shot, rng: np.random.Generator) -> np.ndarray:
    values = cv2.GaussianBlur(sharp, (0, 0), shot.blur) * shot.gain
    if shot.grey:
        values[:] = values.mean(axis=2, keepdims=True)
    values += shot.noise * rng.standard_normal((*values.shape[:2], 1), np.float32)
    levels = np.clip(values, 0, 255).astype(np.uint8)
    encoded = cv2.imencode(".jpg", levels[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, shot.quality])[1]
    return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR))[..., ::-1].copy()
