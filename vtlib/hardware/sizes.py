"""The units that the hardware moves, and arithmetic on whole numbers of them."""

import math
from numbers import Integral, Real
from typing import Any, overload

BLOCK_BYTES = 32  # a DataBlock: the unit of a copy, and the alignment of UB
REPEAT_BYTES = 256  # what the vector unit takes in one step
FRACTAL_BYTES = 512  # what the Cube takes of A or of B in one step
GM_PIECE_BYTES = 128  # GM traffic is rounded up to such pieces, row by row
MOST_BUFFERS = 64  # in one kernel
UINT32_MAX = 2**32 - 1


@overload
def ceil_div(value: int, divisor: int) -> int: ...
@overload
def ceil_div(value: Any, divisor: Any) -> Any: ...  # arrays
def ceil_div(value: Any, divisor: Any) -> Any:
    return -(-value // divisor)


def align_up(value: int, multiple: int) -> int:
    return ceil_div(value, multiple) * multiple


def whole_number(
    name: str, value: object, *, least: int = 1, most: int | None = None, multiple: int = 1, why: str = ""
) -> int:
    """`value` as an int, or a ValueError that names the argument, the rule and the nearest legal value."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise ValueError(f"{name} must be a whole number, not {value!r}")
    if not isinstance(value, Integral) and not math.isfinite(value):
        raise ValueError(f"{name} must be a whole number, not {value}")
    number = int(value) if isinstance(value, Integral) else round(float(value))
    nearest = max((number + multiple // 2) // multiple * multiple, align_up(least, multiple))
    if most is not None:
        nearest = min(nearest, most // multiple * multiple)
    if not isinstance(value, Integral):
        rule = "a whole number (an int)"
    elif number < least:
        rule = f"at least {least}"
    elif most is not None and number > most:
        rule = f"at most {most}"
    elif number % multiple:
        rule = f"a multiple of {multiple}"
    else:
        return number
    reason = f" ({why})" if why else ""
    raise ValueError(f"{name} must be {rule}, not {value}{reason}; the nearest legal value is {nearest}")
