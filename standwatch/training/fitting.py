"""The loop that fits a network to batches, and can go on after a kill."""

import logging
import math
import pickle
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
from pydantic import Field, PositiveFloat, PositiveInt
from torch import Tensor, nn

from standwatch.configs.strict import Strict
from standwatch.engines.cache import atomic
from standwatch.errors import StandwatchError, UsageError
from standwatch.training.augment import Augment, Spread
from standwatch.training.clip_metrics import clip_metrics
from standwatch.training.progress import progress_bar
from standwatch.training.samples import UNKNOWN, Batch, Samples

log = logging.getLogger(__name__)

Device = Literal["auto", "cpu", "cuda"]
_NORMS = nn.BatchNorm1d, nn.BatchNorm2d


class Schedule(Strict):
    epochs: PositiveInt = 40
    batch_size: int = Field(default=64, ge=1)
    optimiser: Literal["adamw", "adam", "sgd"] = "adamw"
    learning_rate: PositiveFloat = 0.004
    momentum: Spread = 0.9
    weight_decay: float = Field(default=0.05, ge=0)
    warmup: Spread = 0.05  # the share of the run over which the rate rises
    # The epochs after which the rate falls tenfold; without them it falls along a cosine.
    drops: tuple[PositiveInt, ...] | None = None
    label_smoothing: Spread = 0
    average: Spread = 0  # the last share of the run, whose weights are averaged
    # `best` is the epoch with the least validation loss; without validation, the last.
    keep: Literal["best", "last"] = "best"
    mixed_precision: bool = True  # bfloat16, where the hardware has it

    def rate(self, progress: float) -> float:
        """The learning rate, `progress` of the way through the run."""
        rising = min(progress / self.warmup, 1) if self.warmup else 1
        if self.drops is None:
            return self.learning_rate * rising * (1 + math.cos(math.pi * progress)) / 2
        passed = sum(progress * self.epochs > epoch for epoch in self.drops)
        return self.learning_rate * rising * 0.1**passed


def device_named(name: Device) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise UsageError("PyTorch finds no CUDA device; use --device cpu")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


def loss_of(
    logits: Tensor,
    targets: Tensor,
    multi_label: bool,
    smoothing: float = 0,
    earlier: Tensor | None = None,
) -> Tensor:
    """`earlier` are the chances to keep to where a target is unknown."""
    logits = logits.float()
    if not multi_label:
        return nn.functional.cross_entropy(logits, targets.argmax(1), label_smoothing=smoothing)
    wanted = (targets == 1) * (1 - smoothing) + smoothing / 2
    known = (targets != UNKNOWN).float()
    if earlier is not None:
        wanted, known = earlier.lerp(wanted, known), torch.ones_like(known)
    return nn.functional.binary_cross_entropy_with_logits(logits, wanted, known)


@torch.no_grad()
def logits_of(network: nn.Module, batches: Iterable[Batch]) -> Tensor:
    device = next(network.eval().parameters()).device
    logits = [network(torch.from_numpy(inputs).to(device)) for inputs, _ in batches]
    return torch.cat(logits).float().cpu()


def score(network: nn.Module, samples: Samples, batch_size: int = 64) -> dict[str, Any]:
    logits = logits_of(network, samples.scored_batches(batch_size))
    targets, blueprint = samples.targets[samples.scored], samples.blueprint
    loss = float(loss_of(logits, torch.from_numpy(targets), blueprint.multi_label))
    _require_finite(loss)
    scores = logits.sigmoid() if blueprint.multi_label else logits.softmax(dim=1)
    figures = clip_metrics(scores.numpy(), targets, blueprint.classes, blueprint.multi_label)
    return {"loss": loss, **figures}


def _require_finite(loss: float) -> None:
    if not math.isfinite(loss):
        raise StandwatchError("the loss is no longer a number; lower schedule.learning_rate")


@dataclass
class History:
    """What a run has to show so far."""

    curves: list[dict[str, float]] = field(default_factory=list)  # an entry for each epoch
    kept_epoch: int = 0
    kept: dict[str, Tensor] = field(default_factory=dict)
    average: dict[str, Tensor] = field(default_factory=dict)
    averaged_steps: int = 0


class Fitting:
    """Trains `network` in place. It is never shown the test samples."""

    def __init__(
        self,
        network: nn.Module,
        schedule: Schedule,
        augment: Augment,
        device: torch.device,
        teacher: nn.Module | None = None,
    ) -> None:
        self.network, self.schedule, self.augment = network.to(device), schedule, augment
        self.device, self.teacher = device, teacher
        self.optimiser = _optimiser(network, schedule)
        self.history = History()

    def run(
        self, train: Samples, validation: Samples | None, seed: int, state: Path, identity: str
    ) -> History:
        """Saves `state` after each epoch, and goes on from it if it has this run's `identity`."""
        if state.exists():
            self._resume(state, identity)
        epochs, done = self.schedule.epochs, len(self.history.curves)
        steps = train.batches_per_epoch(self.schedule.batch_size)
        with progress_bar() as bar:
            task = bar.add_task("Training", total=epochs * steps, completed=done * steps)
            for epoch in range(done, epochs):
                losses = []
                for loss in self._epoch(train, epoch, np.random.default_rng([seed, epoch])):
                    losses.append(loss)
                    bar.advance(task)
                figures = self._close_epoch(float(torch.stack(losses).mean()), validation)
                saved = self.network.state_dict(), self.optimiser.state_dict(), vars(self.history)
                with atomic(state) as scratch:
                    torch.save((identity, *saved), scratch)
                shown = "  ".join(f"{name} {value:.4f}" for name, value in figures.items())
                bar.console.print(f"epoch {epoch + 1}/{epochs}  {shown}", soft_wrap=True)
        self.network.load_state_dict(self.history.kept)
        self.network.eval()
        return self.history

    def _resume(self, state: Path, identity: str) -> None:
        try:
            saved_identity, weights, moments, history = torch.load(state, "cpu", weights_only=True)
        except (OSError, RuntimeError, ValueError, EOFError, pickle.UnpicklingError) as error:
            raise UsageError(f"{state} is damaged; delete it to start again") from error
        if saved_identity != identity:
            raise UsageError(
                f"{state} is from an unfinished run with another recipe or other data; "
                "delete it, or choose another --out"
            )
        self.network.load_state_dict(weights)
        self.optimiser.load_state_dict(moments)
        self.history = History(**history)
        self.history.average = {k: v.to(self.device) for k, v in self.history.average.items()}
        log.info("going on after epoch %d", len(self.history.curves))

    def _epoch(self, train: Samples, epoch: int, rng: np.random.Generator) -> Iterator[Tensor]:
        schedule, multi_label = self.schedule, train.blueprint.multi_label
        steps = train.batches_per_epoch(schedule.batch_size)
        torch.manual_seed(int(rng.integers(2**63)))
        self.network.train(self.teacher is None)  # a few examples must not redo its statistics
        norms = [each for each in self.network.modules() if isinstance(each, _NORMS)]
        for step, batch in enumerate(train.epoch(schedule.batch_size, self.augment, rng)):
            # A plain mean at first. A short run would otherwise never shed the initial statistics.
            for norm in norms:
                norm.momentum = max(1 / (epoch * steps + step + 1), 0.1)
            progress = (epoch + (step + 0.5) / steps) / schedule.epochs
            for group in self.optimiser.param_groups:
                group["lr"] = schedule.rate(progress)
            inputs, targets = (torch.from_numpy(array).to(self.device) for array in batch)
            with self._precision():
                logits = self.network(inputs)
            earlier = None
            if self.teacher is not None:
                earlier = logits_of(self.teacher, [batch]).sigmoid().to(self.device)
            loss = loss_of(logits, targets, multi_label, schedule.label_smoothing, earlier)
            self.optimiser.zero_grad()
            loss.backward()
            self.optimiser.step()
            if progress > 1 - schedule.average:
                self._add_to_average()
            yield loss.detach()

    def _precision(self) -> AbstractContextManager[Any]:
        native = (
            torch.cuda.is_bf16_supported(including_emulation=False)
            if self.device.type == "cuda"
            else torch.cpu._is_avx512_bf16_supported()
        )
        enabled = self.schedule.mixed_precision and native
        return torch.autocast(self.device.type, torch.bfloat16, enabled)

    def _add_to_average(self) -> None:
        history = self.history
        history.averaged_steps += 1
        for name, tensor in self.network.state_dict().items():
            if name not in history.average:
                history.average[name] = tensor.clone()
            elif tensor.is_floating_point():
                history.average[name].lerp_(tensor, 1 / history.averaged_steps)

    def _close_epoch(self, loss: float, validation: Samples | None) -> dict[str, float]:
        """Scores the weights that the run would end with now, and keeps them if they are due."""
        _require_finite(loss)
        history, figures = self.history, {"loss": loss}
        current = _copy(self.network.state_dict())
        candidate = _copy(history.average) or current
        is_due = True
        if validation:
            self.network.load_state_dict(candidate)
            with self._precision():
                scored = score(self.network, validation, self.schedule.batch_size)
            self.network.load_state_dict(current)
            figures |= {f"validation_{name}": scored[name] for name in ("loss", "accuracy")}
            least = min((past["validation_loss"] for past in history.curves), default=math.inf)
            is_due = self.schedule.keep == "last" or scored["loss"] < least
        history.curves.append(figures)
        if is_due:
            history.kept, history.kept_epoch = candidate, len(history.curves)
        return figures


def _copy(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    return {name: tensor.clone() for name, tensor in weights.items()}


def _optimiser(network: nn.Module, schedule: Schedule) -> torch.optim.Optimizer:
    parameters = list(network.parameters())
    groups = [
        {"params": [p for p in parameters if p.ndim > 1], "weight_decay": schedule.weight_decay},
        {"params": [p for p in parameters if p.ndim <= 1], "weight_decay": 0.0},
    ]
    if schedule.optimiser == "sgd":
        return torch.optim.SGD(groups, momentum=schedule.momentum)
    adam = torch.optim.AdamW if schedule.optimiser == "adamw" else torch.optim.Adam
    return adam(groups, betas=(schedule.momentum, 0.99), fused=True)
