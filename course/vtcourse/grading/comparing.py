"""Compares a learner's result with ours, caring for its meaning and not for its container."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence, Set
from numbers import Integral, Real
from typing import Any

import numpy as np

from vtcourse.grading.words import Results, Sorts
from vtlib.messages import Message


def difference(actual: Any, expected: Any, rtol: float = 1e-9, where: str = "") -> Message | str | None:
    """None if they agree; else a sentence on the first difference, or "" where it needs no pointing out.

    Lists, tuples and arrays stand for one another, and NumPy's numbers for Python's. Two arrays
    must have one dtype.
    """
    it = Results.ITEM(where=where) if where else Results.THE_RESULT()
    if isinstance(actual, np.ndarray) and isinstance(expected, np.ndarray):
        if actual.dtype != expected.dtype:
            return Results.WRONG_DTYPE(it=it, wanted=expected.dtype, given=actual.dtype)
        if np.array_equal(actual, expected):
            return None
    actual, expected = _plain(actual), _plain(expected)
    wanted, given = _sort_of(expected), _sort_of(actual)
    if wanted != given and (wanted.code, given.code) != (Sorts.FLOAT, Sorts.INT):
        return Results.WRONG_TYPE(it=it, wanted=wanted, given=given)
    if isinstance(expected, Mapping):
        if set(actual) != set(expected):
            return Results.WRONG_KEYS(it=it, keys=", ".join(map(repr, expected)))
        pairs = [(repr(key), actual[key], expected[key]) for key in expected]
    elif wanted.code is Sorts.SEQUENCE:
        if len(actual) != len(expected):
            return Results.WRONG_LENGTH(it=it, wanted=len(expected), given=len(actual))
        pairs = [(str(i), *pair) for i, pair in enumerate(zip(actual, expected, strict=True))]
    else:
        if actual == expected or (wanted.code is Sorts.FLOAT and _close(actual, expected, rtol)):
            return None
        return Results.WRONG_ITEM(where=where, wanted=brief(expected), given=brief(actual)) if where else ""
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


_SORTS: list[tuple[Any, Sorts]] = [
    (type(None), Sorts.NONE),
    (type(...), Sorts.GAP),
    (bool, Sorts.BOOL),
    (Integral, Sorts.INT),
    (Real, Sorts.FLOAT),
    (str, Sorts.TEXT),
    (bytes | bytearray, Sorts.BYTES),
    (Mapping, Sorts.DICT),
    (Set, Sorts.SET),
    (Sequence, Sorts.SEQUENCE),
]


def _sort_of(value: object) -> Message:
    code = next((code for sort, code in _SORTS if isinstance(value, sort)), None)
    return code() if code else Sorts.OTHER(name=type(value).__name__)
