"""YAML as people mean it: names stay as they are written, and no file can grow without bound."""

import re
from typing import Any

import yaml

MOST_VALUES, DEEPEST = 200_000, 50

_TAG = "tag:yaml.org,2002:"
# YAML 1.1 makes a camera called `no` false, `010` eight and `2024-01-31` a date. Settings that
# are switches or numbers read such text themselves.
_STAYS_TEXT = re.compile(r"yes|no|on|off|[-+]?0[\d_]+|\d{4}-\d\d?-\d\d?.*|=", re.IGNORECASE)


class _Loader(yaml.SafeLoader):
    def __init__(self, text: bytes | str) -> None:
        super().__init__(text)
        self._depth = self._values = 0
        self._sizes: dict[yaml.Node | None, int] = {}

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        if kind is yaml.ScalarNode and _STAYS_TEXT.fullmatch(value):
            return f"{_TAG}str"
        return super().resolve(kind, value, implicit)

    def compose_node(self, parent: Any, index: Any) -> Any:
        """Counts values as they will be once every alias is written out."""
        event, before = self.peek_event(), self._values
        self._depth += 1
        if self._depth > DEEPEST:
            raise _refusal(f"it is nested more than {DEEPEST} deep", event)
        node = super().compose_node(parent, index)
        self._depth -= 1
        if not isinstance(event, yaml.AliasEvent):
            self._values += 1 + len(getattr(event, "value", "")) // 100
            self._sizes[node] = self._values - before
        elif node in self._sizes:
            self._values += self._sizes[node]
        else:
            raise _refusal(f"*{event.anchor} is used inside itself", event)
        if self._values > MOST_VALUES:
            raise _refusal(f"it holds over {MOST_VALUES:,} values, counting each alias's", event)
        return node

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        """Refuses a repeated key, which PyYAML would let silently replace the first."""
        node, seen = super().compose_mapping_node(anchor), set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value.strip() in seen:
                    raise _refusal(f"'{key.value}' is set twice", key)
                seen.add(key.value.strip())
                if key.tag != f"{_TAG}merge":
                    key.tag = f"{_TAG}str"
        return node

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        try:
            return super().construct_object(node, deep)
        except (ValueError, LookupError, AttributeError, TypeError, OverflowError) as error:
            raise _refusal("cannot read this value; put it in quotes", node) from error


def _refusal(problem: str, at: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=at.start_mark)


def parse(text: bytes | str) -> Any:
    """Every key is text. Raises a YAMLError."""
    return yaml.load(text, _Loader)
