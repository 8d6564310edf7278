import random
from dataclasses import FrozenInstanceError, replace

import numpy as np
import pytest

import vtlib
from tests.calibration.refit_cube import refit
from tests.tiling.cube_samples import random_tiling
from vtlib import CubeTiling
from vtlib.kernels.matmul import run_matmul

GIB = 2**30
VENDOR = vtlib.published_tilings()["a2_mm_c5"][0]


def limits(tiling):
    return [violation.limit for violation in tiling.violations]


def test_the_defaults_are_one_core_one_step_and_one_buffer():
    tiling = CubeTiling(300, 500, 64, base_m=128, base_n=256, base_k=64)
    assert (tiling.cores, tiling.single_core_m, tiling.single_core_n) == (1, 300, 500)
    assert (tiling.step_ka, tiling.step_kb, *tiling.buffers.values()) == (1,) * 6
    assert tiling == CubeTiling(np.int64(300), 500, 64, dtype=np.float16, chip="Ascend910B1")
    with pytest.raises(FrozenInstanceError):
        tiling.base_m = 16


def test_the_vendors_tilings_are_legal():
    assert VENDOR.used_bytes == {"L1": 524_288, "L0A": 32_768, "L0B": 65_536, "L0C": 131_072}
    wide = CubeTiling(128, 30720, 64, cores=20, single_core_m=128, single_core_n=1536, step_ka=4, step_kb=4)
    for tiling in (wide, *(tiling for tiling, _ in vtlib.published_tilings().values())):
        assert not tiling.violations


@pytest.mark.parametrize(
    ("changes", "limit", "actual", "allowed"),
    [
        ({"step_kb": 5}, "L1", 589_824, 524_288),
        ({"base_m": 272, "base_n": 16, "step_ka": 1}, "L0A", 69_632, 65_536),
        ({"l0_buffers": 3}, "L0B", 98_304, 65_536),
        ({"l0c_buffers": 2}, "L0C", 262_144, 131_072),
        ({"base_m": 100}, "alignment", 100, 16),
        ({"base_n": 8}, "alignment", 8, 16),
        ({"base_k": 48, "dtype": "int8"}, "alignment", 48, 32),
        ({"base_k": 8, "dtype": "float", "b_transposed": False}, "alignment", 8, 16),
        ({"cores": 25}, "cores", 25, 24),
    ],
)
def test_each_violation_has_its_numbers(changes, limit, actual, allowed):
    tiling = replace(VENDOR, **changes)
    (violation,) = tiling.violations
    assert (violation.limit, violation.actual, violation.allowed) == (limit, actual, allowed)
    assert str(actual) in repr(tiling)
    assert str(allowed) in violation.message


def test_limits_follow_the_dtype_and_the_chip():
    assert not replace(VENDOR, base_k=8, dtype="float").violations
    assert limits(replace(VENDOR, dtype="float")) == ["L1", "L0B"]
    assert replace(VENDOR, dtype="int8").used_bytes["L0C"] == VENDOR.used_bytes["L0C"]
    assert not replace(VENDOR, l0c_buffers=2, cores=32, chip="950PR").violations


def test_traffic():
    assert VENDOR.gm_read_bytes == 12 * GIB
    assert CubeTiling(8192, 8192, 8192, 128, 128, 32).gm_read_bytes == 16 * GIB
    assert CubeTiling(100, 70, 9, 32, 64, 16, "float").gm_read_bytes == (2 * 100 * 9 + 4 * 9 * 70) * 4
    assert VENDOR.arithmetic_intensity == 2 * 8192**3 / (12 * GIB + 2 * 8192**2)
    assert replace(VENDOR, single_core_n=683).tiles == (64, 36, 128), "each share starts a new tile"


def test_tails_and_padding():
    tiling = CubeTiling(100, 64, 64, 32, 32, 32)
    assert (tiling.tiles, tiling.tails) == ((4, 2, 2), (4, 0, 0))
    assert tiling.padding_waste == pytest.approx(1 - 100 / 112)
    assert CubeTiling(16, 16, 16, dtype="int8").padding_waste == 0.5
    assert VENDOR.padding_waste == 0


def test_the_vendors_field_names():
    assert VENDOR.fields.items() >= {
        *(("usedCoreNum", 24), ("singleCoreM", 2048), ("singleCoreN", 1536), ("baseK", 64)),
        *(("depthA1", 16), ("depthB1", 8), ("stepKa", 8), ("stepKb", 4), ("dbL0A", 2), ("dbL0C", 1)),
    }


@pytest.mark.parametrize("name", vtlib.published_tilings())
def test_published_runs(name):
    tiling, measured_us = vtlib.published_tilings()[name]
    assert tiling.duration_us == pytest.approx(measured_us, rel=0.04)
    assert tiling.bottleneck == ("M" if name == "950_mm_c5" else "MTE2"), "as in the published pipe times"
    assert not tiling.caveat


@pytest.mark.parametrize("chip", ["910B1", "950PR"])
def test_the_constants_are_what_the_refit_gives(chip):
    rates = vtlib.chip(chip).cube_rates
    fitted = refit(vtlib.chip(chip))
    for name, value in fitted.items():
        assert (getattr(rates, name).value, getattr(rates, name).basis) == (
            pytest.approx(value, rel=0.01),
            "fitted",
        )


def test_a_result_beyond_the_measurements_says_so():
    assert "ranks only" in repr(CubeTiling(64, 64, 64))
    for changes in ({"chip": "910B4", "cores": 20}, {"cores": 6}, {"dtype": "int8"}, {"base_k": 16}):
        assert replace(VENDOR, **changes).caveat


@pytest.mark.parametrize(
    ("step_ka", "caveat"), [(1, "a short matmul that loads under 128 of K at once"), (2, "")]
)
def test_a_tiling_and_its_run_have_one_caveat(step_ka, caveat):
    tiling = CubeTiling(1024, 1024, 1024, cores=16, single_core_m=256, single_core_n=256, step_ka=step_ka)
    a = np.empty((1024, 1024), np.float16)
    _, run = run_matmul(a, a, tiling, values=False)
    assert tiling.caveat == run.caveat.removeprefix("ranks designs only: ") == caveat


def test_a_decode_step_is_bound_by_hbm():
    tiling = vtlib.best_cube(16, 11008, 4096)
    assert tiling.bottleneck == "HBM"
    assert tiling.duration_us > 11008 * 4096 * 2 / tiling.chip.rates.hbm_gb_s.value / 1000


def test_no_pipe_outlasts_the_kernel_and_a_second_buffer_never_costs_time():
    for seed in range(100):
        tiling = random_tiling(random.Random(seed), least=16, most=1024)
        assert max(tiling.busy_us.values()) < tiling.duration_us
        for field in ("l1_buffers", "l0_buffers", "l0c_buffers"):
            one, two = (replace(tiling, **{field: count}).duration_us for count in (1, 2))
            assert two <= one * (1 + 1e-9)


def test_shares_go_round_by_round():
    def duration_us(shares):
        return CubeTiling(128, 256 * shares, 4096, cores=24, single_core_m=128, single_core_n=256).duration_us

    assert duration_us(25) == pytest.approx(duration_us(48), rel=0.02)
    assert duration_us(25) > 1.8 * duration_us(24)


@pytest.mark.parametrize("build", [CubeTiling, vtlib.greedy_cube, vtlib.repaired_cube, vtlib.best_cube])
@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"m": 0}, "m must be at least 1"),
        ({"n": -4}, "n must be at least 1"),
        ({"k": 2.5}, "k must be a whole number"),
        ({"k": 2**31}, "k must be at most"),
        ({"dtype": "float64"}, "dtype must be one of"),
        ({"dtype": "int32"}, "on the Cube"),
        ({"chip": "H100"}, "chip must be one of"),
    ],
)
def test_bad_input(build, changes, words):
    with pytest.raises(ValueError, match=words):
        build(**{"m": 64, "n": 64, "k": 64} | changes)


@pytest.mark.parametrize("field", ["base_m", "base_k", "cores", "single_core_n", "step_kb", "l0c_buffers"])
def test_a_choice_of_zero_is_refused(field):
    with pytest.raises(ValueError, match=f"{field} must be at least 1"):
        replace(VENDOR, **{field: 0})


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("base", [1, 100, 2**31 - 1])
@pytest.mark.parametrize("side", [1, 2**31 - 1])
def test_extreme_sizes_can_be_priced(side, base):
    tiling = CubeTiling(side, side, side, base, base, base, cores=99, single_core_m=base)
    assert max(tiling.busy_us.values()) <= tiling.duration_us * (1 + 1e-9) < np.inf
    assert tiling.busy_us["M"] * 24 >= side**3 / 4096 * tiling.chip.cycle_ns / 1000
