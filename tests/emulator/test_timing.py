from dataclasses import replace
from itertools import pairwise

import pytest

import vtlib
from tests.snippets import E, advice, barrier, launch, sync, ub, zeros
from vtcourse.kernels.tuned import AddSettings, time_add
from vtlib import asc
from vtlib.hardware.measured import published_runs

ADDS = {row["id"]: row for row in published_runs("add")}
SHORT = AddSettings(length=48 * 16384 * 8)


def test_a_second_buffer_gains_two_percent_on_a_whole_chip():
    one, two = (time_add(AddSettings.from_published(ADDS[f"a2_add_c{case}_v2"])) for case in (3, 4))
    assert round(one.duration_us / two.duration_us, 2) == 1.02
    assert (one.bottleneck, one.caveat) == ("HBM", "")
    assert all(it.stake_us < 8 for it in one.findings if it.kind == "no-overlap")


def test_no_instruction_starts_before_what_it_waits_for_and_no_pipe_does_two_things():
    for trace in time_add(replace(SHORT, buffers=2)).traces:
        for work in trace.by_pipe:
            assert all(it.start_ns >= trace.moment_ns(it.clock) for it in work)
            assert all(a.start_ns < a.end_ns <= b.start_ns for a, b in pairwise(work))


@pytest.mark.parametrize(
    ("changes", "bottleneck", "caveat"),
    [
        ({"length": 1024, "cores": 1}, "launch", "cold, and under 10 us"),
        ({"cores": 8}, "MTE2", "between one core and all"),
        ({"tile": 1024}, "MTE2", "copies under 8 KiB"),
        ({"cores": 8, "length": 2**26}, "MTE2", "between one core and all"),
        ({"chip": "910B4", "cores": 40}, "HBM", "no 910B4 was measured"),
        ({"cores": 96}, "HBM", "work in waves"),
    ],
)
def test_a_run_names_its_bottleneck_and_its_limits(changes, bottleneck, caveat):
    run = time_add(replace(SHORT, **changes))
    assert (run.bottleneck, run.caveat) == (bottleneck, f"ranks designs only: {caveat}")
    assert run.caveat in repr(run)


@pytest.mark.parametrize(
    ("changes", "caveat"),
    [
        ({}, ""),
        ({"tile": 1024}, ""),
        ({"tile": 4080}, "rows that straddle 512 B lines"),
        ({"chip": "950PR"}, ""),
    ],
)
def test_a_warm_run_is_supported_only_where_it_is_like_the_published_ones(changes, caveat):
    assert (
        time_add(replace(SHORT, **changes), l2="warm").caveat.removeprefix("ranks designs only: ") == caveat
    )


@pytest.mark.parametrize("chip", ["910B1", "950PR"])
def test_a_run_that_is_bound_by_calls_that_nobody_timed_says_so(chip):
    def log_sigmoid():
        local = ub(0, 8192)
        for _ in range(50):
            asc.exp(local, local, 8192)
            asc.ln(local, local, 8192)
            asc.ln(local, local, 8192)

    assert launch(log_sigmoid, chip=chip).caveat == "ranks designs only: no measured run is bound by ln"


def test_work_shorter_than_any_published_says_so():
    assert launch(lambda: asc.duplicate(ub(0, 8), 1.0, 8)).caveat == "ranks designs only: under 2 us"


def test_cold_loads_lengthen_the_launch_however_many_arrays_they_are_from():
    def body(*arrays):
        for index, array in enumerate(arrays):
            asc.data_copy(ub(32 * index, 8), array, 8)

    none, one, two, three = (launch(body, *[zeros(8) for _ in range(n)]).timing.launch_ns for n in range(4))
    assert one - none == pytest.approx(650)
    assert launch(body, zeros(8), zeros(8), l2="warm").timing.launch_ns == none
    assert three == two == one


@pytest.mark.parametrize("l2", ["cold", "warm"])
def test_data_of_l2s_size_gets_no_more_than_the_part_of_its_stores_that_stays(l2):
    chip = replace(vtlib.chip(), l2_bytes=6 * SHORT.length)
    run = time_add(replace(SHORT, buffers=2, chip=chip), l2=l2)
    through_hbm = chip.l2_bytes * (1 if l2 == "warm" else 1 - chip.rates.kept_share.value / 3)
    assert run.timing.working_ns > through_hbm / chip.rates.hbm_gb_s.value


def test_bypassing_l2_gains_nothing_where_the_data_fits_and_a_warm_l2_does():
    cold, bypassing = (time_add(replace(SHORT, buffers=2, bypass_l2=it)).duration_us for it in (False, True))
    assert bypassing == pytest.approx(cold, rel=0.002)
    assert time_add(replace(SHORT, buffers=2), l2="warm").duration_us < 0.6 * cold


def test_l2_serves_the_part_of_a_range_that_another_load_has_brought():
    def body(x):
        asc.data_copy(ub(0, 8192), x, 8192)
        asc.data_copy(ub(32768, 8192), x[4096:], 8192)

    assert launch(body, zeros(3 * 4096)).timing.footprint_bytes == 3 * 4096 * 4


def test_a_short_call_waits_for_the_one_that_it_needs():
    def body(dependent):
        for _ in range(100):
            asc.duplicate(ub(0, 64), 1.0, 64)
            asc.abs(ub(1024, 64), ub(0 if dependent else 2048, 64), 64)

    chained, apart = (launch(lambda it=it: body(it)).profile["aiv_time"] for it in (True, False))
    assert 2 < chained / apart < 2.3


@pytest.mark.parametrize("is_load", [True, False])
def test_cores_take_turns_at_one_line_and_not_at_lines_of_their_own(is_load):
    def body(x, pitch):
        own = x[pitch * asc.get_block_idx() :]
        for _ in range(20):
            asc.data_copy(*((ub(0, 8), own) if is_load else (own, ub(0, 8))), 8)
            barrier()

    shared, apart = (
        launch(lambda x, pitch=pitch: body(x, pitch), zeros(2048), cores=16, l2="warm", values=False).timing
        for pitch in (8, 128)
    )
    rates = shared.chip.rates
    turn_ns = (rates.line_load_ns if is_load else rates.line_store_ns).value
    assert shared.working_ns == pytest.approx(16 * 20 * turn_ns, rel=0.05)
    assert apart.working_ns < shared.working_ns / 2


@pytest.mark.parametrize(
    ("chip", "call", "holds"),
    [
        ("910B1", asc.reduce_sum, True),
        ("910B1", asc.reduce_max, True),
        ("950PR", asc.reduce_sum, True),
        ("950PR", asc.reduce_max, False),
    ],
)
def test_a_reduction_that_fetches_its_result_holds_up_the_next_load(chip, call, holds):
    def body(x):
        call(ub(0, 8), ub(1024, 4096), ub(32768, 4096), 4096)
        asc.data_copy(ub(65536, 8), x, 8)

    reduction, load = launch(body, zeros(8), chip=chip, values=False).traces[0].program
    assert (load.start_ns >= reduction.end_ns) == holds


def test_the_advice_for_loads_that_a_reduction_holds_up_wins_about_its_stake():
    def body(x, ahead):
        pipe = asc.TPipe()
        queue = asc.TQue(asc.TPosition.VECIN, 2)
        pipe.init_buffer(queue, 2, 16384)
        for turn in range(16 + ahead):
            if turn < 16:
                tile = queue.alloc_tensor(asc.float32)
                asc.data_copy(tile, x[4096 * turn :], 4096)
                queue.enque(tile)
            if turn >= ahead:
                tile = queue.deque(asc.float32)
                asc.reduce_sum(ub(65536, 8), tile, ub(98304, 4096), 4096)
                queue.free_tensor(tile)

    late, early = (launch(lambda x, ahead=ahead: body(x, ahead), zeros(16 * 4096)) for ahead in (0, 1))
    (finding,) = (finding for finding in late.findings if finding.kind == "no-overlap")
    assert "until reduce_sum" in finding.message
    assert finding.stake_us == pytest.approx(late.duration_us - early.duration_us, rel=0.2)
    assert "no-overlap" not in advice(early)


def test_more_blocks_than_cores_run_in_waves():
    settings = AddSettings(length=45 * 40 * 1024, tile=1024, chip="910B3")
    even, waves = (time_add(replace(settings, cores=cores)) for cores in (40, 45))
    assert waves.traces[40].start_ns - waves.traces[0].end_ns == pytest.approx(920)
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
    assert (timing.l2.busy_ns > 0) != bypass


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


def test_a_run_is_timed_only_when_a_time_is_asked_for():
    def body(x):
        asc.data_copy(asc.LocalTensor(asc.float32, asc.TPosition.VECIN, 0, 8), x, 8)

    run = launch(body, zeros(8))
    (load,) = run.untimed[0].program
    assert run.ok
    assert not hasattr(load, "end_ns")
    assert run.traces[0].program[0].end_ns == pytest.approx(1000 * run.duration_us)
