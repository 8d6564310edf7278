"""The rules of TBufPool, of a queue's depth, and of the flags that a kernel chooses for a queue."""

import numpy as np
import pytest

from tests.snippets import alarms, floats, launch, zeros
from vtlib import asc

P = asc.TPosition


def in_pool(buffers=1, place=P.VECIN, **options):
    pool = asc.TBufPool(P.VECCALC, **options)
    asc.TPipe().init_buf_pool(pool, 1024)
    pool.init_buffer(asc.TQue(place, 1), buffers, 32)


def sharing(size=1024, place=P.VECCALC):
    pipe = asc.TPipe()
    first = asc.TBufPool(P.VECCALC)
    pipe.init_buf_pool(first, 1024)
    second = asc.TBufPool(place)
    pipe.init_buf_pool(second, size, first)
    second.init_buffer(asc.TBuf(place), 1024)  # it has the whole length of the first


def taking(depth, is_in_place):
    queue = asc.TQue(P.VECIN, depth)
    asc.TPipe().init_buffer(queue, 1, 32)
    tile = queue.alloc_tensor(asc.float32)
    queue.enque(tile)
    queue.free_tensor(queue.deque(tile if is_in_place else asc.float32))


def nine_queues(frees_events):
    pipe = asc.TPipe()
    for _ in range(9):
        queue = asc.TQue(P.VECIN, 1)
        pipe.init_buffer(queue, 1, 32)
        queue.free_tensor(queue.alloc_tensor(asc.float32))
        if frees_events:
            queue.free_all_event()


@pytest.mark.parametrize(
    ("wrong", "right", "kind"),
    [
        (lambda: in_pool(5), lambda: in_pool(4), "queue-misuse"),
        (lambda: in_pool(7, buf_id_size=6), lambda: in_pool(6, buf_id_size=6), "queue-misuse"),
        (lambda: in_pool(buf_id_size=17), lambda: in_pool(buf_id_size=16), "unsupported"),
        (lambda: in_pool(place=P.A1), lambda: in_pool(place=P.VECOUT), "queue-misuse"),
        (lambda: sharing(1056), lambda: sharing(512), "unsupported"),
        (lambda: sharing(place=P.A1), lambda: sharing(place=P.VECIN), "queue-misuse"),
        (lambda: taking(0, False), lambda: taking(0, True), "queue-misuse"),
        (lambda: taking(1, True), lambda: taking(1, False), "queue-misuse"),
        (lambda: nine_queues(False), lambda: nine_queues(True), "queue-misuse"),
    ],
)
def test_a_rule_and_its_twin(wrong, right, kind):
    assert alarms(launch(wrong)) == [kind]
    assert alarms(launch(right)) == []


@pytest.mark.parametrize("gives_anew", [False, True])
def test_a_pools_buffers_outlast_its_reset(gives_anew):
    def body(x, z):
        pool = asc.TBufPool(P.VECCALC)
        asc.TPipe().init_buf_pool(pool, 64)
        queue = asc.TQueBind(P.VECIN, P.VECOUT, 1)
        for start in range(0, 24, 8):
            if gives_anew or not start:
                pool.init_buffer(queue, 2, 32)
            tile = queue.alloc_tensor(asc.float32)
            asc.data_copy(tile, x[start:], 8)
            queue.enque(tile)
            asc.data_copy(z[start:], queue.deque(asc.float32), 8)
            queue.free_tensor(tile)
            pool.reset()

    x = floats(24)
    z = zeros(24)
    assert not alarms(launch(body, x, z))
    assert np.array_equal(x, z)


IN = (P.GM, P.VECIN)
OUT = (P.VECOUT, P.GM)


@pytest.mark.parametrize(
    ("enqueued", "dequeued", "kinds"),
    [(IN, IN, []), (IN, OUT, ["deadlock"]), ((), (), ["race"])],
)
def test_one_buffer_goes_through_three_pipes_by_positions(enqueued, dequeued, kinds):
    def body(x, z):
        queue = asc.TQueBind(P.VECIN, P.VECOUT, 1)
        asc.TPipe().init_buffer(queue, 1, 32)
        tile = queue.alloc_tensor(asc.float32)
        asc.data_copy(tile, x, 8)
        queue.enque(tile, *enqueued)
        tile = queue.deque(asc.float32, *dequeued)
        asc.abs(tile, tile, 8)
        queue.enque(tile, *OUT)
        asc.data_copy(z, queue.deque(asc.float32, *OUT), 8)
        queue.free_tensor(tile)

    assert alarms(launch(body, floats(8), zeros(8))) == kinds
