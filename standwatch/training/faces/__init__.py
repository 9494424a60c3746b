"""The face recogniser's training data."""
