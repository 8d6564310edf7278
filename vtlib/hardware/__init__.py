"""Chips, dtypes, pipes, and the arithmetic of blocks and banks."""

# ruff: noqa: F401

from .chips import CHIPS, DEFAULT_CHIP, ONLY_2201, ONLY_3510, Chip, ChipLike, PerChip, chip
from .cube import ACCUMULATOR_BYTES, CUBE_DTYPES, FRACTAL_ROWS, Numbers
from .dtypes import DType, DTypeLike, as_dtype
from .pipes import EVENT_IDS, FIX, MTE1, MTE2, MTE3, M, Pipe, S, V
from .sizes import (
    BLOCK_BYTES,
    FRACTAL_BYTES,
    INT32_MAX,
    MOST_REPEATS,
    REPEAT_BYTES,
    SYSTEM_WORKSPACE_BYTES,
    UINT32_MAX,
    align_up,
    ceil_div,
    whole_number,
)
