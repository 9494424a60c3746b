"""`python -m standwatch.training.faces OUT` writes the face recogniser's data."""

from pathlib import Path
from typing import Annotated

import typer
from rich.progress import track

from standwatch.pipelines.faces.stage import FaceReader
from standwatch.training.faces.measured import rendered_takes
from standwatch.training.faces.takes import procedural_take

# Whatever the other counts are, these stay the people who are never trained on.
FIRST_TESTED, _FIRST_TRAINED = 1000, 2000
_LEAST_EYE_PIXELS = 20  # under the default, which a user may lower


def main(
    out: Path,
    procedural: Annotated[int, typer.Option(help="Faces made of points, one take each.")] = 900,
    rendered: Annotated[int, typer.Option(help="Rendered people to train on.")] = 36,
    tested: Annotated[int, typer.Option(help="Rendered people to score on.", max=1000)] = 12,
) -> None:
    out.mkdir(parents=True, exist_ok=True)
    for seed in track(range(procedural), "Making faces"):
        procedural_take(seed).save(out / f"procedural-{seed:05}.npz")
    reader = FaceReader(_LEAST_EYE_PIXELS)
    people = [(FIRST_TESTED + index, "held-out") for index in range(tested)]
    people += [(_FIRST_TRAINED + index, "rendered") for index in range(rendered)]
    for person, source in track(people, "Rendering faces"):
        for recording in rendered_takes(person, reader, source):
            recording.save(out / f"{source}-{person}-{recording.header.tags['act']}.npz")


if __name__ == "__main__":
    typer.run(main)
