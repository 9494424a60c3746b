"""A recipe and a folder of data become a checkpoint and its metrics."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np
import torch

from standwatch.configs.strict import suggest
from standwatch.engines.cache import atomic
from standwatch.engines.manifest import Window
from standwatch.errors import UsageError
from standwatch.training import rehearsal
from standwatch.training.checkpoint import Blueprint, Checkpoint, load_checkpoint
from standwatch.training.datasets import Dataset, read_dataset, root_of
from standwatch.training.fitting import Device, Fitting, device_named, score
from standwatch.training.labels import relabelled
from standwatch.training.networks import cost
from standwatch.training.networks.network import Network
from standwatch.training.platt_scaling import calibrate
from standwatch.training.recipe import Recipe
from standwatch.training.samples import Samples, Sampling, clip_spans, samples_of
from standwatch.training.splits import Split, TrainedOn, fingerprint, split
from standwatch.training.usage import protect, writing_into

CHECKPOINT, METRICS, STATE = "model.safetensors", "metrics.json", "unfinished.pt"
DETECTOR_WEIGHTS = "model.pt"
_FRAMES = 30


def train(
    recipe: Recipe,
    data: Path,
    out: Path,
    *,
    start_from: Path | None = None,
    device: Device = "auto",
    skip_damaged: bool = False,
    replace: bool = False,
) -> dict[str, Any]:
    """Writes CHECKPOINT and METRICS into `out`, or into a folder there for each fold."""
    processor = device_named(device)
    start = load_checkpoint(start_from) if start_from else None
    dataset = read_dataset(data, skip_damaged)
    if recipe.label_by:
        dataset = relabelled(dataset, recipe.label_by, {})
    _require_labels([name for names in recipe.merge.values() for name in names], dataset)
    if recipe.merge:
        dataset = relabelled(dataset, None, recipe.merge)
    if recipe.rehearse:
        recipe = rehearsal.checked(recipe, start)
    blueprint = _blueprint(recipe, dataset, start)
    splits = split(dataset, recipe.split, recipe.seed)
    folders = [out / f"fold-{n + 1}" for n in range(len(splits))] if recipe.split.folds else [out]
    protect([start_from], [folder / CHECKPOINT for folder in folders])
    if not replace:
        refuse_finished(out)
    results = [
        _train_one(recipe, blueprint, parts, root_of(data), folder, start, processor)
        for parts, folder in zip(splits, folders, strict=True)
    ]
    metrics = results[0]
    if recipe.split.folds:
        accuracies = [result["accuracy"] for result in results]
        metrics = {
            "format": 1,
            "accuracy": float(np.mean(accuracies)),
            "accuracy_deviation": float(np.std(accuracies, ddof=1)),
            "scored_on": "folds",
            "folds": results,
        }
        write_metrics(metrics, out)
    for folder in folders:  # only now, so that a kill does not cost the finished folds
        (folder / STATE).unlink()
    return metrics


def refuse_finished(out: Path) -> None:
    """A run of any kind, as they all write METRICS."""
    checkpoints = [*out.glob(CHECKPOINT), *out.glob(f"fold-*/{CHECKPOINT}")]
    finished = [each for each in checkpoints if not each.with_name(STATE).exists()]
    if finished or (out / DETECTOR_WEIGHTS).exists():
        raise UsageError(f"{out} holds a finished run; choose another --out, or add --replace")


def _require_labels(names: list[str], dataset: Dataset) -> list[str]:
    """Every label in the data, which must include `names`."""
    labelled = sorted({label.name for each in dataset.values() for label in each.header.labels})
    if not labelled:
        raise UsageError("no recording has a label; label some, then train")
    for name in names:
        if name not in labelled:
            raise UsageError(f"class '{name}' has no samples; {suggest(name, labelled)}")
    return labelled


def _blueprint(recipe: Recipe, dataset: Dataset, start: Checkpoint | None) -> Blueprint:
    network = recipe.network or (start and start.blueprint.network)
    if not network:
        raise UsageError("the recipe names no network; add one, or fine-tune with --from")
    sampling, first = recipe.sampling, next(iter(dataset.values()))
    taught = () if recipe.rehearse else recipe.classes or ()
    labelled = _require_labels([*taught, *sampling.oversample], dataset)
    multi_label = sampling.kind == "windows" if recipe.multi_label is None else recipe.multi_label
    classes = recipe.classes or tuple(labelled)
    if len(classes) == 1 and not multi_label:
        raise UsageError(f"'{classes[0]}' is the only class; add another, or set multi_label: true")
    return Blueprint(
        network=network,
        classes=classes,
        multi_label=multi_label,
        layout=start.layout if start else first.header.layout,
        coordinates=start.blueprint.coordinates if start else first.joints.shape[-1] - 1,
        window=_window(sampling, dataset, start),
    )


def _window(sampling: Sampling, dataset: Dataset, start: Checkpoint | None) -> Window:
    seconds = sampling.seconds or (start.window.seconds if start else None)
    if not seconds and sampling.kind == "windows":
        raise UsageError("windows need a length; set sampling.seconds")
    if not seconds:
        lengths = [end - begin for each in dataset.values() for _, begin, end in clip_spans(each)]
        seconds = round(float(np.median(lengths or [0])), 2)
    if not seconds:
        raise UsageError("most clips have one frame or none; check the labels' start and end")
    frames = sampling.frames or (start.window.frames if start else _FRAMES)
    return Window(seconds=seconds, frames=frames)


def _train_one(
    recipe: Recipe,
    blueprint: Blueprint,
    parts: Split,
    root: Path,
    out: Path,
    start: Checkpoint | None,
    device: torch.device,
) -> dict[str, Any]:
    samples = {
        part: samples_of(dataset, blueprint, recipe.sampling, root)
        for part, dataset in vars(parts).items()
        if dataset
    }
    training, teacher = samples["train"], None
    if start and recipe.rehearse:
        rehearsal.score_lessons_only(samples)
        simulated = rehearsal.recordings(recipe.rehearse, blueprint.classes, recipe.seed)
        training = samples_of(parts.train | simulated, blueprint, recipe.sampling, root)
        teacher = start.network
    else:
        _require_samples(samples)
    if recipe.calibrate and not (blueprint.multi_label and "validation" in samples):
        raise UsageError("`calibrate` needs multi_label: true and a split.validation above 0")
    torch.manual_seed(recipe.seed)
    network = blueprint.build()
    if start:
        _inherit(network, blueprint.classes, start)
    else:
        network.backbone.load_pretrained()
    with writing_into(out):
        history = Fitting(network, recipe.schedule, recipe.augment, device, teacher).run(
            training,
            samples.get("validation"),
            recipe.seed,
            out / STATE,
            _identity(recipe, parts, start),
        )
        if recipe.calibrate:
            calibrate(network, samples["validation"], recipe.schedule.batch_size)
        Checkpoint(blueprint, network).save(out / CHECKPOINT)
        TrainedOn.of(parts).write_into(out)
    held_out: list[str] = [part for part in ("test", "validation") if part in samples] or ["train"]
    scores = {part: score(network, samples[part], recipe.schedule.batch_size) for part in held_out}
    metrics = {
        "format": 1,
        **scores.pop(held_out[0]),
        "scored_on": held_out[0],
        **scores,
        "parameters": cost.parameters(network),
        "gflops": cost.gflops(network, blueprint.input_shape),
        "recordings": {part: len(dataset) for part, dataset in vars(parts).items()},
        "labels_with_nobody": {part: len(each.unseen) for part, each in samples.items()},
        "kept_epoch": history.kept_epoch,
        "curves": {name: [each[name] for each in history.curves] for name in history.curves[0]},
        "recipe": recipe.model_dump(mode="json"),
    }
    write_metrics(metrics, out)
    return metrics


def _require_samples(samples: dict[str, Samples]) -> None:
    training = samples["train"]
    for name, targets in zip(training.blueprint.classes, training.targets.T, strict=True):
        if not (targets == 1).any():
            raise UsageError(
                f"class '{name}' has no samples to train on; add recordings of it, "
                "change the split, or leave it out of `classes`"
            )
    for part, each in samples.items():
        if not len(each.scored):
            raise UsageError(f"the {part} recordings hold no sample of a class; change the split")


def _inherit(network: Network, classes: tuple[str, ...], start: Checkpoint) -> None:
    """Takes the backbone, and the outputs of the classes that the checkpoint knows by name."""
    old, new = start.network.classifier, network.classifier
    try:
        network.backbone.load_state_dict(start.network.backbone.state_dict())
    except RuntimeError as error:
        raise UsageError(
            "the recipe's network differs from the checkpoint's; remove `network` from the recipe "
            f"and set sampling.frames to {start.window.frames}"
        ) from error
    if old.in_features != new.in_features:
        raise UsageError(f"the checkpoint needs sampling.frames: {start.window.frames}")
    with torch.no_grad():
        for row, name in enumerate(classes):
            if name in start.classes:
                known = start.classes.index(name)
                new.weight[row], new.bias[row] = old.weight[known], old.bias[known]


def _identity(recipe: Recipe, parts: Split, start: Checkpoint | None) -> str:
    """A digest of all that a resumed run must share with the killed one."""
    digest = hashlib.sha256(recipe.model_dump_json().encode())
    for name, recording in (parts.train | parts.validation).items():
        header = recording.header.model_dump_json()
        digest.update(f"{name}{header}{fingerprint(recording)}".encode())
    for tensor in start.network.parameters() if start else ():
        digest.update(tensor.detach().numpy().tobytes())
    return digest.hexdigest()


def write_metrics(metrics: dict[str, Any], out: Path) -> None:
    with writing_into(out), atomic(out / METRICS) as scratch:
        scratch.write_text(json.dumps(metrics, indent=2) + "\n")
