"""Compares a learner's result with ours, caring for its meaning and not for its container."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence, Set
from numbers import Integral, Real
from typing import Any

import numpy as np

from vtlib.messages import Message


def difference(actual: Any, expected: Any, rtol: float = 1e-9, where: str = "") -> Message | str | None:
    """None if they agree; else a sentence on the first difference, or "" where it needs no pointing out.

    Lists, tuples and arrays stand for one another, and NumPy's numbers for Python's. Two arrays
    must have one dtype.
    """
    it = Message("item {where}", where=where) if where else Message("the result")
    if isinstance(actual, np.ndarray) and isinstance(expected, np.ndarray):
        if actual.dtype != expected.dtype:
            return Message(
                "Wrong type: the dtype of {it} should be {wanted}, not {given}.",
                it=it,
                wanted=expected.dtype,
                given=actual.dtype,
            )
        if np.array_equal(actual, expected):
            return None
    actual, expected = _plain(actual), _plain(expected)
    wanted, given = _sort_of(expected), _sort_of(actual)
    if wanted != given and (wanted, given) != (_FLOAT, _INT):
        if (wanted, given) == (_INT, _FLOAT):
            given = Message("a float (divide with //, not /)")
        return Message("Wrong type: {it} should be {wanted}, not {given}.", it=it, wanted=wanted, given=given)
    if isinstance(expected, Mapping):
        if set(actual) != set(expected):
            return Message("The keys of {it} should be {keys}.", it=it, keys=", ".join(map(repr, expected)))
        pairs = [(repr(key), actual[key], expected[key]) for key in expected]
    elif wanted == _SEQUENCE:
        if len(actual) != len(expected):
            return Message(
                "The length of {it} should be {wanted}, not {given}.",
                it=it,
                wanted=len(expected),
                given=len(actual),
            )
        pairs = [(str(i), *pair) for i, pair in enumerate(zip(actual, expected, strict=True))]
    else:
        if actual == expected or (wanted == _FLOAT and _close(actual, expected, rtol)):
            return None
        return (
            Message(
                "Item {where} should be {wanted}, not {given}.",
                where=where,
                wanted=brief(expected),
                given=brief(actual),
            )
            if where
            else ""
        )
    found = (difference(mine, ours, rtol, f"{where}[{key}]") for key, mine, ours in pairs)
    return next((text for text in found if text is not None), None)


def brief(value: object, width: int = 200) -> str:
    """`value` on one line, with no memory address, and cut if it is long."""
    try:
        with np.printoptions(legacy="1.25", threshold=40):
            text = re.sub(r" at 0x\w+", "", " ".join(repr(value).split())).replace("Ellipsis", "...")
    except Exception:
        text = f"<{type(value).__name__}>"
    return text if len(text) <= width else f"{text[: width - 4]} ..."


def named(values: Iterable[tuple[str, object]]) -> str:
    return ", ".join(f"{name}={brief(value, 80)}" for name, value in values)


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def _close(actual: float, expected: float, rtol: float) -> bool:
    try:
        return math.isclose(actual, expected, rel_tol=rtol) or (math.isnan(actual) and math.isnan(expected))
    except OverflowError:  # an int too large for a float
        return False


_INT = Message("an int")
_FLOAT = Message("a float")
_SEQUENCE = Message("a sequence")
_SORTS: list[tuple[Any, Message]] = [
    (type(None), Message("None (is a `return` missing?)")),
    (type(...), Message("`...` (a gap is still to be filled)")),
    (bool, Message("True or False")),
    (Integral, _INT),
    (Real, _FLOAT),
    (str, Message("text")),
    (bytes | bytearray, Message("bytes")),
    (Mapping, Message("a dict")),
    (Set, Message("a set")),
    (Sequence, _SEQUENCE),
]


def _sort_of(value: object) -> Message:
    other = Message("a {name}", name=type(value).__name__)
    return next((words for sort, words in _SORTS if isinstance(value, sort)), other)
