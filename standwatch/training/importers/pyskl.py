"""Annotation pickles of pyskl and MMAction2: a whole data set in one file."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from standwatch.risk.skeleton_file import Header, Recording
from standwatch.training.importers import ntu
from standwatch.training.importers.data_pickle import load_data
from standwatch.training.importers.people import RATE, of_tracks, with_confidence
from standwatch.training.labels import labelled
from standwatch.training.motion.formats.take import check_size, reading

# By joints and coordinates.
_LAYOUTS = {
    (17, 2): "coco17",
    (18, 2): "coco18",
    (25, 2): "body25",
    (20, 3): "kinect20",
    (25, 3): "ntu25",
}


def clips(path: Path) -> Iterator[tuple[Path, Callable[[], Recording]]]:
    """A split such as `train` becomes the tag split: train, and `xsub_val` the tag xsub: val."""
    tags: dict[str, dict[str, str]] = defaultdict(dict)
    with reading(path, "pyskl annotation data"):
        document = load_data(path)
        if isinstance(document, list):  # older files hold one split each
            document = {"annotations": document, "split": {}}
        for split, members in dict(document["split"]).items():
            tag, _, value = str(split).rpartition("_")
            for member in members:
                # train1 to train3 are three splits of the same clips.
                number = value[len(value.rstrip("0123456789")) :]
                tags[member][f"{tag or 'split'}{number}"] = value.removesuffix(number)
        named = [(str(clip["frame_dir"]), clip) for clip in document["annotations"]]
    for name, clip in named:
        # The name becomes a file's, so it must not lead into another folder.
        shown = path.with_suffix("") / (re.sub("[/\0]", "_", name) + ".clip")
        yield shown, partial(_read, shown, clip, tags[name])


def _read(shown: Path, clip: dict[str, Any], tags: dict[str, str]) -> Recording:
    with reading(shown, "pyskl annotation data"):
        positions = np.asarray(clip["keypoint"], np.float32)
        if positions.shape[2:] not in _LAYOUTS:
            raise ValueError(f"no known layout has keypoints of the shape {positions.shape}")
        check_size(positions.shape[1], positions.shape[2], RATE)
        skeletons, layout = with_confidence(positions), _LAYOUTS[positions.shape[2:]]
        if "keypoint_score" in clip:
            skeletons[..., -1] *= np.asarray(clip["keypoint_score"], np.float32)
        if ntu.NAME.match(shown.name):
            header, label = ntu.described(shown.name, layout)
        else:
            header, label = Header(layout=layout, tags=tags), str(int(clip["label"]))
        if positions.shape[-1] == 2 and "img_shape" in clip:
            height, width = map(int, np.asarray(clip["img_shape"])[:2])
            header = Header.model_validate(dict(header) | {"size": (width, height)})
        times = np.arange(positions.shape[1]) / RATE
        return labelled(of_tracks(header, times, skeletons.swapaxes(0, 1)), label)
