"""What a person is doing, in a word, and its category as STMF-Net's paper sorts them."""

from standwatch.risk.recogniser import Reading
from standwatch.risk.rules.rule import ACTIONS, BODY

UNKNOWN = "unknown"
_LIKELY = 0.5
# Actions overlap, so the first category that holds is the one that counts.
_CATEGORIES = {
    "unsafe": ("fall", "stagger", "punch", "kick", "push", "run", "jump", "throw", "smoking"),
    "awkward": ("squat", "kneel", "bend", "reach_up", "lie", "slumped", "lying", "on_floor"),
    "production": ("controls",),
    "common": ("phone_ear", "phone_hand", "sit_down", "stand_up", "walk", "sit", "stand"),
}
_WORDS = {"run": "running", "jump": "jumping", "lie": "lying"}


def activity(reading: Reading) -> tuple[str, str]:
    """The category and the activity. A user's own network of the four categories decides first."""
    category, doing = _shipped(reading)
    for scores in reading.scores.values():
        if scores.keys() == _CATEGORIES.keys():
            category = max(scores, key=scores.__getitem__)
    return category, doing


def _shipped(reading: Reading) -> tuple[str, str]:
    if reading.unsafe:
        return "unsafe", reading.unsafe[0]
    scores = reading.scores.get(ACTIONS, {}) | reading.scores[BODY]
    for category, actions in _CATEGORIES.items():
        for action in actions:
            if scores.get(action, 0) >= _LIKELY:
                return category, _WORDS.get(action, action)
    return ("common", "upright") if scores["upright"] >= _LIKELY else (UNKNOWN, UNKNOWN)
