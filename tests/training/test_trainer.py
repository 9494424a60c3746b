import json
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch

from standwatch.configs.strict import merged, validate
from standwatch.errors import StandwatchError, UsageError
from standwatch.risk.layouts import COCO17, KINECT20, convert
from standwatch.training.checkpoint import load_checkpoint
from standwatch.training.fitting import Schedule, loss_of
from standwatch.training.labels import with_header
from standwatch.training.recipe import Recipe
from standwatch.training.splits import SplitSettings
from standwatch.training.trainer import CHECKPOINT, METRICS, STATE, train
from tests.training.stick_figures import TINY, acted, clips, saved

SHAKEN = {"augment": {"mirror": 0.5, "noise": 0.01, "jitter": 1}, "network": {"dropout": 0.2}}
ONE_EPOCH = {"schedule": {"epochs": 1}}


def recipe(**changes):
    return validate(Recipe, merged(TINY, changes), "recipe")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return saved(clips(), tmp_path_factory.mktemp("clips"))


@pytest.fixture(scope="module")
def trained(folder, tmp_path_factory):
    out = tmp_path_factory.mktemp("trained")
    train(recipe(**SHAKEN), folder, out)
    return out


def test_it_learns_and_writes_a_checkpoint_and_its_metrics(trained):
    metrics = json.loads((trained / METRICS).read_text())
    assert (metrics["accuracy"], metrics["scored_on"], metrics["samples"]) == (1, "test", 6)
    assert metrics["recordings"] == {"train": 18, "validation": 6, "test": 6}
    assert metrics["kept_epoch"] == 1 + np.argmin(metrics["curves"]["validation_loss"])
    checkpoint = load_checkpoint(trained / CHECKPOINT)
    assert checkpoint.classes == ("squat", "stand", "wave")
    assert (checkpoint.window.seconds, checkpoint.input_shape) == (2, (3, 8, 17))
    assert not (trained / STATE).exists()


@pytest.mark.parametrize("seed", [0, 1])
def test_the_seed_decides_the_weights(folder, trained, tmp_path, seed):
    train(recipe(**SHAKEN, seed=seed), folder, tmp_path)
    same = (tmp_path / CHECKPOINT).read_bytes() == (trained / CHECKPOINT).read_bytes()
    assert same == (seed == 0)


def test_the_test_recordings_have_no_say_in_the_weights(folder, tmp_path):
    changed = clips() | {"wave-0.npz": with_header(acted("wave", seed=99), group="person0")}
    plan = recipe(split={"test": {"group": ["person0"]}}, schedule={"epochs": 3})
    for name, data in {"a": folder, "b": saved(changed, tmp_path / "changed")}.items():
        train(plan, data, tmp_path / name)
    assert (tmp_path / "a" / CHECKPOINT).read_bytes() == (tmp_path / "b" / CHECKPOINT).read_bytes()


KILLED_AFTER_THREE_EPOCHS = """
import os, signal, sys
from pathlib import Path
import torch
from standwatch.training.recipe import Recipe
from standwatch.training.trainer import train

class Killer:
    def write(self, text):
        if "epoch 3/" in text:
            os.kill(os.getpid(), signal.SIGKILL)
    def flush(self): ...

torch.set_num_threads(int(sys.argv[4]))  # they set the order of every sum
sys.stderr = Killer()
train(Recipe.model_validate_json(sys.argv[1]), Path(sys.argv[2]), Path(sys.argv[3]))
"""


def test_after_a_kill_it_ends_as_if_never_stopped(folder, tmp_path, capsys):
    plan = recipe(**SHAKEN, schedule={"epochs": 6, "average": 0.7})
    out, whole = tmp_path / "killed", tmp_path / "whole"
    arguments = [plan.model_dump_json(), folder, out, str(torch.get_num_threads())]
    killed = subprocess.run([sys.executable, "-c", KILLED_AFTER_THREE_EPOCHS, *arguments])
    assert killed.returncode == -9
    assert not (out / CHECKPOINT).exists()

    with pytest.raises(UsageError, match="unfinished run with another recipe or other data"):
        train(recipe(), folder, out)
    metrics = train(plan, folder, out)
    assert capsys.readouterr().err.startswith("epoch 4/6")
    assert metrics == train(plan, folder, whole)
    assert (out / CHECKPOINT).read_bytes() == (whole / CHECKPOINT).read_bytes()


def test_a_run_that_stopped_after_a_whole_fold_goes_on(folder, tmp_path):
    plan = Recipe(**merged(TINY, ONE_EPOCH) | {"split": {"folds": 2, "validation": 0}})
    (in_the_way := tmp_path / "fold-2").touch()
    with pytest.raises(UsageError, match="fold-2: File exists"):
        train(plan, folder, tmp_path)
    assert (tmp_path / "fold-1" / CHECKPOINT).exists()
    in_the_way.unlink()
    assert len(train(plan, folder, tmp_path)["folds"]) == 2
    with pytest.raises(UsageError, match="holds a finished run"):
        train(recipe(), folder, tmp_path)


def test_fine_tuning_starts_from_the_backbone_and_the_classes_that_it_knows(trained, tmp_path):
    data = saved(clips(("wave", "shrug")), tmp_path / "data")
    frozen = Recipe(schedule=Schedule(epochs=1, learning_rate=1e-9))
    train(frozen, data, tmp_path, start_from=trained / CHECKPOINT)
    old, new = (load_checkpoint(out / CHECKPOINT) for out in (trained, tmp_path))
    assert (new.classes, new.window) == (("shrug", "wave"), old.window)
    torch.testing.assert_close(
        list(new.network.backbone.parameters()), list(old.network.backbone.parameters())
    )
    torch.testing.assert_close(new.network.classifier.weight[1], old.network.classifier.weight[2])


def test_fine_tuning_refuses_another_network_or_to_replace_its_start(folder, trained, tmp_path):
    start = trained / CHECKPOINT
    with pytest.raises(UsageError, match="network differs from the checkpoint's"):
        train(recipe(network={"widths": [8]}), folder, tmp_path, start_from=start)
    with pytest.raises(UsageError, match="would be replaced"):
        train(recipe(), folder, trained, start_from=start, replace=True)
    folded = recipe().model_copy(update={"split": SplitSettings(folds=2)})
    (tmp_path / "fold-2").mkdir()
    shutil.copy(start, a_fold := tmp_path / "fold-2" / CHECKPOINT)
    with pytest.raises(UsageError, match="would be replaced"):
        train(folded, folder, tmp_path, start_from=a_fold)


def test_overlapping_labels_are_learned_apart(tmp_path):
    actions = {"wave": (2, 6), "squat": (4, 8)}
    data = saved({f"{n}.npz": acted(actions, n, 10) for n in range(5)}, tmp_path / "data")
    sampling = {"kind": "windows", "seconds": 0.4, "frames": 4, "per_track": 32}
    metrics = train(recipe(sampling=sampling, schedule={"epochs": 6}), data, tmp_path)
    assert load_checkpoint(tmp_path / CHECKPOINT).multi_label
    assert metrics["accuracy"] > 0.9
    with pytest.raises(UsageError, match="squat and wave overlap; set multi_label: true"):
        train(recipe(sampling=sampling, multi_label=False), data, tmp_path / "softmax")


def test_an_unknown_target_gives_no_gradient():
    logits = torch.ones(1, 3, requires_grad=True)
    loss_of(logits, torch.tensor([[1, -1, 0]]), multi_label=True).backward()
    assert logits.grad.sign().tolist() == [[-1, 0, 1]]


def test_each_fold_has_a_checkpoint_and_the_accuracy_is_their_mean(folder, tmp_path):
    plan = Recipe(**merged(TINY, ONE_EPOCH) | {"split": {"folds": 3, "validation": 0}})
    metrics = train(plan, folder, tmp_path)
    folds = [json.loads((tmp_path / f"fold-{n}" / METRICS).read_text()) for n in (1, 2, 3)]
    assert sum(fold["samples"] for fold in folds) == 30
    assert metrics["accuracy"] == pytest.approx(np.mean([fold["accuracy"] for fold in folds]))
    assert len({path.read_bytes() for path in tmp_path.glob(f"fold-*/{CHECKPOINT}")}) == 3


@pytest.mark.parametrize(
    ("changes", "classes", "samples"),
    [
        ({"merge": {"move": ["wave", "squat"]}}, ["move", "stand"], 6),
        ({"classes": ["wave", "stand"]}, ["wave", "stand"], 4),
        ({"label_by": "camera"}, ["a", "b"], 6),
    ],
)
def test_a_recipe_chooses_its_classes(folder, tmp_path, changes, classes, samples):
    metrics = train(recipe(**ONE_EPOCH, **changes), folder, tmp_path)
    assert (list(metrics["classes"]), metrics["samples"]) == (classes, samples)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"classes": ["stand", "waves"]}, "class 'waves' has no samples; did you mean 'wave'"),
        ({"merge": {"move": ["jump"]}}, "class 'jump' has no samples"),
        ({"label_by": "camra"}, "has no tag 'camra'; did you mean 'camera'"),
        ({"classes": ["wave"]}, "'wave' is the only class"),
        ({"split": {"test": {"camera": ["a"]}}}, r"group 'person\d' is in both train and test"),
        ({"sampling": {"kind": "windows"}}, "set sampling.seconds"),
        ({"schedule": {"learning_rate": 1e30}}, "lower schedule.learning_rate"),
    ],
)
def test_a_recipe_that_does_not_fit_the_data_says_why(folder, tmp_path, changes, message):
    with pytest.raises(StandwatchError, match=message):
        train(recipe(**changes), folder, tmp_path)
    assert not (tmp_path / CHECKPOINT).exists()


def test_a_class_that_is_only_in_the_test_is_an_error(tmp_path):
    data = saved(clips() | {"rare.npz": acted("shrug", group="guest")}, tmp_path / "data")
    with pytest.raises(UsageError, match="class 'shrug' has no samples to train on"):
        train(recipe(split={"test": {"group": ["guest"]}}), data, tmp_path)


def test_a_wrong_layout_is_an_error(tmp_path):
    other = acted("wave", layout="kinect20")
    other = replace(other, joints=convert(other.joints, COCO17, KINECT20))
    data = saved(clips() | {"z.npz": other}, tmp_path / "data")
    with pytest.raises(UsageError, match=r"z.npz has 2D kinect20 skeletons, .* takes 2D coco17"):
        train(recipe(), data, tmp_path)


def test_a_damaged_sample_is_named_and_skipped_only_on_request(tmp_path, caplog):
    data = saved(clips(), tmp_path / "data")
    cut = data / "wave-3.npz"
    cut.write_bytes(cut.read_bytes()[:500])
    with pytest.raises(StandwatchError, match=r"wave-3.npz is not a whole .* --skip-damaged"):
        train(recipe(), data, tmp_path)
    metrics = train(recipe(**ONE_EPOCH), data, tmp_path, skip_damaged=True)
    assert sum(metrics["recordings"].values()) == 29
    assert "wave-3.npz" in caplog.text


def test_a_damaged_checkpoint_or_state_is_named(folder, trained, tmp_path):
    for name in (CHECKPOINT, STATE):
        (tmp_path / name).write_bytes((trained / CHECKPOINT).read_bytes()[:-9])
    with pytest.raises(UsageError, match="damaged or is not a standwatch checkpoint"):
        load_checkpoint(tmp_path / CHECKPOINT)
    with pytest.raises(UsageError, match=f"{STATE} is damaged"):
        train(recipe(), folder, tmp_path)


def test_the_rate_warms_up_then_falls():
    stepped = Schedule(epochs=10, learning_rate=1, warmup=0.1, drops=(5, 8))
    assert [stepped.rate(at) for at in (0.05, 0.4, 0.6, 0.9)] == pytest.approx([0.5, 1, 0.1, 0.01])
    assert Schedule(learning_rate=1).rate(0.5) == pytest.approx(0.5)
