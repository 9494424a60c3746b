"""The web pages and their API."""
