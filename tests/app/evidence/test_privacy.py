"""Nothing that is shown or stored may depend on the camera's pixels or on a face."""

from contextlib import closing
from dataclasses import replace

import numpy as np

from standwatch.app.evidence.pictures import jpeg
from standwatch.app.outputs.videos import Videos
from standwatch.app.outputs.wall import Wall
from standwatch.pipelines.deepstream.settings import DeepStreamSettings
from standwatch.pipelines.sources import resolve
from standwatch.risk.observations import Faces
from standwatch.risk.skeleton_file import Recording
from tests.app.evidence.footage import Watch, alert_at, decoded, staged
from tests.running import pictures_in


def everything_shown(folder, privacy, seed):
    """The same skeletons over a picture and a face that differ with `seed`."""
    random = np.random.default_rng(seed)
    image = random.integers(0, 255, (3, 4, 3), np.uint8).repeat(80, 0).repeat(80, 1)
    watch, wall = Watch(folder, privacy), Wall(DeepStreamSettings(), privacy)
    videos = Videos({"hall": folder / "seen.mp4"}, privacy)
    with closing(watch.recorder), closing(videos):
        for t in range(3):
            frame = staged(t, image)
            faces = Faces(frame.observations.faces.ids, random.uniform(0, 240, (1, 70, 3)))
            frame = replace(frame, observations=replace(frame.observations, faces=faces))
            if t == 1:
                watch.take(alert_at(frame.observations))
            watch.take(frame)
            videos.write(frame)
            wall.show(frame)
    recording = Recording.load(watch.path("skeletons"))
    assert not watch.complaints
    return {
        "snapshot": decoded(watch.path("snapshot").read_bytes()),
        "clip": np.array(pictures_in(watch.path("clip"))),
        "video": np.array(pictures_in(folder / "seen.mp4")),
        "live": decoded(jpeg(frame, privacy)),
        "bare": decoded(jpeg(frame, privacy, overlay=False)),
        "wall": wall.picture(),
        "points": np.concatenate(
            [recording.joints, *(rows.points for _, rows in recording.extras.values())], axis=1
        ),
    }


def test_no_pixel_and_no_face_gets_out(tmp_path):
    private, open_ = (
        [everything_shown(tmp_path / f"{privacy}-{seed}", privacy, seed) for seed in (1, 2)]
        for privacy in (True, False)
    )

    for name in private[0]:
        assert np.array_equal(private[0][name], private[1][name]), name
        assert private[0][name].max() > 150, f"{name} shows no skeleton"
        assert not np.array_equal(open_[0][name], open_[1][name]), name


def test_a_real_source_is_not_tapped_and_its_clip_is_plain(tmp_path, hall):
    watch, sources = Watch(tmp_path, privacy=True), resolve([str(hall)])
    assert watch.recorder.tapped(sources)[0].ring is None

    watch.run(sources, alert_t=15, fps=1)

    pictures = np.array(pictures_in(watch.path("clip")))
    assert 20 <= len(pictures) <= 21
    assert np.ptp(pictures.reshape(-1, 3), axis=0).max() <= 2
