from dataclasses import replace
from itertools import pairwise

import pytest

import vtlib
from tests.calibration.add import compare_add, compare_banks, run_banks
from tests.snippets import E, advice, barrier, launch, sync, ub, zeros
from vtcourse.kernels.tuned import AddSettings, time_add
from vtlib import asc
from vtlib.hardware.measured import published_runs

ADDS = {row["id"]: row for row in published_runs("add")}
SHORT = AddSettings(length=48 * 16384 * 8)


@pytest.mark.parametrize("name", ADDS)
def test_published_adds(name):
    chip = vtlib.chip(f"dav-{ADDS[name]['arch']}")
    for it in compare_add(ADDS[name], chip):
        assert abs(it.error) <= (0.05 if it.quantity == "vector" else {2201: 0.08, 3510: 0.12}[chip.arch]), it


@pytest.mark.parametrize("row", published_runs("banks"), ids=lambda row: row["id"])
def test_published_bank_placements(row):
    assert abs(compare_banks(row, "910B1")[0].error) <= 0.05
    assert ("bank-conflict" in advice(run_banks(row, "910B1"))) == (row["conflict"] != "none")


def test_a_second_buffer_gains_two_percent_on_a_whole_chip():
    one, two = (time_add(AddSettings.from_published(ADDS[f"a2_add_c{case}_v2"])) for case in (3, 4))
    assert round(one.duration_us / two.duration_us, 2) == 1.02
    assert (one.bottleneck, one.caveat) == ("HBM", "")
    assert (
        "no-overlap" not in advice(one)
        or next(it for it in one.findings if it.kind == "no-overlap").stake_us < 8
    )


def test_no_instruction_starts_before_what_it_waits_for_and_no_pipe_does_two_things():
    for trace in time_add(replace(SHORT, buffers=2)).traces:
        for work in trace.by_pipe:
            assert all(it.start_ns >= trace.moment_ns(it.clock) for it in work)
            assert all(a.start_ns < a.end_ns <= b.start_ns for a, b in pairwise(work))


@pytest.mark.parametrize(
    ("changes", "bottleneck", "caveat"),
    [
        ({"length": 16384, "cores": 1}, "launch", "under 10 us"),
        ({"cores": 8}, "MTE2", "between one core and all"),
        ({}, "HBM", "the data fits in L2"),
        ({"chip": "910B3", "cores": 40}, "HBM", "no 910B3 was measured"),
        ({"scalar": True, "cores": 1, "length": 1024, "tile": 512}, "S", "the data fits in L2"),
    ],
)
def test_a_run_names_its_bottleneck_and_its_limits(changes, bottleneck, caveat):
    run = time_add(replace(SHORT, **changes))
    assert (run.bottleneck, run.caveat) == (bottleneck, f"ranks designs only: {caveat}")
    assert run.caveat in repr(run)


def test_more_blocks_than_cores_run_in_waves():
    settings = AddSettings(length=45 * 40 * 1024, tile=1024, chip="910B3")
    even, waves = (time_add(replace(settings, cores=cores)) for cores in (40, 45))
    assert waves.traces[40].start_ns == waves.traces[0].end_ns
    assert waves.duration_us > 1.5 * even.duration_us
    (finding,) = (it for it in waves.findings if it.kind == "imbalance")
    assert "2 waves" in finding.message
    assert finding.stake_us == pytest.approx(waves.duration_us - even.duration_us, rel=0.3)
    assert "imbalance" not in advice(even)


def test_an_uneven_reduction_is_an_imbalance():
    def body(x, z):
        core, tile = asc.get_block_idx(), ub(0, 2048)
        for index in range(16 if core == 3 else 4):
            asc.data_copy(tile, x[(4 * core + index) * 2048 :], 2048)
            barrier()
            asc.reduce_sum(tile, tile, ub(8192, 64), 2048)
            barrier()
        asc.data_copy(z[8 * core :], tile, 8)

    assert "imbalance" in advice(launch(body, zeros(28 * 2048), zeros(32), cores=4))


def test_small_copies_cost_about_what_the_advice_says():
    small, large = (time_add(AddSettings(length=65536, cores=1, tile=tile)) for tile in (128, 8192))
    (finding,) = (it for it in small.findings if it.kind == "small-copy")
    assert finding.stake_us == pytest.approx(small.duration_us - large.duration_us, rel=0.2)
    assert "small-copy" not in advice(large)


@pytest.mark.parametrize("bypass", [False, True])
def test_bytes_that_were_loaded_before_come_from_l2_unless_it_is_bypassed(bypass):
    def body(x):
        if bypass:
            x.set_l2_cache_hint(asc.CacheMode.CACHE_MODE_DISABLE)
        asc.data_copy(ub(0, 8192), x, 8192)

    timing = launch(body, zeros(8192), cores=48).timing
    assert timing.footprint_bytes == 32768 * (48 if bypass else 1)
    assert (timing.l2_ns > 0) != bypass


@pytest.mark.parametrize(
    ("call", "dtype", "cycles"), [(asc.abs, "half", 32), (asc.exp, "half", 128), (asc.exp, "float", 128)]
)
def test_vector_cost_by_operation(call, dtype, cycles):
    def body():
        local = ub(0, 4096, dtype)
        call(local, local, 4096)
        sync(E.V_MTE3)

    chip = vtlib.chip()
    expected_ns = (chip.rates.vector_start_cycles.value + cycles) * chip.cycle_ns
    assert launch(body, cores=3).busy_us["V"] * 1000 == pytest.approx(expected_ns)
