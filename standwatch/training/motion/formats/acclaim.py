"""Acclaim skeleton (ASF) and motion (AMC) files, with angles in degrees as CMU writes them."""

import re
from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from standwatch.training.motion.formats.take import Take, reading

# Only comments go beyond ASCII, and HDM05 writes those in this.
_ENCODING = "latin-1"


def read_amc(path: Path, skeleton: Path, rate: float = 120) -> Take:
    """Each position is the far end of the bone of that name. The files store no rate."""
    with reading(skeleton, "ASF"):
        bones, parents = _skeleton(skeleton.read_text(encoding=_ENCODING))
    with reading(path, "AMC for this skeleton"):
        rows = defaultdict(list)
        for line in path.read_text(encoding=_ENCODING).splitlines():
            if line[:1].isalpha():
                name, _, values = line.partition(" ")
                rows[name].append(values)
        angles = {name: np.loadtxt(lines, ndmin=2) for name, lines in rows.items()}
        positions = {"root": angles["root"][:, :3]}
        rotations = {"root": _rotation("xyz", angles["root"][:, 3:])}
        for name, parent in parents.items():
            bone, turn = bones[name], rotations[parent]
            if "dof" in bone:
                axes = _rotation(bone["axis"][3].lower(), np.array(bone["axis"][:3], float))
                order = "".join(freedom[1] for freedom in bone["dof"])
                turn = turn @ axes @ _rotation(order, angles[name]) @ axes.T
            reach = float(bone["length"][0]) * np.array(bone["direction"], float)
            positions[name], rotations[name] = positions[parent] + turn @ reach, turn
        return Take(
            tuple(positions),
            np.stack(list(positions.values()), axis=1),
            rate,
            np.stack(list(rotations.values()), axis=1),
        )


def _skeleton(text: str) -> tuple[dict[str, dict[str, list[str]]], dict[str, str]]:
    """The fields of each bone, and each bone's parent with parents first."""
    sections = dict(re.findall(r"^:(\w+)(.*?)(?=^:|\Z)", text, re.DOTALL | re.MULTILINE))
    bones = {}
    for block in re.findall(r"begin(.*?)\bend\b", sections["bonedata"], re.DOTALL):
        fields = {words[0]: words[1:] for words in map(str.split, block.splitlines()) if words}
        bones[fields["name"][0]] = fields
    families = map(str.split, sections["hierarchy"].splitlines())
    return bones, {child: family[0] for family in families for child in family[1:]}


def _rotation(order: str, degrees: np.ndarray) -> np.ndarray:
    return Rotation.from_euler(order, degrees, degrees=True).as_matrix()
