"""Pictures cut for a network, and the way back from its pixels to the source's."""

from dataclasses import dataclass

import cv2
import numpy as np

from standwatch.pipelines.images import Image, resized, warped
from standwatch.risk.observations import People

CLOSE_UP_SIDE = 224
_GREY = 114  # what YOLO saw around its training pictures
STRIDE = 32
_MOST_ENLARGED = 1.5
_DARK = 100  # a mean level
_NOISE = 3  # levels so near to black would be lifted most of all

Pair = tuple[int, int]


@dataclass(frozen=True, slots=True)
class View:
    pixels: np.ndarray
    to_source: np.ndarray  # (2, 3) affine

    def part(self, left: float, top: float, size: Pair) -> "View":
        """Of an upright view, from that corner in the source on."""
        to_source, steps = self.to_source.copy(), self.to_source.diagonal()
        x, y = (((left, top) - to_source[:, 2]) / steps).round().astype(int).tolist()
        to_source[:, 2] += steps * (x, y)
        return View(self.pixels[y : y + size[1], x : x + size[0]], to_source)


def input_side(size: tuple[int, int], input_size: int) -> int:
    """The long side at which the network sees a picture. It finds more in a small one enlarged."""
    return min(input_size, round(_MOST_ENLARGED * max(size)))


def whole_place(size: Pair, long_side: int) -> tuple[Pair, Pair, Pair]:
    """A picture's corner and size in its whole view, and the view's own size."""
    width, height = (max(round(side * (long_side / max(size))), 1) for side in size)
    right, below = -width % STRIDE, -height % STRIDE
    return (right // 2, below // 2), (width, height), (width + right, height + below)


def whole_view(image: Image, long_side: int) -> View:
    """The whole picture, scaled, and padded no more than the network's stride needs."""
    height, width = image.shape[:2]
    (left, top), size, padded = whole_place((width, height), long_side)
    right, below = padded[0] - size[0] - left, padded[1] - size[1] - top
    pixels = _brightened(resized(image, size))
    pixels = cv2.copyMakeBorder(
        pixels, top, below, left, right, cv2.BORDER_CONSTANT, value=(_GREY,) * 3
    )
    across, down = width / size[0], height / size[1]
    return View(pixels, np.array([[across, 0, -left * across], [0, down, -top * down]], np.float32))


def turned_view(
    image: Image, centre: np.ndarray, span: float, quarter_turns: int, side: int
) -> View:
    """A square of `span` source pixels around `centre`, turned anticlockwise."""
    cos, sin = ((1, 0), (0, 1), (-1, 0), (0, -1))[quarter_turns % 4]
    turn = np.array([[cos, -sin], [sin, cos]]) * span / side
    to_source = np.column_stack([turn, centre - turn @ (side / 2, side / 2)]).astype(np.float32)
    return View(_brightened(warped(image, to_source, side, _GREY)), to_source)


def upright_view(image: Image, left: float, top: float, step: float, size: tuple[int, int]) -> View:
    """From that corner on, with `step` source pixels to each of its own."""
    to_source = np.array([[step, 0, left], [0, step, top]], np.float32)
    # A pixel's colour is taken at its centre, as it is for a whole picture.
    centred = to_source + np.array([0, 0, (step - 1) / 2], np.float32)
    return View(_brightened(warped(image, centred, size, _GREY)), to_source)


def coarse(image: Image, cells: int, samples: int) -> np.ndarray:
    """`cells` along the long side. Each is the mean of `samples` squared pixels, to quiet noise."""
    width, height = (max(round(n * cells / max(image.shape[:2])), 1) for n in image.shape[1::-1])
    picked = resized(image, (samples * width, samples * height), cv2.INTER_NEAREST)
    return cv2.resize(picked, (width, height), interpolation=cv2.INTER_AREA)


def _brightened(pixels: np.ndarray) -> np.ndarray:
    """The network finds fewer people in a dark picture than in the same one lifted."""
    level = max(float(pixels[::8, ::8].mean()), 10)
    if level >= _DARK:
        return pixels
    black = min(_NOISE, level / 8)
    shares = (np.arange(256) - black).clip(0) / (255 - black)
    gamma = np.log(_DARK / 255) / np.log((level - black) / (255 - black))
    return cv2.LUT(pixels, (255 * shares**gamma).astype(np.uint8))


def boxes_in_source(boxes: np.ndarray, to_source: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    corners = boxes.reshape(-1, 2, 2) @ to_source[:, :2].T + to_source[:, 2]
    corners = np.clip(corners, 0, np.array(size, np.float32))
    return np.sort(corners, axis=1).reshape(-1, 4)


def people_in_source(people: People, to_source: np.ndarray, size: tuple[int, int]) -> People:
    if not len(people):
        return people
    points = people.keypoints[..., :2] @ to_source[:, :2].T + to_source[:, 2]
    in_picture = ((points >= 0) & (points <= size)).all(axis=-1, keepdims=True)
    keypoints = np.concatenate([points, people.keypoints[..., 2:] * in_picture], axis=-1)
    boxes = boxes_in_source(people.boxes, to_source, size)
    return People(people.ids, boxes, people.scores, keypoints)
