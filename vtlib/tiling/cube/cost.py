"""How long a tiling takes, in closed form. `course/reference/cube-model.md` derives it.

One idea is used three times, for L0A and L0B, for L1 and for L0C. A buffer is filled and then emptied, so
with b buffers a turn takes the longest of the filling, the emptying, and the whole round trip divided by b.
Everything works on arrays, with one entry for each candidate tiling.
"""

from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy import ceil, maximum, minimum

from vtlib.hardware import FRACTAL_ROWS, Numbers, align_up, ceil_div, cube

from .problem import Problem
from .shares import Work

FIRST = 0  # an array of times has a row for each size of tile, and a core starts with the largest


class Loop(NamedTuple):
    """The choices that shape the loop along K."""

    base_k: Numbers
    step_ka: Numbers
    step_kb: Numbers
    l1_buffers: Numbers
    l0_buffers: Numbers
    l0c_buffers: Numbers

    def slabs(self, k: int) -> tuple[Numbers, Numbers]:
        """The lengths along K that one copy brings into L1, of A and of B."""
        return minimum(self.step_ka * self.base_k, k), minimum(self.step_kb * self.base_k, k)


class Busy(NamedTuple):
    """The nanoseconds for which one tile of C occupies each pipe."""

    load_a: Numbers
    load_b: Numbers
    mte1: Numbers
    mmad: Numbers
    fixpipe: Numbers


def longest(*times: Numbers) -> Numbers:
    return reduce(maximum, times)


def totals_ns(problem: Problem, work: Work, loop: Loop) -> dict[str, Numbers]:
    """For one candidate: how long each pipe of its busiest core works, and HBM and L2."""
    pipes = Busy(*((work.counts * ns).sum() for ns in _busy_ns(problem, work, loop)))
    load = pipes.load_a + pipes.load_b
    if loop.l1_buffers == 1:  # nothing hides the latency, and a profiler counts it as MTE2's
        copies = ceil_div(problem.k, min(loop.slabs(problem.k))) * work.counts.sum()
        load += copies * cube.l1_latency_ns(problem.chip)
    hbm, (l2,) = _memory_ns(problem, work)
    return {"MTE2": load, "MTE1": pipes.mte1, "M": pipes.mmad, "FIX": pipes.fixpipe, "HBM": hbm, "L2": l2}


def _busy_ns(problem: Problem, work: Work, loop: Loop) -> Busy:
    chip, dtype, k = problem.chip, problem.dtype, problem.k
    rows, columns = (ceil(side / FRACTAL_ROWS) * FRACTAL_ROWS for side in (work.rows, work.columns))
    k_bytes = align_up(k, problem.k_multiple) * dtype.size_bytes
    return Busy(
        *_load_ns(problem, work, k, *loop.slabs(k)),
        cube.l0_load_ns(chip, "L0A", k_bytes) * rows + cube.l0_load_ns(chip, "L0B", k_bytes) * columns,
        cube.mmad_ns(chip, rows.astype(int), columns.astype(int), k, dtype, calls=ceil(k / loop.base_k)),
        cube.fixpipe_ns(chip, work.rows, work.columns * problem.out_dtype.size_bytes),
    )


def _load_ns(
    problem: Problem, work: Work, k: Numbers, slab_a: Numbers, slab_b: Numbers
) -> tuple[Numbers, Numbers]:
    """The time to copy the first `k` of a tile's A, and of its B, into L1."""
    chip = problem.chip
    size = problem.dtype.size_bytes

    def one_row(slab: Numbers) -> Numbers:
        whole, rest = np.divmod(k, slab)
        return cube.l1_load_ns(chip, whole, slab * size, work.cores) + cube.l1_load_ns(
            chip, rest > 0, rest * size, work.cores
        )

    if problem.b_transposed:
        return work.rows * one_row(slab_a), work.columns * one_row(slab_b)
    return work.rows * one_row(slab_a), cube.l1_load_ns(chip, k, work.columns * size, work.cores)


def _memory_ns(problem: Problem, work: Work) -> tuple[float, Numbers]:
    """How long HBM and L2 are busy. A byte comes from HBM once, and from L2 after that."""
    rates = problem.chip.rates
    k_bytes = problem.k * problem.dtype.size_bytes
    once = problem.m + problem.n
    spilled = _spilled(problem)
    c_bytes = problem.m * problem.n * problem.out_dtype.size_bytes
    hbm_bytes = once * k_bytes + spilled * c_bytes * rates.write_cost.value
    l2_bytes = (work.read_length - once) * k_bytes + (1 - spilled) * c_bytes
    return hbm_bytes / rates.hbm_gb_s.value, l2_bytes / rates.l2_gb_s.value


def _spilled(problem: Problem) -> float:
    """The part of C that goes on to HBM."""
    m, n = problem.m, problem.n
    size_bytes = (m + n) * problem.k * problem.dtype.size_bytes + m * n * problem.out_dtype.size_bytes
    return problem.chip.rates.spilled(size_bytes / problem.chip.l2_bytes)


class _Stream(NamedTuple):
    """A tile's way through L1. The operand with the shorter slabs sets the turns; the other is "rare"."""

    turns: Numbers
    first_ns: Numbers  # from the first tile's first slab to its last
    tile_ns: Numbers  # once all buffers are in use


def _stream(problem: Problem, loop: Loop, busy: Busy, step: Numbers) -> _Stream:
    k = problem.k
    slab_a, slab_b = loop.slabs(k)
    buffers = loop.l1_buffers
    short = minimum(slab_a, slab_b)
    long = maximum(slab_a, slab_b)
    steps = ceil(k / loop.base_k)
    turns = ceil(k / short)
    rare_turns = k / long
    # One buffer stops wherever either slab ends. Two wait for whole slabs, however short the last one is.
    turns = turns + (buffers == 1) * (long < k) * (ceil(rare_turns) - ceil(k / np.lcm(short, long)))
    whole = np.where(buffers == 1, 1, short * turns / k)

    rare_load = busy.load_a * (slab_a > slab_b) + busy.load_b * (slab_b > slab_a)
    copy = (busy.load_a + busy.load_b - rare_load) / turns
    move = busy.mte1 / steps
    slab_steps = steps / turns * whole
    emptying = longest(slab_steps * move, move + (slab_steps - loop.l0_buffers) * step)
    latency = cube.l1_latency_ns(problem.chip) + cube.l0_latency_ns(problem.chip)
    trip = copy * whole + emptying + latency
    at_work = maximum(copy, steps / turns * step)
    turn = maximum(at_work, trip / buffers)

    ahead = (buffers - 1) * (slab_a > slab_b)  # A is copied first, so it need not wait for a buffer of B
    window = buffers + ahead  # the turns that can hide a rare copy
    stall = maximum(trip + rare_load / rare_turns + ahead * copy - window * turn, 0)
    stall /= maximum(window * rare_turns / turns, 1)
    stall *= np.where(buffers == 1, 1, (1 + at_work / turn) / 2)  # an idle pipe wins some of it back
    # The rare operand's own buffers go round too, which binds if its slabs do not end with the other's.
    rare_emptying = maximum(emptying, move + (ceil(long / loop.base_k) - loop.l0_buffers) * step)
    rare_trip = rare_load / rare_turns + (slab_a > slab_b) * copy + rare_emptying + latency
    rare_trips = (buffers > 1) * (short < long) * ceil(rare_turns) * rare_trip / buffers

    empty_at_first = minimum(turns, buffers) - 1
    first = (turns - 1) * turn - empty_at_first * (turn - at_work) + (rare_turns - 1) * stall
    return _Stream(turns, first, maximum(turns * turn + rare_turns * stall, rare_trips))


def duration_ns(problem: Problem, work: Work, loop: Loop) -> Numbers:
    """The busiest core's first tile from end to end, and then the pace of each of its other tiles."""
    chip, k = problem.chip, problem.k
    slab_a, slab_b = loop.slabs(k)
    steps = ceil(k / loop.base_k)
    mmad_latency = cube.mmad_latency_ns(chip)
    busy = _busy_ns(problem, work, loop)

    # L0A and L0B: MTE1 fills them, and the Cube empties them, once for each step.
    move = busy.mte1 / steps
    multiply = busy.mmad / steps
    l0_trip = move + multiply + (cube.l0_latency_ns(chip) + mmad_latency)
    fractals = ceil(work.rows / FRACTAL_ROWS) * ceil(work.columns / FRACTAL_ROWS)
    barrier = (fractals < cube.SELF_ORDERING_FRACTALS) * mmad_latency
    step = longest(move, multiply + barrier, l0_trip / loop.l0_buffers)

    # L1: MTE2 fills it, and MTE1 empties it, once for each slab.
    turns, first_stream, stream = _stream(problem, loop, busy, step)
    load = busy.load_a + busy.load_b
    turn_steps = steps / turns
    stream = maximum(load, stream)

    # L0C: the Cube fills it, and Fixpipe empties it, once for each tile. Meanwhile the loads run ahead.
    write_out = busy.fixpipe + cube.fixpipe_latency_ns(chip)
    run_ahead = (loop.l1_buffers * turn_steps + loop.l0_buffers - 1) / steps * stream
    filling = maximum(busy.mmad, (steps - loop.l0_buffers) * step + multiply) + mmad_latency
    l0c_trip = write_out + maximum(filling, stream + turn_steps * step - run_ahead)
    pace = longest(stream, busy.fixpipe, l0c_trip / loop.l0c_buffers)

    # The first tile has nothing to overlap with, and all cores read theirs from HBM together.
    first = work._replace(rows=work.rows[FIRST], columns=work.columns[FIRST])
    cold = _cold_read_ns(problem, work, slab_a, slab_b)
    opening_a, _ = _load_ns(problem, first, slab_a, slab_a, slab_a)
    _, opening_b = _load_ns(problem, first, slab_b, slab_b, slab_b)
    late_a, late_b = _miss_ns(problem, work, busy, slab_a, slab_b)
    opening = opening_a + opening_b + (late_a * slab_a + late_b * slab_b) / k
    opening = maximum(opening, cold * minimum(slab_a, slab_b) / k)
    last_steps = (steps - 1) % minimum(loop.step_ka, loop.step_kb) + 1
    unhidden = (loop.l1_buffers == 1) * (late_a * (k - slab_a) + late_b * (k - slab_b)) / k
    multiplied = maximum(
        opening + first_stream[FIRST] + unhidden + turn_steps * step[FIRST],
        maximum(load[FIRST] + late_a + late_b, cold) + last_steps * step[FIRST],
    )

    # A later tile misses L2 too, unless some core is ahead, and has read its rows of A and its columns of B.
    slack = (loop.l1_buffers > 1) * (pace[FIRST] - load[FIRST])
    reads = problem.m / work.opening_rows, problem.n / (work.opening_across * work.columns[FIRST])
    again_a, again_b = (minimum(ceil(count), work.counts.sum(0)) - 1 for count in reads)
    stalls = work.in_step * again_a * maximum(late_a - slack, 0) + again_b * maximum(late_b - slack, 0)
    return _finish_ns(problem, work, busy, multiplied + stalls + l0_trip[FIRST] - step[FIRST], pace)


def _miss_ns(problem: Problem, work: Work, busy: Busy, slab_a: Numbers, slab_b: Numbers) -> list[Numbers]:
    """How much longer the largest tile's A, and its B, take from HBM, with other cores asking for them too."""
    chip = problem.chip
    k = problem.k
    size = problem.dtype.size_bytes
    rows = work.rows[FIRST]
    columns = work.columns[FIRST].astype(int)
    down = ceil(work.cores / work.opening_across)

    def late(count: Numbers, length: Numbers, pitch: int, readers: Numbers, usual_ns: Numbers) -> Numbers:
        return count * cube.miss_ns(chip, length * size, pitch * size, readers, usual_ns / count)

    a = late(rows * k / slab_a, slab_a, k, work.opening_across, busy.load_a[FIRST])
    if problem.b_transposed:
        return [a, late(columns * k / slab_b, slab_b, k, down, busy.load_b[FIRST])]
    return [a, late(k, columns, problem.n, down, busy.load_b[FIRST])]


def _cold_read_ns(problem: Problem, work: Work, slab_a: Numbers, slab_b: Numbers) -> Numbers:
    """HBM's time for the inputs of all the cores' first tiles."""
    k = problem.k
    size = problem.dtype.size_bytes

    def one_row(slab: Numbers) -> Numbers:
        return k // slab * cube.in_pieces(slab * size) + cube.in_pieces(k % slab * size)

    if problem.b_transposed:
        b_bytes = minimum(work.opening_across * work.columns[FIRST], problem.n) * one_row(slab_b)
    else:
        b_bytes = k * work.opening_across * cube.in_pieces(work.columns[FIRST].astype(int) * size)
    return (work.opening_rows * one_row(slab_a) + b_bytes) / problem.chip.rates.hbm_gb_s.value


def _finish_ns(problem: Problem, work: Work, busy: Busy, first_tile: Numbers, pace: Numbers) -> Numbers:
    """The whole kernel, given when the first tile is in L0C and the pace of each size of tile."""
    chip = problem.chip
    rates = problem.chip.rates
    rows = minimum(work.cores * work.rows[FIRST], work.opening_across * work.opening_rows)
    stored_bytes = rows * cube.in_pieces(work.columns[FIRST].astype(int) * problem.out_dtype.size_bytes)
    spilled = _spilled(problem)  # all cores store at once
    ns_a_byte = max(
        spilled * rates.write_cost.value / rates.hbm_gb_s.value, (1 - spilled) / rates.l2_gb_s.value
    )
    store = longest(busy.fixpipe[FIRST], stored_bytes * ns_a_byte)
    core = first_tile + store + (work.counts * pace).sum(0) - pace[FIRST]
    fixed = (
        chip.launch_ns(work.cores, on_cube=True) + cube.l1_latency_ns(chip) + cube.fixpipe_latency_ns(chip)
    )
    return fixed + longest(core, *_memory_ns(problem, work))
