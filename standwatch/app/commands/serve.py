"""`standwatch serve`."""

from pathlib import Path
from typing import Annotated

import typer

from standwatch.errors import UsageError


def serve(
    config: Annotated[Path, typer.Option(help="A YAML configuration with `cameras`.")],
) -> None:
    """Watch cameras as a service, with a store, a dashboard, MQTT and webhooks."""
    from standwatch.app.config import load_config
    from standwatch.app.service import serving
    from standwatch.pipelines.sources import resolve

    settings = load_config(config)
    if not (settings.cameras or (settings.mqtt and settings.mqtt.fleet)):
        raise UsageError(f"{config} has no `cameras`; list them, each as 'name: source'")
    serving.serve(resolve([], settings.cameras), settings, settings.store.folder(config))
