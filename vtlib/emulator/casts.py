"""Conversions between dtypes: which each chip has, and how each rounding mode rounds."""

import numpy as np

from vtlib.hardware import DType, PerChip

from .trace import Array

# NONE is exact, or as RINT where bits are lost. RINT sends a tie to the even neighbour, ROUND away from zero.
ROUND_MODES = ("CAST_NONE", "CAST_RINT", "CAST_FLOOR", "CAST_CEIL", "CAST_ROUND", "CAST_TRUNC", "CAST_ODD")

_HALF, _BF16, _FLOAT, _INT8, _UINT8, _INT16, _INT32, _UINT16, _UINT32, _INT64, _UINT64 = DType
_EXACT = ROUND_MODES[:1]
_ROUNDING = ROUND_MODES[1:-1]
_ANY = ROUND_MODES[:-1]

# (from, to): the modes. From the tables of asc-devkit's Cast page.
# fmt: off
_BOTH = {
    **dict.fromkeys([
        (_HALF, _FLOAT), (_BF16, _FLOAT), (_INT16, _FLOAT), (_INT32, _INT16), (_INT8, _HALF), (_UINT8, _HALF),
        (_INT32, _INT64), (_INT64, _INT32),
    ], _EXACT),
    **dict.fromkeys([
        (_HALF, _INT16), (_HALF, _INT32), (_BF16, _INT32), (_FLOAT, _INT16), (_FLOAT, _INT32), (_FLOAT, _BF16),
        (_FLOAT, _FLOAT), (_FLOAT, _INT64), (_INT64, _FLOAT),
    ], _ROUNDING),
    # The page leaves CAST_NONE out of these for 3510, whose code takes it for CAST_RINT as 2201's does.
    **dict.fromkeys([(_HALF, _INT8), (_HALF, _UINT8), (_INT16, _HALF), (_INT32, _FLOAT)], _ANY),
    (_FLOAT, _HALF): ROUND_MODES,
}
_MORE_ON_3510 = dict.fromkeys([(_HALF, _BF16), (_BF16, _HALF)], _ROUNDING) | dict.fromkeys([
    (_INT8, _INT16), (_INT8, _INT32), (_INT16, _INT32), (_INT16, _UINT8), (_INT32, _UINT8), (_UINT8, _UINT16),
    (_UINT8, _UINT32), (_INT16, _UINT32), (_UINT16, _UINT8), (_UINT16, _UINT32), (_INT32, _UINT16),
    (_UINT32, _UINT8), (_UINT32, _INT16), (_UINT32, _UINT16),
], _EXACT)
# fmt: on
CAST_MODES = PerChip(_BOTH, _BOTH | _MORE_ON_3510)


def convert(mode: str | float, dst: Array, src: Array) -> None:
    """An integer result saturates, with 0 for NaN. From float to float, a value is rounded to a whole number.

    A mode that is a number is a scale.
    """
    if mode in ROUND_MODES[:2] and src.dtype != dst.dtype and src.dtype.kind == dst.dtype.kind == "f":
        dst[...] = src
        return
    exact = src.astype(np.float64)
    if not isinstance(mode, str):
        dst[...] = exact * mode
    elif dst.dtype.kind in "iu":
        limits = np.iinfo(dst.dtype)
        whole = np.nan_to_num(_round(mode, exact, None))
        dst[...] = np.maximum(whole, limits.min)
        dst[whole >= limits.max] = limits.max  # which float64 cannot hold, for 64 bits
    elif dst.dtype == src.dtype:
        dst[...] = _round(mode, exact, None)
        dst[exact == 0] = 0  # -0 loses its sign
    else:
        dst[...] = _round(mode, exact, dst.dtype)


def _round(mode: str, exact: Array, grid: np.dtype[np.generic] | None) -> Array:
    """Choose between the two neighbours of each value: among the values of `grid`, or else whole numbers."""
    nearest = np.rint(exact) if grid is None else exact.astype(grid)
    if mode in ("CAST_NONE", "CAST_RINT"):
        return nearest
    if grid is None:
        below = np.floor(exact)
        above = np.ceil(exact)
    else:
        wide = nearest.astype(np.float64)
        infinity = np.array(np.inf, grid)
        below = np.where(wide > exact, np.nextafter(nearest, -infinity), nearest)
        above = np.where(wide < exact, np.nextafter(nearest, infinity), nearest)
    if mode == "CAST_FLOOR":
        return below
    if mode == "CAST_CEIL":
        return above
    if mode == "CAST_ODD" and grid:
        return np.where(below.view(f"u{grid.itemsize}") & 1, below, above)
    if mode == "CAST_TRUNC":
        return np.where(exact < 0, above, below)
    is_tie = exact - below.astype(np.float64) == above.astype(np.float64) - exact
    return np.where(is_tie, np.where(exact < 0, below, above), nearest)
