"""A YOLO network's output tensor as people or objects, in the network's own pixels."""

from collections.abc import Sequence

import cv2
import numpy as np

from standwatch.errors import UsageError
from standwatch.risk.layouts import COCO17
from standwatch.risk.observations import Objects, People

MOST_IN_A_FRAME = 300
LEAST_SCORE = 0.1  # an INT8 graph for OpenVINO may give no true box under it
_SAME_THING_IOU = 0.6
_JOINT_VALUES = len(COCO17.joints) * 3


def decode_people(output: np.ndarray, end_to_end: bool) -> People:
    """`output` is one picture's: (56, anchors), or (rows, 57) from an end-to-end head."""
    _check_width(output, end_to_end, (6 if end_to_end else 5) + _JOINT_VALUES, "17-joint pose")
    if end_to_end:
        rows = output[output[:, 4] >= LEAST_SCORE]
        boxes = rows[:, :4]
    elif len(anchors := (output[4] >= LEAST_SCORE).nonzero()[0]):
        heads = output[:5, anchors].T
        boxes, kept = _suppress(heads[:, :4], heads[:, 4], np.zeros(len(heads), np.int32))
        rows = output[:, anchors[kept]].T
    else:
        return People.none()
    keypoints = rows[:, -_JOINT_VALUES:].reshape(-1, len(COCO17.joints), 3)
    return People.untracked(boxes, rows[:, 4], keypoints)


def decode_objects(output: np.ndarray, classes: Sequence[str], end_to_end: bool) -> Objects:
    """`output` is one picture's: (4 + classes, anchors), or (rows, 6) from an end-to-end head."""
    _check_width(output, end_to_end, 6 if end_to_end else 4 + len(classes), "detection")
    if end_to_end:
        rows = output[output[:, 4] >= LEAST_SCORE]
        boxes, scores, kinds = rows[:, :4], rows[:, 4], rows[:, 5].astype(np.int32)
    else:
        rows = output[:, np.flatnonzero(output[4:].max(axis=0) >= LEAST_SCORE)].T
        scores, kinds = rows[:, 4:].max(axis=1), rows[:, 4:].argmax(axis=1).astype(np.int32)
        boxes, kept = _suppress(rows[:, :4], scores, kinds)
        scores, kinds = scores[kept], kinds[kept]
    return Objects(np.array(classes)[kinds], boxes, scores)


def _check_width(output: np.ndarray, end_to_end: bool, width: int, task: str) -> None:
    if output.ndim != 2 or output.shape[1 if end_to_end else 0] != width:
        raise UsageError(
            f"an output of shape {output.shape} is not that of a YOLO {task} model; "
            "convert the weights with 'standwatch export'"
        )


def _suppress(
    centred: np.ndarray, scores: np.ndarray, kinds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The corner boxes that survive non-maximum suppression, best first, and their rows."""
    corners, sizes = centred[:, :2] - centred[:, 2:] / 2, centred[:, 2:]
    kept = np.empty(0, int)
    if len(centred):
        placed = np.hstack([corners, sizes])
        best = cv2.dnn.NMSBoxesBatched(placed, scores, kinds, 0, _SAME_THING_IOU)  # type: ignore[arg-type]
        kept = np.asarray(best, int)[:MOST_IN_A_FRAME]
    return np.hstack([corners, corners + sizes])[kept], kept
