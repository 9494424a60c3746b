"""How large a pickle is once every repeated part is written out, found without loading it."""

import pickletools
from dataclasses import dataclass
from typing import Any, BinaryIO

_ALWAYS_TAKEN, _MOST_PACKING = 100 * 10**6, 20
_VALUE_BYTES = 8
_ENDLESS = "a value is used inside itself"
_FILLING = {"APPEND", "APPENDS", "SETITEM", "SETITEMS", "ADDITEMS", "BUILD"}


@dataclass(slots=True)
class _Value:
    size: int
    is_repeated: bool = False


def check_unpacked_size(file: BinaryIO, file_size: int) -> None:
    """Lists that repeat lists grow by powers, and hashing or converting them visits every copy.

    This follows the unpickler's stack, with a size in place of each value.
    """
    most = max(_ALWAYS_TAKEN, _MOST_PACKING * file_size)
    stack: list[_Value] = []
    marks: list[int] = []
    memo: dict[Any, _Value] = {}
    try:
        for count, (operation, argument, _) in enumerate(pickletools.genops(file)):
            if operation.name == "MARK":
                marks.append(len(stack))
            elif operation.name.endswith(("PUT", "MEMOIZE")):
                if (argument or 0) > count:  # Python would make a table that long
                    raise ValueError("it numbers more objects than it holds")
                memo[len(memo) if argument is None else argument] = stack[-1]
            elif operation.name.endswith(("GET", "DUP")):
                stack.append(stack[-1] if argument is None else memo[argument])
                stack[-1].is_repeated = True
            elif operation.name == "POP":  # only a cycle needs it, and it may pop a mark
                raise ValueError(_ENDLESS)
            elif _apply(operation, argument, stack, marks) > most:
                raise ValueError(f"its repeated parts come to over {most // 10**6} MB")
    except LookupError as error:
        raise ValueError("it refers to something that it does not hold") from error


def _apply(
    operation: pickletools.OpcodeInfo, argument: Any, stack: list[_Value], marks: list[int]
) -> int:
    """Gives the size of what the operation makes or fills."""
    takes = operation.stack_before
    if pickletools.markobject in takes:
        first = marks.pop() - takes.index(pickletools.markobject)
    else:
        first = len(stack) - len(takes)
    parts, stack[first:] = stack[first:], []
    if operation.name not in _FILLING:
        text = argument if isinstance(argument, str | bytes | bytearray) else ""
        value = _Value(_VALUE_BYTES + len(text))
    elif (value := parts.pop(0)).is_repeated:  # the sizes of its copies are already counted
        raise ValueError(_ENDLESS)
    value.size += sum(part.size for part in parts)
    stack += [value] * len(operation.stack_after)
    return value.size
