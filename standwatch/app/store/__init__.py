"""What happened, kept on disk: events, their evidence, and messages that wait to be sent."""
