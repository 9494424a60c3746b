"""A recipe: all that decides a training run, apart from its data."""

from pathlib import Path
from typing import Any

from pydantic import ConfigDict, Field, NonNegativeInt, field_validator

from standwatch import configs
from standwatch.configs.strict import Strict, merged, read_yaml, suggest, validate
from standwatch.errors import UsageError
from standwatch.training.augment import Augment
from standwatch.training.fitting import Schedule
from standwatch.training.networks.catalogue import AnyNetwork
from standwatch.training.samples import Sampling
from standwatch.training.splits import SplitSettings

SHIPPED = configs.SHIPPED / "training"


class Recipe(Strict):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    # Left out when fine-tuning, since the checkpoint says which it is.
    network: AnyNetwork | None = None
    # The classes are the values of this tag, such as CML's `category`, in place of the labels.
    label_by: str | None = None
    # Labels that count as one class, as in {fighting: [punch, kick]}.
    merge: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    # In the order of the network's outputs; by default every label in the data, sorted.
    classes: tuple[str, ...] | None = Field(default=None, min_length=1)
    # Independent sigmoids, where labels may overlap or be absent. The default for windows.
    multi_label: bool | None = None
    # Rescale each sigmoid on the validation samples, which undoes what oversampling does to it.
    calibrate: bool = False
    # Fine-tune without forgetting. The checkpoint keeps its classes, and its own answers are the
    # targets wherever no label is certain, and on this many simulated motions.
    rehearse: NonNegativeInt = 0
    sampling: Sampling = Sampling()
    augment: Augment = Augment()
    split: SplitSettings = SplitSettings()
    schedule: Schedule = Schedule()
    seed: NonNegativeInt = 0

    @field_validator("classes")
    @classmethod
    def _each_once(cls, classes: tuple[str, ...] | None) -> tuple[str, ...] | None:
        if classes and len(set(classes)) < len(classes):
            raise ValueError("a class is listed twice")
        return classes


def load_recipe(name: str | Path, changes: dict[str, Any] | None = None) -> Recipe:
    return validate(Recipe, merged(recipe_values(name), changes or {}), name)


def recipe_values(name: str | Path, within: tuple[Path, ...] = ()) -> dict[str, Any]:
    """From a YAML file or by a shipped recipe's name, laid over the recipe that it `extends`."""
    shipped = {path.stem: path for path in sorted(SHIPPED.glob("*.yaml"))}
    path = within[-1].parent / name if within else Path(name)
    if not path.is_file():
        if str(name) not in shipped:
            hint = suggest(path.stem, list(shipped))
            raise UsageError(f"{name} is neither a file nor a shipped recipe; {hint}")
        path = shipped[str(name)]
    if path.resolve() in within:
        raise UsageError(f"{path} extends itself; name another recipe in `extends`")
    values = read_yaml(path)
    base = values.pop("extends", None)
    return merged(recipe_values(str(base), (*within, path.resolve())), values) if base else values
