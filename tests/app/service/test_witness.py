"""Which alerts get evidence, with the real recorder."""

from dataclasses import replace

import pytest

from standwatch.app.service.status import ArmingStatus
from standwatch.app.service.witness import Witness
from standwatch.risk.skeleton_file import Recording
from tests.app.evidence.footage import Watch, alert_at, staged

NO_FALLS = (ArmingStatus("day", False, "", ("fall",), (), True),)


def frame(t, in_view=True):
    shown = staged(t)
    return replace(
        shown, assessment=replace(shown.assessment, readings={1: None} if in_view else {})
    )


@pytest.mark.parametrize(
    ("kind", "by_a_rule", "announced_t", "seconds"),
    [
        ("fight", True, 20, range(10, 31)),
        ("fight", True, 21, range(10, 31)),
        ("fall", True, None, None),
        ("fall", True, 40, range(30, 51)),
        ("camera_fault", False, 22, range(12, 33)),
    ],
)
def test_an_alert_has_evidence_if_it_is_announced(tmp_path, kind, by_a_rule, announced_t, seconds):
    watch, alert = Watch(tmp_path), alert_at(staged(20).observations, kind)
    witness = Witness(NO_FALLS, watch.recorder.take, pytest.fail)
    for t in range(55):
        if t == 20 and by_a_rule:
            witness.take(alert)
        witness.take(frame(t))
        if t == announced_t:
            witness.announced(alert)
    watch.recorder.close()

    if seconds:
        assert Recording.load(watch.media.path(alert.id, "skeletons")).times.tolist() == [*seconds]
        assert watch.media.path(alert.id, "snapshot").exists()
    else:
        assert not watch.media.folder.exists()


@pytest.mark.parametrize("is_announced", [False, True])
def test_only_an_alert_that_nobody_heard_of_leaves_with_its_person(is_announced):
    let_go, fall = [], alert_at(staged(1).observations)
    witness = Witness(NO_FALLS, lambda _: None, let_go.append)
    for item in fall, frame(1), frame(2):
        witness.take(item)
    assert not let_go
    if is_announced:
        witness.announced(fall)
    for t in 3, 4:
        witness.take(frame(t, in_view=False))
    assert let_go == ([] if is_announced else [fall.id])
