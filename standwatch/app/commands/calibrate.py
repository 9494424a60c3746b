"""`standwatch calibrate`."""

from pathlib import Path
from typing import Annotated

import typer

from standwatch.errors import StandwatchError
from standwatch.training.usage import protect, training_extra, writing_into


def calibrate(
    data: Annotated[Path, typer.Argument(help="A folder of labelled videos or skeleton files.")],
    out: Annotated[Path, typer.Option(help="Where calibrated.yaml and calibration.json go.")],
    labels: Annotated[
        Path | None, typer.Option(help="A CSV with the columns file, label, start, end and group.")
    ] = None,
    config: Annotated[
        Path | None, typer.Option(help="As for run; the result starts from it.")
    ] = None,
    profile: Annotated[
        str | None, typer.Option(help="As for run; bridge if there is no --config.")
    ] = None,
    pose: Annotated[str | None, typer.Option(help="As for run.")] = None,
    fps: Annotated[float | None, typer.Option(help="As for run.")] = None,
) -> None:
    """Fit the phone and smoking alerts to labelled footage, and write a configuration."""
    with training_extra():
        from standwatch.training.calibration.study import calibrated
    from standwatch.app import calibration
    from standwatch.app.config import load_config

    protect([config, labels], [out / calibration.CONFIG, out / calibration.REPORT])
    flags = {"fps": fps, "pose": {"model": pose}, "rules": {"distraction": {"enabled": True}}}
    # With absolute paths, the result works from any folder.
    settings = load_config(
        config and config.absolute(), profile or (None if config else "bridge"), flags
    )
    if config:  # by default the store lies beside the file, so the result would begin a new one
        store = settings.store.model_copy(update={"path": settings.store.folder(config.absolute())})
        settings = settings.model_copy(update={"store": store})
    with writing_into(out):
        windows, failures = calibration.windows_of(data, labels, settings)
        fusion, report = calibrated(windows, settings.rules.distraction)
        calibration.write(settings, fusion, report | {"failures": failures}, out)
    typer.echo(calibration.summary(report, out))
    if failures:
        raise StandwatchError(
            f"{len(failures)} of the recordings could not be read, and are left out"
        )
