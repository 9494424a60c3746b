"""The paper's equations 4 to 6, on one person's cues or on columns of them."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from standwatch.configs.strict import Strict
from standwatch.risk.rules.distraction.cues import Cues, Value

Kind = Literal["phone", "smoking"]
Share = Annotated[float, Field(ge=0, le=1)]
Inner = Annotated[float, Field(gt=0, lt=1)]


class Weights(Strict):
    """By default a plain call can alert with no phone in sight, and a phone alone cannot."""

    object: Share = 0.3  # alpha
    action: Share = 0.6  # beta
    other_action: Share = 0.1  # gamma: a call and a cigarette are mistaken for each other
    threshold: Inner = 0.4  # phi
    # The detector's score that counts as even odds. Detectors doubt what a hand half hides.
    even_score: Inner = 0.25

    def calibrated(self, score: Any) -> Any:
        likely = score * (1 - self.even_score)
        return likely / (likely + (1 - score) * self.even_score)


class SmokingWeights(Weights):
    """By default a cigarette can alert alone, and the action cannot: eating looks the same."""

    object: Share = 0.6
    action: Share = 0.3


class Fusion(Strict):
    phone: Weights = Weights()
    smoking: SmokingWeights = SmokingWeights()
    controls: Inner = 0.5  # tau
    # What a hand that is measured at the ear counts for, beside the recogniser's word for a call.
    geometry: Share = 1
    # What is taken off a call whose hand may only prop up the chin. Its phone must then be seen.
    chin: Share = 0.5
    # What looking at a phone counts for beside a call. A skeleton reads a book the same way.
    in_hand: Share = 0.5

    def weights(self, kind: Kind) -> Weights:
        return self.phone if kind == "phone" else self.smoking

    def call(self, cues: Cues[Value]) -> Value:
        """Either witness will do: each misses calls that the other sees."""
        return 1 - (1 - cues.phone_ear) * (1 - self.geometry * cues.hand_at_ear)

    def terms(self, kind: Kind, cues: Cues[Value]) -> np.ndarray:
        """What alpha, beta and gamma weigh, along the first axis."""
        call = self.call(cues) * (1 - self.chin * cues.may_prop_chin)
        phoning = np.maximum(call, self.in_hand * cues.phone_hand)
        if kind == "phone":
            seen = cues.phone_coverage * self.phone.calibrated(cues.phone_confidence)
            return np.array([seen, phoning, cues.smoking])
        seen = cues.cigarette_coverage * self.smoking.calibrated(cues.cigarette_confidence)
        return np.array([np.maximum(seen, cues.hand_to_mouth), cues.smoking, phoning])

    def score(self, kind: Kind, cues: Cues[Value]) -> Any:
        """M. It is rounded so that weights which add up to the threshold never pass it."""
        own = self.weights(kind)
        total = np.array([own.object, own.action, own.other_action]) @ self.terms(kind, cues)
        return np.minimum(total, 1).round(9)

    def says(self, kind: Kind, cues: Cues[Value]) -> Any:
        return self.score(kind, cues) > self.weights(kind).threshold

    def at_controls(self, cues: Cues[Value]) -> Any:
        """The paper prints "under tau" in all four branches. Its driving ones need "at least"."""
        return (cues.controls >= self.controls) | (cues.controls_zone > 0.5)


_PAPERS = {"object": 0.55, "action": 0.25, "other_action": 0.2, "threshold": 0.7, "even_score": 0.5}
PAPER = Fusion(
    phone=Weights(**_PAPERS),
    smoking=SmokingWeights(**_PAPERS),
    controls=0.7,
    geometry=0,
    chin=0,
    in_hand=1,
)
