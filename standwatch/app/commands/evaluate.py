"""`standwatch evaluate`."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from standwatch.errors import StandwatchError
from standwatch.training.usage import protect, refuse, training_extra, writing_into

if TYPE_CHECKING:
    from standwatch.app.config import Config

_WITHIN_S = 5.0


def evaluate(
    data: Annotated[Path, typer.Argument(help="Videos, skeleton files or a known data set.")],
    out: Annotated[Path, typer.Option(help="Where report.html and evaluation.json go.")],
    model: Annotated[
        Path | None,
        typer.Option(help="Score this checkpoint, or `train`'s folder, on clips instead."),
    ] = None,
    anomalies: Annotated[
        list[str] | None,
        typer.Option("--anomaly", help="With --model: a class for AFAR and CCA. Repeatable."),
    ] = None,
    skip_damaged: Annotated[
        bool, typer.Option("--skip-damaged", help="With --model: go on without damaged files.")
    ] = False,
    labels: Annotated[
        Path | None, typer.Option(help="A CSV with the columns file, label, start and end.")
    ] = None,
    within: Annotated[
        float | None,
        typer.Option(min=0, help="Seconds after a label in which an alert counts; 5 by default."),
    ] = None,
    config: Annotated[Path | None, typer.Option(help="As for run.")] = None,
    profile: Annotated[str | None, typer.Option(help="As for run.")] = None,
    pose: Annotated[str | None, typer.Option(help="As for run.")] = None,
    fps: Annotated[float | None, typer.Option(help="As for run.")] = None,
) -> None:
    """Score the alerts on whole labelled videos, or a checkpoint on clips."""
    with training_extra():
        from standwatch.training.evaluation import report

    protect([model, labels, config], [out / report.REPORT, out / report.SCORES])
    if model:
        with training_extra():
            from standwatch.training.evaluation.clips import evaluate_clips

        flags = {"--labels": labels, "--within": within, "--config": config, "--profile": profile}
        refuse({**flags, "--pose": pose, "--fps": fps}, "whole videos, without --model")
        results = evaluate_clips(model, data, anomalies or (), skip_damaged)
        with writing_into(out):
            report.write_clip_report(results, f"{model} on {data}", out)
        _show(*report.clip_summary(results.metrics), [], out / report.REPORT)
        return

    from standwatch.app.config import load_config

    refuse({"--anomaly": anomalies, "--skip-damaged": skip_damaged}, "clips, with --model")
    settings = load_config(config, profile, {"fps": fps, "pose": {"model": pose}})
    with writing_into(out):
        metrics = _score_videos(data, labels, settings, _WITHIN_S if within is None else within)
        report.write_video_report(metrics, f"Alerts on {data}", out)
    _show(*report.video_summary(metrics), report.video_notes(metrics), out / report.REPORT)
    if metrics["failures"]:
        raise StandwatchError(f"{len(metrics['failures'])} of the videos could not be scored")


def _score_videos(
    data: Path, labels: Path | None, config: "Config", within: float
) -> dict[str, Any]:
    from standwatch.app.assembly import assemble
    from standwatch.training.evaluation.footage import labelled_footage
    from standwatch.training.evaluation.videos import video_metrics, watched

    sources, sheet = labelled_footage(data, labels, "for a data set, add --model")
    footage = list(sources.values())
    with (
        closing(assemble(config, footage)) as perception,
        closing(perception.monitor(config)) as monitor,
        closing(perception.observe(footage)) as batches,
    ):
        videos, failures = watched(sources, batches, monitor, sheet)
    return video_metrics(videos, _kinds(config), within) | {"failures": failures}


def _kinds(config: "Config") -> dict[str, str]:
    """By the labels that call for them: their own names, and the classes that raise them."""
    own = {name: alert.kind for each in config.recognisers for name, alert in each.alerts.items()}
    return {kind: kind for kind in config.kinds} | own


def _show(header: list[str], rows: list[list[Any]], notes: Sequence[str], report: Path) -> None:
    from rich.console import Console
    from rich.table import Table

    table = Table(*header, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*map(str, row))
    Console(markup=False, highlight=False).print(table)
    typer.echo("\n".join([*notes, f"The report is {report}"]))
