"""The `mqtt:`, `webhooks:` and `siren:` sections of a configuration."""

from standwatch.configs.strict import Strict


class MqttSettings(Strict):
    host: str
    fleet: bool = False  # also show the other boxes on this broker


class WebhookSettings(Strict):
    url: str


class SirenSettings(Strict):
    command: list[str] | None = None
