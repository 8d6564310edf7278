"""What a finding advises must work when it is done as told, and a beginner's slip gets our words."""

import re
from functools import partial

import numpy as np
import pytest

from tests.snippets import E, alarms, floats, launch, line_of, sync, ub, zeros
from vtcourse.kernels import plain
from vtlib import asc
from vtlib.kernels.cube_moves import to_l1

P, F = asc.TPosition, asc.float32


def message(run, kind):
    return next(it.message for it in run.findings if it.kind == kind)


def queues(tile, spacer=0):
    pipe, made = asc.TPipe(), [asc.TQue(P.VECIN, 1) for _ in range(3)]
    for index, queue in enumerate(made):
        if index == 1 and spacer:
            pipe.init_buffer(asc.TBuf(P.VECCALC), spacer)
        pipe.init_buffer(queue, 2, tile)
    return made


def test_the_largest_tile_that_fits_does_and_the_next_does_not():
    def run(tile):
        return launch(lambda: [ub(index * tile * 4, tile) for index in range(5)])

    largest = int(re.search(r"fits is (\d+) float32", message(run(12288), "capacity"))[1])
    assert (largest, run(largest).ok, run(largest + 8).ok) == (9824, True, False)


def ping_pong(x, z, *, offset=True, ids=2):
    slots = ub(0, 2 * 4096)
    for turn in range(8):
        local, event_id = slots[turn % 2 * 4096 * offset :], turn % ids
        if turn >= ids:
            asc.wait_flag(E.MTE3_MTE2, event_id)
        asc.data_copy(local, x[turn * 4096 :], 4096)
        sync(E.MTE2_MTE3, event_id)
        asc.data_copy(z[turn * 4096 :], local, 4096)
        if turn < 8 - ids:
            asc.set_flag(E.MTE3_MTE2, event_id)


def test_a_ping_pong_is_told_what_it_really_lacks():
    def run(**fault):
        return launch(lambda x, z: ping_pong(x, z, **fault), floats(32768), zeros(32768))

    assert not run().findings
    assert "own offset" in message(run(offset=False), "race")
    assert "has a second buffer already" in message(run(ids=1), "no-overlap")


def test_bank_advice_for_queues_is_a_spacer_that_works():
    def body(spacer):
        x, y, z = (queue.alloc_tensor(F) for queue in queues(16384, spacer))
        for _ in range(20):
            asc.add(z, x, y, 4096)

    said = message(before := launch(lambda: body(0)), "bank-conflict")
    after = launch(lambda: body(int(re.search(r"a spare TBuf (\d+) B", said)[1])))
    assert "layout_ub" not in said
    assert after.busy_us["V"] < 0.95 * before.busy_us["V"]
    assert not [it for it in after.findings if "same bank groups" in it.message]


def test_a_release_flag_comes_with_its_priming():
    def body(x, z, mended):
        local = ub(0, 8)
        if mended:
            asc.set_flag(E.MTE3_MTE2)
        for start in range(0, 24, 8):
            if mended:
                asc.wait_flag(E.MTE3_MTE2)
            asc.data_copy(local, x[start:], 8)
            sync(E.MTE2_MTE3)
            asc.data_copy(z[start:], local, 8)
            if mended:
                asc.set_flag(E.MTE3_MTE2)
        if mended:
            asc.wait_flag(E.MTE3_MTE2)

    broken, mended = (
        launch(lambda x, z, it=it: body(x, z, it), floats(24), zeros(24)) for it in (False, True)
    )
    assert "set it once before the loop, and wait for it once after" in message(broken, "race")
    assert not alarms(mended)


def test_a_finding_in_a_helper_names_the_learners_call():
    def fill(local):
        asc.duplicate(local, 0, 16)

    def body(a):
        to_l1(asc.LocalTensor(asc.half, P.A1, 0, 16), a, 16, 16, 16)

    def with_own_helper():
        fill(ub(0, 8))

    assert f"line {line_of(body, 'to_l1')} " in message(launch(body, floats(256, "half")), "out-of-bounds")
    said = message(launch(with_own_helper), "out-of-bounds")
    assert f"of fill from line {line_of(with_own_helper, 'fill(ub')}" in said


def test_a_finding_in_a_lessons_helper_names_only_the_learners_call():
    def body(x):
        plain.load(ub(0, 8), x.get_phy_addr(), 1, 16)

    said = message(launch(body, floats(16)), "out-of-bounds")
    assert f"at line {line_of(body, 'plain.load')} of body for" in said


@pytest.mark.parametrize(
    ("slip", "says"),
    [
        (lambda t: asc.add(t, t, 1.0, 8), "use adds"),
        (lambda t: asc.div(t, 1.0, t, 8), "duplicate"),
        (lambda t: asc.muls(t, t, t, 8), "use mul"),
        (lambda t: 1 + t, r"no \+"),
        (lambda t: -t, "asc.muls"),
        (np.exp, "NumPy cannot work on a tensor"),
        (lambda t: asc.data_cpy, "asc.data_copy"),
        (lambda t: asc.Add, "asc.add"),
    ],
)
def test_a_beginners_slip_gets_our_words(slip, says):
    with pytest.raises((TypeError, asc.NotEmulatedError), match=says):
        launch(lambda: slip(ub(0, 8)))


@pytest.mark.parametrize("event", [E.MTE3_MTE2, E.MTE3_S])
def test_a_needless_flag_beside_queues_is_named(event):
    def copy(x, z, is_flagged):
        pipe, queue = asc.TPipe(), asc.TQueBind(P.VECIN, P.VECOUT, 1)
        pipe.init_buffer(queue, 2, 4096 * 4)
        for start in range(0, 8 * 4096, 4096):
            local = queue.alloc_tensor(F)
            asc.data_copy(local, x[start:], 4096)
            queue.enque(local)
            asc.data_copy(z[start:], queue.deque(F), 4096)
            queue.free_tensor(local)
            if is_flagged:
                sync(event, 3)

    told, mended = (launch(partial(copy, is_flagged=it), *zeros((2, 8 * 4096))) for it in (True, False))
    assert f"the wait for {event.name} id 3" in message(told, "no-overlap")
    assert not mended.findings


@pytest.mark.parametrize("offset", [0, 16, 64])
def test_slots_that_overlap_are_told_so(offset):
    def body(x, z):
        both = ub(0, 128)
        for index in range(4):
            slot = index % 2
            if index >= 2:
                asc.wait_flag(E.MTE3_MTE2, slot)
            asc.data_copy(both[slot * offset :], x[index * 64 :], 64)
            sync(E.MTE2_MTE3, slot)
            asc.data_copy(z[index * 64 :], both[slot * offset :], 64)
            if index < 2:
                asc.set_flag(E.MTE3_MTE2, slot)

    run = launch(body, floats(256), zeros(256))
    assert not alarms(run) if offset == 64 else "its own offset" in message(run, "race")


def test_a_slice_past_the_len_of_get_is_told_of_that_len():
    def run(length, offset):
        def body():
            scratch = asc.TBuf(P.VECCALC)
            asc.TPipe().init_buffer(scratch, 128 * 4)
            asc.duplicate(scratch.get(F, length)[offset:], 0, 64)

        return launch(body)

    assert "Give get a larger len, or none." in message(run(64, 64), "out-of-bounds")
    assert not alarms(run(None, 64))
    assert "larger len" not in message(run(64, 128), "out-of-bounds")
