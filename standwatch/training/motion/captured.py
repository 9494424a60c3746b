"""Recorded and hand-animated motion whose licences let it train the shipped weights."""

import csv
import json
import re
import tarfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from standwatch.errors import StandwatchError
from standwatch.training.motion import rigs
from standwatch.training.motion.captured_acts import strikes, titled_acts
from standwatch.training.motion.formats.acclaim import read_amc
from standwatch.training.motion.formats.bvh import read_bvh
from standwatch.training.motion.formats.cml import read_cml
from standwatch.training.motion.formats.gltf import read_gltf
from standwatch.training.motion.formats.precog import read_precog, read_strike_codes
from standwatch.training.motion.motion import RATE, Motion

_FALLS = ("falling", "Death01")
# Neither clearly a fall nor clearly not one, or not done on the ground, or a single pose.
_LEFT_OUT = re.compile(
    r"Dive|^Roll|Swim|Backflip|Flying|Levitate|^dropping|Pose$|Pistol_Aim|Jump_Loop"
)
# The sensor tracked nobody in these.
_UNTRACKED = ("Seq2_10", "Seq4_10")
# Cut from takes at half the usual rate.
_SLOW_CML = re.compile(r"phone|smoking|digging|hammer|cap")


def captured_motions(folder: Path, archives: Sequence[str] | None = None) -> Iterator[Motion]:
    """Every usable take in the folder's .tar.xz archives, with its actor as the group.

    By default, of all the archives that may be trained on.
    """
    for name in archives or _ARCHIVES:
        with TemporaryDirectory() as scratch:
            unpack(folder / f"{name}.tar.xz", Path(scratch))
            for title, actor, joints in _ARCHIVES[name](Path(scratch)):
                if _LEFT_OUT.search(title):
                    continue
                fall = _descent(joints) if title in _FALLS else None
                acts = titled_acts(title, joints)
                if name == "precog":
                    acts = strikes(read_strike_codes(Path(scratch, f"{title}.csv")), joints)
                yield Motion(f"{name}/{title}", actor, joints, fall, acts)


def unpack(archive: Path, folder: Path) -> None:
    """Names are unique within an archive, so its folders are dropped."""
    try:
        with tarfile.open(archive) as members:
            for member in members:
                if member.isfile() and (content := members.extractfile(member)):
                    (folder / Path(member.name).name).write_bytes(content.read())
    except (OSError, EOFError, tarfile.TarError) as error:
        raise StandwatchError(
            f"Cannot unpack {archive}. Put a complete copy of the archive there."
        ) from error


def _descent(joints: np.ndarray) -> tuple[float, float]:
    """From when the trunk leaves its standing height until hips or shoulders reach the ground."""
    heights = np.column_stack([joints[:, pair, 2].mean(axis=1) for pair in ([5, 6], [11, 12])])
    low, middle = heights.min(axis=1), heights.mean(axis=1)
    landed = int(np.argmax(low < low.min() + 0.12))
    lost = np.flatnonzero(middle[:landed] > middle[0] - 0.05)[-1]
    return float(lost / RATE), landed / RATE


# A title, an actor and COCO's joints.
Takes = Iterator[tuple[str, str, np.ndarray]]


def _cmu(folder: Path) -> Takes:
    for row in csv.DictReader((folder / "index.csv").read_text(encoding="utf-8").splitlines()):
        subject = row["take"].split("_")[0]
        take = read_amc(folder / f"{row['take']}.amc", folder / f"{subject}.asf", float(row["fps"]))
        title = f"{row['take']} {row['cmu_description']}"
        yield title, f"cmu-{int(subject)}", rigs.coco_joints(take, rigs.CMU)


def _cml(folder: Path) -> Takes:
    for path in sorted(folder.glob("*.json")):
        take = read_cml(path, 15 if _SLOW_CML.search(path.stem) else 30)
        subject = Path(json.loads(path.read_bytes())["sourcefile"]).name.split("_")[0]
        yield path.stem, f"cmu-{int(subject)}", rigs.coco_joints(take, rigs.CML)


def _accad(folder: Path) -> Takes:
    for path in sorted(folder.glob("*.bvh")):
        yield path.stem, "accad-male1", rigs.coco_joints(read_bvh(path), rigs.ACCAD)


def _precog(folder: Path) -> Takes:
    for path in sorted(folder.glob("Seq*.csv")):
        if path.stem in _UNTRACKED:
            continue
        actor = f"precog-{path.stem.split('_')[1]}"
        yield path.stem, actor, rigs.coco_joints(read_precog(path), rigs.KINECT)


def _animations(folder: Path, rig: rigs.Rig, actor: str) -> Takes:
    for title, take in read_gltf(next(folder.glob("*.gl*"))).items():
        joints = rigs.coco_joints(take, rig)
        if title.endswith("_Loop"):
            joints = np.tile(joints[:-1], (4 * RATE // len(joints) + 1, 1, 1))
        yield title, actor, joints


_ARCHIVES: dict[str, Callable[[Path], Takes]] = {
    "cmu": _cmu,
    "cml-cmu-clips": _cml,
    "accad-male1": _accad,
    "precog": _precog,
    "quaternius-ual": partial(_animations, rig=rigs.RIGIFY, actor="quaternius"),
    "mesh2motion": partial(_animations, rig=rigs.UNREAL, actor="mesh2motion"),
}
