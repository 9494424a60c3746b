"""`standwatch run`."""

from pathlib import Path
from typing import Annotated

import typer

from standwatch.app.archive.options import ArchiveOptions, Ray, RayCpus, Resume
from standwatch.errors import UsageError


def run(
    sources: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="SOURCE...",
            help="Video files, folders, rtsp:// or http:// streams, /dev/video0, skeleton files.",
        ),
    ] = None,
    config: Annotated[Path | None, typer.Option(help="A YAML configuration.")] = None,
    profile: Annotated[
        str | None, typer.Option(help="What to watch for: indoor (default), bridge or site.")
    ] = None,
    events: Annotated[
        Path | None, typer.Option(help="Write each event as a line of JSON; - is standard output.")
    ] = None,
    video: Annotated[
        Path | None, typer.Option(help="Write an annotated .mp4, or a folder of them.")
    ] = None,
    store: Annotated[
        Path | None, typer.Option(help="Keep events, with snapshots and clips, in this folder.")
    ] = None,
    report: Annotated[
        Path | None, typer.Option(help="Write people's time by zone and activity, as a .csv.")
    ] = None,
    fps: Annotated[
        float | None, typer.Option(help="The most frames a second to analyse; 15 by default.")
    ] = None,
    pose: Annotated[
        str | None, typer.Option(help="yolo11n-pose (default), blazepose, or your YOLO weights.")
    ] = None,
    backend: Annotated[
        str | None, typer.Option(help="auto (default), deepstream or portable.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only print the pipeline.")] = False,
    resume: Resume = False,
    ray: Ray = None,
    ray_cpus: RayCpus = None,
) -> None:
    """Watch videos or cameras, and raise alerts."""
    from standwatch.app.config import load_config
    from standwatch.pipelines.sources import resolve

    archive = ArchiveOptions(resume, ray, ray_cpus)
    flags = {"fps": fps, "backend": backend, "pose": {"model": pose}}
    settings = load_config(config, profile, flags)
    watched = resolve(sources) if sources else resolve([], settings.cameras)
    if not watched:
        raise UsageError("name a video, folder or stream, or list `cameras` in a --config file")
    if dry_run:
        from standwatch.app.assembly import describe
        from standwatch.app.readiness import check_ready

        for note in check_ready(settings, watched):
            typer.echo(note, err=True)
        typer.echo(describe(settings, watched))
        return
    from standwatch.app.watching import watch

    outcome = watch(watched, settings, events, video, config, report, archive, store)
    raise typer.Exit(outcome.status)
