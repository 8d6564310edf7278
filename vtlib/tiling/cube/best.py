"""The fastest tiling that the cost model knows, by branch and bound.

A layout is a base_m, a base_n and a split across cores; a loop is a base_k and two steps. Each layout gets a
floor that no loop can beat, and only layouts whose floor is under the best time so far are priced in full.
Buffers need no search: a second one is taken wherever it fits.
"""

import numpy as np

from vtlib.hardware import DEFAULT_CHIP, ChipLike, DTypeLike, align_up, ceil_div, cube
from vtlib.hardware.cube import FRACTAL_ROWS, Numbers
from vtlib.tiling.cube import cost
from vtlib.tiling.cube.greedy import repaired_cube
from vtlib.tiling.cube.problem import Problem
from vtlib.tiling.cube.shares import Work, busiest_work
from vtlib.tiling.cube.tiling import CubeTiling

# On a small problem these caps cut off nothing that could win. A large one keeps the most promising.
MOST_LAYOUTS = 800
MOST_PROBED = 120
MOST_PRICED = 8000

_FEW_STEPS = 16  # up to this many steps along K, every step_ka and step_kb is tried; past it, a ladder
_LADDER = np.array([1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64])
_LIKELY = np.array([[4, 2, 2, 4, 3, 6, 8, 16], [16, 4, 8, 8, 12, 12, 16, 32]])  # base_k and slab, in fractals


def best_cube(
    m: int,
    n: int,
    k: int,
    dtype: DTypeLike = "float16",
    chip: ChipLike = DEFAULT_CHIP,
    b_transposed: bool = False,
    cores: int | None = None,
) -> CubeTiling:
    """The legal tiling with the least `duration_us`, with one or two buffers, on at most `cores` cores."""
    problem = Problem.checked(m, n, k, dtype, chip, b_transposed)
    problem.require_room()
    found = bounded_search(problem, problem.usable_cores(cores))
    repaired = repaired_cube(m, n, k, dtype, chip, b_transposed, cores).tiling  # in case the caps cut it off
    return min(found, repaired, key=lambda tiling: tiling.duration_us)


def bounded_search(problem: Problem, cores: int) -> CubeTiling:
    layouts = _layouts(problem, cores)
    work = busiest_work(problem, *layouts)
    floors = floor_ns(problem, work, _with_buffers(problem, *layouts[:2], 1, 1, 1).l0c_buffers)

    def price(layout: Numbers, loops: Numbers) -> tuple[Numbers, cost.Loop]:
        loop = _with_buffers(problem, *layouts[:2, layout], *loops)
        return cost.duration_ns(problem, work.take(layout), loop), loop

    # A few likely loops for each layout give a time to beat, and an order in which to try the layouts.
    probes = _likely_loops(problem, *layouts[:2])
    probed = _least(floors + price(slice(None), probes[:, 0])[0], MOST_PROBED)
    probes = probes[..., probed]
    times = price(np.tile(probed, probes.shape[1]), probes.reshape(3, -1))[0].reshape(-1, len(probed))
    guesses = times.min(0)
    order = np.argsort(guesses, kind="stable")
    chosen = [probed[order[:1]]]
    loops = [probes[:, times[:, order[0]].argmin(), order[:1]]]

    every_loop, priced = _all_loops(problem), 0
    for layout in probed[order][floors[probed[order]] < guesses.min()]:
        loops.append(every_loop[:, _fits(problem, *layouts[:2, layout], *every_loop)])
        chosen.append(np.full(loops[-1].shape[1], layout))
        if (priced := priced + len(chosen[-1])) > MOST_PRICED:
            break
    candidates = np.concatenate(chosen)
    times, loop = price(candidates, np.concatenate(loops, axis=1))
    best = times.argmin()
    base_m, base_n, share_m, share_n, _ = layouts[:, candidates[best]]
    base_k, *rest = (field[best] for field in loop)
    split = (work.cores[candidates[best]], share_m, share_n)
    shape, given = (problem.m, problem.n, problem.k), (problem.dtype, problem.chip, problem.b_transposed)
    return CubeTiling(*shape, base_m, base_n, base_k, *given, *split, *rest)


def floor_ns(problem: Problem, work: Work, l0c_buffers: Numbers) -> Numbers:
    """No loop is faster than this: the longest copies, and all the overlap that L0C allows."""
    busy = cost.busy_ns(problem, work, 1, problem.k, problem.k)
    load, compute = busy.load_a + busy.load_b, np.maximum(busy.mte1, busy.mmad)
    latency = cube.l0_latency_ns(problem.chip) + cube.mmad_latency_ns(problem.chip)
    one_step = 1 / ceil_div(problem.k, problem.k_multiple)
    first_tile = latency + np.maximum(
        np.maximum(load[0], cost.cold_read_ns(problem, work, problem.k, problem.k))
        + (busy.mte1 + busy.mmad)[0] * one_step,
        compute[0] + load[0] * one_step,
    )
    l0c_trip = busy.mmad + busy.fixpipe + cube.fixpipe_latency_ns(problem.chip)
    pace = cost.longest(load, compute, busy.fixpipe, l0c_trip / l0c_buffers)
    return cost.finish_ns(problem, work, busy, first_tile, pace)


def _layouts(problem: Problem, cores: int) -> Numbers:
    """Rows of base_m, base_n, share_m, share_n and cores."""
    m, n = problem.m, problem.n
    longest = problem.chip.l0c_bytes // (FRACTAL_ROWS * cube.ACCUMULATOR_BYTES)
    sides = (np.arange(16, min(align_up(side, 16), longest) + 1, 16) for side in (m, n))
    base_m, base_n = (grid.ravel() for grid in np.meshgrid(*sides))
    fits = _fits(problem, base_m, base_n, problem.k_multiple, 1, 1)
    base_m, base_n = base_m[fits], base_n[fits]

    # One share for each core, in a grid; or one tile to a share, dealt out round by round.
    grids = {
        (ceil_div(m, down), ceil_div(n, across))
        for down in range(1, cores + 1)
        for across in range(1, cores // down + 1)
    }
    share_m, share_n = np.array(sorted(grids)).T[:, :, None]
    rough = _rough_ns(problem, base_m, base_n, share_m, share_n)
    rough[(base_m >= share_m + 16) | (base_n >= share_n + 16)] = np.inf
    grid, base = np.unravel_index(_least(rough.ravel(), MOST_LAYOUTS), rough.shape)
    gridded = (base_m[base], base_n[base], share_m[grid, 0], share_n[grid, 0], np.full(base.shape, cores))
    tiles = ceil_div(m, base_m) * ceil_div(n, base_n)
    dealt = np.stack([base_m, base_n, base_m, base_n, ceil_div(tiles, ceil_div(tiles, cores))])
    rough = ceil_div(tiles, cores) * _rough_ns(problem, base_m, base_n, base_m, base_n)
    kept = _least(np.where(tiles > cores, rough, np.inf), MOST_LAYOUTS // 4)
    return np.concatenate([np.stack(gridded), dealt[:, kept]], axis=1)


def _least(times: Numbers, count: int) -> Numbers:
    """The places of the least finite times. Ties go to the first, so that every machine gives one answer."""
    last = min(count, len(times)) - 1
    places = np.flatnonzero((times <= np.partition(times, last)[last]) & np.isfinite(times))
    return places[np.argsort(times[places], kind="stable")[:count]]


def _rough_ns(
    problem: Problem, base_m: Numbers, base_n: Numbers, share_m: Numbers, share_n: Numbers
) -> Numbers:
    """Only for ranking layouts, where there are too many to give each a floor. Fewer loads break ties."""
    chip, k, size = problem.chip, problem.k, problem.dtype.size_bytes
    row = cube.l1_load_ns(chip, 1, k * size, chip.cube_cores)
    column = (
        row if problem.b_transposed else cube.l1_load_ns(chip, k, base_n * size, chip.cube_cores) / base_n
    )
    down, across = np.ceil(share_m / base_m), np.ceil(share_n / base_n)
    load = share_m * row * across + share_n * column * down
    store = cube.fixpipe_ns(chip, share_m, share_n * float(problem.out_dtype.size_bytes))
    in_turn = 2 * problem.buffer_bytes(base_m, base_n, 1)["L0C"] > chip.l0c_bytes
    multiply = in_turn * (store + down * across * cube.fixpipe_latency_ns(chip))
    multiply += cube.mmad_ns(chip, share_m, share_n, k, problem.dtype)
    return cost.longest(load, multiply, store) + load / 16


def _all_loops(problem: Problem) -> Numbers:
    """Rows of base_k, step_ka and step_kb."""
    unit = problem.k_multiple
    deepest = min(problem.chip.l0a_bytes // (FRACTAL_ROWS * problem.dtype.size_bytes), 4095)
    base_k = np.arange(unit, min(align_up(problem.k, unit), deepest) + 1, unit)[:, None]
    steps = ceil_div(problem.k, base_k)
    step = np.union1d(np.arange(1, _FEW_STEPS + 1), _LADDER)
    tried = (step <= steps) & ((steps <= _FEW_STEPS) | np.isin(step, _LADDER))
    depth, a, b = np.nonzero(tried[:, :, None] & tried[:, None, :])
    return np.stack([base_k[depth, 0], step[a], step[b]])


def _likely_loops(problem: Problem, base_m: Numbers, base_n: Numbers) -> Numbers:
    """Legal loops for each layout, indexed by [base_k or step_ka or step_kb, guess, layout]."""
    unit, capacity = problem.k_multiple, problem.capacity_bytes
    needs = problem.buffer_bytes(base_m, base_n, unit)
    room = {memory: np.maximum(capacity[memory] // (2 * needs[memory]), 1) for memory in capacity}
    depth, slab = np.minimum(_LIKELY, ceil_div(problem.k, unit))[:, :, None]
    depth = np.minimum(depth, np.minimum(room["L1"], np.minimum(room["L0A"], room["L0B"])))
    steps = np.minimum(ceil_div(slab, depth), room["L1"] // depth)
    return np.stack([depth * unit, steps, steps])


def _fits(problem: Problem, *sizes: Numbers) -> Numbers:
    needs = problem.buffer_bytes(*sizes)
    fits = [needs[memory] <= capacity for memory, capacity in problem.capacity_bytes.items()]
    return fits[0] & fits[1] & fits[2] & fits[3]


def _with_buffers(problem: Problem, base_m: Numbers, base_n: Numbers, *loop: Numbers) -> cost.Loop:
    needs = problem.buffer_bytes(base_m, base_n, *loop)
    two = {memory: 2 * needs[memory] <= capacity for memory, capacity in problem.capacity_bytes.items()}
    base_k, step_ka, step_kb = loop
    return cost.Loop(base_k, step_ka, step_kb, 1 + two["L1"], 1 + (two["L0A"] & two["L0B"]), 1 + two["L0C"])
