"""`show(run)`, `show(pipeline)`, and what the explorers of pipes claim."""

import re
from itertools import product

import numpy as np
import pytest

import vtlib
from tests.views.sweep import misplaced_text
from vtcourse import catalog
from vtcourse.kernels.switches import add_with_flags
from vtlib import asc
from vtlib.emulator.bars import Bars, slices
from vtlib.hardware.pipes import MTE2
from vtlib.kernels.matmul import run_matmul
from vtlib.kernels.sample import run_sample
from vtlib.views import explore, show
from vtlib.views.canvas import Canvas
from vtlib.views.picture import draw


def sample(tiles, cores=1):
    x = np.empty(3200 * tiles * cores, np.float16)
    return run_sample(x, x, vtlib.tile_vector(len(x), cores), values=False)[1]


def with_flags(*on):
    return vtlib.emulate(add_with_flags, *np.zeros((3, 4 * 3200), np.float16), 4, 3200, *on, cores=1)


def drawn(thing, **options):
    canvas = Canvas()
    alt = draw(thing, canvas, **options)
    assert canvas.png()[:4] == b"\x89PNG"
    assert not misplaced_text(canvas)
    return canvas, alt


def texts(thing, **options):
    return [stamp.text.strip() for stamp in drawn(thing, **options)[0].finished().stamps]


def bars(canvas):
    return canvas.finished().svg().count("<rect")


@asc.jit
def broken(x, fault):
    x_gm = asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    local = asc.LocalTensor(x.dtype, asc.TPosition.VECIN, 196_000 if fault == "capacity" else 0, 4096)
    if fault == "queue-misuse":
        asc.TPipe()
        asc.TQue(asc.TPosition.VECIN, 1).deque(x.dtype)
    asc.data_copy(local, x_gm, {"out-of-bounds": 4096, "truncated-copy": 20}.get(fault, 1024))
    if fault == "deadlock":
        asc.wait_flag(asc.HardEvent.MTE2_V, 3)
    if fault == "flag-misuse":
        asc.set_flag(asc.HardEvent.MTE2_V)
    if fault == "core-overlap":
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.data_copy(x_gm, local, 1024)


def test_rows_tiles_and_units_are_named():
    words = texts(sample(4))
    assert {"load  MTE2", "vector  V", "store  MTE3", "x 0", "z 3"} <= set(words)
    assert any("µs" in text for text in words)


def test_arrows_are_the_samples_four_flags():
    trace = sample(3).traces[0]
    pairs = [f"{cause.pipe}_{it.pipe}" for it in trace.executed for cause in Bars(trace).awaited(it)]
    assert sorted(pairs) == sorted(3 * ["MTE2_V", "V_MTE3"] + 2 * ["V_MTE2", "MTE3_V"])


def test_a_race_is_marked_on_both_instructions_the_memory_map_and_the_list():
    words = texts(with_flags(1, 1, 0, 1))
    assert {"x_local", "y_local", "z_local"} <= set(words)
    assert any(text.startswith("race") and "UB bytes 0-6399" in text for text in words)
    canvas, _ = drawn(with_flags(1, 1, 0, 1))
    assert sum(stamp.text == " 1 " for stamp in canvas.finished().stamps) == 4
    assert "x_local" not in texts(with_flags(1, 1, 1, 1))
    assert "x_local" in texts(with_flags(1, 1, 1, 1), memory=True)


@pytest.mark.parametrize(
    "fault",
    [
        "capacity",
        "queue-misuse",
        "out-of-bounds",
        "truncated-copy",
        "deadlock",
        "flag-misuse",
        "core-overlap",
    ],
)
@pytest.mark.parametrize("core", [None, 1, range(3)])
def test_each_kind_of_finding_can_be_drawn(fault, core):
    run = vtlib.emulate(broken, np.zeros(2048, np.float16), fault, cores=3)
    assert fault in drawn(run, core=core)[1]


def test_a_stalled_wait_is_shown_on_every_core_that_has_it():
    run = vtlib.emulate(broken, np.zeros(2048, np.float16), "deadlock", cores=2)
    assert sum(text.startswith("waits for MTE2_V id 3") for text in texts(run, core=[0, 1])) == 2


def test_a_kernel_that_does_nothing_can_be_drawn():
    assert "MTE2 0.00" in drawn(vtlib.emulate(asc.jit(lambda: None), cores=1), memory=True)[1]


def test_drawing_does_not_grow_with_the_trace():
    counts = []
    for run in (sample(300), sample(3000)):
        late = (run.duration_us - 3, run.duration_us)
        counts.append([bars(drawn(run, window_us=it)[0]) for it in (None, (0, run.duration_us), late)])
    assert counts[1] == pytest.approx(counts[0], rel=0.1)
    assert "Only" in drawn(run)[1]
    assert "Only" not in drawn(run, window_us=(0, run.duration_us))[1]


def test_a_summary_shows_how_busy_a_pipe_is():
    run = sample(3000)
    trace = run.traces[0]
    shares = [it.busy_share for it in slices(trace.by_pipe[MTE2], trace.start_ns, trace.end_ns, 100)]
    assert np.mean(shares) == pytest.approx(
        run.busy_us["MTE2"] * 1000 / (trace.end_ns - trace.start_ns), rel=0.06
    )


@pytest.mark.parametrize("cores", [2, 6, 8, 48])
def test_many_cores(cores):
    assert f"{cores} cores" in drawn(sample(3, cores), core=range(cores))[1]


@pytest.mark.parametrize(
    "options",
    [
        {"core": 2},
        {"core": -1},
        {"core": []},
        {"core": 0.5},
        {"window_us": (3, 2)},
        {"window_us": 3},
        {"window_us": (0, np.inf)},
    ],
)
def test_a_bad_option_is_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        show(sample(2, 2), **options)


@pytest.mark.parametrize(
    "arguments", [(4,), (1,), (1000,), (4, 0, 0, 0), (4, 0.5, 2, 0), (4, 1, 1, 1, 1, True)]
)
def test_pipelines(arguments):
    pipeline = vtlib.ideal_pipeline(*arguments)
    assert f"take {pipeline.duration:g}" in drawn(pipeline)[1]


def test_the_exercises_bound_is_the_ideal_pipeline():
    (bound,) = (it.solution for _, it in catalog.exercises() if it.name == "pipeline-bound")
    for case in product((1, 2, 3, 7), *[(0, 1, 2, 5)] * 3):
        assert bound(*case) == vtlib.ideal_pipeline(*case).duration


def test_the_sliders_reach_both_gains_and_the_full_run_agrees():
    explorer = explore.double_buffering()

    def gain():
        return float(re.search(r"are ([\d.]+)×", explorer.summary)[1])

    assert round(gain(), 1) == 2.1
    explorer.press("The vendor's run")
    assert gain() == 1.02
    assert "scaled up" in explorer.summary
    assert "measured 1.02×" in explorer.summary
    explorer.press("Run in full")
    assert gain() == 1.02
    assert "run in full" in explorer.summary


@pytest.mark.parametrize("flag", ["MTE2_V", "V_MTE3", "V_MTE2", "MTE3_V"])
def test_each_flag_that_is_off_gives_a_race_that_some_replay_shows(flag):
    explorer = explore.flags()
    assert explorer.summary.startswith("No race")
    spoilt = []
    for seed in range(4):
        explorer.set(seed=seed, **{flag: False})
        assert explorer.summary.startswith("1 race")
        spoilt.append(", 0 of" not in explorer.summary)
    assert any(spoilt)


def test_a_matmul_has_the_cubes_rows_and_one_bar_for_each_tile_that_goes_into_l0():
    tiling = vtlib.CubeTiling(128, 256, 256, base_m=128, base_n=256, base_k=64, l1_buffers=2, l0_buffers=2)
    words = texts(run_matmul(np.ones((128, 256), np.float16), np.ones((256, 256), np.float16), tiling)[1])
    assert {"to L0  MTE1", "Cube  M", "store  FIX", "mmad 3"} <= set(words)
    assert [text for text in words if text.startswith("B")] == ["B 0", "B 1", "B 2", "B 3"]
