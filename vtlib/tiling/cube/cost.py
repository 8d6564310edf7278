"""How long a tiling takes, in closed form. `course/reference/cube-model.md` derives it.

One idea is used three times, for L0A and L0B, for L1 and for L0C. A buffer is filled and then emptied, so
with b buffers a turn takes the longest of the filling, the emptying, and the whole round trip divided by b.
Everything works on arrays, with one entry for each candidate tiling.
"""

from functools import reduce
from typing import NamedTuple

import numpy as np

from vtlib.hardware import cube
from vtlib.hardware.cube import FRACTAL_ROWS, Numbers
from vtlib.tiling.cube.problem import Problem
from vtlib.tiling.cube.shares import Work


class Loop(NamedTuple):
    """The choices that shape the loop along K."""

    base_k: Numbers
    step_ka: Numbers
    step_kb: Numbers
    l1_buffers: Numbers
    l0_buffers: Numbers
    l0c_buffers: Numbers


class Busy(NamedTuple):
    """The nanoseconds for which one tile of C occupies each pipe."""

    load_a: Numbers
    load_b: Numbers
    mte1: Numbers
    mmad: Numbers
    fixpipe: Numbers


def longest(*times: Numbers) -> Numbers:
    return reduce(np.maximum, times)


def busy_ns(problem: Problem, work: Work, steps: Numbers, slab_a: Numbers, slab_b: Numbers) -> Busy:
    """`slab_a` and `slab_b` are the lengths along K that one copy brings into L1."""
    chip, dtype, k = problem.chip, problem.dtype, problem.k
    rows, columns = (np.ceil(side / FRACTAL_ROWS) * FRACTAL_ROWS for side in (work.rows, work.columns))
    k_bytes = -(-k // problem.k_multiple) * problem.k_multiple * dtype.size_bytes
    return Busy(
        *_load_ns(problem, work, k, slab_a, slab_b),
        cube.l0_load_ns(chip, "L0A", k_bytes) * rows + cube.l0_load_ns(chip, "L0B", k_bytes) * columns,
        cube.mmad_ns(chip, rows.astype(int), columns.astype(int), k, dtype, calls=steps),
        cube.fixpipe_ns(chip, work.rows, work.columns * problem.out_dtype.size_bytes),
    )


def _load_ns(
    problem: Problem, work: Work, k: Numbers, slab_a: Numbers, slab_b: Numbers
) -> tuple[Numbers, Numbers]:
    """The time to copy the first `k` of a tile's A, and of its B, into L1."""
    chip, size = problem.chip, problem.dtype.size_bytes

    def one_row(slab: Numbers) -> Numbers:
        whole, rest = np.divmod(k, slab)
        return cube.l1_load_ns(chip, whole, slab * size, work.cores) + cube.l1_load_ns(
            chip, rest > 0, rest * size, work.cores
        )

    if problem.b_transposed:
        return work.rows * one_row(slab_a), work.columns * one_row(slab_b)
    return work.rows * one_row(slab_a), cube.l1_load_ns(chip, k, work.columns * size, work.cores)


def memory_ns(problem: Problem, work: Work) -> tuple[float, Numbers]:
    """How long HBM and L2 are busy. A byte comes from HBM once, and from L2 after that."""
    rates, k_bytes = problem.chip.rates, problem.k * problem.dtype.size_bytes
    once = problem.m + problem.n
    hbm_bytes = once * k_bytes + problem.m * problem.n * problem.out_dtype.size_bytes
    return hbm_bytes / rates.hbm_gb_s.value, (work.read_length - once) * k_bytes / rates.l2_gb_s.value


def duration_ns(problem: Problem, work: Work, loop: Loop) -> Numbers:
    """The busiest core's first tile from end to end, and then the pace of each of its other tiles."""
    chip, k = problem.chip, problem.k
    slab_a, slab_b = (np.minimum(step * loop.base_k, k) for step in (loop.step_ka, loop.step_kb))
    l1_latency, l0_latency = cube.l1_latency_ns(chip), cube.l0_latency_ns(chip)
    steps, slabs_a, slabs_b = (np.ceil(k / length) for length in (loop.base_k, slab_a, slab_b))
    busy = busy_ns(problem, work, steps, slab_a, slab_b)

    # L0A and L0B: MTE1 fills them, and the Cube empties them, once for each step.
    move, multiply = busy.mte1 / steps, busy.mmad / steps
    l0_trip = move + multiply + (l0_latency + cube.mmad_latency_ns(chip))
    step = longest(move, multiply, l0_trip / loop.l0_buffers)

    # L1: the operand with the shorter slabs sets the turns, and the other's copies break in on them.
    a_is_rare = slabs_a < slabs_b
    turns, rare_turns = np.maximum(slabs_a, slabs_b), np.minimum(slabs_a, slabs_b)
    load = busy.load_a + busy.load_b
    rare_load = np.where(a_is_rare, busy.load_a, busy.load_b)
    copy, rare_copy = (load - rare_load) / turns, rare_load / rare_turns
    turn_steps = steps / turns
    emptying = longest(turn_steps * move, move + (turn_steps - loop.l0_buffers) * step)
    l1_trip = copy + emptying + (l1_latency + l0_latency)
    turn = longest(copy, turn_steps * step, l1_trip / loop.l1_buffers)
    ahead = (loop.l1_buffers - 1) * a_is_rare  # A is copied first, so its copy need not wait for B's buffer
    window = loop.l1_buffers + ahead
    stall = np.maximum(l1_trip + rare_copy + ahead * copy - window * turn, 0)
    stall /= np.maximum(window * rare_turns / turns, 1)
    stream = longest(load, turns * turn + rare_turns * stall)

    # L0C: the Cube fills it, and Fixpipe empties it, once for each tile. Meanwhile the loads run ahead.
    write_out = busy.fixpipe + cube.fixpipe_latency_ns(chip)
    l0c_trip = steps * step + write_out + cube.mmad_latency_ns(chip)
    run_ahead = (loop.l1_buffers * turn_steps + loop.l0_buffers - 1) / steps * stream
    held_up = stream + write_out + turn_steps * step - run_ahead
    pace = longest(stream, busy.fixpipe, longest(l0c_trip, held_up) / loop.l0c_buffers)

    # The first tile has nothing to overlap with, and all cores read it from HBM together.
    first = work._replace(rows=work.rows[0], columns=work.columns[0])
    opening = _load_ns(problem, first, slab_a, slab_a, slab_a)[0]
    opening += _load_ns(problem, first, slab_b, slab_b, slab_b)[1]
    cold = cold_read_ns(problem, work)
    opening = np.maximum(opening, cold * np.minimum(slab_a, slab_b) / k)
    last_steps = steps - (turns - 1) * np.minimum(loop.step_ka, loop.step_kb)
    multiplied = longest(
        opening + (turns - 1) * turn[0] + (rare_turns - 1) * stall[0] + turn_steps * step[0],
        np.maximum(load[0], cold) + last_steps * step[0],
    )
    return finish_ns(problem, work, busy, multiplied + l0_trip[0] - step[0], pace)


def cold_read_ns(problem: Problem, work: Work) -> Numbers:
    """HBM's time for the inputs of all the cores' first tiles."""
    return work.opening_length * (problem.k * problem.dtype.size_bytes / problem.chip.rates.hbm_gb_s.value)


def finish_ns(problem: Problem, work: Work, busy: Busy, first_tile: Numbers, pace: Numbers) -> Numbers:
    """The whole kernel, given when the first tile is in L0C and the pace of each size of tile."""
    chip, rates = problem.chip, problem.chip.rates
    stored = np.minimum(work.cores * work.rows[0] * work.columns[0], float(problem.m * problem.n))
    store = np.maximum(busy.fixpipe[0], stored * (problem.out_dtype.size_bytes / rates.hbm_gb_s.value))
    core = first_tile + store + (work.counts * pace).sum(0) - pace[0]
    fixed = 1000 * rates.launch_us.value + cube.l1_latency_ns(chip) + cube.fixpipe_latency_ns(chip)
    return fixed + longest(core, *memory_ns(problem, work))
