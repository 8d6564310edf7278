"""Compares a learner's result with ours, caring for its meaning and not for its container."""

import math
import re
from collections.abc import Mapping, Sequence, Set
from numbers import Integral, Real
from typing import Any

import numpy as np


def difference(actual: Any, expected: Any, rtol: float = 1e-9, where: str = "") -> str | None:
    """None if they agree; else a sentence on the first difference, or "" where it needs no pointing out.

    Lists, tuples and arrays stand for one another, and NumPy's numbers for Python's.
    """
    actual, expected = _plain(actual), _plain(expected)
    it = f"item {where}" if where else "the result"
    wanted, given = _sort_of(expected), _sort_of(actual)
    if wanted != given and (wanted, given) != ("a float", "an int"):
        return f"Wrong type: {it} should be {wanted}, not {given}."
    if isinstance(expected, Mapping):
        if set(actual) != set(expected):
            return f"The keys of {it} should be {', '.join(map(repr, expected))}."
        pairs = [(repr(key), actual[key], expected[key]) for key in expected]
    elif wanted == "a sequence":
        if len(actual) != len(expected):
            return f"The length of {it} should be {len(expected)}, not {len(actual)}."
        pairs = [(str(i), *pair) for i, pair in enumerate(zip(actual, expected, strict=True))]
    else:
        if actual == expected or (wanted == "a float" and _close(actual, expected, rtol)):
            return None
        return f"Item {where} should be {brief(expected)}, not {brief(actual)}." if where else ""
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


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def _close(actual: float, expected: float, rtol: float) -> bool:
    try:
        return math.isclose(actual, expected, rel_tol=rtol) or (math.isnan(actual) and math.isnan(expected))
    except OverflowError:  # an int too large for a float
        return False


def _sort_of(value: object) -> str:
    sorts: list[tuple[Any, str]] = [
        (type(None), "None (is a `return` missing?)"),
        (type(...), "`...` (a gap is still to be filled)"),
        (bool, "True or False"),
        (Integral, "an int"),
        (Real, "a float"),
        (str, "text"),
        (bytes | bytearray, "bytes"),
        (Mapping, "a dict"),
        (Set, "a set"),
        (Sequence, "a sequence"),
    ]
    return next((name for sort, name in sorts if isinstance(value, sort)), f"a {type(value).__name__}")
