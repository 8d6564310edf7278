"""The fastest tiling that the cost model knows.

A layout is a base_m, a base_n and a split across cores; a loop is a base_k and two steps. A few likely loops rank
the layouts, and the best of those are then priced with every loop. Buffers need no search: a second one is taken
wherever it fits.
"""

import numpy as np

from vtlib.hardware import DEFAULT_CHIP, FRACTAL_ROWS, ChipLike, DTypeLike, Numbers, align_up, ceil_div, cube

from . import cost
from .greedy import repaired_cube
from .problem import Problem
from .shares import busiest_work
from .tiling import CubeTiling

# On a small problem these caps cut off nothing that could win. A large one keeps the most promising.
MOST_LAYOUTS = 400
MOST_TRIED = 100  # of those, with every loop
MOST_PRICED = 4000

_FEW_STEPS = 16  # up to this many steps along K, every step_ka and step_kb is tried; past it, a ladder
_LADDER = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64]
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
    # The repaired search is a rival, in case the caps cut its tiling off.
    repaired = repaired_cube(m, n, k, dtype, chip, b_transposed, cores)
    found = bounded_search(repaired.tiling, repaired.cores)
    return min(found, repaired.tiling, key=lambda tiling: tiling.duration_us)


def bounded_search(problem: Problem, cores: int) -> CubeTiling:
    base_m, base_n, share_m, share_n, _ = layouts = _layouts(problem, cores)
    work = busiest_work(problem, *layouts)

    def priced(places: Numbers, loops: Numbers) -> tuple[Numbers, cost.Loop]:
        """A candidate is a layout, by its place, and a loop."""
        candidates = _with_buffers(problem, base_m[places], base_n[places], *loops)
        return cost.duration_ns(problem, work.take(places), candidates), candidates

    likely = _likely_loops(problem, base_m, base_n)
    _, guesses, count = likely.shape
    times = priced(np.tile(range(count), guesses), likely.reshape(3, -1))[0].reshape(guesses, count)
    ranked = np.lexsort([times[0], times.min(0)])[:MOST_TRIED]  # by the best guess, and then by the first

    every_loop = _all_loops(problem)
    tried = [likely[:, times[:, ranked[0]].argmin(), ranked[:1]]]  # the best so far is the first
    places = [ranked[0]]
    for place in ranked:
        tried.append(every_loop[:, problem.fits(base_m[place], base_n[place], *every_loop)])
        places += [place] * tried[-1].shape[1]
        if len(places) > MOST_PRICED:
            break
    times, candidates = priced(np.array(places), np.hstack(tried))
    winner = times.argmin()
    best = places[winner]
    return CubeTiling(
        problem.m,
        problem.n,
        problem.k,
        base_m=base_m[best],
        base_n=base_n[best],
        dtype=problem.dtype,
        chip=problem.chip,
        b_transposed=problem.b_transposed,
        cores=work.cores[best],
        single_core_m=share_m[best],
        single_core_n=share_n[best],
        **{name: choices[winner] for name, choices in candidates._asdict().items()},
    )


def _layouts(problem: Problem, cores: int) -> Numbers:
    """Rows of base_m, base_n, share_m, share_n and cores."""
    m, n = problem.m, problem.n
    longest = problem.chip.l0c_bytes // (FRACTAL_ROWS * cube.ACCUMULATOR_BYTES)
    heights, widths = (np.arange(16, min(align_up(side, 16), longest) + 1, 16) for side in (m, n))
    width, height = np.nonzero(problem.fits(heights, widths[:, None], problem.k_multiple))
    base_m = heights[height]
    base_n = widths[width]

    # One share for each core, in a grid.
    grids = {
        (ceil_div(m, down), ceil_div(n, across))
        for down in range(1, cores + 1)
        for across in range(1, cores // down + 1)
    }
    share_m, share_n = np.transpose(sorted(grids))[:, :, None]
    rough = rough_ns(problem, base_m, base_n, share_m, share_n)
    rough[(base_m >= share_m + 16) | (base_n >= share_n + 16)] = np.inf
    grid, base = np.divmod(_least(rough.ravel(), MOST_LAYOUTS), len(base_m))
    gridded = np.broadcast_arrays(base_m[base], base_n[base], share_m[grid, 0], share_n[grid, 0], cores)

    # Or one tile to a share, dealt out round by round.
    tiles = ceil_div(m, base_m) * ceil_div(n, base_n)
    rounds = ceil_div(tiles, cores)
    rough = rounds * rough_ns(problem, base_m, base_n, base_m, base_n)
    rough[rounds == 1] = np.inf
    dealt = np.stack([base_m, base_n, base_m, base_n, ceil_div(tiles, rounds)])
    return np.hstack([gridded, dealt[:, _least(rough, MOST_LAYOUTS // 4)]])


def _least(times: Numbers, count: int) -> Numbers:
    """The places of the least finite times. Ties go to the first, so that every machine gives one answer."""
    bound = np.partition(times, count)[count] if count < len(times) else np.inf
    (places,) = np.nonzero((times <= bound) & np.isfinite(times))
    return places[times[places].argsort(kind="stable")[:count]]


def rough_ns(
    problem: Problem, base_m: Numbers, base_n: Numbers, share_m: Numbers, share_n: Numbers
) -> Numbers:
    """Only for ranking layouts, where there are too many to price each. Fewer loads break ties."""
    chip, k = problem.chip, problem.k
    size = problem.dtype.size_bytes
    row = column = cube.l1_load_ns(chip, 1, k * size, chip.cube_cores)
    if not problem.b_transposed:
        column = cube.l1_load_ns(chip, k, base_n * size, chip.cube_cores) / base_n
    down = np.ceil(share_m / base_m)
    across = np.ceil(share_n / base_n)
    load = share_m * row * across + share_n * column * down
    store = cube.fixpipe_ns(chip, share_m, share_n * float(problem.out_dtype.size_bytes))
    in_turn = problem.room(base_m, base_n, 1)["L0C"] < 2
    multiply = in_turn * (store + down * across * cube.fixpipe_latency_ns(chip))
    multiply += cube.mmad_ns(chip, share_m, share_n, k, problem.dtype)
    return cost.longest(load, multiply, store) + load / 16


def _all_loops(problem: Problem) -> Numbers:
    """Rows of base_k, step_ka and step_kb."""
    unit = problem.k_multiple
    deepest = min(problem.chip.l0a_bytes // (FRACTAL_ROWS * problem.dtype.size_bytes), 4095)
    base_k = np.arange(unit, min(align_up(problem.k, unit), deepest) + 1, unit)
    steps = ceil_div(problem.k, base_k[:, None])
    step = np.array(sorted({*range(1, _FEW_STEPS), *_LADDER}))
    tried = (step <= steps) & ((steps <= _FEW_STEPS) | np.isin(step, _LADDER))
    depth, of_a, of_b = np.nonzero(tried[:, :, None] & tried[:, None])
    return np.stack([base_k[depth], step[of_a], step[of_b]])


def _likely_loops(problem: Problem, base_m: Numbers, base_n: Numbers) -> Numbers:
    """Legal loops for each layout, indexed by [base_k or step_ka or step_kb, guess, layout]."""
    unit = problem.k_multiple
    room = problem.room(base_m, base_n, unit)
    in_l1, in_l0 = np.maximum([room["L1"] // 2, np.minimum(room["L0A"], room["L0B"]) // 2], 1)
    depth, slab = np.minimum(_LIKELY, ceil_div(problem.k, unit))[:, :, None]
    depth = depth.clip(max=np.minimum(in_l1, in_l0))
    steps = np.minimum(ceil_div(slab, depth), in_l1 // depth)
    return np.stack([depth * unit, steps, steps])


def _with_buffers(
    problem: Problem, base_m: Numbers, base_n: Numbers, base_k: Numbers, step_ka: Numbers, step_kb: Numbers
) -> cost.Loop:
    l1, l0a, l0b, l0c = (
        1 + (room > 1) for room in problem.room(base_m, base_n, base_k, step_ka, step_kb).values()
    )
    return cost.Loop(base_k, step_ka, step_kb, l1, np.minimum(l0a, l0b), l0c)
