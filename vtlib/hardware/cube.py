"""What each Cube instruction costs. The emulator and `CubeTiling.duration_us` both take their times here.

An instruction occupies its pipe for a while, and its result is ready a latency after that.
Sizes may be NumPy arrays, so that a search can price many tilings at once.
"""

import math
from typing import Any, TypeAlias

import numpy as np

from .chips import Chip
from .dtypes import DType
from .sizes import GM_LINE_BYTES, GM_PIECE_BYTES, align_up, ceil_div

Numbers: TypeAlias = Any  # one number, or an array of them

FRACTAL_ROWS = 16  # a fractal is 16 rows of one 32-byte block
ACCUMULATOR_BYTES = 4  # L0C holds float or int32, whatever the inputs are
SELF_ORDERING_FRACTALS = 10  # an mmad into fewer fractals of L0C needs a barrier before the next adds to it
CUBE_DTYPES = (DType.FLOAT16, DType.BFLOAT16, DType.FLOAT32, DType.INT8)


def in_pieces(row_bytes: Numbers) -> Numbers:
    return align_up(row_bytes, GM_PIECE_BYTES)


def l1_load_ns(chip: Chip, rows: Numbers, row_bytes: Numbers, cores: Numbers = 1) -> Numbers:
    """One ND-to-NZ copy on MTE2, with `cores` cores at work. A short row costs as much as a longer one."""
    rates = chip.cube_rates
    crowding = 1 + rates.crowding.value * (cores - 1) / max(chip.cube_cores - 1, 1)
    return rows * np.maximum(rates.row_ns.value, in_pieces(row_bytes) / rates.l1_load_gb_s.value) * crowding


def miss_ns(chip: Chip, row_bytes: Numbers, pitch: int, readers: Numbers, usual_ns: Numbers) -> Numbers:
    """How much more than `usual_ns` a row of a copy takes on average, as the copies walk along cold rows."""
    rates = chip.cube_rates
    fill_bytes = int(chip.rates.fill_bytes.value)

    def touched(piece_bytes: int) -> Numbers:
        return 1 + (row_bytes - np.gcd(row_bytes, math.gcd(pitch, piece_bytes))) / piece_bytes

    queueing = (
        np.minimum(readers, chip.rates.queued_readers.value) * in_pieces(row_bytes) / rates.shared_gb_s.value
    )
    missed = row_bytes / fill_bytes / touched(fill_bytes)
    held_ns = missed * np.maximum(
        touched(GM_LINE_BYTES) * rates.miss_ns.value / readers, queueing * (readers > 1)
    )
    # Aligned short rows all miss in one copy, and hit in the next few. Other rows' misses are spread out.
    missing_copies = 1 if pitch % fill_bytes else np.minimum(row_bytes / fill_bytes, 1)
    return np.maximum(held_ns - missing_copies * usual_ns, 0)


def l1_latency_ns(chip: Chip) -> float:
    return chip.cube_rates.l1_latency_ns.value


def l0_load_ns(chip: Chip, memory: str, size_bytes: Numbers) -> Numbers:
    """One `load_data` on MTE1, into "L0A" or "L0B"."""
    rates = chip.cube_rates
    rate = rates.l0a_bytes_per_cycle if memory == "L0A" else rates.l0b_bytes_per_cycle
    return size_bytes * (chip.cycle_ns / rate.value)


def l0_latency_ns(chip: Chip) -> float:
    return chip.cube_rates.l0_latency_cycles.value * chip.cycle_ns


def mmad_ns(chip: Chip, m: Numbers, n: Numbers, k: Numbers, dtype: DType, calls: Numbers = 1) -> Numbers:
    """Multiplying in `calls` calls of `mmad`: a cycle for each pair of fractals, padding and all."""
    rates = chip.cube_rates
    cycles = rates.float_cycles.value if dtype is DType.FLOAT32 else 1
    down, across, deep = ceil_div(m, FRACTAL_ROWS), ceil_div(n, FRACTAL_ROWS), ceil_div(k, dtype.block_length)
    return (float(cycles) * deep * down * across + calls * rates.mmad_start_cycles.value) * chip.cycle_ns


def mmad_latency_ns(chip: Chip) -> float:
    return chip.cube_rates.mmad_latency_cycles.value * chip.cycle_ns


def fixpipe_ns(chip: Chip, rows: Numbers, row_bytes: Numbers) -> Numbers:
    """One `fixpipe` to GM. It streams as fast as a vector core's store."""
    return rows * row_bytes / chip.rates.store_gb_s.value


def fixpipe_latency_ns(chip: Chip) -> float:
    return chip.rates.store_latency_ns.value
