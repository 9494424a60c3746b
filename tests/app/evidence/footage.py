"""Video whose every picture shows its own number, watched by the real readers and rules."""

import json
import subprocess
import time
from contextlib import closing

import cv2
import numpy as np

from standwatch.app.evidence.recorder import Recorder
from standwatch.app.store.media import Media
from standwatch.pipelines.analysed import Analysed
from standwatch.pipelines.portable.backend import PortableBackend
from standwatch.pipelines.runner import assess, observe
from standwatch.risk.events import Event, Instant
from standwatch.risk.monitor import Assessment, Monitor
from standwatch.risk.observations import Faces, Observations, People
from standwatch.risk.rules.camera_fault import CameraFaultSettings
from tests.running import pictures_in

FPS, BITS = 10, 10
H264 = "-c:v libx264 -preset veryfast -pix_fmt yuv420p -g 40 -sc_threshold 0 -bf 3 -b_strategy 0"


def numbered(path, seconds, options=H264, size=(160, 96), first=0):
    """The upper half has a stripe for each bit. The lower is noise, so that it is never frozen."""
    count = round(seconds * FPS)
    pictures = np.random.default_rng(0).integers(90, 160, (count, 8, BITS), np.uint8)
    pictures[:, :4] = 30 + 190 * (
        np.arange(first, first + count)[:, None, None] >> np.arange(BITS) & 1
    )
    source = f"-f rawvideo -pix_fmt gray -s {BITS}x8 -r {FPS} -i -"
    scale = f"-s {size[0]}x{size[1]} -sws_flags neighbor"
    command = ["ffmpeg", "-v", "error", "-y", *f"{source} {scale} {options}".split(), path]
    subprocess.run(command, input=pictures.tobytes(), check=True)
    return path


def number_of(picture):
    stripes = cv2.resize(np.asarray(picture), (BITS, 4), interpolation=cv2.INTER_AREA)[1, :, 1]
    return int((stripes > 128) @ (1 << np.arange(BITS)))


def numbers_in(path):
    return [number_of(picture) for picture in pictures_in(path)]


def probed(path, entries):
    command = ["ffprobe", "-v", "warning", "-of", "json", "-show_entries", entries, path]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert not result.stderr
    return json.loads(result.stdout)


class Nobody:
    def find(self, frames):
        return [People.none()] * len(frames)

    def forget(self, camera):
        pass


def alert_at(seen, kind="fall", track=1):
    return Event.raised(Instant(seen.camera, seen.t, seen.time), track, kind, "S3", 1.0, {})


class Watch:
    """A recorder, and the alerts and complaints that it has had."""

    def __init__(self, folder, privacy=False):
        self.media, self.complaints, self.alerts = Media(folder), [], []
        self.recorder = Recorder(self.media.store, privacy, self.complaints.append)

    def path(self, piece, alert=0):
        return self.media.path(self.alerts[alert].id, piece)

    def take(self, item):
        if isinstance(item, Event) and item.state == "raised":
            self.alerts.append(item)
        self.recorder.take(item)

    def frames(self, sources, backend=None, fps=FPS, fault_after_s=5):
        """Yields each frame just before the recorder gets it."""
        monitor = Monitor({}, [], CameraFaultSettings(after_s=fault_after_s))
        backend = backend or PortableBackend(Nobody, fps)
        batches = observe(self.recorder.tapped(sources), backend, None)
        with closing(self.recorder), closing(batches):
            for batch in batches:
                for item in assess(batch, monitor):
                    if isinstance(item, Analysed):
                        yield item
                    self.take(item)

    def run(self, sources, alert_t, **options):
        alerted = set()
        for frame in self.frames(sources, **options):
            seen = frame.observations
            if seen.t >= alert_t - 0.001 and seen.camera not in alerted:
                alerted.add(seen.camera)
                self.take(alert_at(seen))
        return self


def slices_in(path):
    """Each frame's compressed picture, without the headers that containers move about."""
    only_slices = "-c copy -bsf:v h264_mp4toannexb,filter_units=pass_types=1|5 -f h264 -"
    command = ["ffmpeg", "-v", "error", "-i", path, *only_slices.split()]
    stream = subprocess.run(command, capture_output=True, check=True).stdout
    return [unit.rstrip(b"\0") for unit in stream.split(b"\0\0\1")[1:]]


def staged(t, image=None, size=(320, 240), track=5, person=1, camera="hall"):
    """A frame with one person, whom the tracker calls `track` and events call `person`."""
    places = np.random.default_rng(1).uniform(0.3, 0.7, (1, 87, 3)).astype(np.float32)
    points = places * np.array([*size, 0], np.float32) + np.array([0, 0, 1], np.float32)
    box = np.array([[0.3, 0.3, 0.7, 0.7]], np.float32) * np.tile(size, 2).astype(np.float32)
    people = People(np.array([track]), box, np.ones(1, np.float32), points[:, :17])
    seen = Observations(camera, t, t, size, people, faces=Faces(people.ids, points[:, 17:]))
    return Analysed(seen, image, Assessment([person], {}, [], ()))


def until(condition):
    give_up = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < give_up
        time.sleep(0.02)


def decoded(image_file):
    return cv2.imdecode(np.frombuffer(image_file, np.uint8), cv2.IMREAD_COLOR)[..., ::-1]
