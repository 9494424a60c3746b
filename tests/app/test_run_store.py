"""`standwatch run --store`."""

import json

import numpy as np
import pytest

from standwatch.app.store.media import SUFFIXES, Media
from tests.running import DEMO, ffmpeg, pictures_in, standwatch


@pytest.fixture(scope="module")
def clip(tmp_path_factory, yolo_checkpoint):
    folder = tmp_path_factory.mktemp("clip")
    return ffmpeg("-ss", 3, "-t", 5, "-i", DEMO, "-vf", "scale=480:-2,fps=8", folder / "hall.mp4")


@pytest.mark.parametrize("flags", [[], ["--resume"]])
def test_events_and_evidence_are_kept_and_privacy_holds_in_every_output(clip, tmp_path, flags):
    (tmp_path / "site.yaml").write_text("privacy: true")
    outputs = "--events", "e.jsonl", "--store", "store", "--video", "seen.mp4"
    result = standwatch("run", clip, "--config", "site.yaml", *outputs, *flags, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    lines = standwatch("events", "--store", tmp_path / "store", "--json").stdout
    assert lines == (tmp_path / "e.jsonl").read_text()
    fall, media = json.loads(lines), Media(tmp_path / "store")
    assert all(media.path(fall["id"], piece).is_file() for piece in SUFFIXES)

    def plain_share(video):
        picture = pictures_in(video)[0].astype(int)
        return np.mean(np.abs(picture - np.median(picture, axis=(0, 1))).max(axis=2) < 6)

    shown = [tmp_path / "seen.mp4", media.path(fall["id"], "clip")]
    assert min(map(plain_share, shown)) > 0.85 > plain_share(clip)


def test_a_store_that_cannot_be_written_is_one_line(clip):
    result = standwatch("run", clip, "--store", clip / "store")
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
