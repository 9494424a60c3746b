"""`standwatch extract`."""

from pathlib import Path
from typing import Annotated

import typer

from standwatch.app.archive.options import ArchiveOptions, Ray, RayCpus, Resume
from standwatch.errors import StandwatchError
from standwatch.training.usage import refuse, writing_into

_VIDEOS, _DATA_SETS = "Of videos: ", "Of data sets: "


def extract(
    source: Annotated[Path, typer.Argument(help="A video, a folder of them, or a known data set.")],
    out: Annotated[Path, typer.Option(help="The folder for the skeleton files.")],
    labels: Annotated[
        Path | None, typer.Option(help="A CSV with the columns file, label, start, end and group.")
    ] = None,
    by_folder: Annotated[
        bool, typer.Option(help="Without --labels, read paths as CLASS/GROUP/clip or CLASS/clip.")
    ] = True,
    layout: Annotated[str | None, typer.Option(help="Convert the joints, as to coco17.")] = None,
    config: Annotated[Path | None, typer.Option(help=f"{_VIDEOS}as for run.")] = None,
    pose: Annotated[str | None, typer.Option(help=f"{_VIDEOS}as for run.")] = None,
    fps: Annotated[float | None, typer.Option(help=f"{_VIDEOS}as for run.")] = None,
    pictures: Annotated[
        int | None,
        typer.Option(min=32, help=f"{_VIDEOS}keep the frames too, at most this wide, for TSM."),
    ] = None,
    format_name: Annotated[
        str | None, typer.Option("--format", help=f"{_DATA_SETS}which it is, as openpose-face.")
    ] = None,
    rate: Annotated[
        float | None, typer.Option(min=1, help=f"{_DATA_SETS}frames a second, if unrecorded.")
    ] = None,
    flat: Annotated[
        bool, typer.Option("--flat", help=f"{_DATA_SETS}make 3D joints 2D, as cameras give them.")
    ] = False,
    resume: Resume = False,
    ray: Ray = None,
    ray_cpus: RayCpus = None,
) -> None:
    """Turn videos or a data set into skeleton files, to train on or to replay."""
    from standwatch.app.archive.extracting import extract_videos
    from standwatch.app.config import load_config
    from standwatch.pipelines.sources import Kind
    from standwatch.risk.layouts import layout_named
    from standwatch.training import datasets
    from standwatch.training.extraction import Changes, Extraction, Tally

    archive, tally = ArchiveOptions(resume, ray, ray_cpus), Tally()
    root, changes = (
        datasets.root_of(source),
        Changes(layout_named(layout) if layout else None, flat),
    )
    with writing_into(out):
        if not format_name and (videos := datasets.footage_in(source, [Kind.FILE])):
            refuse({"--rate": rate}, "data sets; use --fps to analyse fewer frames")
            settings = load_config(config, None, {"fps": fps, "pose": {"model": pose}})
            job = Extraction(root, list(videos), out, labels, by_folder, changes)
            outcomes = extract_videos(job, videos, settings, pictures, archive)
        else:
            kind, entries = datasets.find(source, format_name)
            video_flags = {"--config": config, "--pose": pose, "--fps": fps, "--pictures": pictures}
            archive_flags = {"--ray": ray, "--resume": resume}
            refuse({**video_flags, **archive_flags}, f"videos, and {source} holds none")
            refuse({"--rate": not kind.assumed_rate and rate}, "formats that record no rate")
            job = Extraction(root, list(entries), out, labels, by_folder, changes)
            outcomes = job.of_recordings(
                entries, kind.assumed_rate / rate if kind.assumed_rate and rate else 1
            )
        for outcome in outcomes:
            tally.add(outcome)
    counts = [f"{name} {count}" for name, count in sorted(tally.labels.items())]
    counts += [f"unlabelled {tally.unlabelled}"] * bool(tally.unlabelled)
    typer.echo(f"{tally.written} skeleton files in {out}: {', '.join(counts) or 'none'}")
    if tally.failed:
        raise StandwatchError(f"{tally.failed} of the recordings failed, as named above")
