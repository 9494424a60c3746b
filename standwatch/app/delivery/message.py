"""One thing to tell every destination."""

from dataclasses import dataclass
from typing import Literal

from standwatch.app.store.incident import Incident

News = Literal["raised", "cleared", "acknowledged", "reminder"]


@dataclass(frozen=True, slots=True)
class Message:
    news: News
    incident: Incident  # as it stands after the news
    time: float  # Unix time
    count: int = 0  # of a reminder; no two of one incident share it

    @property
    def id(self) -> str:
        """The same however often it is sent."""
        return f"{self.incident.id}-{self.news}" + f"-{self.count}" * bool(self.count)
