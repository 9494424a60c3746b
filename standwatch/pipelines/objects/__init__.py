"""Phones and cigarettes, sought in close-ups of hands and heads."""
