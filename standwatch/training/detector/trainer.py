"""Ultralytics' trainer, kept offline and away from the user's own files."""

import hashlib
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from standwatch.configs.strict import Strict
from standwatch.engines import catalogue
from standwatch.engines.cache import atomic, cache_folder, sha256
from standwatch.errors import UsageError
from standwatch.training.detector.images import Labelled, class_names, read_images, split_images
from standwatch.training.fitting import Device, device_named
from standwatch.training.progress import progress_bar
from standwatch.training.trainer import DETECTOR_WEIGHTS, refuse_finished, write_metrics
from standwatch.training.usage import protect, training_extra, writing_into

STATE = "unfinished"


class DetectorSettings(Strict):
    size: int = Field(default=640, ge=64, multiple_of=32)  # of an image's long side
    epochs: PositiveInt = 100
    batch_size: PositiveInt = 16
    learning_rate: PositiveFloat = 0.001
    frozen: NonNegativeInt = 0  # layers, from the first; the backbone has 11
    test: float = Field(default=0.2, gt=0, lt=1)  # the share of the folders that is held out


class DetectorRecipe(Strict):
    detector: DetectorSettings
    seed: NonNegativeInt = 0


def train_detector(
    recipe: DetectorRecipe,
    data: Path,
    out: Path,
    *,
    start_from: Path | None = None,
    device: Device = "auto",
    skip_damaged: bool = False,
    replace: bool = False,
) -> dict[str, Any]:
    """Writes DETECTOR_WEIGHTS and metrics.json. It keeps the last epoch: the test picks nothing."""
    processor, names = device_named(device), class_names(data)
    images = read_images(data, len(names), skip_damaged)
    parts = split_images(images, names, recipe.detector.test, recipe.seed)
    start = start_from or catalogue.fetch(catalogue.YOLO11N_POSE)
    protect([start], [out / DETECTOR_WEIGHTS])
    if not replace:
        refuse_finished(out)
    network = _load(start)
    everything = [(each.digest, each.boxes.tolist()) for each in images.values()]
    identity = hashlib.sha256(repr((recipe, names, everything, sha256(start))).encode()).hexdigest()
    run = out.resolve() / f".{STATE}-{identity[:16]}"  # the same command finds it after a kill
    with writing_into(out):
        trainer = _trainer(recipe, _staged(parts, names, run), run, processor.type)
        if not trainer.resume:
            # A pose network gives its backbone and its boxes to the detector of its size.
            *body, (sources, repeats, head, _) = network.yaml["head"]
            plan = {**network.yaml, "head": [*body, [sources, repeats, "Detect", ["nc"]]]}
            trainer.model = trainer.get_model(
                network.yaml if head == "Detect" else plan, network, False
            )
        _run(trainer)
        trainer.validator(model=trainer.last)
        boxes = trainer.validator.metrics.box
        metrics = {
            "format": 1,
            "scored_on": "test",
            "map50": float(boxes.map50),
            "map50_95": float(boxes.map),
            "classes": {
                names[number]: dict(
                    zip(
                        ("precision", "recall", "ap50"),
                        map(float, boxes.class_result(row)),
                        strict=False,
                    )
                )
                for row, number in enumerate(boxes.ap_class_index)
            },
            "images": {"train": len(parts["train"]), "test": len(parts["val"])},
            "recipe": recipe.model_dump(mode="json"),
        }
        with atomic(out / DETECTOR_WEIGHTS) as scratch:
            shutil.copyfile(trainer.last, scratch)
        write_metrics(metrics, out)
        shutil.rmtree(run)
    return metrics


def _stay_offline() -> None:
    """Ultralytics reads these as it is imported."""
    folder = cache_folder("ultralytics")
    os.environ.update(
        ULTRALYTICS_SAFE_LOAD="true",
        YOLO_AUTOINSTALL="false",
        YOLO_CONFIG_DIR=str(folder),
        YOLO_OFFLINE="true",
        YOLO_VERBOSE="false",
    )
    with training_extra("yolo"):
        from ultralytics.utils import USER_CONFIG_DIR

    # It would download these even when offline, for plots that are never drawn.
    for font in ("Arial.ttf", "Arial.Unicode.ttf"):
        (USER_CONFIG_DIR / font).touch()


def _load(weights: Path) -> Any:
    _stay_offline()
    from ultralytics.nn.tasks import torch_safe_load

    try:
        # Under a plain name, since Ultralytics tidies names and downloads what it cannot find.
        with tempfile.NamedTemporaryFile(suffix=".pt") as copy:
            shutil.copyfile(weights, copy.name)
            contents, _ = torch_safe_load(copy.name, safe_only=True)
        return (contents.get("ema") or contents["model"]).float()
    except Exception as error:  # unpickling a damaged file can raise anything
        raise UsageError(
            f"{weights} is missing, damaged or holds code; give YOLO weights"
        ) from error


def _staged(parts: dict[str, list[Labelled]], names: list[str], run: Path) -> Path:
    """Copies, as Ultralytics rewrites images that it finds odd and leaves caches beside them."""
    for part, images in parts.items():
        for kind in ("images", "labels"):
            (run / kind / part).mkdir(parents=True, exist_ok=True)
        for number, each in enumerate(images):
            shutil.copyfile(each.image, run / "images" / part / f"{number}{each.image.suffix}")
            np.savetxt(run / "labels" / part / f"{number}.txt", each.boxes, "%g")
    description = {"names": names, **{part: f"images/{part}" for part in parts}}
    (run / "data.yaml").write_text(yaml.safe_dump(description))
    return run / "data.yaml"


def _trainer(recipe: DetectorRecipe, data: Path, run: Path, device: str) -> Any:
    from ultralytics.models.yolo.detect import DetectionTrainer

    settings, last = recipe.detector, run / "weights" / "last.pt"
    return DetectionTrainer(
        overrides={
            "model": str(last) if last.exists() else "yolo11n.yaml",
            "resume": last.exists() and str(last),
            "data": str(data),
            "project": str(run.parent),
            "name": run.name,
            "exist_ok": True,
            "imgsz": settings.size,
            "epochs": settings.epochs,
            "batch": settings.batch_size,
            "nbs": settings.batch_size,  # a step for each batch
            "optimizer": "AdamW",
            "lr0": settings.learning_rate,
            "warmup_bias_lr": 0.0,
            "freeze": settings.frozen,
            "seed": recipe.seed,
            "device": "0" if device == "cuda" else "cpu",
            "amp": False,  # its check downloads a model
            "val": False,
            "plots": False,
        }
    )


def _run(trainer: Any) -> None:
    with progress_bar() as bar:
        task = bar.add_task("Training", total=trainer.epochs)

        def report(_: object) -> None:
            bar.update(task, completed=trainer.epoch + 1)
            bar.console.print(f"epoch {trainer.epoch + 1}/{trainer.epochs}")

        trainer.add_callback("on_model_save", report)
        try:
            trainer.train()
        except AssertionError as error:  # as when it was killed after its last epoch
            raise UsageError(
                f"cannot go on from {trainer.last} ({str(error).partition(chr(10))[0]}); "
                f"use those weights, or delete {trainer.save_dir} to start again"
            ) from error
