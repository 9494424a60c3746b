"""Events in words that a person can read."""

from standwatch.risk.events import CAMERA_FAULT, Event
from standwatch.risk.rules import danger_sign, distraction, edge, fatigue, fight, unattended

_EXPLAINED = {
    kind: rule.explained
    for rule, settings in (
        (danger_sign, danger_sign.DangerSignSettings),
        (distraction, distraction.DistractionSettings),
        (edge, edge.EdgeSettings),
        (fatigue, fatigue.FatigueSettings),
        (fight, fight.FightSettings),
        (unattended, unattended.UnattendedSettings),
    )
    for kind in settings.KINDS
}


def printable(text: str) -> str:
    """A name with a line break or an escape code in it must not forge another line."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def inert(name: str) -> str:
    """A spreadsheet runs a cell that begins like a formula, and some split cells at a semicolon."""
    name = printable(name).replace(";", ",")
    return f"'{name}" if name.lstrip(' "').startswith(("=", "+", "-", "@")) else name


def clock(seconds: float) -> str:
    minutes, tenths = divmod(round(seconds * 10), 600)
    hours, minutes = divmod(minutes, 60)
    return (f"{hours}:{minutes:02}" if hours else f"{minutes}") + f":{tenths / 10:04.1f}"


def headline(event: Event) -> str:
    who = "" if event.track is None else f", person {event.track}"
    return f"{event.kind.replace('_', ' ').upper()}{who}"


def announcement(event: Event) -> str:
    return f"{event.level if event.state == 'raised' else 'cleared'} {headline(event)}"


def alert_line(event: Event) -> str:
    return f"{event.camera}  {announcement(event)}: {reason(event)}"


def reason(event: Event) -> str:
    """Empty for another box's or release's evidence that this one cannot put into words."""
    try:
        return _reason(event)
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError):
        return ""


def _reason(event: Event) -> str:
    facts = event.evidence
    if event.state == "cleared":
        return f"{facts['reason']} after {facts['lasted_s']:.0f} s"
    if facts.keys() == {"action", "for_s"}:  # a user's own alert may be of any kind
        return f"'{facts['action']}' for {facts['for_s']:.1f} s"
    if event.kind in _EXPLAINED:
        return _EXPLAINED[event.kind](event.kind, facts)
    if "detail" in facts:  # the service's own faults
        return str(facts["detail"])
    if event.kind == CAMERA_FAULT:
        return f"the picture has been {facts['fault']} for {facts['for_s']:.0f} s"
    if event.kind == "fall":
        words = f"came down {facts['descent']:.1f} body heights, at {facts['speed']:.1f} a second"
        words += f", over '{facts['edge']}'" if "edge" in facts else ""
    else:
        words = f"still for {facts['still_s']:.0f} s" + " after a fall" * bool(facts["after_fall"])
    words += "" if facts["in_view"] else "; now out of sight"
    return words + "; the picture ended before it was confirmed" * ("cut_short" in facts)
