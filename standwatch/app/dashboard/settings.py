"""The `dashboard:` section of a configuration."""

from standwatch.configs.strict import Strict


class DashboardSettings(Strict):
    listen: str = "127.0.0.1:8080"
