"""The sum of all of an array's floats, on many cores, in two ways: by atomics, and by a second pass."""

from typing import Any

import numpy as np

from vtlib import Kernel, Run, asc, emulate, hardware
from vtlib.hardware import DEFAULT_CHIP, ChipLike, ceil_div, whole_number
from vtlib.kernels.helpers import in_gm, load_rows, smaller, store_rows
from vtlib.kernels.host import Array, require_dtype

TILE = 8192
SLOT = 8  # floats: each core's part of the workspace is a block


@asc.jit
def sum_tiles(
    results: asc.TQue,
    queue: asc.TQue,
    work: asc.TBuf,
    src: asc.GlobalTensor,
    first: int,
    stop: int,
    step: int,
) -> None:
    """Enqueue a block that has the sum of the tiles at `range(first, stop, step)`, and then zeros."""
    lanes = work.get(asc.float32)
    asc.duplicate(lanes, 0.0, TILE)
    for start in range(first, stop, step):
        count = smaller(TILE, stop - start)
        tile = load_rows(queue, src[start:], 1, count, count, TILE, 0.0)
        asc.add(lanes, lanes, tile, count)  # an add is quicker than a reduction, so that comes once
        queue.free_tensor(tile)
    result = results.alloc_tensor(asc.float32)
    asc.duplicate(result, 0.0, SLOT)
    asc.reduce_sum(result, lanes, lanes[TILE:], TILE)
    results.enque(result)


@asc.jit
def total(
    x: asc.GlobalAddress,
    z: asc.GlobalAddress,
    workspace: asc.GlobalAddress,
    length: int,
    by_atomics: asc.ConstExpr[int],
) -> None:
    x_gm = in_gm(x)
    z_gm = in_gm(z)
    parts_gm = in_gm(workspace)
    pipe = asc.TPipe()
    work = asc.TBuf(asc.TPosition.VECCALC)
    queue = asc.TQue(asc.TPosition.VECIN, 1)
    results = asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.init_buffer(queue, 2, TILE * 4)
    pipe.init_buffer(results, 1, SLOT * 4)
    pipe.init_buffer(buf=work, num=(TILE + TILE // 64) * 4)

    core = asc.get_block_idx()
    cores = asc.get_block_num()
    sum_tiles(results, queue, work, x_gm, core * TILE, length, cores * TILE)
    if by_atomics:
        asc.set_atomic_add(asc.float32)
        store_rows(z_gm, results, 1, 1, 1, SLOT)
        asc.set_atomic_none()
    else:
        store_rows(parts_gm[core * SLOT :], results, 1, SLOT, SLOT, SLOT)
        asc.sync_all()
        if core == 0:
            sum_tiles(results, queue, work, parts_gm, 0, cores * SLOT, TILE)
            store_rows(z_gm, results, 1, 1, 1, SLOT)


@asc.jit
def sum_by_atomics(
    x: asc.GlobalAddress, z: asc.GlobalAddress, workspace: asc.GlobalAddress, length: int
) -> None:
    """The host must zero z. The cores add in any order, so the last bits vary from run to run."""
    total(x, z, workspace, length, 1)


@asc.jit(kernel_type=asc.KernelType.MIX_AIV_1_0)
def sum_in_two_passes(
    x: asc.GlobalAddress, z: asc.GlobalAddress, workspace: asc.GlobalAddress, length: int
) -> None:
    """The same bits on every run. The barrier needs all the blocks on the chip at once."""
    total(x, z, workspace, length, 0)


def run_sum(
    kernel: Kernel, x: Array, cores: int | None = None, chip: ChipLike = DEFAULT_CHIP, **options: Any
) -> tuple[np.float32, Run]:
    """`sum_by_atomics` or `sum_in_two_passes`, by default on as many cores as there are tiles for."""
    require_dtype("x", x, asc.float32)
    if cores is None:
        cores = max(1, min(hardware.chip(chip).vector_cores, ceil_div(x.size, TILE)))
    z = np.zeros(1, np.float32)
    workspace = np.empty(whole_number("cores", cores) * SLOT, np.float32)
    run = emulate(kernel, x.ravel(), z, workspace, x.size, cores=cores, chip=chip, **options)
    return z[0], run
