from standwatch.risk.events import Evidence
from standwatch.risk.rules.rule import RuleSection


class UnattendedSettings(RuleSection):
    pass


def explained(kind: str, facts: Evidence) -> str:
    raise NotImplementedError
