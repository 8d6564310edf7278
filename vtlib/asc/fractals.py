"""How matrices lie in L1, L0A, L0B and L0C: in fractals of 16 rows, each of one block."""

from functools import lru_cache
from typing import Any

from vtlib.emulator import Access, Pattern, complain, on_this_chip, this_core
from vtlib.hardware import (
    ACCUMULATOR_BYTES,
    BLOCK_BYTES,
    FRACTAL_BYTES,
    FRACTAL_ROWS,
    ONLY_2201,
    ONLY_3510,
    DType,
    align_up,
    ceil_div,
)

from .params import MmadParams
from .vocabulary import View, in_range

_L0A_IS_ZZ = ONLY_2201  # or else NZ
_MAY_DISABLE_GEMV = ONLY_3510
_L0C_ROW_BYTES = FRACTAL_ROWS * ACCUMULATOR_BYTES
L0C_FRACTAL_BYTES = FRACTAL_ROWS * _L0C_ROW_BYTES


def fractals(
    tensor: View[Any], down: int, across: int, down_stride: int, across_stride: int, first: int = 0
) -> Access:
    """A matrix of whole fractals, seen as (down, 16, across, c0). The strides and `first` count fractals."""
    pattern = _pattern(tensor.dtype.size_bytes, down, across, down_stride, across_stride)
    return tensor.access(pattern, skip_bytes=first * FRACTAL_BYTES)


@lru_cache(maxsize=4096)
def _pattern(size: int, down: int, across: int, down_stride: int, across_stride: int) -> Pattern:
    shape = (down, FRACTAL_ROWS, across, BLOCK_BYTES // size)
    return Pattern(
        size, shape, (down_stride * FRACTAL_BYTES, BLOCK_BYTES, across_stride * FRACTAL_BYTES, size)
    )


def right_matrix(filter: View[Any], params: MmadParams) -> Access:
    """ZN is NZ of the transpose."""
    across = ceil_div(params.n, FRACTAL_ROWS)
    return fractals(filter, across, ceil_div(params.k, filter.dtype.block_length), 1, across)


def left_matrix(fm: View[Any], params: MmadParams) -> Access:
    in_range(
        "MmadParams", "disable_gemv", range(1 + on_this_chip(_MAY_DISABLE_GEMV)), int(params.disable_gemv)
    )
    if params.m == 1 and not params.disable_gemv:  # A is a plain row
        return fm.strided((1, 1, 1, params.k), (0, 0, 0))
    down = ceil_div(params.m, FRACTAL_ROWS)
    deep = ceil_div(params.k, fm.dtype.block_length)
    if on_this_chip(_L0A_IS_ZZ):
        is_paired = params.k_direction_align and fm.dtype is DType.FLOAT32
        return fractals(fm, down, deep, align_up(deep, 2) if is_paired else deep, 1)
    return fractals(fm, down, deep, 1, down)


def in_l0c(tensor: View[Any], rows: int, columns: int, pitch_rows: int, alignment: int = 0) -> Access:
    shape = (ceil_div(columns, FRACTAL_ROWS), rows, FRACTAL_ROWS)
    return tensor.strided(shape, (pitch_rows * _L0C_ROW_BYTES, _L0C_ROW_BYTES), alignment=alignment)


def written_once(write: Access, whole: Pattern | None = None) -> Access:
    """`whole` is all that the call writes, where this is a part."""
    if (whole or write.pattern).overlaps_itself:
        complain(
            "unsupported",
            "{call} ({here}) writes some bytes of {name} more than once: a stride in its params is less than what it "
            "steps over. These strides run from start to start.",
            name=write.name,
        )
        this_core().trace.strays.add(write)
    return write
