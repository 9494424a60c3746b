"""Skeletal animations in glTF and GLB files."""

import struct
from pathlib import Path

import numpy as np
from pygltflib import FLOAT, GLTF2, Animation
from scipy.spatial.transform import Rotation

from standwatch.training.motion.formats.take import Take, check_size, reading
from standwatch.training.motion.motion import RATE

_WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4}
_AT_REST = {"translation": [0, 0, 0], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1]}


def read_gltf(path: Path) -> dict[str, Take]:
    """Every animation by name, in metres with Y up."""
    with reading(path, "glTF"):
        try:
            document = GLTF2.load(path)
        except (struct.error, AttributeError) as error:
            raise ValueError("its structure is damaged") from error
        if not document.animations:
            raise ValueError("it has no animations")
        buffers = [
            (path.parent / buffer.uri).read_bytes()
            if buffer.uri and not buffer.uri.startswith("data:")
            else document.get_data_from_buffer_uri(buffer.uri)
            for buffer in document.buffers
        ]
        return {clip.name: _play(document, buffers, clip) for clip in document.animations}


def _play(document: GLTF2, buffers: list[bytes], clip: Animation) -> Take:
    tracks = {}
    for channel in clip.channels:
        if channel.target.path in _AT_REST:
            sampler = clip.samplers[channel.sampler]
            keys, values = (_array(document, buffers, at) for at in (sampler.input, sampler.output))
            if sampler.interpolation == "CUBICSPLINE":
                raise ValueError("cubic curves must be baked to linear keys")
            stepped = sampler.interpolation == "STEP"
            tracks[channel.target.node, channel.target.path] = keys[:, 0], values, stepped
    frames = int(max(keys[-1] for keys, _, _ in tracks.values()) * RATE + 1.01)
    check_size(frames, len(document.nodes), RATE)
    times = np.arange(frames) / RATE

    world = np.tile(np.eye(4), (len(times), len(document.nodes), 1, 1))
    pending = [(node, np.eye(4)) for node in document.scenes[document.scene or 0].nodes]
    for index, above in pending:
        if len(pending) > len(document.nodes):
            raise ValueError("its nodes do not form a tree")
        node = document.nodes[index]
        shift, turn, scale = (
            _sample(times, *tracks[index, part])
            if (index, part) in tracks
            else np.array([getattr(node, part) or rest], float)
            for part, rest in _AT_REST.items()
        )
        local = world[:, index]
        local[:, :3, :3] = Rotation.from_quat(turn).as_matrix() * scale[:, None]
        local[:, :3, 3] = shift
        world[:, index] = above @ (np.reshape(node.matrix, (4, 4)).T if node.matrix else local)
        pending += [(child, world[:, index]) for child in node.children]
    axes = world[..., :3, :3]
    names = tuple(node.name for node in document.nodes)
    return Take(names, world[..., :3, 3], RATE, axes / np.linalg.norm(axes, axis=-2, keepdims=True))


def _sample(times: np.ndarray, keys: np.ndarray, values: np.ndarray, stepped: bool) -> np.ndarray:
    if stepped:
        return values[np.maximum(np.searchsorted(keys, times, side="right") - 1, 0)]
    if values.shape[1] == 4:
        # A quaternion and its negative are one rotation: take the short way between keys.
        flips = np.where(np.sum(values[1:] * values[:-1], axis=1) < 0, -1, 1)
        values = values * np.cumprod([1, *flips])[:, None]
    return np.column_stack([np.interp(times, keys, column) for column in values.T])


def _array(document: GLTF2, buffers: list[bytes], index: int) -> np.ndarray:
    accessor = document.accessors[index]
    if accessor.componentType != FLOAT:
        raise ValueError("animation keys must be floats, not quantised")
    view, width = document.bufferViews[accessor.bufferView], _WIDTHS[accessor.type]
    start = (view.byteOffset or 0) + (accessor.byteOffset or 0)
    numbers = np.frombuffer(buffers[view.buffer], "<f4", accessor.count * width, start)
    return numbers.reshape(-1, width).astype(float)
