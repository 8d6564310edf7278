"""The units that the hardware moves, and arithmetic on whole numbers of them."""

import math
from numbers import Integral, Real
from typing import Any, overload

from vtlib.messages import N_, tr

BLOCK_BYTES = 32  # a DataBlock: the unit of a copy, and the alignment of UB
REPEAT_BYTES = 256  # what the vector unit takes in one step
MOST_REPEATS = 255  # of one vector call
FRACTAL_BYTES = 512  # what the Cube takes of A or of B in one step
GM_LINE_BYTES = 512  # the most that one request to GM brings
GM_PIECE_BYTES = 128  # GM traffic is rounded up to such pieces, row by row
CACHE_LINE_BYTES = 64  # of the cache through which the scalar unit reaches GM
UB_SCRATCH_START = 184 * 1024  # on 2201, some calls use the 8 KiB from here
MOST_BUFFERS = 64  # in one kernel
SYSTEM_WORKSPACE_BYTES = 16 << 20  # what GetLibApiWorkSpaceSize gives
INT32_MAX = 2**31 - 1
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
    if (
        isinstance(value, bool)
        or not isinstance(value, Real)
        or not (isinstance(value, Integral) or math.isfinite(value))
    ):
        raise ValueError(tr("{name} must be a whole number, not {value}", name=name, value=repr(value)))
    number = int(value) if isinstance(value, Integral) else round(float(value))
    if not isinstance(value, Integral):
        rule = tr("a whole number (an int)")
    elif number < least:
        rule = tr("at least {n}", n=least)
    elif most is not None and number > most:
        rule = tr("at most {n}", n=most)
    elif number % multiple:
        rule = tr("a multiple of {n}", n=multiple)
    else:
        return number
    nearest = max((number + multiple // 2) // multiple * multiple, align_up(least, multiple))
    if most is not None:
        nearest = min(nearest, most // multiple * multiple)
    words = N_("{name} must be {rule}, not {value}; the nearest legal value is {nearest}")
    if why:
        words = N_("{name} must be {rule}, not {value} ({why}); the nearest legal value is {nearest}")
    raise ValueError(tr(words, name=name, rule=rule, value=value, why=why, nearest=nearest))
