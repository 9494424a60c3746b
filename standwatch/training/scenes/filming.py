"""Writes a scene as a video, with the truth about it beside it."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from rich.progress import track

from standwatch.pipelines.video_file import VideoFile
from standwatch.risk.skeleton_file import Label
from standwatch.training.scenes.renderer import Renderer
from standwatch.training.scenes.scene import Scene

TRUTH_VERSION = 1


def film(scene: Scene, path: Path, fps: int = 15, kbit_per_s: int | None = None) -> None:
    """The truth goes in a .json of the same name."""
    renderer = Renderer(scene)
    with VideoFile(path, scene.camera.size, kbit_per_s) as video:
        for frame in track(range(round(scene.seconds * fps)), f"Rendering {path.name}"):
            video.write(renderer.picture(frame / fps), frame / fps)
    path.with_suffix(".json").write_text(json.dumps(truth_of(scene)) + "\n")


def truth_of(scene: Scene) -> dict[str, Any]:
    """The kinds that it `raises`, its `labels` in order, and the times of its first fall."""
    labels = list(scene.labels)
    for index, actor in enumerate(scene.actors):
        own = list(actor.face.labels) if actor.face else []
        own += [Label(**asdict(act)) for act in actor.motion.acts]
        if fall := actor.motion.fall:
            own.append(Label(name="fall", start=fall[0], end=fall[1]))
        labels += [label.model_copy(update={"track": index}) for label in own]
    rows = [
        label.model_dump(exclude_defaults=True)
        | {"start": round(label.start, 2), "end": round(label.end, 2)}
        for label in sorted(labels, key=lambda label: label.start)
    ]
    truth = {"version": TRUTH_VERSION, "raises": list(scene.raises), "labels": rows}
    if falls := [row for row in rows if row["name"] == "fall"]:
        truth |= {"fall_starts_s": falls[0]["start"], "lands_s": falls[0]["end"]}
    return truth
