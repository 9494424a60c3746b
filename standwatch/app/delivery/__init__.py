"""Gets messages to MQTT and webhooks, at least once."""
