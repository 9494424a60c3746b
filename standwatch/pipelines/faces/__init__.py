"""Faces: from the joints of a head to 70 points."""
