"""Directing a face: what it does when, and the truth about that."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from standwatch.risk.skeleton_file import Label
from standwatch.training.motion.motion import RATE, ease

# What a face can do, each from 0 to 1, as a blend of anny's facial actions. `*` is both sides.
CONTROLS = {
    "lids": {"eyeBlink*": 0.8},
    "jaw": {"jawOpen": 1.15, "mouthLowerDown*": 0.3, "mouthUpperUp*": 0.3},
    "smile": {"mouthSmile*": 1.0, "cheekSquint*": 0.6, "eyeSquint*": 0.5},
    "pucker": {"mouthPucker": 0.6, "mouthFunnel": 0.4},
    "brows": {"browInnerUp": 0.8, "browOuterUp*": 0.8},
    "gaze_down": {"eyeLookDown*": 1.0},
    "gaze_left": {"eyeLookOutLeft": 1.0, "eyeLookInRight": 1.0},  # below 0, to the right
}
EYES_SHUT, YAWN = "eyes_shut", "yawn"


class FaceScript:
    """A face that blinks and glances about. Each call lays something over a stretch of seconds."""

    def __init__(self, rng: np.random.Generator, seconds: float, droop: float = 0.0) -> None:
        """`droop` is how low the open lids hang: about 0.2 for narrow eyes, -0.3 for wide."""
        self._rng = rng
        self.times = np.arange(round(seconds * RATE) + 1) / RATE
        self.labels: list[Label] = []
        self._controls = {name: np.zeros(len(self.times)) for name in CONTROLS}
        self._controls["lids"] += droop
        self._droop = droop
        self._controls["gaze_left"] = 0.25 * self._noise(0.4)
        self._controls["brows"] = np.maximum(0.2 * self._noise(0.8), 0)
        t = rng.uniform(0, 3)
        while t < seconds:
            self._lay("lids", t, t + rng.uniform(0.15, 0.4), 0.07)
            t += 0.6 + rng.exponential(2.8)

    def at(self, t: float) -> dict[str, float]:
        return {name: float(np.interp(t, self.times, row)) for name, row in self._controls.items()}

    def over(self, times: np.ndarray) -> dict[str, np.ndarray]:
        return {name: np.interp(times, self.times, row) for name, row in self._controls.items()}

    def shut_eyes(self, start: float, end: float) -> None:
        self._lay("lids", start, end, 0.3, self._rng.uniform(0.92, 1))
        self.labels.append(Label(name=EYES_SHUT, start=start, end=end))

    def yawn(self, start: float, end: float) -> None:
        """The eyes only narrow, unless they are shut as well."""
        self._lay("jaw", start, end, 0.25 * (end - start), self._rng.uniform(0.7, 1))
        self._lay("lids", start, end, 1, self._rng.uniform(0, 0.35))
        self._lay("brows", start, end, 1, self._rng.uniform(0, 0.7))
        self.labels.append(Label(name=YAWN, start=start, end=end))

    def talk(self, start: float, end: float) -> None:
        syllables = np.clip(0.45 + 0.4 * self._noise(0.05), 0, 1.2)
        self._lay("jaw", start, end, 0.1, self._rng.uniform(0.2, 0.55) * syllables)
        self._lay("pucker", start, end, 0.1, np.clip(0.4 * self._noise(0.08), 0, 1))
        self.labels.append(Label(name="talk", start=start, end=end))

    def smile(self, start: float, end: float) -> None:
        """Or laugh."""
        self._lay("smile", start, end, 0.4, self._rng.uniform(0.5, 1))
        self._lay("jaw", start, end, 0.4, self._rng.uniform(0, 0.3) * (1 + 0.2 * self._noise(0.05)))
        self.labels.append(Label(name="smile", start=start, end=end))

    def look_down(self, start: float, end: float) -> None:
        """As at a chart: the lids follow the eyes."""
        self._lay("gaze_down", start, end, 0.25, self._rng.uniform(0.5, 1))
        self.labels.append(Label(name="look_down", start=start, end=end))

    def _lay(
        self, control: str, start: float, end: float, ramp_s: float, level: float | np.ndarray = 1.0
    ) -> None:
        eased = ease(np.minimum(self.times - start, end - self.times) / ramp_s)
        rest = self._droop if control == "lids" else 0
        self._controls[control] = np.maximum(self._controls[control], rest + (level - rest) * eased)

    def _noise(self, over_s: float) -> np.ndarray:
        """Of unit variance."""
        sigma = over_s * RATE
        white = self._rng.normal(size=len(self.times))
        return gaussian_filter1d(white, sigma) * np.sqrt(2 * np.sqrt(np.pi) * sigma)
