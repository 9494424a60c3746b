"""`standwatch train`."""

from pathlib import Path
from statistics import fmean
from typing import Annotated, Any, Literal

import typer

from standwatch import configs
from standwatch.errors import UsageError
from standwatch.training.usage import training_extra


def train(
    recipe: Annotated[str, typer.Argument(help="A YAML file, or the name of a shipped recipe.")],
    data: Annotated[Path, typer.Option(help="Skeleton files, a known data set, or images.")],
    out: Annotated[Path, typer.Option(help="Where the checkpoint and metrics.json go.")],
    start_from: Annotated[
        Path | None,
        typer.Option("--from", help="A checkpoint to fine-tune, or a shipped one, as `body`."),
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", help="Change the recipe, as in schedule.epochs=5. Repeatable."),
    ] = None,
    device: Annotated[
        Literal["auto", "cpu", "cuda"], typer.Option(help="auto takes CUDA if there is one.")
    ] = "auto",
    skip_damaged: Annotated[
        bool, typer.Option("--skip-damaged", help="Name damaged files and go on without them.")
    ] = False,
    replace: Annotated[
        bool, typer.Option("--replace", help="Write over a finished run in --out.")
    ] = False,
) -> None:
    """Train a recogniser or a detector. After a kill, the same command goes on."""
    from standwatch.configs.strict import merged, validate

    with training_extra():
        from standwatch.training import trainer
        from standwatch.training.detector.trainer import DetectorRecipe, train_detector
        from standwatch.training.recipe import load_recipe, recipe_values

    changes = _changes(settings or [])
    values = merged(recipe_values(recipe), changes)
    if start_from and not start_from.is_file():
        shipped = {path.stem: path for path in configs.SHIPPED.glob("models/*.safetensors")}
        start_from = shipped.get(str(start_from), start_from)
    how: dict[str, Any] = {"start_from": start_from, "device": device, "skip_damaged": skip_damaged}
    how["replace"] = replace
    if "detector" in values:
        metrics = train_detector(validate(DetectorRecipe, values, recipe), data, out, **how)
        result = f"mAP50 {metrics['map50']:.1%}"
    else:
        metrics = trainer.train(load_recipe(recipe, changes), data, out, **how)
        # Where an action is rare, a network that never says it still has a high accuracy.
        recall = fmean(each["macro_recall"] for each in metrics.get("folds", [metrics]))
        result = f"accuracy {metrics['accuracy']:.1%} and mean recall {recall:.1%}"
    typer.echo(f"{result} on {metrics['scored_on']}; results in {out}")


def _changes(settings: list[str]) -> dict[str, Any]:
    import yaml

    from standwatch.configs import yaml_text
    from standwatch.configs.strict import merged

    changes: dict[str, Any] = {}
    for setting in settings:
        try:
            keys, text = setting.split("=", 1)
            change = yaml_text.parse(text)
        except (ValueError, yaml.YAMLError) as error:
            raise UsageError(f"--set {setting}: write KEY=VALUE, as in seed=1") from error
        for key in reversed(keys.split(".")):
            change = {key: change}
        changes = merged(changes, change)
    return changes
