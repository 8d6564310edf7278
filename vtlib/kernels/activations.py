"""Sigmoid, Sinh and LogSigmoid for any length, in half, float and bfloat16. The arithmetic is in float."""

from typing import Any

import numpy as np

from vtlib import Kernel, asc, emulate, hardware, max_tile
from vtlib.hardware import DEFAULT_CHIP, ChipLike, ceil_div, whole_number
from vtlib.kernels.helpers import in_gm, load_rows, narrow, smaller, store_rows, widen
from vtlib.kernels.host import Array, Result, require_dtype
from vtlib.messages import tr

SIGMOID = 0
SINH = 1
LOG_SIGMOID = 2
SCRATCH_TENSORS = 5  # of floats: the tile, and four for working


@asc.jit
def exp_of_minus_abs(dst: asc.LocalTensor, x: asc.LocalTensor, count: int) -> None:
    """From 0 to 1, so it cannot overflow."""
    asc.abs(dst, x, count)
    asc.muls(dst, dst, -1.0, count)
    asc.exp(dst, dst, count)


@asc.jit
def sigmoid_in_place(x: asc.LocalTensor, a: asc.LocalTensor, count: int) -> None:
    """exp(min(x, 0)) / (1 + exp(-|x|))"""
    exp_of_minus_abs(a, x, count)
    asc.adds(a, a, 1.0, count)
    asc.mins(x, x, 0.0, count)
    asc.exp(x, x, count)
    asc.div(x, x, a, count)


@asc.jit
def log_sigmoid_in_place(
    x: asc.LocalTensor, a: asc.LocalTensor, b: asc.LocalTensor, c: asc.LocalTensor, count: int
) -> None:
    """min(x, 0) - ln(1 + e), where e = exp(-|x|). Adding 1 rounds off the end of e, so that is put back."""
    exp_of_minus_abs(a, x, count)
    asc.adds(b, a, 1.0, count)
    asc.adds(c, b, -1.0, count)
    asc.sub(a, a, c, count)  # what was rounded off
    asc.div(a, a, b, count)  # times the slope of ln
    asc.ln(b, b, count)
    asc.add(b, b, a, count)
    asc.mins(x, x, 0.0, count)
    asc.sub(x, x, b, count)


@asc.jit
def sinh_by_exp(x: asc.LocalTensor, a: asc.LocalTensor, b: asc.LocalTensor, count: int) -> None:
    """(exp(x) - exp(-x)) / 2 in place, as (h - 1/h) / 2 * (h + 1/h) with h = exp(x/2): h overflows later."""
    asc.muls(a, x, 0.5, count)
    asc.exp(a, a, count)
    asc.muls(b, x, -0.5, count)
    asc.exp(b, b, count)
    asc.sub(x, a, b, count)
    asc.muls(x, x, 0.5, count)
    asc.add(a, a, b, count)
    asc.mul(x, x, a, count)


@asc.jit
def sinh_in_place(
    x: asc.LocalTensor,
    a: asc.LocalTensor,
    b: asc.LocalTensor,
    near: asc.LocalTensor,
    series: asc.LocalTensor,
    count: int,
) -> None:
    """Near 0 the exponentials cancel, so a series covers -1 to 1, and they add only what lies beyond it."""
    asc.mins(near, x, 1.0, count)
    asc.maxs(near, near, -1.0, count)

    asc.mul(a, near, near, count)  # near + near**3 / 3! + ... + near**9 / 9!, from the last term back
    asc.muls(series, a, 1 / 362880, count)
    asc.adds(series, series, 1 / 5040, count)
    asc.mul(series, series, a, count)
    asc.adds(series, series, 1 / 120, count)
    asc.mul(series, series, a, count)
    asc.adds(series, series, 1 / 6, count)
    asc.mul(series, series, a, count)
    asc.adds(series, series, 1.0, count)
    asc.mul(series, series, near, count)

    sinh_by_exp(x, a, b, count)
    sinh_by_exp(near, a, b, count)
    asc.sub(x, x, near, count)  # exactly 0 from -1 to 1
    asc.add(x, x, series, count)


@asc.jit
def activation(
    x: asc.GlobalAddress, z: asc.GlobalAddress, length: int, tile: int, function: asc.ConstExpr[int]
) -> None:
    """The cores share whole blocks, and the last with any work stops where the data does."""
    core = asc.get_block_idx()
    cores = asc.get_block_num()
    size = x.dtype.sizeof()
    block = 32 // size
    blocks = asc.ceildiv(length, block)
    each = blocks // cores
    extra = blocks % cores
    first = (core * each + smaller(core, extra)) * block
    stop = smaller(first + (each + 1 if core < extra else each) * block, length)

    x_gm = in_gm(x)
    z_gm = in_gm(z)
    pipe = asc.TPipe()
    x_queue = asc.TQue(asc.TPosition.VECIN, 1)
    z_queue = asc.TQue(asc.TPosition.VECOUT, 1)
    scratch = asc.TBuf(asc.TPosition.VECCALC)
    pipe.init_buffer(x_queue, 2, tile * size)
    pipe.init_buffer(z_queue, 2, tile * size)
    pipe.init_buffer(buf=scratch, num=SCRATCH_TENSORS * tile * 4)
    wide = scratch.get(asc.float32)
    a = wide[tile:]
    b = a[tile:]
    c = b[tile:]
    d = c[tile:]

    for start in range(first, stop, tile):
        count = smaller(tile, stop - start)
        x_local = load_rows(x_queue, x_gm[start:], 1, count, count, tile, 0.0)
        widen(wide, x_local, count)
        x_queue.free_tensor(x_local)

        if function == SIGMOID:
            sigmoid_in_place(wide, a, count)
        elif function == SINH:
            sinh_in_place(wide, a, b, c, d, count)
        else:
            log_sigmoid_in_place(wide, a, b, c, count)

        z_local = z_queue.alloc_tensor(z.dtype)
        narrow(z_local, wide, count)
        z_queue.enque(z_local)
        store_rows(z_gm[start:], z_queue, 1, count, count, tile)


@asc.jit
def sigmoid(x: asc.GlobalAddress, z: asc.GlobalAddress, length: int, tile: int) -> None:
    activation(x, z, length, tile, SIGMOID)


@asc.jit
def sinh(x: asc.GlobalAddress, z: asc.GlobalAddress, length: int, tile: int) -> None:
    activation(x, z, length, tile, SINH)


@asc.jit
def log_sigmoid(x: asc.GlobalAddress, z: asc.GlobalAddress, length: int, tile: int) -> None:
    activation(x, z, length, tile, LOG_SIGMOID)


def run_activation(
    kernel: Kernel,
    x: Array,
    cores: int | None = None,
    tile: int | None = None,
    chip: ChipLike = DEFAULT_CHIP,
    **options: Any,
) -> Result:
    """`sigmoid`, `sinh` or `log_sigmoid` of an array of any shape.

    By default the tile is the largest that UB holds, on as many cores as there are tiles for.
    `options` go to `emulate`.
    """
    dtype = require_dtype("x", x, asc.half, asc.float32, asc.bfloat16)
    chip = hardware.chip(chip)
    largest = max_tile(chip.ub_usable_bytes, 4 + SCRATCH_TENSORS * 4 // dtype.size_bytes, dtype=dtype)
    why = tr("whole 32-byte blocks, with every buffer in UB")
    tile = whole_number(
        "tile", largest if tile is None else tile, most=largest, multiple=dtype.block_length, why=why
    )
    if cores is None:
        cores = max(1, min(chip.vector_cores, ceil_div(x.size, tile)))
    z = np.empty(x.size, x.dtype)
    run = emulate(kernel, x.ravel(), z, x.size, tile, cores=cores, chip=chip, **options)
    return z.reshape(x.shape), run
