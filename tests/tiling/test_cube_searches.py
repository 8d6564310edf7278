import random
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

import vtlib
from tests.tiling.cube_samples import random_tiling
from vtcourse.cube_tables import REAL_SHAPES
from vtlib import CubeTiling, best_cube, greedy_cube, repaired_cube
from vtlib.hardware import align_up, ceil_div
from vtlib.tiling.cube import cost
from vtlib.tiling.cube.best import bounded_search
from vtlib.tiling.cube.problem import Problem
from vtlib.tiling.cube.shares import busiest_work

DTYPES = ("float16", "bfloat16", "float32", "int8")


def base(search):
    return search.step_m, search.step_n, search.step_k


@pytest.mark.parametrize(
    ("shape", "options", "expected", "broken"),
    [
        ((8192, 8192, 8192), {}, (128, 128, 32), []),
        ((16, 4096, 4096), {}, (16, 32, 32), []),
        ((32, 4096, 4096), {}, (32, 32, 32), []),
        ((100, 100, 100), {}, (100, 100, 32), ["alignment", "alignment"]),
        ((256, 256, 8), {}, (128, 128, 32), []),
        ((8192, 8192, 8192), {"chip": "950PR", "step_k": 256}, (176, 176, 256), ["L0A", "L0B"]),
        ((8192, 8192, 8192), {"dtype": "float", "step_k": 448}, (80, 64, 448), ["L0A", "L0B"]),
    ],
)
def test_greedy_is_faithful_flaws_and_all(shape, options, expected, broken):
    search = greedy_cube(*shape, **options)
    assert base(search) == expected
    assert [violation.limit for violation in search.tiling.violations] == broken


def test_greedy_records_its_rounds():
    search = greedy_cube(8192, 8192, 8192)
    assert [step.step_m for step in search.steps] == [32, 48, 64, 80, 96, 112, 128, 128]
    assert repr(search.steps[-1]) == "128 x 128 (L0C stops step_m, L0C stops step_n)"
    assert greedy_cube(16, 4096, 4096).stop == "M is covered"


def test_the_repair_keeps_growing_on_skinny_shapes():
    for m, extra_traffic in (16, 1.45), (32, 1.88):
        repaired = repaired_cube(m, 4096, 4096, cores=1)
        assert base(repaired) == (m, 512, 32)
        greedy_bytes = greedy_cube(m, 4096, 4096).tiling.gm_read_bytes
        assert greedy_bytes / repaired.tiling.gm_read_bytes == pytest.approx(extra_traffic, abs=0.01)
    for shape in REAL_SHAPES.values():
        assert repaired_cube(*shape).tiling.duration_us < 1.3 * best_cube(*shape).duration_us


@pytest.mark.parametrize("seed", range(80))
def test_best_and_repaired_are_legal_and_best_is_never_worse(seed):
    chance = random.Random(seed)
    shape = [round(2 ** chance.uniform(0, 16)) for _ in "mnk"]
    options = {"dtype": chance.choice(DTYPES), "chip": chance.choice(["910B1", "910B4", "950PR"])}
    best = best_cube(*shape, **options)
    repaired = repaired_cube(*shape, **options).tiling
    assert not best.violations
    assert not repaired.violations
    # best_cube falls back on the repaired tiling, so only the search itself can lose to it.
    searched = bounded_search(Problem.checked(*shape, **options, b_transposed=False), best.chip.cube_cores)
    assert searched.duration_us <= repaired.duration_us * (1 + 1e-12)
    greedy = [greedy_cube(*shape, step_k, **options).tiling for step_k in (32, 64, 256)]
    for rival in (*greedy, *map(vtlib.CubeTiling.on_all_cores, greedy)):
        assert rival.violations or best.duration_us <= rival.duration_us * (1 + 1e-12)


def test_best_is_never_worse_than_a_published_or_a_random_tiling():
    rivals = [tiling for tiling, _ in vtlib.published_tilings().values()]
    for rival in rivals + [random_tiling(random.Random(seed), least=32, most=1024) for seed in range(40)]:
        best = best_cube(rival.m, rival.n, rival.k, rival.dtype, rival.chip, rival.b_transposed)
        assert best.duration_us <= rival.duration_us


@pytest.mark.parametrize("shape", [(65536, 4096, 64), (4096, 65536, 101), (23272, 16384, 128), (132, 579, 2)])
@pytest.mark.parametrize("chip", ["910B3", "950PR"])
def test_best_finds_the_second_l0c_buffer_that_a_shallow_k_wants(shape, chip):
    rival = greedy_cube(*(align_up(side, 16) for side in shape), 128, chip=chip).tiling.on_all_cores()
    rival = replace(rival, m=shape[0], n=shape[1], k=shape[2])
    assert not rival.violations
    assert best_cube(*shape, chip=chip).duration_us <= rival.duration_us


def test_best_equals_a_plain_loop_over_tilings():
    m, n, k = 32, 48, 32
    choices = product((16, 32), (16, 32, 48), (16, 32), (1, 2), (16, 32), (16, 24, 48), *[(1, 2)] * 5)
    tilings = (CubeTiling(m, n, k, *sizes[:3], "half", "910B1", False, *sizes[3:]) for sizes in choices)
    assert best_cube(m, n, k, cores=2).duration_us == min(tiling.duration_us for tiling in tilings)


@pytest.mark.parametrize(
    ("shape", "dtype", "chip", "b_transposed"),
    [
        ((17, 33, 48), "float16", "910B1", False),
        ((30, 20, 40), "float16", "950PR", True),
        ((16, 48, 96), "int8", "910B1", True),
        ((24, 24, 24), "float32", "950PR", True),
    ],
)
def test_best_equals_brute_force(shape, dtype, chip, b_transposed):
    """Every base, share (aligned or not), count of cores, pair of steps and buffering, priced in bulk."""
    best = best_cube(*shape, dtype, chip, b_transposed)
    (m, n, k), unit = shape, best.k_multiple
    sides = [range(16, align_up(side, 16) + 1, 16) for side in (m, n)]
    layouts = [
        (*sizes, share_m, share_n, cores)
        for *sizes, share_m, share_n in product(*sides, range(1, m + 1), range(1, n + 1))
        for cores in range(1, min(ceil_div(m, share_m) * ceil_div(n, share_n), best.chip.cube_cores) + 1)
    ]
    work = busiest_work(best, *np.transpose(layouts))
    least_ns = min(
        cost.duration_ns(best, work, cost.Loop(base_k, *loop)).min()
        for base_k in range(unit, align_up(k, unit) + 1, unit)
        for loop in product(*[range(1, ceil_div(k, base_k) + 1)] * 2, *[(1, 2)] * 3)
    )
    assert best.duration_us == pytest.approx(least_ns / 1000, rel=1e-12)


@pytest.mark.parametrize("search", [best_cube, repaired_cube])
@pytest.mark.parametrize("memory", ["L1", "L0A", "L0B", "L0C"])
def test_a_chip_on_which_no_tile_fits_says_which_limit_binds(search, memory):
    with pytest.raises(ValueError, match=f"no tile fits .* of {memory}, which has 256"):
        search(64, 64, 64, chip=replace(vtlib.chip(), **{f"{memory.lower()}_bytes": 256}))


def test_a_chip_with_room_for_one_fractal():
    chip = replace(vtlib.chip(), l1_bytes=1024, l0a_bytes=512, l0b_bytes=512, l0c_bytes=1024)
    for tiling in best_cube(64, 64, 64, chip=chip), repaired_cube(64, 64, 64, chip=chip).tiling:
        assert tiling.used_bytes == tiling.capacity_bytes
    with pytest.raises(ValueError, match=r"no tile fits .* of L1"):
        greedy_cube(64, 64, 64, chip=chip)


def test_the_table_has_a_row_for_each_real_shape():
    header, *rows = repr(vtlib.compare_cube()).splitlines()
    assert {"greedy", "repaired", "best"} < set(header.split())
    assert [row.split("  ")[0] for row in rows] == list(REAL_SHAPES)
    assert "illegal" in rows[-1]
