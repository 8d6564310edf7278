"""Cube mistakes that people really made, each rewritten small, with a correct twin that raises no alarm."""

import numpy as np
import pytest

import vtlib
from tests.snippets import E, alarms, gm
from vtlib import asc
from vtlib.kernels.cube_moves import to_gm, to_l0a, to_l0b, to_l1

P = asc.TPosition
each_chip = pytest.mark.parametrize("chip", ["910B1", "950PR"])


def product(body, k, *, m=16, n=16, dtype="float16", ones=False, chip="910B1"):
    """Runs `body(a, b, c, arch)`, where b is n x k. Gives the run, C, and what C should be."""
    rng = np.random.default_rng(0)
    a, b = (np.ones((side, k)) if ones else rng.integers(-4, 5, (side, k)) for side in (m, n))
    c = np.zeros((m, n), "int32" if dtype == "int8" else "float32")

    @asc.jit
    def kernel(a, b, c):
        body(gm(a), gm(b), gm(c), vtlib.chip(chip).arch)

    return vtlib.emulate(kernel, a.astype(dtype), b.astype(dtype), c, cores=1, chip=chip), c, a @ b.T


def multiply(c, a, b, m, n, k, first):
    asc.mmad(c, a, b, asc.MmadParams(m, n, k, unit_flag=0, cmatrix_source=False, cmatrix_init_val=first))


def handed_on(queue, tensor):
    queue.enque(tensor)
    return queue.deque(tensor.dtype)


def queued(k, step, *, m=16, n=16, slots=2, l1_columns=None, depth=None, first=None, pitch=None, block=None):
    """A K loop on queues. Each option is one thing that a report got wrong."""

    def body(a_gm, b_gm, c_gm, arch):
        pipe, dtype, size = asc.TPipe(), a_gm.dtype, a_gm.dtype.sizeof()
        a1_queue, b1_queue, a2_queue, b2_queue, c_queue = (
            asc.TQue(p, 1) for p in (P.A1, P.B1, P.A2, P.B2, P.CO1)
        )
        pipe.init_buffer(a1_queue, slots, m * (l1_columns or step) * size)
        pipe.init_buffer(b1_queue, slots, n * step * size)
        pipe.init_buffer(a2_queue, slots, m * step * size)
        pipe.init_buffer(b2_queue, slots, n * step * size)
        pipe.init_buffer(c_queue, 1, m * n * 4)
        c = c_queue.alloc_tensor(asc.int32 if dtype == asc.int8 else asc.float32)
        for index, start in enumerate(range(0, k, step)):
            columns = min(step, k - start)
            a1, b1 = a1_queue.alloc_tensor(dtype), b1_queue.alloc_tensor(dtype)
            offset = start // block * (32 // size) if block else start
            to_l1(a1, a_gm[offset % k :], m, columns, pitch(columns) if pitch else k)
            to_l1(b1, b_gm[start:], n, columns, k)
            a1, b1 = handed_on(a1_queue, a1), handed_on(b1_queue, b1)
            a2, b2 = a2_queue.alloc_tensor(dtype), b2_queue.alloc_tensor(dtype)
            to_l0a(a2, a1, m, 0, columns, arch)
            to_l0b(b2, b1, n, 0, columns, columns, 1, arch)
            a1_queue.free_tensor(a1)
            b1_queue.free_tensor(b1)
            a2, b2 = handed_on(a2_queue, a2), handed_on(b2_queue, b2)
            multiply(c, a2, b2, m, n, depth or columns, first(index) if first else index == 0)
            asc.pipe_barrier(asc.PipeID.PIPE_M)
            a2_queue.free_tensor(a2)
            b2_queue.free_tensor(b2)
        c = handed_on(c_queue, c)
        to_gm(c_gm, c, m, n, n)
        c_queue.free_tensor(c)

    return body


def flagged(skip=lambda call, event, event_id, step: False, barrier=True):
    """K = 128 in four steps, ping-pong in L1 and L0, with every flag by hand. `skip` leaves some out."""

    def body(a_gm, b_gm, c_gm, arch):
        def flag(call, event, event_id=0, step=None):
            if not skip(call.__name__, event, event_id, step):
                call(event, event_id)

        places = ((P.A1, 0), (P.B1, 2048), (P.A2, 0), (P.B2, 0))
        a1, b1, a2, b2 = (asc.LocalTensor(asc.half, place, address, 1024) for place, address in places)
        c = asc.LocalTensor(asc.float32, P.CO1, 0, 256)
        for event in E.MTE1_MTE2, E.M_MTE1:
            for slot in 0, 1:
                flag(asc.set_flag, event, slot, "before")
        for step in range(4):
            slot, at = step % 2, step % 2 * 512
            flag(asc.wait_flag, E.MTE1_MTE2, slot, "loop")
            to_l1(a1[at:], a_gm[32 * step :], 16, 32, 128)
            to_l1(b1[at:], b_gm[32 * step :], 16, 32, 128)
            flag(asc.set_flag, E.MTE2_MTE1, slot, "loop")
            flag(asc.wait_flag, E.MTE2_MTE1, slot, "loop")
            flag(asc.wait_flag, E.M_MTE1, slot, "loop")
            to_l0a(a2[at:], a1[at:], 16, 0, 32, arch)
            to_l0b(b2[at:], b1[at:], 16, 0, 32, 32, 1, arch)
            flag(asc.set_flag, E.MTE1_MTE2, slot, "loop")
            flag(asc.set_flag, E.MTE1_M, slot, "loop")
            flag(asc.wait_flag, E.MTE1_M, slot, "loop")
            multiply(c, a2[at:], b2[at:], 16, 16, 32, step == 0)
            if barrier:
                asc.pipe_barrier(asc.PipeID.PIPE_M)
            flag(asc.set_flag, E.M_MTE1, slot, "loop")
        flag(asc.set_flag, E.M_FIX, 0, "after")
        flag(asc.wait_flag, E.M_FIX, 0, "after")
        to_gm(c_gm, c, 16, 16, 16)
        for event in E.MTE1_MTE2, E.M_MTE1:
            for slot in 0, 1:
                flag(asc.wait_flag, event, slot, "after")

    return body


def assert_right(result):
    run, c, expected = result
    assert alarms(run) == []
    assert np.array_equal(c, expected)


@each_chip
def test_only_one_slot_was_primed(chip):
    """hw-native-sys/PTOAS#428"""
    assert_right(product(flagged(), 128, chip=chip))
    run, _, _ = product(flagged(lambda *call: call == ("set_flag", E.M_MTE1, 1, "before")), 128, chip=chip)
    assert alarms(run) == ["deadlock"]
    assert "M_MTE1 id 1" in run.findings[0].message


@each_chip
def test_two_l0b_slots_of_256_by_128(chip):
    """tile-ai/tilelang-ascend#1312"""
    assert_right(product(queued(256, 64, n=256), 256, n=256, chip=chip))
    run, _, _ = product(queued(256, 128, n=256), 256, n=256, chip=chip)
    assert alarms(run) == ["capacity"]
    assert all(word in run.findings[0].message for word in ("L0B", "131072", "65536"))


@each_chip
def test_l1_sized_for_40_columns_not_48(chip):
    """tile-ai/tilelang-ascend#1341"""
    assert_right(product(queued(40, 48, slots=1), 40, chip=chip))
    run, c, expected = product(queued(40, 48, slots=1, l1_columns=40), 40, chip=chip)
    assert "out-of-bounds" in alarms(run)
    assert not np.array_equal(c, expected)


@each_chip
def test_the_tail_is_multiplied_at_full_depth(chip):
    """tile-ai/tilelang-ascend#1769"""
    assert_right(product(queued(112, 32), 112, chip=chip))
    run, c, _ = product(queued(112, 32, depth=32), 112, ones=True, chip=chip)
    assert alarms(run) == ["uninitialized"]
    assert (c == 128).all()


@each_chip
def test_the_accumulator_is_cleared_on_each_inner_step(chip):
    """tile-ai/tilelang-ascend#170"""
    assert_right(product(queued(64, 16), 64, chip=chip))
    run, c, _ = product(queued(64, 16, first=lambda index: index // 2 == 0), 64, ones=True, chip=chip)
    assert alarms(run) == ["lost-write"]
    assert (c == 48).all()


@each_chip
def test_the_tails_length_is_its_stride_which_only_random_inputs_catch(chip):
    """tile-ai/tilelang-ascend#270"""
    assert_right(product(queued(48, 32), 48, chip=chip))
    broken = queued(48, 32, pitch=lambda columns: 48 if columns == 32 else columns)
    assert_right(product(broken, 48, ones=True, chip=chip))
    run, c, expected = product(broken, 48, chip=chip)
    assert alarms(run) == []
    assert not np.array_equal(c, expected)


@each_chip
def test_16_is_taken_for_a_block_which_only_int8_catches(chip):
    """tile-ai/tilelang-ascend#1395"""
    assert_right(product(queued(128, 32), 128, dtype="int8", chip=chip))
    assert_right(product(queued(128, 32, block=16), 128, chip=chip))
    run, c, expected = product(queued(128, 32, block=16), 128, dtype="int8", chip=chip)
    assert alarms(run) == []
    assert not np.array_equal(c, expected)


@each_chip
@pytest.mark.parametrize("event", [E.MTE2_MTE1, E.MTE1_MTE2, E.MTE1_M, E.M_MTE1, E.M_FIX], ids=str)
def test_without_a_flag_there_is_a_race_that_names_it(event, chip):
    run, c, expected = product(flagged(lambda call, its_event, *_: its_event is event), 128, chip=chip)
    assert set(alarms(run)) == {"race"}
    assert any(f"Set {event.name} " in finding.message for finding in run.findings)
    assert np.array_equal(c, expected), "in program order the numbers are right"
    assert any(not np.array_equal(run.replay(seed)["c"], expected) for seed in range(20))


def test_each_single_set_or_wait_is_missed():
    calls = set()
    product(flagged(lambda *call: calls.add(call)), 128)
    assert len(calls) == 26
    for gone in calls:
        assert not product(flagged(lambda *call, gone=gone: call == gone), 128)[0].ok, gone


def test_small_mmads_need_a_barrier():
    run, _, _ = product(flagged(barrier=False), 128)
    assert alarms(run) == ["race"]
    assert "PIPE_M" in run.findings[0].message
