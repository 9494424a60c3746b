"""Turns a scene into pictures. The camera is fixed, so the room is lit and drawn only once."""

from dataclasses import replace

import cv2
import numpy as np
from scipy import ndimage

from standwatch.training.scenes.acting import CONTROLS
from standwatch.training.scenes.anatomy import Body
from standwatch.training.scenes.lighting import FloorShadows, dome, exposure, shaded
from standwatch.training.scenes.mesh import Mesh, joined, unit
from standwatch.training.scenes.posing import UP, posed
from standwatch.training.scenes.raster import Fragments, rasterise
from standwatch.training.scenes.scene import Scene
from standwatch.training.scenes.wardrobe import dressed

# Samples along each side of a pixel.
SUPERSAMPLING = 2
# Markings and mats up to this many metres thick take shadows as the floor does.
FLOOR_THICKNESS = 0.02
_EYEBALL = 0.75  # its openness


class Renderer:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._key = unit(np.array(scene.towards_key_light, np.float32))
        width, height = scene.camera.size
        self._fine_camera = replace(
            scene.camera,
            focal_pixels=scene.camera.focal_pixels * SUPERSAMPLING,
            size=(width * SUPERSAMPLING, height * SUPERSAMPLING),
        )
        self._draw_room()
        bodies = [dressed(actor.look) for actor in scene.actors]
        self._bodies = [body for body, _ in bodies]
        figures = [Mesh(body.vertices, body.faces, paint) for body, paint in bodies]
        self._people = joined(figures)
        self._openness = np.concatenate(list(map(openness_of, figures, self._bodies)))

    def picture(self, t: float) -> np.ndarray:
        """(height, width, 3) RGB bytes."""
        vertices = [
            posed(body.showing(actor.face.at(t)) if actor.face else body, actor.joints_at(t))
            for body, actor in zip(self._bodies, self._scene.actors, strict=True)
        ]
        people = replace(self._people, vertices=np.concatenate(vertices))
        seen = rasterise(people, self._fine_camera, behind=self._room_depth)
        values = lit_figures(seen, self._openness, self._key)

        picture = self._room * self._shadows.brightness(people)[..., None]
        y, x = np.divmod(seen.pixels, self._fine_camera.size[0])
        pixels = y // SUPERSAMPLING * picture.shape[1] + x // SUPERSAMPLING
        flat = picture.reshape(-1, 3)
        for channel, change in zip(flat.T, (values - flat[pixels]).T, strict=True):
            np.add.at(channel, pixels, change / SUPERSAMPLING**2)
        return cv2.convertScaleAbs(picture)

    def _draw_room(self) -> None:
        room, size = self._scene.room, self._scene.camera.size
        # Light varies slowly, so it is worked out once a pixel and not once a sample.
        coarse = rasterise(room, self._scene.camera)
        points, normals = coarse.blend(room.vertices), unit(coarse.blend(room.normals()))
        key = exposure(room, points, normals, dome(14, self._key, 14))
        glow = 2 * exposure(room, points, normals, dome(40, UP + self._key, 85))
        light = _spread(coarse, np.column_stack([key, glow, _wear(points)]), size)
        self._shadows = FloorShadows(
            _spread(coarse, points, size),
            _spread(coarse, points[:, 2:] < FLOOR_THICKNESS, size)[..., 0],
            self._key,
        )

        fine, fine_size = rasterise(room, self._fine_camera), self._fine_camera.size
        light = cv2.resize(cv2.GaussianBlur(light, (0, 0), 0.7), fine_size)
        key, glow, wear = light.reshape(-1, 3)[fine.pixels].T
        values = _spread(fine, shaded(fine.colours() * wear[:, None], key, glow), fine_size)
        self._room = cv2.resize(values, size, interpolation=cv2.INTER_AREA)
        self._room_depth = _spread(fine, fine.depth[:, None], fine_size, empty=np.inf).ravel()


def lit_figures(seen: Fragments, of_vertices: np.ndarray, towards_key: np.ndarray) -> np.ndarray:
    """Each fragment's values, given each vertex's openness."""
    surface = seen.blend(np.column_stack([seen.mesh.normals(), of_vertices]))
    normals, openness = unit(surface[:, :3]), surface[:, 3]
    key = np.clip(0.85 * (normals @ towards_key) + 0.15, 0, 1) * openness
    glow = (0.7 + 0.3 * normals[:, 2]) * openness**2
    return shaded(seen.colours(), key, glow)


def _spread(
    seen: Fragments, values: np.ndarray, size: tuple[int, int], empty: float = 0.0
) -> np.ndarray:
    """Values of fragments, laid out as a picture."""
    picture = np.full((size[0] * size[1], values.shape[1]), empty, np.float32)
    picture[seen.pixels] = values
    return picture.reshape(size[1], size[0], -1)


def _wear(points: np.ndarray) -> np.ndarray:
    """A faint mottling round 1, without which surfaces look like plastic."""
    noise = np.random.default_rng(0).normal(size=(32, 32, 32))
    layers = [
        strength * ndimage.map_coordinates(noise, points.T / metres, order=1, mode="grid-wrap")
        for metres, strength in ((0.9, 0.045), (0.23, 0.03), (0.05, 0.025))
    ]
    return 1 + np.sum(layers, axis=0)


def openness_of(figure: Mesh, body: Body) -> np.ndarray:
    """From 1 on open skin down to 0.5 in creases, such as eye sockets and under the chin."""
    # With shut eyes, or the lids would keep the shade of the creases that they fold into.
    shut = body.showing(dict.fromkeys(CONTROLS, 0.0) | {"lids": 1.0})
    figure = replace(figure, vertices=shut.vertices)
    open_sky = exposure(figure, figure.vertices, figure.normals(), dome(20, UP, 180))
    return np.maximum(0.5 + 0.5 * np.minimum(4 * open_sky, 1), _EYEBALL * body.share("eyes"))
