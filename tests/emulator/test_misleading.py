"""The first finding is the cause, what only follows from it is left out, and nothing ends in an accident."""

import itertools
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import vtlib
from tests.snippets import E, alarms, floats, launch, line_of, load, store, ub
from vtlib import asc
from vtlib.asc import watchdog
from vtlib.asc.adv.routines import ROUTINES
from vtlib.asc.calls import CALLS
from vtlib.asc.enums import Enumeration
from vtlib.asc.marks import In
from vtlib.asc.operands import View
from vtlib.asc.parameters import NO_DEFAULT, parameters_of
from vtlib.asc.params import Params
from vtlib.emulator.checks import bounds
from vtlib.tracebacks import is_deliberate

F = asc.float32


def queue_of(buffers, size=32):
    queue = asc.TQue(asc.TPosition.VECOUT, 1)
    asc.TPipe().init_buffer(queue, buffers, size)
    return queue


def test_a_scalar_read_and_write_without_the_automatic_sync():
    def body(x):
        bits = ub(0, 8, asc.int32)
        asc.data_copy(bits, x, 8)
        bits.set_value(7, bits.get_value(7) & 31)
        asc.data_copy(x, bits, 8)

    assert set(alarms(launch(body, np.arange(8, dtype="int32"), auto_sync=False))) == {"race"}


def test_a_stride_past_the_end_is_one_finding_about_strides():
    def body(x):
        rows, bias = ub(0, 256), ub(1024, 64)
        load(rows, x, 256)
        load(bias, x, 64)
        asc.add(rows, rows, bias, 64, 4, asc.BinaryRepeatParams(1, 1, 1, 8, 8, 8))
        store(x, rows, 256)

    run = launch(body, floats(256))
    assert alarms(run) == ["out-of-bounds"]


def test_a_stride_that_alone_leaves_the_tensor_is_blamed_first():
    run = launch(lambda: asc.duplicate(ub(0, 128), 0, 64, 2, 1, 16))
    assert "Check the strides" in run.findings[0].message
    assert "tile_size" not in run.findings[0].message


def test_a_misaligned_view_is_not_blamed_on_its_buffer():
    assert alarms(launch(lambda: asc.duplicate(queue_of(1).alloc_tensor(F)[1:], 0, 8))) == ["misaligned"]


def test_a_forgotten_free_is_not_offered_more_buffers():
    def body():
        queue = queue_of(2)
        for _ in range(3):
            queue.alloc_tensor(F)

    assert launch(body).findings[0].message.endswith("Call free_tensor after a tensor's last use.")


def test_keeping_a_vector_calls_result_is_refused_at_its_line():
    def body():
        local = ub(0, 8)
        local = asc.exp(local, local, 8)
        asc.abs(local, local, 8)

    with pytest.raises(TypeError, match=r"asc\.exp returns nothing") as caught:
        launch(body)
    assert line_of(body, "asc.exp") in [it.lineno + 1 for it in caught.traceback]


@pytest.mark.parametrize("step", [lambda: None, asc.get_block_idx, asc.GlobalTensor])
def test_a_kernel_that_spins_is_stopped(step, monkeypatch):
    monkeypatch.setattr(watchdog, "IDLE_SECONDS", 0.1)
    with pytest.raises(vtlib.InstructionLimitError, match="Does a loop never end"):
        launch(lambda: all(step() != "end" for _ in itertools.count()))


def test_the_watchdog_stops_only_the_thread_that_spins(monkeypatch):
    monkeypatch.setattr(watchdog, "IDLE_SECONDS", 0.1)
    with ThreadPoolExecutor(1) as pool:
        spinning = pool.submit(launch, lambda: all(turn >= 0 for turn in itertools.count()))
        while not spinning.done():
            assert launch(lambda: asc.pipe_barrier(asc.PipeID.PIPE_V)).ok
    assert isinstance(spinning.exception(), vtlib.InstructionLimitError)


def test_a_loop_that_leaves_its_array_for_ever_ends_with_that_finding(monkeypatch):
    monkeypatch.setattr(bounds, "MOST_STRAYS", 100)

    def body(x):
        for index in itertools.count():
            x.set_value(index, 1)

    run = launch(body, floats(8))
    assert run.halted
    assert alarms(run) == ["out-of-bounds"]


@pytest.mark.parametrize(("index", "blames_its_size"), [(100, True), (10**8, False)])
def test_an_index_past_all_of_ub_is_not_offered_a_larger_buffer(index, blames_its_size):
    [finding] = launch(lambda: ub(0, 8).set_value(index, 1)).findings
    assert "Check the index" in finding.message
    assert ("larger" in finding.message) == blames_its_size


def test_endless_printing_is_stopped(capsys):
    with pytest.raises(vtlib.InstructionLimitError, match="printed more than 1,048,576"):
        launch(lambda: all(not asc.printf("%1000d\n", turn) for turn in itertools.count()))
    assert len(capsys.readouterr().out) <= 2**20


def test_a_comment_waives_one_kind_on_its_line():
    def body(x):
        local = ub(0, 16)
        asc.data_copy(local, x, 12)  # vtlib: ignore[truncated-copy]
        asc.abs(local, local, 8)  # vtlib: ignore[race]

    def other_kind(x):
        asc.data_copy(ub(0, 16), x, 12)  # vtlib: ignore[race]

    def fatal():
        asc.wait_flag(E.MTE2_V)  # vtlib: ignore[deadlock]

    run = launch(body, floats(16))
    assert (run.ok, [it.kind for it in run.waived]) == (True, ["truncated-copy", "race"])
    assert "ok, 2 waived" in repr(run)
    assert alarms(launch(other_kind, floats(16))) == ["truncated-copy"]
    assert alarms(launch(fatal)) == ["deadlock"]


FREE_CALLS = [
    call for path, call in CALLS.items() if path == call.name and hasattr(asc, path) and path.islower()
]
POSITIONS = {"UB": "VECCALC", "L1": "A1", "L0A": "A2", "L0B": "B2", "L0C": "CO1", "BT": "C2"}
NUMBERS = [1, 1, 1, 0, 2, 8, 8, 16, 32, 64, 128, 300, -1]


def argument(parameter, rng, x, dtype):
    kind = parameter.kind
    if parameter.default is not NO_DEFAULT and rng.random() < 0.6:
        return parameter.default
    if kind is View:
        memory = rng.choice((parameter.mark(In) or In("UB UB GM")).memories.split())
        dtype = (
            parameter.element
            if type(parameter.element) is type
            else dtype
            if rng.random() < 0.9
            else asc.uint8
        )
        if memory == "GM":
            return x.reinterpret_cast(dtype)[rng.choice([0, 0, 8, 4000]) :]
        start = rng.choice([0, 0, 1024, 2048, 32, 4]) * (memory != "BT")
        return asc.LocalTensor(dtype, asc.TPosition[POSITIONS[memory]], start, rng.choice([8, 128, 256]))
    if isinstance(kind, type) and issubclass(kind, Params):
        return kind(**{it.name: argument(it, rng, x, dtype) for it in parameters_of(kind)})
    if isinstance(kind, type) and issubclass(kind, Enumeration):
        return rng.choice([it for it in kind if it.name[0] != "_"])
    return {bool: rng.random() < 0.5, asc.DataType: dtype}.get(kind, rng.choice(NUMBERS))


@settings(max_examples=600, derandomize=True, deadline=None, database=None)
@given(st.integers(0, 2**32), st.booleans(), st.booleans(), st.sampled_from(["910B1", "950PR"]))
def test_any_calls_give_a_run_or_a_clear_refusal(seed, auto_sync, values, chip):
    def body(x):
        rng = random.Random(seed)
        dtype = rng.choice([asc.half, F, F, asc.int32, asc.int16])
        for _ in range(rng.randint(1, 8)):
            if rng.random() < 0.3:
                tensor = rng.choice([ub(0, 64, dtype), x])
                tensor.set_value(rng.choice(NUMBERS), tensor.get_value(rng.choice(NUMBERS)))
                continue
            call = rng.choice(FREE_CALLS + [CALLS["data_copy"], CALLS["data_copy_pad"]] * 10)
            getattr(asc, call.name)(
                *[argument(it, rng, x, dtype) for it in rng.choice(call.forms).parameters]
            )

    try:
        run = launch(body, floats(1024), cores=1 + seed % 2, auto_sync=auto_sync, values=values, chip=chip)
    except (TypeError, ValueError, NotImplementedError) as error:
        assert is_deliberate(error)  # noqa: PT017
    else:
        assert repr(run)
        assert not values or run.replay(seed)


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(st.integers(0, 2**32), st.sampled_from(sorted(ROUTINES)), st.sampled_from(["910B1", "950PR"]))
def test_any_high_level_call_gives_a_run_or_a_clear_refusal(seed, name, chip):
    def body(x):
        rng = random.Random(seed)
        dtype = rng.choice([*ROUTINES[name].dtypes] * 3 + [asc.int32])
        asc.TPipe().init_buffer(asc.TBuf(asc.TPosition.VECCALC), 8192)
        parameters = rng.choice(CALLS[f"adv.{name}"].forms).parameters
        shapes = {it.name: rng.choices(NUMBERS, k=2) for it in parameters if it.name.endswith("_shape")}
        getattr(asc.adv, name)(*[shapes.get(it.name) or argument(it, rng, x, dtype) for it in parameters])

    try:
        run = launch(body, floats(1024), chip=chip)
    except (TypeError, ValueError, NotImplementedError) as error:
        assert is_deliberate(error)  # noqa: PT017
    else:
        assert repr(run)
