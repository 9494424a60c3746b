"""Alerts, state and commands over MQTT, for Home Assistant and for other boxes."""
