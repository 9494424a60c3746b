"""`standwatch demo`."""

import functools
import json
import os
import tempfile
import threading
import webbrowser
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from standwatch import configs
from standwatch.errors import StandwatchError, UsageError

if TYPE_CHECKING:
    from standwatch.app.config import Config
    from standwatch.pipelines.sources import Source

_CLIPS = configs.SHIPPED / "demo"


def demo(
    profile: Annotated[str, typer.Option(help="indoor, bridge or site.")] = "indoor",
    events: Annotated[Path, typer.Option(help="Where the events go.")] = Path(
        "standwatch-demo.jsonl"
    ),
    video: Annotated[Path, typer.Option(help="Where the annotated video goes.")] = Path(
        "standwatch-demo.mp4"
    ),
    pose: Annotated[
        str | None, typer.Option(help="By default YOLO, or BlazePose if that cannot be had.")
    ] = None,
    serve: Annotated[
        bool, typer.Option("--serve", help="Play the clips as cameras, on the dashboard.")
    ] = False,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The dashboard's.")] = 8080,
) -> None:
    """Watch a profile's embedded clips, as a test of this machine."""
    from standwatch.app.config import load_config
    from standwatch.app.outputs.videos import video_paths
    from standwatch.app.watching import watch
    from standwatch.engines.catalogue import MissingModelError
    from standwatch.pipelines.sources import resolve

    marked = _CLIPS / f"{profile}.yaml"
    flags: dict[str, Any] = {"pose": {"model": pose}, "dashboard": {"listen": f"127.0.0.1:{port}"}}
    configured = functools.partial(load_config, marked if marked.is_file() else None, profile)
    config = configured(flags)
    clips = sorted(_CLIPS.glob(f"{profile}*.mp4"))
    if not clips:
        raise UsageError(f"{_CLIPS} has no clip for the profile '{profile}'; install it again")
    sources = resolve(list(map(str, clips)))
    while True:
        try:
            if serve:
                _serve(sources, config)
                return
            outcome = watch(sources, config, events, video)
            break
        except MissingModelError as error:
            flags = _going_without(error, flags)
            config = configured(flags)
    if outcome.status:
        raise typer.Exit(outcome.status)
    expected = [(clip.stem, kind) for clip in clips for kind in _raised_by(clip)]
    if missed := [
        f"{kind} in {clip}" for clip, kind in expected if (clip, kind) not in outcome.raised
    ]:
        raise StandwatchError(
            f"the demo missed {', '.join(missed)}; 'standwatch doctor' checks this machine"
        )
    caught = ", ".join(dict.fromkeys(kind for _, kind in expected))
    videos = " and ".join(map(str, video_paths(video, sources).values()))
    typer.echo(
        f"Caught as it should be: {caught}. Play {videos}; the events are in {events}.", err=True
    )


def _serve(sources: "list[Source]", config: "Config") -> None:
    from standwatch.app.service.serving import serve

    with tempfile.TemporaryDirectory(prefix="standwatch-demo-") as store:
        serve(sources, config, Path(store), on_ready=_show)


@functools.cache  # once, even if the demo starts again without a model
def _show(url: str) -> None:
    typer.echo(f"Open {url} in a browser; Ctrl-C stops.", err=True)
    if {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys():  # else a text browser may start here
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()


def _raised_by(clip: Path) -> list[str]:
    return json.loads(clip.with_suffix(".json").read_text())["raises"]


def _going_without(error: StandwatchError, flags: dict[str, Any]) -> dict[str, Any]:
    """The flags that go without a missing model, unless they were tried or are ruled out."""
    from standwatch.app.config import BLAZEPOSE
    from standwatch.app.missing_models import MissingDetectorError, MissingYoloError

    if isinstance(error, MissingYoloError) and not flags["pose"]["model"]:
        typer.echo(f"Falling back to BlazePose: {error.why}", err=True)
        return flags | {"pose": {"model": BLAZEPOSE}, "backend": "portable"}
    if isinstance(error, MissingDetectorError) and "rules" not in flags:
        typer.echo(f"Going without the phone detector: {error.why}", err=True)
        return flags | {"rules": {"distraction": {"detector": "none"}}}
    raise error
