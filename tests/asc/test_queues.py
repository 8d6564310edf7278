import numpy as np
import pytest

from tests.snippets import E, alarms, floats, launch, store, sync, zeros
from vtlib import asc

P = asc.TPosition
F = asc.float32


def queue_of(buffers=2, depth=1, position=P.VECIN):
    queue = asc.TQue(position, depth)
    asc.TPipe().init_buffer(que=queue, num=buffers, len=32)
    return queue


def test_buffers_are_bump_allocated_in_whole_blocks_and_used_in_turn():
    def body():
        pipe, queue, scratch = asc.TPipe(), asc.TQue(P.VECOUT, 1), asc.TBuf(P.VECCALC)
        pipe.init_buffer(buf=scratch, num=40)
        asc.get_tpipe_ptr().init_buffer(queue, 2, 20)
        assert (scratch.get(F).get_size(), scratch.get(F, 4).get_size(), scratch.get(F)[3:].get_size()) == (
            16,
            4,
            13,
        )
        for _ in range(3):
            tensor = queue.alloc_tensor(F)
            asc.duplicate(tensor, 0, 8)
            queue.free_tensor(tensor)

    run = launch(body)
    assert not run.findings
    assert [it.writes[0].start for it in run.traces[0].program if it.writes] == [64, 96, 64]


@pytest.mark.parametrize(
    ("make", "expected"),
    [(lambda: asc.TQueBind(P.VECIN, P.VECOUT, 1), set()), (lambda: asc.TQue(P.VECIN, 1), {"race"})],
)
def test_flags_follow_the_position_not_the_use(make, expected):
    def body(x, z):
        queue = make()
        asc.TPipe().init_buffer(queue, 2, 32)
        for start in range(0, 32, 8):
            tensor = queue.alloc_tensor(F)
            asc.data_copy(tensor, x[start:], 8)
            queue.enque(tensor)
            tensor = queue.deque(F)
            asc.data_copy(z[start:], tensor, 8)
            queue.free_tensor(tensor)

    x, z = floats(32), zeros(32)
    run = launch(body, x, z)
    assert set(alarms(run)) == expected
    assert all("TQueBind" in finding.message for finding in run.findings if finding.kind == "race")
    assert np.array_equal(x, z)


@pytest.mark.parametrize(("buffers", "kinds"), [(2, ["uninitialized"]), (1, [])])
def test_a_fresh_tensor_is_unwritten_though_its_buffer_was_used_unless_it_is_the_only_one(buffers, kinds):
    def body(z):
        queue = queue_of(buffers, position=P.VECOUT)
        for _ in range(buffers):
            used = queue.alloc_tensor(F)
            asc.duplicate(used, 3, 8)
            queue.free_tensor(used)
        store(z, queue.alloc_tensor(F), 8)

    z = zeros(8)
    assert alarms(launch(body, z)) == kinds
    assert (z == 3).all()


def test_a_queues_flags_never_collide_with_hand_written_ones():
    def body():
        queue = queue_of(2, depth=2)
        queue.enque(queue.alloc_tensor(F))
        queue.enque(queue.alloc_tensor(F))
        sync(E.MTE2_V, asc.get_tpipe_ptr().fetch_event_id(E.MTE2_V))
        queue.deque(F)
        queue.deque(F)

    assert not launch(body).findings


def use_after_free(queue, tensor):
    asc.duplicate(tensor, 0, 8)
    queue.free_tensor(tensor)
    asc.duplicate(tensor, 0, 8)


@pytest.mark.parametrize(
    ("misuse", "words"),
    [
        (use_after_free, "after free_tensor"),
        (lambda queue, tensor: queue.deque(F), "is empty"),
        (lambda queue, tensor: (queue.enque(tensor), queue.enque(queue.alloc_tensor(F))), "its depth is 1"),
        (lambda queue, tensor: (queue.enque(tensor), queue.enque(tensor)), "still in"),
        (lambda queue, tensor: (queue.enque(tensor), queue.free_tensor(tensor)), "Deque it first"),
        (lambda queue, tensor: (queue.free_tensor(tensor), queue.free_tensor(tensor)), "freed already"),
        (lambda queue, tensor: (queue.free_tensor(tensor), queue.enque(tensor)), "freed already"),
        (lambda queue, tensor: asc.TQue(P.VECIN).free_tensor(tensor), "belongs to queue"),
        (lambda queue, tensor: asc.TQue(P.VECIN).alloc_tensor(F), "init_buffer"),
        (lambda queue, tensor: asc.TBuf(P.VECCALC).get(F), "init_buffer"),
        (lambda queue, tensor: asc.get_tpipe_ptr().init_buffer(queue, 1, 32), "a second time"),
        (lambda queue, tensor: asc.get_tpipe_ptr().init_buffer(asc.TQue(P.VECIN), 1, 0), "positive"),
        (lambda queue, tensor: asc.get_tpipe_ptr().init_buffer(asc.TQue(P.VECCALC), 63, 32), "may have 64"),
        (
            lambda queue, tensor: asc.get_tpipe_ptr().init_buffer(asc.TQue(P.VECIN), 2048, 2),
            "before their size",
        ),
        (lambda queue, tensor: asc.TPipe(), "one TPipe"),
    ],
)
def test_misuse(misuse, words):
    def body():
        queue = queue_of()
        misuse(queue, queue.alloc_tensor(F))

    finding = launch(body).findings[0]
    assert finding.kind == "queue-misuse"
    assert words in finding.message


def test_a_tensor_left_in_its_queue_is_a_flag_left_up():
    def body():
        queue = queue_of()
        queue.enque(queue.alloc_tensor(F))

    assert alarms(launch(body)) == ["flag-misuse"]


def test_a_tbuf_takes_its_size_under_either_name_and_gives_no_more():
    def body(keyword, length):
        scratch = asc.TBuf(P.VECCALC)
        asc.TPipe().init_buffer(buf=scratch, **{keyword: 64})
        assert scratch.get(F, length).get_size() == length

    assert not launch(lambda: body("num", 16)).findings
    assert not launch(lambda: body("len", 16)).findings
    assert alarms(launch(lambda: body("num", 17))) == ["out-of-bounds"]
