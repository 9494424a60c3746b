"""A frame, with all that is known of it: what every output takes."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from standwatch.risk.monitor import Assessment
from standwatch.risk.observations import Observations

if TYPE_CHECKING:  # OpenCV would add 15 MB to the supervisor, which handles no picture
    from standwatch.pipelines.images import Image


@dataclass(frozen=True, slots=True)
class Analysed:
    observations: Observations
    image: "Image | None"
    assessment: Assessment
