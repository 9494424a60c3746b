"""Marked places in each camera's picture."""

from standwatch.configs.strict import Strict


class Site(Strict):
    pass
