import gc
import json
import subprocess
import sys
import traceback
import weakref

import numpy as np
import pytest

import vtlib
from tests.snippets import E, floats, gm, launch, line_of, load, store, sync, ub, zeros
from vtlib import asc
from vtlib.emulator import progress


@asc.jit
def scale(x: asc.GlobalAddress, z: asc.GlobalAddress, factor: float, length: asc.ConstExpr[int]):
    local, offset = ub(0, length), asc.get_block_idx() * length
    load(local, gm(x + offset), length)
    asc.muls(local, local, factor, length)
    store(gm(z + offset), local, length)


def test_a_direct_launch_writes_in_place_and_ignores_the_stream():
    x, z = floats(16), zeros((2, 8))
    assert scale[2, object()](x, z, 2, length=asc.ConstExpr(np.int64(8))) is None
    assert np.array_equal(z.ravel(), 2 * x)
    scale[2](x, x, 0.5, 8)
    assert np.array_equal(z.ravel(), 4 * x)


def test_a_direct_launch_raises_on_an_error_and_warns_of_a_warning():
    with pytest.raises(vtlib.KernelError, match="out-of-bounds") as caught:
        scale[3](floats(16), zeros(16), 2, 8)
    assert not caught.value.run.ok

    @asc.jit(always_compile=True)
    def wasteful(x):
        local = ub(0, 8)
        load(local, gm(x), 8)
        asc.duplicate(local, 0, 8)

    with pytest.warns(RuntimeWarning, match="lost-write"):
        wasteful[1](floats(8))


def test_without_values_the_arrays_are_untouched_and_the_time_is_the_same():
    x, z = floats(16), zeros(16)
    dry = vtlib.emulate(scale, x, z, 2, 8, cores=2, values=False)
    assert not z.any()
    assert dry.duration_us == vtlib.emulate(scale, x, z, 2, 8, cores=2).duration_us
    with pytest.raises(ValueError, match="values=False"):
        dry.replay(0)
    seen = []
    launch(lambda x: seen.append(x.get_value(1)), x, values=False)
    assert seen == [0]


@pytest.mark.parametrize("error", [ZeroDivisionError, KeyboardInterrupt])
def test_an_exception_keeps_its_traceback_and_the_next_launch_works(error):
    def body():
        asc.wait_flag(E.MTE2_V)
        raise error

    with pytest.raises(error) as caught:
        launch(body)
    assert traceback.extract_tb(caught.tb)[-1].lineno == line_of(body, "raise")
    assert gc.isenabled()
    with pytest.raises(RuntimeError, match="outside a kernel"):
        asc.get_block_idx()
    assert not launch(lambda: sync(E.MTE2_V)).findings


def read_only():
    array = zeros(8)
    array.flags.writeable = False
    return array


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([0.0] * 8, zeros(8), 2, 8), "x lies in GM, so it must be a NumPy array, not a list"),
        ((zeros(16)[::2], zeros(8), 2, 8), "x is not contiguous"),
        ((np.zeros(8), zeros(8), 2, 8), "x has dtype float64"),
        ((zeros(8), read_only(), 2, 8), "writes to z, which is a read-only array"),
        ((zeros(8), zeros(8), 2, 8.5), "length must be a whole number"),
        ((zeros(8), zeros(8), 2, 0.25), r"not 0\.25\. Divide with //"),
        ((zeros(8), zeros(8), zeros(8), 8), "factor must be a number"),
        ((zeros(8),), "missing a required argument: 'z'"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        scale[1](*arguments)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda x: asc.data_copy(ub(0, 8), x, 16 / 2),
            "count must be an int, not the float 8.0: divide with //",
        ),
        (lambda x: asc.abs(ub(0, 8), ub(0, 8), 8.0), "count must be an int"),
        (lambda x: asc.data_copy(ub(0, 8), 8, x), "src must be a tensor.*order"),
        (lambda x: asc.adds(ub(0, 8), 1.0, ub(0, 8), 8), r"order: adds\(dst, src, scalar, count\)"),
        (lambda x: asc.set_flag(0, E.MTE2_V), "event must be an asc.HardEvent"),
        (lambda x: asc.LocalTensor(asc.TPosition.VECIN, asc.half, 0, 8), "order"),
        (lambda x: asc.abs(ub(0, 8), ub(0, 8)), "needs a count"),
        (lambda x: x[0:8], "no stop and no step"),
        (lambda x: list(x), "cannot be iterated"),
        (lambda x: asc.data_copy(ub(0, 8), asc.GlobalTensor(), 8), "set_global_buffer"),
        (lambda x: asc.GlobalTensor().get_value(0), "set_global_buffer"),
        (lambda x: scale[1](zeros(8), zeros(8), 1, 8), "launched inside a kernel"),
    ],
)
def test_bad_calls(call, message):
    with pytest.raises((TypeError, ValueError, RuntimeError), match=message):
        launch(call, zeros(8))


@pytest.mark.parametrize(
    "call",
    [
        lambda: asc.get_block_idx().cast(asc.float32),
        lambda: asc.half.is_void(),
        lambda: asc.adv.topk,
        lambda: asc.TPosition.CO2,
        lambda: asc.jit(insert_sync=True),
        lambda: asc.TPipe().get_base_addr(),
        lambda: ub(0, 8).get_shape_info(),
        lambda: asc.abs(ub(0, 8), ub(0, 8), 8, config=1),
    ],
)
def test_the_rest_of_pyasc_says_that_it_is_not_emulated(call):
    with pytest.raises(NotImplementedError, match="is not emulated"):
        launch(call)


def test_a_learners_own_missing_attribute_stays_what_it_is():
    with pytest.raises(AttributeError, match="'list' object has no attribute 'cast'"):
        launch(lambda: [].cast)


def test_a_kernel_must_be_launched_and_keeps_no_tensor():
    with pytest.raises(RuntimeError, match=r"scale\[cores\]"):
        scale(zeros(8), zeros(8), 1, 8)
    with pytest.raises(TypeError, match=r"@asc\.jit"):
        vtlib.emulate(lambda: None)
    with pytest.raises(ValueError, match="cores must be at least 1"):
        scale[0](zeros(8), zeros(8), 1, 8)
    kept = []
    launch(kept.append, zeros(8))
    with pytest.raises(RuntimeError, match="another launch"):
        launch(lambda: kept[0].set_value(0, 1))


def test_the_instruction_limit_counts_all_cores_and_can_be_raised():
    def body():
        for _ in range(3000):
            sync(E.MTE2_V)

    with pytest.raises(vtlib.InstructionLimitError, match=r"11,999 instructions.*instruction_limit="):
        launch(body, cores=2, instruction_limit=11999)
    assert launch(body, cores=2, instruction_limit=12000).instruction_count == 12000


def test_a_loop_that_only_declares_tensors_meets_the_limit_too():
    def body():
        while True:
            ub(0, 8)

    with pytest.raises(vtlib.InstructionLimitError):
        launch(body, instruction_limit=10000)


def test_a_run_is_freed_without_the_cycle_collector():
    gc.disable()
    try:
        trace = weakref.ref(vtlib.emulate(scale, floats(16), zeros(16), 2, 8, cores=2).traces[-1])
        assert trace() is None
    finally:
        gc.enable()


@pytest.mark.parametrize(
    ("delay_s", "is_terminal", "shown"), [(1e9, True, False), (0, True, True), (0, False, False)]
)
def test_only_a_slow_run_shows_progress_and_only_on_a_terminal(
    capsys, monkeypatch, delay_s, is_terminal, shown
):
    monkeypatch.setattr(progress, "_DELAY_S", delay_s)
    monkeypatch.setattr("sys.stderr.isatty", lambda: is_terminal)
    launch(lambda: None)
    assert ("kernel:" in capsys.readouterr().err) is shown


def test_chrome_trace(tmp_path):
    run = vtlib.emulate(scale, floats(16), zeros(16), 2, 8, cores=2)
    run.save_trace(tmp_path / "trace.json")
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    tracks = {(it["pid"], it["tid"]): it["args"]["name"] for it in events if it["name"] == "thread_name"}
    slices = [it for it in events if it["ph"] == "X"]
    assert [(it["pid"], tracks[it["pid"], it["tid"]]) for it in slices] == [
        (core, pipe) for core in (0, 1) for pipe in ("MTE2", "V", "MTE3")
    ]
    assert slices[1]["args"]["line"] == line_of(scale, "asc.muls")
    assert slices[1]["args"]["source"] == "asc.muls(local, local, factor, length)"
    assert max(it["ts"] + it["dur"] for it in slices) == pytest.approx(run.duration_us)


def test_importing_vtlib_loads_no_plotting():
    code = "import sys, vtlib; sys.exit(any(name in sys.modules for name in ('matplotlib', 'ipywidgets')))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_kernel_that_is_called_with_no_arguments_is_told_to_launch():
    @asc.jit
    def square(x: asc.GlobalAddress):
        pass

    with pytest.raises(RuntimeError, match=r"write square\[cores\]"):
        square()
