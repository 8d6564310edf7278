"""Kernels of cores together: a sum, with each way to end it, and the loads of a small matmul."""

from vtcourse.kernels.plain import floats, load, store
from vtlib import asc
from vtlib.kernels.cube_moves import to_l0a, to_l0b, to_l1
from vtlib.kernels.fused_matmul import BASE, PARTNERS, TAKEN, multiply

ATOMICS, BARRIER, NO_BARRIER, SKIPPED_BARRIER = range(4)
UPPER_UB = 96 * 1024  # clear of what a caller allocates


@asc.jit
def sum_of_share(x: asc.GlobalAddress, length: int, share: int) -> asc.LocalTensor:
    """A block that holds the sum of this core's share, and then zeros. A core with no share has only zeros."""
    part = asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, UPPER_UB, 8)
    scratch = asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, UPPER_UB + 32, 512)
    x_local = asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, UPPER_UB + 4096, share)
    first = asc.get_block_idx() * share
    count = share if share < length - first else length - first
    asc.duplicate(part, 0.0, 8)
    if count > 0:
        load(x_local, x + first, 1, count)
        asc.reduce_sum(part, x_local, scratch, count)
    return part


@asc.jit(kernel_type=asc.KernelType.MIX_AIV_1_0)
def total(
    x: asc.GlobalAddress,
    z: asc.GlobalAddress,
    workspace: asc.GlobalAddress,
    length: int,
    share: int,
    ending: asc.ConstExpr[int],
) -> None:
    core, cores = asc.get_block_idx(), asc.get_block_num()
    ub = asc.LocalMemAllocator()
    part, parts, scratch = sum_of_share(x, length, share), floats(ub, cores * 8), floats(ub, 8)
    if ending == ATOMICS:
        asc.set_atomic_add(asc.float32)
        store(z, part, 1, 1)
        asc.set_atomic_none()
    else:
        store(workspace + core * 8, part, 1, 8)
        if ending == BARRIER or (ending == SKIPPED_BARRIER and core < cores - 1):
            asc.sync_all()
        if core == 0:
            load(parts, workspace, 1, cores * 8)
            asc.reduce_sum(part, parts, scratch, cores * 8)
            store(z, part, 1, 1)


@asc.jit(kernel_type=asc.KernelType.MIX_AIC_1_2, matmul_cube_only=True)
def matmul_alone(
    a: asc.GlobalAddress,
    b: asc.GlobalAddress,
    bias: asc.GlobalAddress,
    c: asc.GlobalAddress,
    workspace: asc.GlobalAddress,
    tiling: asc.adv.TCubeTiling,
) -> None:
    """The fused kernel's Cube core, for its time alone: the vector cores answer for every tile at once."""
    a_gm, b_gm, bias_gm, c_gm = asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor()
    a_gm.set_global_buffer(a)
    b_gm.set_global_buffer(b)
    bias_gm.set_global_buffer(bias)
    c_gm.set_global_buffer(c)
    if asc.ascend_is_aic():
        multiply(asc.TPipe(), a_gm, b_gm, bias_gm, c_gm, workspace, tiling)
    if asc.ascend_is_aiv():
        for _ in range(tiling.m // BASE):
            asc.cross_core_set_flag(TAKEN, PARTNERS, asc.PipeID.PIPE_MTE2)


@asc.jit
def fetch(
    a_tile: asc.LocalTensor,
    b_tile: asc.LocalTensor,
    bias_table: asc.LocalTensor,
    a: asc.GlobalAddress,
    b: asc.GlobalAddress,
    bias: asc.GlobalAddress,
    m: int,
    n: int,
    k: int,
) -> None:
    """A, B and the bias, from GM through L1 to where the Cube reads them. It returns when they are there."""
    a_gm, b_gm, bias_gm = asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor()
    a_gm.set_global_buffer(a)
    b_gm.set_global_buffer(b)
    bias_gm.set_global_buffer(bias)
    a1 = asc.LocalTensor(asc.half, asc.TPosition.A1, 0, m * k)
    b1 = asc.LocalTensor(asc.half, asc.TPosition.B1, m * k * 2, k * n)
    bias1 = asc.LocalTensor(asc.float32, asc.TPosition.C1, (m + n) * k * 2, n)
    to_l1(a1, a_gm, m, k, k)
    to_l1(b1, b_gm, k, n, n)
    asc.data_copy(bias1, bias_gm, n)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    to_l0a(a_tile, a1, m, 0, k, 2201)
    to_l0b(b_tile, b1, n, 0, k, k, 0, 2201)
    asc.data_copy(bias_table, bias1, n)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)


@asc.jit
def deliver(c: asc.GlobalAddress, c_tile: asc.LocalTensor, m: int, n: int) -> None:
    """Once the Cube has ended, start the product on its way to GM. It returns before it is there."""
    c_gm = asc.GlobalTensor()
    c_gm.set_global_buffer(c)
    asc.set_flag(asc.HardEvent.M_FIX)
    asc.wait_flag(asc.HardEvent.M_FIX)
    asc.fixpipe(c_gm, c_tile, asc.FixpipeParamsV220(n, m, m, n))
