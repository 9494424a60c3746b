import numpy as np
import pytest

from standwatch.pipelines.faces.stage import FaceReader
from standwatch.risk.faces import EYES, levelled, lid_gaps
from standwatch.training.faces.measured import measured, seated
from standwatch.training.faces.portraits import Shot
from standwatch.training.faces.takes import ACTS, Take, procedural_take


def labelled(recording, *names):
    rows = np.zeros(len(recording.times), bool)
    for label in recording.header.labels:
        if label.name in names:
            rows |= (recording.times >= label.start) & (recording.times <= label.end)
    return recording.joints[rows]


def test_procedural_labels_agree_with_the_points():
    takes = [procedural_take(seed) for seed in range(5 * len(ACTS))]
    normal, shut, yawn = (
        np.concatenate([labelled(take, *names) for take in takes])
        for names in (["normal"], ["eyes_shut", "both"], ["yawn", "both"])
    )
    assert shut[:, EYES, 2].all()
    assert np.percentile(lid_gaps(shut), 90) < 0.18 < np.median(lid_gaps(normal))
    lips = [faces[:, 66, 1] - faces[:, 62, 1] for faces in (normal, yawn)]
    assert np.percentile(lips[0], 95) < np.percentile(lips[1], 10)
    for take in takes:
        if take.header.tags["act"] in ("talk", "smile", "look_down"):
            assert {label.name for label in take.header.labels} <= {"normal"}


def test_levelling_undoes_where_and_how_large_and_how_tilted_a_face_is():
    face = labelled(procedural_take(3), "normal")[0]
    moved = np.column_stack([face[:, :2] @ [[30, 40], [-40, 30]] + (300, 200), face[:, 2]])
    assert levelled(moved) == pytest.approx(face, abs=1e-4)


def test_a_rendered_take_is_measured_as_it_was_scripted():
    sitter, droop, rng = seated(5000)
    take = Take.random(rng, "shut", droop)
    take = Take(take.act, take.script, take.times[::3], np.zeros_like(take.degrees[::3]))
    recording = take.recording(measured(sitter, take, Shot(), FaceReader(20), rng), "one", {})
    shut, normal = (np.median(lid_gaps(labelled(recording, n))) for n in ("eyes_shut", "normal"))
    assert shut < 0.6 * normal
