import re
from dataclasses import replace

import numpy as np
import pytest
import yaml

from standwatch.app.config import load_config
from standwatch.app.readiness import check_ready
from standwatch.errors import UsageError
from standwatch.pipelines.sources import resolve
from standwatch.risk.observations import Faces, Objects
from tests.training.stick_figures import acted

EDGE = "{zones: {slab: {kind: edge, points: [[0, 0.5], [1, 0.5]]}}}"
UDP = "{udp: '127.0.0.1:9'"


def check(text, profile="site", serving=False):
    config = load_config(None, profile, yaml.safe_load(text))
    return check_ready(config, resolve(["deck.mp4", "yard.mp4"]), serving)


def test_with_no_edge_run_says_why_and_a_service_refuses():
    assert "only running and jumping" in check("")[0]
    with pytest.raises(UsageError, match="no edge is marked for deck, yard"):
        check("", serving=True)
    assert check(f"site: {EDGE}", serving=True) == check("", "indoor", serving=True) == []
    assert "for yard," in check(f"site: {{cameras: {{deck: {EDGE}}}}}", serving=True)[0]


def test_zones_for_a_listed_camera_that_is_left_out_of_this_run_are_only_noted():
    (note,) = check(f"{{cameras: {{roof: a.mp4}}, site: {{cameras: {{roof: {EDGE}}}}}}}", "indoor")
    assert "roof are not used" in note


def test_a_replay_says_which_files_lack_what_its_rules_read(tmp_path):
    first, bare = np.zeros(1, int), acted("stand")
    face = {"faces": (first, Faces(first, np.zeros((1, 70, 3))))}
    phone = {"objects": (first, Objects(np.array(["phone"]), np.ones((1, 4)), np.ones(1)))}
    for name, extras in {"bare": {}, "face": face, "phone": phone, "both": face | phone}.items():
        replace(bare, extras=extras).save(tmp_path / f"{name}.npz")
    (tmp_path / "damaged.npz").write_text("not a zip")
    sources = resolve([*sorted(map(str, tmp_path.iterdir())), "missing.npz", "deck.mp4"])

    faces, objects = check_ready(load_config(None, "bridge"), sources)
    assert faces.startswith("No faces were saved in bare, phone, so")
    assert objects.startswith("No objects were saved in bare, face, so")
    no_detector = load_config(None, "bridge", {"rules": {"distraction": {"detector": "none"}}})
    assert check_ready(no_detector, sources) == [faces]
    assert check_ready(load_config(None, "indoor"), sources) == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"site: {{cameras: {{dekc: {EDGE}}}}}", "'dekc' is watched; did you mean 'deck'?"),
        ("site: {spaces: {hold: [deck, yrd]}}", "site.spaces.hold: no camera called 'yrd'"),
        (f"bnwas: {{reset: {UDP}}}}}", "must know who is awake"),
        (f"{{rules: {{fatigue: {{enabled: true}}}}, bnwas: {{reset: {UDP}}}}}}}", "`manned`"),
        (f"bnwas: {{alarm: {UDP}, numbers: {{fal: 1}}}}}}", "did you mean 'fall'?"),
    ],
)
def test_what_could_not_work_is_refused(text, message):
    with pytest.raises(UsageError, match=re.escape(message)):
        check(text)
