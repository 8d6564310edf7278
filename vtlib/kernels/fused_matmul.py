"""C = leaky_relu(A x B + bias) in one launch. Each block is a Cube core and two vector cores.

The Cube core puts a tile of C in GM and raises a flag. Its vector cores then take half of the rows each.
"""

from typing import Any

import numpy as np

from vtlib import asc, emulate, hardware, host
from vtlib.hardware import DEFAULT_CHIP, ChipLike, ceil_div, whole_number
from vtlib.kernels.helpers import in_gm, load_rows, smaller, store_rows
from vtlib.kernels.host import Array, Result, require_array, require_like
from vtlib.messages import tr

BASE = 128  # of m, n and k
READY = 0  # flags: to the vector cores, and back
TAKEN = 1
PARTNERS = 2  # the mode of a flag between a block's two kinds of core
GM = asc.TPosition.GM
ND = asc.CubeFormat.ND


@asc.jit
def multiply(
    pipe: asc.TPipe,
    a_gm: asc.GlobalTensor,
    b_gm: asc.GlobalTensor,
    bias_gm: asc.GlobalTensor,
    c_gm: asc.GlobalTensor,
    workspace: asc.GlobalAddress,
    tiling: asc.adv.TCubeTiling,
) -> None:
    """The loads and the loop along K are left to a Matmul object, which lesson 22 explains."""
    halves = asc.adv.MatmulType(GM, ND, asc.half)
    floats = asc.adv.MatmulType(GM, ND, asc.float32)
    matmul = asc.adv.Matmul(halves, halves, floats, floats)
    asc.adv.register_matmul(pipe, workspace, matmul, tiling)

    block = asc.get_block_idx()
    across = asc.ceildiv(tiling.n, BASE)
    tiles = asc.ceildiv(tiling.m, BASE) * across
    for index in range(block, tiles, asc.get_block_num()):
        top = index // across * BASE
        left = index % across * BASE
        matmul.set_tensor_a(a_gm[top * tiling.k_a :])
        matmul.set_tensor_b(b_gm[left:])
        matmul.set_bias(bias_gm[left:])
        matmul.set_tail(smaller(BASE, tiling.m - top), smaller(BASE, tiling.n - left))
        matmul.iterate_all(c_gm[top * tiling.n + left :])
        matmul.end()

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


@asc.jit(kernel_type=asc.KernelType.MIX_AIC_1_2, matmul_cube_only=True)
def matmul_leaky_relu(
    a: asc.GlobalAddress,
    b: asc.GlobalAddress,
    bias: asc.GlobalAddress,
    c: asc.GlobalAddress,
    workspace: asc.GlobalAddress,
    tiling: asc.adv.TCubeTiling,
    slope: float,
) -> None:
    a_gm = in_gm(a)
    b_gm = in_gm(b)
    bias_gm = in_gm(bias)
    c_gm = in_gm(c)
    pipe = asc.TPipe()
    if asc.ascend_is_aic():
        multiply(pipe, a_gm, b_gm, bias_gm, c_gm, workspace, tiling)
    if asc.ascend_is_aiv():
        activate(pipe, c_gm, tiling.m, tiling.n, slope)


def tiling_for(m: int, n: int, k: int, chip: ChipLike = DEFAULT_CHIP) -> asc.adv.TCubeTiling:
    """For one tile at a time, of such a product."""
    api = host.MatmulApiTiling(chip)
    api.set_c_type(GM, ND, asc.float32)
    api.enable_bias(True)
    api.set_org_shape(m, n, k)
    api.set_shape(BASE, BASE, k)
    api.set_fix_split(BASE, BASE, BASE)
    tiling = asc.adv.TCubeTiling()
    api.get_tiling(tiling)
    return tiling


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
    why = tr("a copy's row pitch has 16 bits")
    m = whole_number("m", len(a))
    n = whole_number("n", b.shape[1], most=65535, why=why)
    k = whole_number("k", a.shape[1], most=65535, why=why)
    require_like("a", a, (m, k), asc.half)
    require_like("b", b, (k, n), asc.half)
    require_like("bias", bias, (n,), asc.float32)
    if cores is None:
        cores = min(hardware.chip(chip).cube_cores, ceil_div(m, BASE) * ceil_div(n, BASE))
    c = np.empty((m, n), np.float32)
    workspace = np.empty(32, np.uint8)  # a Matmul on the Cube core alone does not use it
    tiling = tiling_for(m, n, k, chip)
    return c, emulate(
        matmul_leaky_relu,
        a.ravel(),
        b.ravel(),
        bias.ravel(),
        c,
        workspace,
        tiling,
        slope,
        cores=cores,
        chip=chip,
        **options,
    )
