"""Rules of the chip that right values do not reveal. Each fault has a sound twin."""

import math

import pytest

from tests.snippets import E, advice, alarms, barrier, floats, launch, load, store, sync, ub, zeros
from vtlib import asc

P, F = asc.TPosition, asc.float32


def on_cube(position, size, dtype=asc.half):
    return asc.LocalTensor(dtype, position, 0, size)


def product(m, n, between=None):
    a, b, c = on_cube(P.A2, 4096), on_cube(P.B2, 4096), on_cube(P.CO1, 8192, F)
    for local in (a, b):
        asc.init_const_value(local, asc.InitConstValueParams(1, 16, 0, 1.0))
    barrier()
    asc.mmad(c, a, b, asc.MmadParams(m, n, 16))
    if between:
        between()
        asc.mmad(c, a, b, asc.MmadParams(m, n, 16, cmatrix_init_val=False))
    barrier()
    return c


@pytest.mark.parametrize(("event_id", "kinds"), [(0, {"flag-misuse"}), (1, set())])
def test_queues_and_hand_written_flags_share_each_events_ids(event_id, kinds):
    def body():
        queue = asc.TQue(P.VECIN, 1)
        asc.TPipe().init_buffer(queue, 1, 32)
        queue.enque(queue.alloc_tensor(F))
        sync(E.MTE2_V, event_id)
        queue.free_tensor(queue.deque(F))

    assert set(alarms(launch(body))) == kinds


@pytest.mark.parametrize(("event_id", "kinds"), [(0, {"flag-misuse"}), (2, {"flag-misuse"}), (3, set())])
def test_a_cube_cores_tpipe_holds_three_ids(event_id, kinds):
    def body():
        asc.TPipe()
        on_cube(P.A2, 256)
        sync(E.M_MTE1, event_id)

    assert set(alarms(launch(body))) == kinds


@pytest.mark.parametrize(
    ("call", "scratch", "kinds"),
    [
        (asc.reduce_max, 64, ["out-of-bounds"]),
        (asc.reduce_min, 120, ["out-of-bounds"]),
        (asc.reduce_max, 128, []),
        (asc.reduce_sum, 8, []),
    ],
)
def test_the_scratch_that_a_reduction_needs(call, scratch, kinds):
    def body(x):
        local = ub(0, 4096)
        load(local, x, 4096)
        call(ub(16384, 8), local, ub(32768, scratch), 4096)

    assert alarms(launch(body, floats(4096))) == kinds


@pytest.mark.parametrize(("pipe", "hangs"), [("FIX", True), ("M", True), ("MTE1", True), ("MTE3", False)])
def test_a_barrier_on_a_pipe_that_the_core_lacks_hangs(pipe, hangs):
    def body():
        asc.duplicate(ub(0, 8), 0, 8)
        asc.pipe_barrier(asc.PipeID[f"PIPE_{pipe}"])

    run = launch(body)
    assert (alarms(run), math.isinf(run.duration_us)) == (["deadlock"] * hangs, hangs)


@pytest.mark.parametrize(("stride", "kinds"), [(0, ["unsupported"]), (8, ["unsupported"]), (16, [])])
def test_a_fixpipe_must_not_overwrite_itself(stride, kinds):
    def body(c):
        asc.fixpipe(c, product(16, 16), asc.FixpipeParamsV220(16, 16, 16, stride))

    assert alarms(launch(body, zeros(256))) == kinds


@pytest.mark.parametrize(("c0_stride", "kinds"), [(0, ["unsupported"]), (8, ["unsupported"]), (16, [])])
def test_nor_must_a_copy_into_l1(c0_stride, kinds):
    def body(a):
        asc.data_copy(on_cube(P.A1, 512), a, asc.Nd2NzParams(1, 16, 32, 0, 32, c0_stride, 1, 0))

    assert alarms(launch(body, floats(512, "half"))) == kinds


@pytest.mark.parametrize(("m", "n", "kinds"), [(40, 56, ["race"]), (32, 80, [])])
def test_small_mmads_are_counted_in_whole_fractals(m, n, kinds):
    assert alarms(launch(lambda: product(m, n, lambda: None))) == kinds
    assert not alarms(launch(lambda: product(m, n, lambda: asc.pipe_barrier(asc.PipeID.PIPE_M))))


def test_a_mask_and_repeats_are_not_taken_for_a_count():
    with pytest.raises(TypeError, match="repeat_params"):
        launch(lambda: asc.add(*[ub(0, 64)] * 3, 64, 1))


@pytest.mark.parametrize("call", [asc.rsqrt, asc.reciprocal, asc.sqrt])
@pytest.mark.parametrize("chip", ["910B1", "950PR"])
def test_an_approximate_call_gets_advice(call, chip):
    run = launch(lambda: call(*[ub(0, 64)] * 2, 64), chip=chip)
    assert ("precision" in advice(run)) == (chip == "910B1" and call is not asc.sqrt)


@pytest.mark.parametrize("event", [E.FIX_MTE2, E.MTE2_FIX, E.FIX_MTE3])
def test_flags_that_only_a_cube_core_has(event):
    assert not launch(lambda: (on_cube(P.A1, 16), sync(event))).findings
    assert "flag-misuse" in alarms(launch(lambda: (ub(0, 8), sync(event))))


@pytest.mark.parametrize(("chip", "kinds"), [("910B1", ["unsupported"]), ("950PR", [])])
def test_adds_takes_int8_on_3510(chip, kinds):
    assert alarms(launch(lambda: asc.adds(*[ub(0, 32, asc.int8)] * 2, 1, 32), chip=chip)) == kinds


@pytest.mark.parametrize("shift", [asc.shift_left, asc.shift_right])
@pytest.mark.parametrize(("bits", "is_legal"), [(-1, False), (0, True), (32, True), (33, False)])
def test_a_shift_is_by_no_more_than_the_width(shift, bits, is_legal):
    def body():
        asc.duplicate(local := ub(0, 8, asc.int32), 1, 8)
        shift(local, local, bits, 8)

    assert launch(body).ok == is_legal


@pytest.mark.parametrize(("step", "is_legal"), [(0, False), (128, False), (256, True)])
def test_the_matrices_of_one_fixpipe_may_not_overlap(step, is_legal):
    def body(z):
        product(32, 16)
        barrier()
        params = asc.FixpipeParamsV220(16, 16, 16, 16, nd_num=2, src_nd_stride=1, dst_nd_stride=step)
        asc.fixpipe(z, on_cube(P.CO1, 8192, F), params)

    assert ("unsupported" not in alarms(launch(body, zeros(512)))) == is_legal


def test_64_bit_integers_stay_exact():
    def body(z):
        top, bottom = ub(0, 4, asc.int64), ub(32, 4, asc.int64)
        asc.create_vec_index(top, 3 * 2**60 + 2, 4)
        asc.duplicate(bottom, -3, 4)
        asc.div(top, top, bottom, 4)
        store(z, top, 4)

    assert not alarms(launch(body, z := zeros(4, "int64"), chip="950PR"))
    assert z.tolist() == [-(2**60)] + [-(2**60) - 1] * 3


@pytest.mark.parametrize("has_barrier", [True, False])
def test_a_barrier_orders_the_scalar_access_that_follows_it(has_barrier):
    def body(z):
        if asc.get_block_idx() == 0:
            asc.duplicate(local := ub(0, 8), 1, 8)
            store(z, local, 8)
        if has_barrier:
            asc.sync_all()
        if asc.get_block_idx() == 1:
            z.get_value(0)

    assert launch(body, zeros(8), cores=2).ok == has_barrier
