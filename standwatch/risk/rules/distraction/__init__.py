"""`phone` and `smoking`: things seen in the hands, fused with what the body does."""

from standwatch.risk.rules.distraction.alerts import explained
from standwatch.risk.rules.distraction.settings import DistractionSettings

__all__ = ["DistractionSettings", "explained"]
