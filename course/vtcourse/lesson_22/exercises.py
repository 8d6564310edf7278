"""The Matmul object."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vtcourse.grading import Edit, KernelExercise, Launch, Output, Workspace, Wrong, random_array
from vtcourse.lesson_22.kernels import GM, ND, tiling_by_rows
from vtlib import asc, host
from vtlib.hardware import ceil_div
from vtlib.hardware.sizes import SYSTEM_WORKSPACE_BYTES
from vtlib.kernels.helpers import smaller
from vtlib.messages import tr

Array = NDArray[Any]
_WORTH_SHARING = 100_000  # elements of C
_UNUSED = Workspace(32, "uint8")  # a Cube core on its own has nobody to talk to


def _operands(rng: np.random.Generator, m: int, n: int, k: int) -> tuple[Array, Array, Array]:
    """A, B and their product. Whole numbers make it exact in any order."""
    a, b = (random_array(rng, shape, "int8").astype(np.float16) for shape in ((m, k), (k, n)))
    return a, b, a.astype(np.float32) @ b.astype(np.float32)


@asc.jit(matmul_cube_only=True)
def any_rows(
    a: asc.GlobalAddress,
    b: asc.GlobalAddress,
    c: asc.GlobalAddress,
    workspace: asc.GlobalAddress,
    tiling: asc.adv.TCubeTiling,
) -> None:
    a_gm, b_gm, c_gm = asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor()
    a_gm.set_global_buffer(a)
    b_gm.set_global_buffer(b)
    c_gm.set_global_buffer(c)
    halves, floats = asc.adv.MatmulType(GM, ND, asc.half), asc.adv.MatmulType(GM, ND, asc.float32)
    matmul = asc.adv.Matmul(halves, halves, floats)
    asc.adv.register_matmul(asc.TPipe(), workspace, matmul, tiling)

    top = asc.get_block_idx() * tiling.single_core_m
    matmul.set_tensor_a(a_gm[top * tiling.k_a :])
    matmul.set_tensor_b(b_gm)
    matmul.set_tail(smaller(tiling.single_core_m, tiling.m - top))
    matmul.iterate_all(c_gm[top * tiling.n :])
    matmul.end()


def launch_any_rows(rng: np.random.Generator, m: int, n: int, k: int) -> Launch:
    a, b, c = _operands(rng, m, n, k)
    tiling = tiling_by_rows(m, n, k, 128)
    return Launch(a, b, Output(c), _UNUSED, tiling, cores=tiling.used_core_num)


@asc.jit(matmul_cube_only=True)
def product(
    a: asc.GlobalAddress,
    b: asc.GlobalAddress,
    c: asc.GlobalAddress,
    workspace: asc.GlobalAddress,
    tiling: asc.adv.TCubeTiling,
) -> None:
    a_gm, b_gm, c_gm = asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor()
    a_gm.set_global_buffer(a)
    b_gm.set_global_buffer(b)
    c_gm.set_global_buffer(c)
    halves, floats = asc.adv.MatmulType(GM, ND, asc.half), asc.adv.MatmulType(GM, ND, asc.float32)
    matmul = asc.adv.Matmul(halves, halves, floats)
    asc.adv.register_matmul(asc.TPipe(), workspace, matmul, tiling)

    down = asc.ceildiv(tiling.m, tiling.single_core_m)  # the shares in one column of them
    top = asc.get_block_idx() % down * tiling.single_core_m
    left = asc.get_block_idx() // down * tiling.single_core_n
    matmul.set_tensor_a(a_gm[top * tiling.k_a :])
    matmul.set_tensor_b(b_gm[left:])
    matmul.set_tail(
        smaller(tiling.single_core_m, tiling.m - top), smaller(tiling.single_core_n, tiling.n - left)
    )
    matmul.iterate_all(c_gm[top * tiling.n + left :])
    matmul.end()


def product_tiling(m: int, n: int, k: int, most_cores: int) -> asc.adv.TCubeTiling:
    api = host.MultiCoreMatmulTiling("910B1")
    api.set_a_type(GM, ND, "float16")
    api.set_b_type(GM, ND, "float16")
    api.set_c_type(GM, ND, "float32")
    api.set_shape(m, n, k)
    api.set_dim(most_cores)
    tiling = asc.adv.TCubeTiling()
    api.get_tiling(tiling)
    return tiling


def launch_product(
    rng: np.random.Generator, tile: Callable[..., Any], m: int, n: int, k: int, most_cores: int
) -> Launch:
    tiling = tile(m, n, k, most_cores)
    if not isinstance(tiling, asc.adv.TCubeTiling):
        raise TypeError(tr("the host must return the TCubeTiling that get_tiling has filled"))
    if not 1 <= tiling.used_core_num <= most_cores:
        raise ValueError(
            tr(
                "used_core_num is {used}, and must be from 1 to {most}",
                used=tiling.used_core_num,
                most=most_cores,
            )
        )
    if m * n > _WORTH_SHARING and tiling.used_core_num < most_cores // 3:
        raise ValueError(tr("the tiling leaves most cores idle. Tell set_dim of them all, and fix no share"))
    a, b, c = _operands(rng, m, n, k)
    return Launch(a, b, Output(c), _UNUSED, tiling, cores=tiling.used_core_num)


@asc.jit
def fused(
    a: asc.GlobalAddress,
    b: asc.GlobalAddress,
    c: asc.GlobalAddress,
    workspace: asc.GlobalAddress,
    tiling: asc.adv.TCubeTiling,
) -> None:
    a_gm, b_gm, c_gm = asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor()
    a_gm.set_global_buffer(a)
    b_gm.set_global_buffer(b)
    c_gm.set_global_buffer(c)
    halves = asc.adv.MatmulType(GM, ND, asc.half)
    floats = asc.adv.MatmulType(asc.TPosition.VECIN, ND, asc.float32)
    matmul = asc.adv.Matmul(halves, halves, floats)
    pipe = asc.TPipe()
    asc.adv.register_matmul(pipe, workspace, matmul, tiling)
    size = tiling.base_m * tiling.base_n
    queue = asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.init_buffer(queue, 1, size * 4)

    top = asc.get_block_idx() * tiling.single_core_m
    down = tiling.single_core_m // tiling.base_m  # the blocks in one column of a share
    matmul.set_tensor_a(a_gm[top * tiling.k_a :])
    matmul.set_tensor_b(b_gm)
    rows = asc.DataCopyParams(tiling.base_m, tiling.base_n // 8, 0, (tiling.n - tiling.base_n) // 8)

    with matmul.iterate() as count:
        block = queue.alloc_tensor(asc.float32)
        matmul.get_tensor_c(block, en_sequential_write=True)
        asc.leaky_relu(block, block, 0.125, size)
        row = top + count % down * tiling.base_m
        column = count // down * tiling.base_n
        queue.enque(block)
        block = queue.deque(asc.float32)
        asc.data_copy(c_gm[row * tiling.n + column :], block, rows)
        queue.free_tensor(block)
    matmul.end()


def launch_fused(rng: np.random.Generator, m: int, n: int, k: int, share: int) -> Launch:
    a, b, c = _operands(rng, m, n, k)
    tiling = tiling_by_rows(m, n, k, share, (32, 64))
    workspace = Workspace(SYSTEM_WORKSPACE_BYTES, "uint8")
    leaky = Output(np.maximum(c, c / 8))
    return Launch(a, b, leaky, workspace, tiling, cores=ceil_div(tiling.used_core_num, 2))


_TAIL = "smaller(tiling.single_core_m, tiling.m - top)"

EXERCISES = [
    KernelExercise(
        name="last-share",
        solution=any_rows,
        launch=launch_any_rows,
        cases=[
            {"m": m, "n": n, "k": k}
            for m, n, k in ((128, 32, 32), (200, 32, 32), (257, 40, 50), (500, 64, 64))
        ],
        wrong=[
            Wrong(
                Edit(f"    matmul.set_tail({_TAIL})\n", ""),
                says="set_tail",
                misconception="The Matmul knows only its share's usual size, and not that this share is the last.",
            ),
            Wrong(
                Edit(_TAIL, "tiling.m - top"),
                says="core-overlap",
                misconception="That is all the rows from here to the end. Take no more than one share of them.",
            ),
            Wrong(
                Edit(_TAIL, "tiling.m % tiling.single_core_m"),
                says="m=128",
                misconception="The remainder is the last core's alone, and only where there is one.",
            ),
        ],
        hints=[
            "From `top` to the end of C there are `tiling.m - top` rows.",
            "Before `iterate_all`, give `set_tail` the smaller of that and a whole share.",
        ],
        explanation="""
            Every core may call `set_tail`, since for all but the last the smaller number is the usual one. Within a
            share, the Matmul deals with short base blocks by itself.
        """,
    ),
    KernelExercise(
        name="any-matmul",
        solution=(product, product_tiling),
        launch=launch_product,
        cases=[
            {"m": m, "n": n, "k": k, "most_cores": most_cores}
            for m, n, k, most_cores in (
                (1, 1, 1, 4),
                (64, 64, 32, 4),
                (7, 250, 33, 4),
                (250, 9, 70, 4),
                (190, 285, 100, 6),
                (333, 517, 129, 24),
            )
        ],
        wrong=[
            Wrong(
                Edit("smaller(tiling.single_core_n, tiling.n - left)", "-1"),
                says="set_tail",
                misconception="The shares at the right edge are short too. `set_tail` takes the columns second.",
            ),
            Wrong(
                Edit("b_gm[left:]", "b_gm[left * tiling.k_b :]"),
                says="Wrong values",
                misconception="B lies row by row, so its column `left` starts at element `left`.",
            ),
            Wrong(
                Edit(
                    "asc.ceildiv(tiling.m, tiling.single_core_m)", "max(1, tiling.m // tiling.single_core_m)"
                ),
                says="matmul-misuse",
                misconception="A short share at the bottom counts as one. Round the number of shares up.",
            ),
            Wrong(Edit("    api.set_dim(most_cores)\n", ""), says="leaves most cores idle"),
        ],
        hints=[
            "Copy the lesson's first host code, with the shape and the cores as parameters. Return the tiling.",
            "A column of shares has `asc.ceildiv(tiling.m, tiling.single_core_m)` of them. "
            "A core's index, with % and // of that, gives its place.",
            "A starts at row `top`, B at column `left`, and C at both. `set_tail` takes rows and columns.",
        ],
        explanation="""
            The kernel reads every size from the tiling, so it is right whatever the search chooses. Going across first
            would do as well: the Matmul never asks which share a core took.
        """,
    ),
    KernelExercise(
        name="fused-activation",
        solution=fused,
        launch=launch_fused,
        cases=[
            {"m": m, "n": n, "k": k, "share": share}
            for m, n, k, share in ((64, 64, 32, 32), (128, 128, 32, 64), (256, 192, 48, 64))
        ],
        wrong=[
            Wrong(
                Edit(
                    "count % down",
                    "count // (tiling.n // tiling.base_n)",
                    Edit("count // down", "count % (tiling.n // tiling.base_n)"),
                ),
                says="Wrong values",
                misconception="That goes across first. This tiling's blocks go down a column, and then to the next.",
            ),
            Wrong(
                Edit("row = top + ", "row = "),
                says="core-overlap",
                misconception="`count` starts from 0 on every core. Add the share's own first row.",
            ),
            Wrong(
                Edit(", en_sequential_write=True", ""),
                says="m=128",
                misconception="Without `en_sequential_write`, a block goes to its place in a whole share, "
                "which the buffer cannot hold.",
            ),
        ],
        hints=[
            "Fetch the block into `block`, and give it to `asc.leaky_relu(block, block, 0.125, size)`.",
            "Block `count` is `count % down` blocks below `top`, and `count // down` blocks from the left.",
        ],
        explanation="""
            The Matmul says only that there is one more block. Where it belongs follows from the count and the tiling's
            order, so the host fixes that order. A kernel for any shape must also shorten the blocks at the edges.
        """,
    ),
]
