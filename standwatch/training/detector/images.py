"""Images with boxes in YOLO's text format, checked and split."""

import hashlib
import logging
from collections import Counter
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from sklearn.model_selection import GroupShuffleSplit

from standwatch.configs.strict import read_yaml
from standwatch.errors import StandwatchError, UsageError
from standwatch.training.datasets import read_each, visible_files

log = logging.getLogger(__name__)

_SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".webp"}
_HELD_OUT = {"val", "valid", "validation", "test"}


@dataclass(frozen=True)
class Labelled:
    image: Path
    digest: str
    boxes: np.ndarray  # rows of class, x, y, width and height, in shares of the image


def class_names(folder: Path) -> list[str]:
    """In the order of their numbers, as labelling tools write them."""
    for path in visible_files(folder):
        if path.name == "classes.txt":
            lines = path.read_text(encoding="utf-8-sig", errors="replace").strip().splitlines()
            return [line.strip() for line in lines]
        if path.suffix == ".yaml" and (names := read_yaml(path).get("names")):
            if isinstance(names, dict):
                names = [names.get(str(number)) for number in range(len(names))]
            if not isinstance(names, list) or None in names:
                raise UsageError(f"{path}: list its `names`, or number them from 0 with no gap")
            return [str(name) for name in names]
    raise UsageError(f"{folder} does not name its classes; list them in classes.txt, one a line")


def read_images(folder: Path, classes: int, skip_damaged: bool) -> dict[str, Labelled]:
    paths = [path for path in visible_files(folder) if path.suffix.lower() in _SUFFIXES]
    if not paths:
        raise UsageError(f"{folder} holds no images; give the folder of images and their labels")
    reads = {p.relative_to(folder).as_posix(): partial(_read, p, classes) for p in paths}
    images = read_each(reads, skip_damaged)
    if empty := sum(not len(each.boxes) for each in images.values()):
        log.warning("%d of the images have no box, and teach what is not a thing", empty)
    return images


def _read(image: Path, classes: int) -> Labelled:
    try:
        content = image.read_bytes()
    except OSError as error:
        raise StandwatchError(f"{image}: {error.strerror}") from error
    if not content or cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_COLOR) is None:
        raise StandwatchError(f"{image} is not a whole image")
    beside = image.with_suffix(".txt")
    before, images, after = beside.absolute().as_posix().rpartition("/images/")
    label = Path(before + "/labels/" + after) if images and not beside.exists() else beside
    text = label.read_text(encoding="utf-8-sig", errors="replace") if label.exists() else ""
    try:
        rows = [line.split() for line in text.splitlines() if line.strip()]
        boxes = np.array(rows, float).reshape(len(rows), 5)
        shares = (boxes[:, 1:] >= 0) & (boxes[:, 1:] <= 1)
        if not shares.all() or not np.isin(boxes[:, 0], range(classes)).all():
            raise ValueError
    except ValueError as error:
        raise StandwatchError(
            f"{label}: each line must be a class from 0 to {classes - 1}, then the centre, width "
            "and height of its box from 0 to 1"
        ) from error
    return Labelled(image, hashlib.sha256(content).hexdigest(), boxes)


def split_images(
    images: dict[str, Labelled], names: list[str], test: float, seed: int
) -> dict[str, list[Labelled]]:
    """By folders named val or test if there are any, or else by a share of the folders."""
    held_out = {name for name in images if _HELD_OUT & set(name.lower().split("/")[:-1])}
    if not held_out:
        files, groups = list(images), [name.rpartition("/")[0] for name in images]
        if len(set(groups)) < 2:
            raise UsageError(
                "the images are all in one folder, and frames of one scene must not both train "
                "and test; give each camera or scene a folder, or make the folders train and val"
            )
        count = min(max(round(test * len(set(groups))), 1), len(set(groups)) - 1)
        _, rows = next(
            GroupShuffleSplit(1, test_size=count, random_state=seed).split(files, None, groups)
        )
        held_out = {files[row] for row in rows}
    parts = {
        "train": [each for name, each in images.items() if name not in held_out],
        "val": [each for name, each in images.items() if name in held_out],
    }
    trained = {each.digest: each.image for each in parts["train"]}
    for each in parts["val"]:
        if twin := trained.get(each.digest):
            raise UsageError(f"{each.image} is held out, but is a copy of {twin}; remove one")
    counts = Counter(int(number) for each in parts["train"] for number in each.boxes[:, 0])
    for number, name in enumerate(names):
        if not counts[number]:
            raise UsageError(f"class '{name}' has no samples to train on; label some images of it")
    if not any(len(each.boxes) for each in parts["val"]):
        raise UsageError("the held-out images have no box; label some, or change the seed")
    return parts
