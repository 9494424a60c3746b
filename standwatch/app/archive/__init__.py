"""Work on many recordings that can be resumed, and spread over a Ray cluster."""
