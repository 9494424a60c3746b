"""The `store:` section of a configuration."""

from pathlib import Path

from pydantic import NonNegativeFloat, PositiveFloat

from standwatch.configs.strict import Strict


class StoreSettings(Strict):
    path: Path | None = None  # by default `store`, beside the configuration
    keep_days: PositiveFloat = 30
    max_gb: PositiveFloat = 20
    min_free_gb: NonNegativeFloat = 1

    def folder(self, config: Path) -> Path:
        return self.path or config.parent / "store"
