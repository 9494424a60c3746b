"""Settings that refuse unknown keys, and the one reader of YAML files into them."""

import difflib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails, PydanticCustomError

from standwatch.configs import yaml_text
from standwatch.errors import UsageError

LARGEST_YAML_MB = 1
_MOST_EXPLAINED = 10
# By a phrase of PyYAML's complaint.
_FIXES = {
    r"'\t'": "indent with spaces, not tabs",
    "cannot start any token": "put the value in quotes",
    "escape": "put text with a backslash in single quotes",
    "mapping values are not allowed": "check the indentation, and quote text that holds ': '",
}


class Strict(BaseModel):
    """The base of every settings class."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _name_unknown_keys(cls, values: Any) -> Any:
        if values is None:  # a section whose lines are all commented out
            return {}
        if isinstance(values, Mapping):
            for key in values:
                if key not in cls.model_fields:
                    hint = suggest(str(key), list(cls.model_fields))
                    raise PydanticCustomError(
                        "unknown_key", "unknown key; {hint}", {"key": key, "hint": hint}
                    )
        return values


Settings = TypeVar("Settings", bound=Strict)


def suggest(wrong: str, choices: list[str]) -> str:
    """Word the fix for a mistyped name."""
    close = difflib.get_close_matches(wrong.lower(), choices, n=1)
    return f"did you mean '{close[0]}'?" if close else f"choose from {', '.join(choices)}"


def read_at_most(path: Path, megabytes: int) -> bytes:
    """For what people write by hand, where a larger file is some other file."""
    try:
        with path.open("rb") as file:
            content = file.read(megabytes * 10**6 + 1)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from error
    if len(content) > megabytes * 10**6:
        raise UsageError(f"{path} is over {megabytes} MB; check that it is the right file")
    return content


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        values = yaml_text.parse(read_at_most(path, LARGEST_YAML_MB))
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        fix = next((f"; {fix}" for sign, fix in _FIXES.items() if sign in str(error.problem)), "")
        raise UsageError(f"{path}{line}: {error.problem}{fix}") from error
    except yaml.YAMLError as error:
        raise UsageError(f"{path}: not UTF-8 text; save it as UTF-8") from error
    if not isinstance(values, dict | None):
        raise UsageError(f"{path}: expected lines of 'key: value'")
    return values or {}


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Lay `changes` over `base`, section by section."""
    result = dict(base)
    for key, value in changes.items():
        if isinstance(result.get(key), Mapping) and isinstance(value, Mapping | None):
            value = merged(result[key], value or {})
        result[key] = value
    return result


def validate(kind: type[Settings], values: Any, origin: object) -> Settings:
    """Build settings, or fail with a line that names `origin` and each wrong key."""
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        faults = [_explain(each) for each in error.errors()[:_MOST_EXPLAINED]]
        more = error.error_count() - len(faults)
        faults += [f"and {more} more"] * bool(more)
        raise UsageError(f"{origin}: {'; '.join(faults)}") from None


def _explain(error: ErrorDetails) -> str:
    where = list(error["loc"])
    if error["type"] == "unknown_key":
        where.append(error["ctx"]["key"])
    message = error["msg"].removeprefix("Value error, ")
    message = message[0].lower() + message[1:]
    return f"{'.'.join(map(str, where))}: {message}" if where else message
