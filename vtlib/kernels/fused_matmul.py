"""C = leaky_relu(A x B + bias) in one launch. Each block is a Cube core and two vector cores.

The Cube core puts a tile of C in GM and raises a flag. Its vector cores then take half of the rows each.
"""

from typing import Any

import numpy as np

from vtlib import asc, emulate, hardware
from vtlib.hardware import DEFAULT_CHIP, ChipLike, ceil_div, whole_number
from vtlib.kernels.cube_moves import to_gm, to_l0a, to_l0b, to_l1
from vtlib.kernels.helpers import load_rows, smaller, store_rows
from vtlib.kernels.host import Array, Result, require_array, require_like
from vtlib.messages import tr

BASE = 128  # of m, n and k
READY = 0  # flags: to the vector cores, and back
TAKEN = 1
PARTNERS = 2  # the mode of a flag between a block's two kinds of core


@asc.jit
def multiply(
    pipe: asc.TPipe,
    a_gm: asc.GlobalTensor,
    b_gm: asc.GlobalTensor,
    bias_gm: asc.GlobalTensor,
    c_gm: asc.GlobalTensor,
    m: int,
    n: int,
    k: int,
    arch: asc.ConstExpr[int],
) -> None:
    a1_queue = asc.TQue(asc.TPosition.A1, 1)
    b1_queue = asc.TQue(asc.TPosition.B1, 1)
    a2_queue = asc.TQue(asc.TPosition.A2, 1)
    b2_queue = asc.TQue(asc.TPosition.B2, 1)
    bias1_queue = asc.TQue(asc.TPosition.C1, 1)
    bias2_queue = asc.TQue(asc.TPosition.C2, 1)
    c_queue = asc.TQue(asc.TPosition.CO1, 1)
    pipe.init_buffer(a1_queue, 2, BASE * BASE * 2)
    pipe.init_buffer(b1_queue, 2, BASE * BASE * 2)
    pipe.init_buffer(a2_queue, 2, BASE * BASE * 2)
    pipe.init_buffer(b2_queue, 2, BASE * BASE * 2)
    pipe.init_buffer(bias1_queue, 1, BASE * 4)
    pipe.init_buffer(bias2_queue, 1, BASE * 4)
    pipe.init_buffer(c_queue, 2, BASE * BASE * 4)

    block = asc.get_block_idx()
    across = asc.ceildiv(n, BASE)
    tiles = asc.ceildiv(m, BASE) * across
    for index in range(block, tiles, asc.get_block_num()):
        top = index // across * BASE
        left = index % across * BASE
        rows = smaller(BASE, m - top)
        columns = smaller(BASE, n - left)

        bias1 = bias1_queue.alloc_tensor(asc.float32)
        asc.data_copy(bias1, bias_gm[left:], asc.Nd2NzParams(1, 1, columns, 0, columns, 1, 1, 0))
        bias1_queue.enque(bias1)
        bias1 = bias1_queue.deque(asc.float32)
        bias2 = bias2_queue.alloc_tensor(asc.float32)
        asc.data_copy(bias2, bias1, columns)
        bias1_queue.free_tensor(bias1)
        bias2_queue.enque(bias2)
        bias2 = bias2_queue.deque(asc.float32)
        c_tile = c_queue.alloc_tensor(asc.float32)

        for start in range(0, k, BASE):
            depth = smaller(BASE, k - start)
            a1, b1 = a1_queue.alloc_tensor(asc.half), b1_queue.alloc_tensor(asc.half)
            to_l1(a1, a_gm[top * k + start :], rows, depth, k)
            to_l1(b1, b_gm[start * n + left :], depth, columns, n)
            a1_queue.enque(a1)
            b1_queue.enque(b1)

            a1, b1 = a1_queue.deque(asc.half), b1_queue.deque(asc.half)
            a2, b2 = a2_queue.alloc_tensor(asc.half), b2_queue.alloc_tensor(asc.half)
            to_l0a(a2, a1, rows, 0, depth, arch)
            to_l0b(b2, b1, columns, 0, depth, depth, 0, arch)
            a1_queue.free_tensor(a1)
            b1_queue.free_tensor(b1)
            a2_queue.enque(a2)
            b2_queue.enque(b2)

            a2, b2 = a2_queue.deque(asc.half), b2_queue.deque(asc.half)
            height = 2 if rows == 1 else rows  # with one row, mmad would read A in another layout
            params = asc.MmadParams(height, columns, depth, cmatrix_init_val=False)
            if start == 0:
                asc.mmad(c_tile, a2, b2, bias2, params)
            else:
                asc.mmad(c_tile, a2, b2, params)
            asc.pipe_barrier(asc.PipeID.PIPE_M)
            a2_queue.free_tensor(a2)
            b2_queue.free_tensor(b2)

        bias2_queue.free_tensor(bias2)
        c_queue.enque(c_tile)
        c_tile = c_queue.deque(asc.float32)
        to_gm(c_gm[top * n + left :], c_tile, rows, columns, n)
        c_queue.free_tensor(c_tile)
        asc.cross_core_set_flag(READY, PARTNERS, asc.PipeID.PIPE_FIX)
        if index > block:  # a flag counts only to 15, so the Cube core must not run far ahead
            asc.cross_core_wait_flag(TAKEN, PARTNERS, asc.PipeID.PIPE_S)
    if block < tiles:
        asc.cross_core_wait_flag(TAKEN, PARTNERS, asc.PipeID.PIPE_S)


@asc.jit
def activate(pipe: asc.TPipe, c_gm: asc.GlobalTensor, m: int, n: int, slope: float) -> None:
    in_queue = asc.TQue(asc.TPosition.VECIN, 1)
    out_queue = asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.init_buffer(in_queue, 2, BASE // 2 * BASE * 4)
    pipe.init_buffer(out_queue, 2, BASE // 2 * BASE * 4)

    across = asc.ceildiv(n, BASE)
    for index in range(asc.get_block_idx() // 2, asc.ceildiv(m, BASE) * across, asc.get_block_num()):
        top = index // across * BASE + asc.get_block_idx() % 2 * (BASE // 2)
        left = index % across * BASE
        rows = smaller(BASE // 2, m - top)
        columns = smaller(BASE, n - left)
        pitch = asc.ceildiv(columns, 8) * 8
        asc.cross_core_wait_flag(READY, PARTNERS, asc.PipeID.PIPE_S)
        if rows > 0:  # a core with no rows still answers
            product = load_rows(in_queue, c_gm[top * n + left :], rows, columns, n, pitch, 0.0)
            result = out_queue.alloc_tensor(asc.float32)
            asc.leaky_relu(result, product, slope, rows * pitch)
            in_queue.free_tensor(product)
            out_queue.enque(result)
            store_rows(c_gm[top * n + left :], out_queue, rows, columns, n, pitch)
        asc.cross_core_set_flag(TAKEN, PARTNERS, asc.PipeID.PIPE_MTE2)


@asc.jit(kernel_type=asc.KernelType.MIX_AIC_1_2)
def matmul_leaky_relu(
    a: asc.GlobalAddress,
    b: asc.GlobalAddress,
    bias: asc.GlobalAddress,
    c: asc.GlobalAddress,
    m: int,
    n: int,
    k: int,
    slope: float,
    arch: asc.ConstExpr[int],
) -> None:
    a_gm, b_gm, bias_gm, c_gm = asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor()
    a_gm.set_global_buffer(a)
    b_gm.set_global_buffer(b)
    bias_gm.set_global_buffer(bias)
    c_gm.set_global_buffer(c)
    pipe = asc.TPipe()
    if asc.ascend_is_aic():
        multiply(pipe, a_gm, b_gm, bias_gm, c_gm, m, n, k, arch)
    if asc.ascend_is_aiv():
        activate(pipe, c_gm, m, n, slope)


def run_matmul_leaky_relu(
    a: Array,
    b: Array,
    bias: Array,
    slope: float = 0.01,
    cores: int | None = None,
    chip: ChipLike = DEFAULT_CHIP,
    **options: Any,
) -> Result:
    """A and B are halves; the bias and C are floats. `cores` counts blocks. `options` go to `emulate`."""
    if require_array("a", a).ndim != 2 or require_array("b", b).ndim != 2:
        raise ValueError(tr("a and b must be matrices, not of shapes {a} and {b}", a=a.shape, b=np.shape(b)))
    chip = hardware.chip(chip)
    why = tr("a copy's row pitch has 16 bits")
    m = whole_number("m", len(a))
    n = whole_number("n", b.shape[1], most=65535, why=why)
    k = whole_number("k", a.shape[1], most=65535, why=why)
    require_like("a", a, (m, k), asc.half)
    require_like("b", b, (k, n), asc.half)
    require_like("bias", bias, (n,), asc.float32)
    if cores is None:
        cores = min(chip.cube_cores, ceil_div(m, BASE) * ceil_div(n, BASE))
    c = np.empty((m, n), np.float32)
    arguments = (a.ravel(), b.ravel(), bias.ravel(), c, m, n, k, slope, chip.arch)
    return c, emulate(matmul_leaky_relu, *arguments, cores=cores, chip=chip, **options)
