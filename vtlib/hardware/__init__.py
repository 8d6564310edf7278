"""Chips, dtypes, pipes, and the arithmetic of blocks and banks."""

from vtlib.hardware.chips import CHIPS, DEFAULT_CHIP, ONLY_2201, ONLY_3510, Chip, ChipLike, PerChip, chip
from vtlib.hardware.dtypes import DType, DTypeLike, as_dtype
from vtlib.hardware.pipes import Pipe
from vtlib.hardware.sizes import BLOCK_BYTES, FRACTAL_BYTES, REPEAT_BYTES, align_up, ceil_div, whole_number

__all__ = [
    "BLOCK_BYTES",
    "CHIPS",
    "DEFAULT_CHIP",
    "FRACTAL_BYTES",
    "ONLY_2201",
    "ONLY_3510",
    "REPEAT_BYTES",
    "Chip",
    "ChipLike",
    "DType",
    "DTypeLike",
    "PerChip",
    "Pipe",
    "align_up",
    "as_dtype",
    "ceil_div",
    "chip",
    "whole_number",
]
