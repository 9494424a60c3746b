"""What waits for one destination: in which order it goes, and what a full queue sheds."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

from standwatch.app.delivery.message import Message

# Levels, and whether they are open, from the most important to the least.
_RANKS = [("S3", True), ("S3", False), ("S2", True), ("S1", True), ("S2", False), ("S1", False)]


@dataclass(eq=False, slots=True)
class Story:
    """The waiting messages of one incident, which go in order. Times are monotonic."""

    since: float
    messages: list[Message] = field(default_factory=list)
    is_open: bool = True
    tried: float = -math.inf
    due: float = -math.inf
    passed_over: int = 0  # how often its first message failed and another then passed
    first_passed_over: float = math.inf


class Backlog:
    """Not for two threads at once."""

    def __init__(self, limit: int) -> None:
        self._limit, self._size = limit, 0
        self._ranks: dict[tuple[str, bool], dict[str, Story]] = {rank: {} for rank in _RANKS}

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> Iterator[Story]:
        """The most important first, and among equals the oldest."""
        return (story for stories in self._ranks.values() for story in stories.values())

    def add(self, message: Message, now: float) -> list[Message]:
        """Returns what was shed to make room, which may be the message itself."""
        incident, level = message.incident, message.incident.raised.level
        story = self._story_of(message) or Story(now)
        waiting = {each.news: each for each in story.messages}
        if message.news == "reminder":
            if waiting.keys() & {"raised", "acknowledged"}:
                return []
        elif message.news in waiting:
            return []
        fresh = [each for each in story.messages if each.news != "reminder"] + [message]
        self._size += len(fresh) - len(story.messages)
        story.messages = fresh
        if story.is_open and not incident.is_open:
            self._ranks[level, True].pop(incident.id, None)
            story.is_open = False
        self._ranks[level, story.is_open][incident.id] = story
        return self._shed() if self._size > self._limit else []

    def remove(self, message: Message) -> bool:
        """False if it has gone already, as when it was shed on its way out."""
        story = self._story_of(message)
        if not story or message not in story.messages:
            return False
        story.messages.remove(message)
        story.due, story.passed_over, story.first_passed_over = -math.inf, 0, math.inf
        self._size -= 1
        if not story.messages:
            del self._ranks[message.incident.raised.level, story.is_open][message.incident.id]
        return True

    def _story_of(self, message: Message) -> Story | None:
        name, level = message.incident.id, message.incident.raised.level
        return self._ranks[level, True].get(name) or self._ranks[level, False].get(name)

    def _shed(self) -> list[Message]:
        """A whole story, so that no alert arrives without the end that was waiting behind it."""
        least = next(stories for stories in reversed(self._ranks.values()) if stories)
        shed = list(next(iter(least.values())).messages)
        for message in shed:
            self.remove(message)
        return shed
