"""Cores together."""

import numpy as np

from vtcourse.grading import Edit, KernelExercise, Launch, Output, Workspace, Wrong, random_array
from vtcourse.grading.signs import loads_unstored_workspace
from vtcourse.kernels.plain import floats, load, store
from vtcourse.lesson_17.kernels import deliver, fetch, sum_of_share
from vtlib import asc


@asc.jit
def atomic_sum(x: asc.GlobalAddress, z: asc.GlobalAddress, length: int, share: int) -> None:
    part = sum_of_share(x, length, share)
    asc.set_atomic_add(asc.float32)
    store(z, part, 1, 1)
    asc.set_atomic_none()


def launch_atomic_sum(rng: np.random.Generator, length: int, share: int, cores: int) -> Launch:
    x = random_array(rng, length, "float32")
    return Launch(x, Output.sum_of(x, zeroed=True), length, share, cores=cores)


@asc.jit(kernel_type=asc.KernelType.MIX_AIV_1_0)
def two_pass_sum(
    x: asc.GlobalAddress, z: asc.GlobalAddress, workspace: asc.GlobalAddress, length: int, share: int
) -> None:
    core, cores = asc.get_block_idx(), asc.get_block_num()
    ub = asc.LocalMemAllocator()
    part, parts, scratch = sum_of_share(x, length, share), floats(ub, cores * 8), floats(ub, 8)
    store(workspace + core * 8, part, 1, 8)
    asc.sync_all()
    if core == 0:
        load(parts, workspace, 1, cores * 8)
        asc.reduce_sum(part, parts, scratch, cores * 8)
        store(z, part, 1, 1)


def launch_two_pass_sum(rng: np.random.Generator, length: int, share: int, cores: int) -> Launch:
    x = random_array(rng, length, "float32")
    return Launch(x, Output.sum_of(x), Workspace(cores * 8, "float32"), length, share, cores=cores)


@asc.jit(kernel_type=asc.KernelType.MIX_AIV_1_0)
def normalise(
    x: asc.GlobalAddress, z: asc.GlobalAddress, workspace: asc.GlobalAddress, length: int, share: int
) -> None:
    core, cores = asc.get_block_idx(), asc.get_block_num()
    first = core * share
    count = share if share < length - first else length - first
    ub = asc.LocalMemAllocator()
    x_local, parts, scratch = floats(ub, share), floats(ub, cores * 8), floats(ub, 8)
    part = sum_of_share(x, length, share)
    store(workspace + core * 8, part, 1, 8)  # zeros, from a core with no share
    asc.sync_all()
    if count > 0:
        load(parts, workspace, 1, cores * 8)
        asc.reduce_sum(part, parts, scratch, cores * 8)
        load(x_local, x + first, 1, count)
        asc.muls(x_local, x_local, 1.0 / part.get_value(0), count)
        store(z + first, x_local, 1, count)


def launch_normalise(rng: np.random.Generator, length: int, share: int, cores: int) -> Launch:
    x = random_array(rng, length, "float32", 1, 8)
    z = Output((x / x.sum(dtype=float)).astype(x.dtype), rtol=1e-4)
    return Launch(x, z, Workspace(cores * 8, "float32"), length, share, cores=cores)


@asc.jit(kernel_type=asc.KernelType.MIX_AIC_1_2)
def fused(
    a: asc.GlobalAddress,
    b: asc.GlobalAddress,
    bias: asc.GlobalAddress,
    c: asc.GlobalAddress,
    m: int,
    n: int,
    k: int,
) -> None:
    if asc.ascend_is_aic():
        top = asc.get_block_idx() * m
        a_tile = asc.LocalTensor(asc.half, asc.TPosition.A2, 0, m * k)
        b_tile = asc.LocalTensor(asc.half, asc.TPosition.B2, 0, k * n)
        bias_table = asc.LocalTensor(asc.float32, asc.TPosition.C2, 0, n)
        c_tile = asc.LocalTensor(asc.float32, asc.TPosition.CO1, 0, m * n)
        fetch(a_tile, b_tile, bias_table, a + top * k, b, bias, m, n, k)
        params = asc.MmadParams(m, n, k, unit_flag=0, cmatrix_source=False, cmatrix_init_val=False)
        asc.mmad(c_tile, a_tile, b_tile, bias_table, params)
        deliver(c + top * n, c_tile, m, n)
        asc.cross_core_set_flag(0, 2, asc.PipeID.PIPE_FIX)
    if asc.ascend_is_aiv():
        count = m // 2 * n
        ub = asc.LocalMemAllocator()
        c_local, mine = floats(ub, count), c + asc.get_block_idx() * count
        asc.cross_core_wait_flag(0, 2, asc.PipeID.PIPE_S)
        load(c_local, mine, 1, count)
        asc.leaky_relu(c_local, c_local, 0.1, count)
        store(mine, c_local, 1, count)


def launch_fused(rng: np.random.Generator, m: int, n: int, k: int, blocks: int) -> Launch:
    a, b = (random_array(rng, shape, "float16", -2, 2) for shape in ((blocks * m, k), (k, n)))
    bias = random_array(rng, n, "float32")
    product = a.astype(np.float32) @ b.astype(np.float32) + bias
    c = Output(np.where(product < 0, np.float32(0.1) * product, product), rtol=1e-4, atol=1e-3)
    return Launch(a, b, bias, c, m, n, k, cores=blocks)


_SUMS = [
    {"length": length, "share": share, "cores": cores}
    for length, share, cores in ((5, 8, 1), (16, 8, 2), (100, 32, 4), (100, 64, 4), (100_000, 2112, 48))
]
_STORE_PART = "store(workspace + core * 8, part, 1, 8)"
_ONE_OF_EACH_SLOT = Wrong(
    Edit(_STORE_PART, "store(workspace + core * 8, part, 1, 1)"),
    says="Wrong values",
    misconception="The sum takes in floats of the workspace that no core stored, and those are garbage. "
    "Store all 8 floats of each slot: the other 7 of `part` are zeros.",
    sign=loads_unstored_workspace,
)

EXERCISES = [
    KernelExercise(
        name="atomic-sum",
        solution=atomic_sum,
        launch=launch_atomic_sum,
        cases=_SUMS,
        wrong=[
            Wrong(
                Edit("asc.set_atomic_add(asc.float32)", ""),
                says="core-overlap",
                misconception="A plain store overwrites the other cores' parts. Turn atomics on before it.",
            ),
            Wrong(
                Edit("store(z, part, 1, 1)", "store(z, part, 1, 8)"),
                says="out-of-bounds",
                misconception="z has one element, so store one.",
            ),
        ],
        hints=[
            "The store itself does the adding, so the kernel never loads z.",
            "Three lines: turn atomics on for `asc.float32`, store one element of `part`, and turn them off.",
        ],
        explanation="""
            Each core's store reads, adds and writes z as one step, so no part is lost and no core waits. Turn
            atomics off straight after, or any store that is later put below will add too.
        """,
    ),
    KernelExercise(
        name="two-pass-sum",
        solution=two_pass_sum,
        launch=launch_two_pass_sum,
        cases=_SUMS,
        wrong=[
            Wrong(
                Edit("asc.sync_all()", ""),
                says="core-overlap",
                misconception="Core 0 may read the workspace before the others have written it. Put sync_all between.",
            ),
            Wrong(
                Edit(
                    "    asc.sync_all()\n    if core == 0:\n", "    if core == 0:\n        asc.sync_all()\n"
                ),
                says="deadlock",
                misconception="Every core must call sync_all, not only the one that reads.",
            ),
            Wrong(
                Edit("if core == 0:", "if core >= 0:"),
                says="core-overlap",
                misconception="One core alone may store z, even though all would store the same value.",
            ),
            _ONE_OF_EACH_SLOT,
        ],
        hints=[
            "Each core stores all 8 floats of `part` at `workspace + core * 8`. Then comes the barrier.",
            "After it, core 0 alone loads `cores * 8` floats, and sums them: the zeros add nothing.",
        ],
        explanation="""
            No two cores write the same bytes, and the barrier puts every write before core 0's read. The parts are
            always added in one order, so the result has the same bits on every run.
        """,
    ),
    KernelExercise(
        name="hanging-barrier",
        solution=normalise,
        launch=launch_normalise,
        cases=[
            *_SUMS[:-1],
            {"length": 9, "share": 8, "cores": 8},
            {"length": 6000, "share": 128, "cores": 48},
        ],
        wrong=[
            Wrong(Edit("asc.sync_all()", ""), says="core-overlap"),
            Wrong(
                Edit(_STORE_PART, f"if count > 0:\n        {_STORE_PART}"),
                says="Wrong values",
                misconception="Every slot of the workspace is summed, so an idle core must store its zeros too.",
            ),
        ],
        hints=[
            "It fails only where some core has no share. Which lines does that core skip?",
            "The other cores need two things of an idle one: its zeros in the workspace, and its call of sync_all.",
        ],
        explanation="""
            A barrier counts all the cores that were launched, busy or not. An early return for an idle core is harmless
            in an element-wise kernel, and hangs this one. The other mend is on the host: launch no core without work.
        """,
    ),
    KernelExercise(
        name="fused-matmul",
        solution=fused,
        launch=launch_fused,
        cases=[
            {"m": m, "n": n, "k": k, "blocks": blocks}
            for m, n, k, blocks in ((16, 16, 16, 1), (16, 32, 16, 2), (48, 64, 32, 3), (128, 128, 128, 4))
        ],
        wrong=[
            Wrong(
                Edit("2, asc.PipeID.PIPE_FIX", "2, asc.PipeID.PIPE_M"),
                says="core-overlap",
                misconception="When M has ended, the product is still in L0C. It is FIX that puts it in GM.",
            ),
            Wrong(
                Edit("asc.cross_core_set_flag(0, 2, asc.PipeID.PIPE_FIX)", ""),
                says="deadlock",
                misconception="The Cube core must set the flag that the vector cores wait for.",
            ),
            Wrong(
                Edit(
                    "b_tile, bias_table, params",
                    "b_tile, params",
                    also=Edit("init_val=False", "init_val=True"),
                ),
                says="Wrong values",
                misconception="The bias is missing: give mmad the bias table, before its params.",
            ),
        ],
        hints=[
            "The Cube core: mmad, `deliver(c + top * n, c_tile, m, n)`, and a flag on the pipe that stores.",
            "A vector core: wait for that flag, then load, leaky_relu and store, all at `mine`.",
        ],
        explanation="""
            The flag is set in FIX's queue, behind the store, so it goes up only when the tile is in GM. One set
            releases both vector cores of the block. The bias costs no call: the Cube starts from it in place of zero.
        """,
    ),
]
