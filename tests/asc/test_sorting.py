"""The sorts, and `trans_data_to_5hd`."""

import numpy as np
import pytest

from tests.snippets import alarms, floats, launch, load, store, ub, zeros
from vtlib import asc


def sorted_by(step, x, count=None, has_indices=True):
    """`step(records, scores, indices, spare)` fills the records. Gives the run, their scores and their indices."""
    count = count or x.size
    values, places = zeros(count, x.dtype), zeros(count, "uint32")

    def body(x_gm, values_gm, places_gm):
        scores, indices = ub(0, 256, x_gm.dtype), ub(1024, 256, asc.uint32)
        records, spare = (ub(start, 2048 // x.itemsize, x_gm.dtype) for start in (2048, 4096))
        load(scores, x_gm, x.size)
        if has_indices:
            asc.create_vec_index(indices.reinterpret_cast(asc.int32), 0, 256)
        step(records, scores, indices, spare)
        asc.adv.extract(scores, indices, records, -(-count // 32))
        store(values_gm, scores, count)
        if has_indices:
            store(places_gm, indices, count)

    return launch(body, x, values, places), values, places


def in_full(records, scores, indices, spare):
    asc.sort(records, scores, indices, spare, 5, is_full_sort=True)


@pytest.mark.parametrize("dtype", ["float16", "float32"])
def test_sorts_put_the_largest_first_and_keep_ties_in_order(dtype):
    x = floats(160).round().astype(dtype) + 0
    run, values, places = sorted_by(in_full, x)
    assert alarms(run) == []
    assert places.tolist() == sorted(range(160), key=lambda place: -x[place])
    assert np.array_equal(values, x[places])
    _, values, _ = sorted_by(lambda records, scores, indices, _: asc.sort32(records, scores, indices, 5), x)
    assert np.array_equal(values.reshape(5, 32), -np.sort(-x.reshape(5, 32)))


def test_a_tail_that_is_not_padded_is_garbage_and_indices_that_nobody_wants_are_not():
    assert alarms(sorted_by(in_full, floats(150))[0]) == ["uninitialized"]
    assert alarms(sorted_by(in_full, floats(160), has_indices=False)[0]) == []


@pytest.mark.parametrize(("padding", "found"), [(-np.inf, []), (np.inf, ["uninitialized"])])
def test_an_unwritten_index_goes_where_its_score_does(padding, found):
    def body(x_gm, places_gm):
        scores, indices = ub(0, 32), ub(1024, 32, asc.uint32)
        asc.duplicate(scores, padding, 32)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        load(scores, x_gm, 16)
        asc.create_vec_index(indices.reinterpret_cast(asc.int32), 0, 16)
        asc.sort32(ub(2048, 64), scores, indices, 1)
        asc.adv.extract(scores, indices, ub(2048, 64), 1)
        store(places_gm, indices, 16)

    assert alarms(launch(body, floats(16), zeros(16, "uint32"))) == found


def merging(groups, info, counts=None):
    def step(records, scores, indices, spare):
        asc.sort32(spare, scores, indices, groups)
        each = 256 // spare.dtype.sizeof()
        queues = asc.MrgSortSrcList(spare.dtype, *(spare[each * queue :] for queue in range(4)))
        asc.mrg_sort(records, queues, info)
        if counts is not None:
            counts.extend(asc.get_mrg_sort_result())

    return step


@pytest.mark.parametrize("dtype", ["float16", "float32"])
@pytest.mark.parametrize(("valid_bit", "queues", "repeats"), [(3, 2, 1), (7, 3, 1), (15, 4, 2)])
def test_a_merge(dtype, valid_bit, queues, repeats):
    x = floats(32 * queues * repeats, dtype)
    info = asc.MrgSort4Info([32] * 4, False, valid_bit, repeats)
    run, values, places = sorted_by(merging(queues * repeats, info), x)
    assert alarms(run) == []
    assert np.array_equal(values.reshape(repeats, -1), -np.sort(-x.reshape(repeats, -1)))
    assert np.array_equal(values, x[places])


def test_a_merge_may_stop_where_a_queue_is_empty():
    x = np.float32([*range(32), *range(20, 52)])
    counts = []
    run, values, _ = sorted_by(merging(2, asc.MrgSort4Info([32] * 4, True, 3), counts), x, 44)
    assert (alarms(run), counts) == ([], [12, 32, 0, 0])
    assert values.tolist() == sorted(x, reverse=True)[:44]


def test_a_merge_does_not_sort_a_queue_that_is_out_of_order():
    x = np.arange(96, dtype="float32")
    _, values, _ = sorted_by(merging(3, asc.MrgSort4Info([64, 0, 0, 0], False, 3)), x, 64)
    assert values.tolist() == [*range(31, -1, -1), *range(63, 31, -1)]


@pytest.mark.parametrize(
    ("step", "says"),
    [
        (merging(4, asc.MrgSort4Info([32] * 4, False, 4)), "3, 7 or 15"),
        (lambda records, *_: asc.mrg_sort(records, [records] * 4, asc.MrgSort4Info([8] * 4)), "in place"),
        (lambda records, scores, indices, _: asc.sort32(records[64:], scores, indices, 8), "of its buffer"),
    ],
)
def test_mistakes_with_a_sort(step, says):
    assert says in sorted_by(step, floats(256))[0].errors[0].message


def transposed(x, params, dst_pitch, src_pitch, zero_rows=0):
    z = np.full_like(x, 7)

    def body(x_gm, z_gm):
        src, dst, blank = (ub(start, x.size, x_gm.dtype) for start in (0, 8192, 16384))
        load(src, x_gm, x.size)
        load(dst, z_gm, x.size)
        asc.duplicate(blank.reinterpret_cast(asc.int16), 0, 16)
        sources = [src[row * src_pitch :] for row in range(16 - zero_rows)] + [blank] * zero_rows
        asc.trans_data_to_5hd([dst[row * dst_pitch :] for row in range(16)], sources, params)
        store(z_gm, dst, x.size)

    run = launch(body, x, z)
    return [kind for kind in alarms(run) if kind != "lost-write"], z


@pytest.mark.parametrize("dtype", ["float16", "float32"])
def test_sixteen_rows_are_transposed(dtype):
    x = floats(16 * 48, dtype).reshape(16, 48)
    block = 32 // x.itemsize
    found, z = transposed(x, asc.TransDataTo5HDParams(False, False, 48 // block, 16, 1), block, 48)
    assert found == []
    assert np.array_equal(z.reshape(48, 16), x.T)


def test_bytes_are_transposed_from_half_a_block_to_half_a_block():
    x = floats(16 * 32, "int8").reshape(16, 32)
    found, z = transposed(x, asc.TransDataTo5HDParams(dst_high_half=True), 32, 32)
    assert found == []
    assert np.array_equal(z, np.hstack([np.full((16, 16), 7), x[:, :16].T]))


def test_rows_may_come_from_several_tensors():
    x = floats(256, "float16").reshape(16, 16)
    found, z = transposed(x, asc.TransDataTo5HDParams(), 16, 16, zero_rows=3)
    assert found == []
    assert np.array_equal(z, np.vstack([x[:13], np.zeros((3, 16))]).T)


def test_a_lone_repeat_starts_a_stride_on_and_each_block_is_checked():
    x = floats(256, "float16")
    assert transposed(x, asc.TransDataTo5HDParams(False, False, 1, 16, 0), 16, 16)[0] == ["out-of-bounds"]
    assert transposed(x, asc.TransDataTo5HDParams(), 16, 8)[0] == ["misaligned"]
