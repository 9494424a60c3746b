"""Fits the fusion of `phone` and `smoking` to labelled footage, and explains it by rough sets."""
