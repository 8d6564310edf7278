"""A pipelined matmul."""

from dataclasses import replace

import numpy as np

import vtlib
from vtcourse.grading import (
    Design,
    Edit,
    KernelExercise,
    Launch,
    Output,
    Predict,
    Wrong,
    random_array,
)
from vtcourse.grading.words import against_budget
from vtlib import asc
from vtlib.kernels.cube_moves import to_gm, to_l0a, to_l0b, to_l1
from vtlib.messages import Message

BUDGET_US = 58


@asc.jit
def k_loop(
    a: asc.GlobalAddress, b: asc.GlobalAddress, c: asc.GlobalAddress, m: int, n: int, k: int, base_k: int
) -> None:
    a_gm, b_gm, c_gm = asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor()
    a_gm.set_global_buffer(a)
    b_gm.set_global_buffer(b)
    c_gm.set_global_buffer(c)
    pipe = asc.TPipe()
    a1_queue, b1_queue = asc.TQue(asc.TPosition.A1, 1), asc.TQue(asc.TPosition.B1, 1)
    a2_queue, b2_queue = asc.TQue(asc.TPosition.A2, 1), asc.TQue(asc.TPosition.B2, 1)
    c_queue = asc.TQue(asc.TPosition.CO1, 1)
    height, width = asc.ceildiv(m, 16) * 16, asc.ceildiv(n, 16) * 16  # room for whole fractals
    pipe.init_buffer(a1_queue, 2, height * base_k * 2)
    pipe.init_buffer(b1_queue, 2, width * base_k * 2)
    pipe.init_buffer(a2_queue, 2, height * base_k * 2)
    pipe.init_buffer(b2_queue, 2, width * base_k * 2)
    pipe.init_buffer(c_queue, 1, height * width * 4)

    tile = c_queue.alloc_tensor(asc.float32)
    for start in range(0, k, base_k):
        left = k - start
        depth = left if left < base_k else base_k
        a_offset, a_pitch = start, k
        b_offset, b_pitch = start * n, n
        fresh = start == 0

        a1, b1 = a1_queue.alloc_tensor(asc.half), b1_queue.alloc_tensor(asc.half)
        to_l1(a1, a_gm[a_offset:], m, depth, a_pitch)
        to_l1(b1, b_gm[b_offset:], depth, n, b_pitch)
        a1_queue.enque(a1)
        b1_queue.enque(b1)

        a1, b1 = a1_queue.deque(asc.half), b1_queue.deque(asc.half)
        a2, b2 = a2_queue.alloc_tensor(asc.half), b2_queue.alloc_tensor(asc.half)
        to_l0a(a2, a1, m, start=0, depth=depth, arch=2201)
        to_l0b(b2, b1, n, start=0, depth=depth, slab_k=depth, b_transposed=0, arch=2201)
        a1_queue.free_tensor(a1)
        b1_queue.free_tensor(b1)
        a2_queue.enque(a2)
        b2_queue.enque(b2)

        a2, b2 = a2_queue.deque(asc.half), b2_queue.deque(asc.half)
        params = asc.MmadParams(m, n, depth, unit_flag=0, cmatrix_source=False, cmatrix_init_val=fresh)
        asc.mmad(tile, a2, b2, params)
        asc.pipe_barrier(asc.PipeID.PIPE_M)  # a small mmad must end before the next adds to it
        a2_queue.free_tensor(a2)
        b2_queue.free_tensor(b2)

    c_queue.enque(tile)
    tile = c_queue.deque(asc.float32)
    to_gm(c_gm, tile, m, n, n)
    c_queue.free_tensor(tile)


def launch_k_loop(rng: np.random.Generator, m: int, n: int, k: int, base_k: int) -> Launch:
    a, b = random_array(rng, (m, k), "float16", -2, 2), random_array(rng, (k, n), "float16", -2, 2)
    return Launch(a, b, Output(a.astype(np.float32) @ b.astype(np.float32), atol=1e-3), m, n, k, base_k)


def even_shares() -> vtlib.CubeTiling:
    return vtlib.CubeTiling(
        m=384,
        n=3072,
        k=4096,
        b_transposed=True,
        base_m=192,
        base_n=128,
        base_k=64,
        cores=24,
        single_core_m=384,
        single_core_n=128,
        step_ka=4,
        step_kb=4,
        l1_buffers=2,
        l0_buffers=2,
    )


def judge_tiling(tiling: vtlib.CubeTiling) -> Message | None:
    if not isinstance(tiling, vtlib.CubeTiling):
        return Message("Wrong type: this takes a CubeTiling, not {given}.", given=type(tiling).__name__)
    for name in ("m", "n", "k", "dtype", "chip", "b_transposed"):
        if getattr(tiling, name) != (given := getattr(even_shares(), name)):
            return Message("That is another problem: {name} must stay {given}.", name=name, given=given)
    if tiling.violations:
        return Message("That tiling is illegal. {violation}.", violation=tiling.violations[0])
    if tiling.duration_us > BUDGET_US:
        down, across, _ = tiling.tiles
        return Message(
            "Over the budget: {tiling.duration_us:.1f} us against {budget_us}. The bottleneck is "
            "{tiling.bottleneck}, with {tiles} tiles on {tiling.used_cores} cores.",
            tiling=tiling,
            budget_us=BUDGET_US,
            tiles=down * across,
        )
    return None


EXERCISES = [
    KernelExercise(
        name="k-loop",
        solution=k_loop,
        launch=launch_k_loop,
        cases=[
            {"m": m, "n": n, "k": k, "base_k": base_k}
            for m, n, k, base_k in (
                (16, 16, 32, 32),
                (16, 32, 16, 32),
                (16, 48, 64, 32),
                (32, 16, 112, 32),
                (20, 40, 5, 16),
                (33, 70, 131, 64),
                (64, 96, 250, 48),
            )
        ],
        wrong=[
            Wrong(
                Edit("fresh = start == 0", "fresh = True"),
                says="lost-write",
                misconception="Each step wipes out the sum so far. Only the first starts from zero.",
            ),
            Wrong(
                Edit("fresh = start == 0", "fresh = False"),
                says="uninitialized",
                misconception="L0C holds garbage at first, so the first step must start from zero.",
            ),
            Wrong(
                Edit("left if left < base_k else base_k", "base_k"),
                says="out-of-bounds",
                misconception="The last step takes only what is left of K.",
            ),
            Wrong(
                Edit("= start, k", "= start, depth"),
                says="Wrong values",
                misconception="The rows of A are k apart in GM, however few columns a step takes.",
            ),
            Wrong(
                Edit("start * n, n", "start, n"),
                says="Wrong values",
                misconception="A step moves down B by whole rows, and each is n elements long.",
            ),
        ],
        hints=[
            "The depth is base_k, unless less than that is left of K.",
            "A step takes columns of A and rows of B. In a row-major matrix, (row, column) is at row * pitch + column.",
            "A's block starts at (0, start) and its pitch is k. B's starts at (start, 0) and its pitch is n.",
        ],
        explanation="""
            K runs along the rows of A and down the columns of B, so the two offsets differ by a factor of n.
            The pitches are the matrices' own, and do not shrink in the tail. Inputs of all ones would hide a
            wrong pitch or offset, which is why the check uses random data.
        """,
    ),
    Predict(
        name="busiest-core",
        solution=(24, 8),
        wrong=[
            Wrong((24, 24), misconception="Six shares of 768 would be 4608 columns: the last is cut short."),
            Wrong((22, 21), misconception="That is 512 tiles dealt out evenly. A core gets a whole share."),
            Wrong((24, 0), misconception="There are 4 x 6 shares, so every core has one."),
        ],
        hints=[
            "How many tiles of 128 x 256 are there in a whole share?",
            "Five shares cover 3840 columns. How wide is the sixth?",
        ],
        explanation="""
            A whole share is 8 x 3 = 24 tiles. The last column of shares is only 256 wide, so those four cores
            have 8 tiles each, and then wait. Dealt out one at a time, the 512 tiles would be 22 at most.
        """,
    ),
    Design(
        name="matmul-budget",
        solution=even_shares,
        judge=judge_tiling,
        praise=lambda tiling: against_budget(time_us=tiling.duration_us, budget_us=BUDGET_US),
        picture=lambda tiling: tiling,
        wrong=[
            Wrong(
                lambda: replace(even_shares(), base_m=128),
                says="72 tiles",
                misconception="The cores are even now, but a small tile reads more. Make it taller.",
            ),
            Wrong(lambda: replace(even_shares(), step_ka=1, step_kb=1), says="bottleneck is MTE2"),
            Wrong(lambda: replace(even_shares(), base_m=384), says="illegal"),
            Wrong(lambda: replace(even_shares(), cores=48, single_core_m=192), says="the 910B1 has 24"),
            Wrong(lambda: replace(even_shares(), k=2048), says="k must stay 4096"),
        ],
        hints=[
            "There are 36 tiles for 24 cores, so half of the cores do two while the rest do one and wait.",
            "Give each core one equal share: 384 x 128 will do. Then find the largest tile that divides it.",
            "A tile of 384 x 128 is too much for L0C. Half of it is not.",
        ],
        explanation="""
            The busiest core did two tiles of 128 x 256, and loaded 2 x (128 + 256) rows at each step. With even
            shares it does two of 192 x 128, and loads 2 x (192 + 128). A smaller tile wins here, since no core waits.
            Shares of 128 x 384 are faster still, for then fewer cores ask for the same rows of A at once.
        """,
    ),
]
