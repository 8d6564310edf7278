"""Mistakes from public reports, each beside a correct twin. The Cube ones are with the matmul's tests."""

import numpy as np
import pytest

import vtlib
from tests.snippets import E, advice, alarms, barrier, floats, gm, launch, load, store, sync, ub, zeros
from vtlib import asc

VECIN, VECOUT = asc.TPosition.VECIN, asc.TPosition.VECOUT


def doubling(body, length, dtype="float32", **options):
    """Run a kernel that should give z = 2x, and say whether it did."""
    x, z = floats(length, dtype), zeros(length, dtype)
    run = launch(body, x, z, **options)
    return run, np.array_equal(z, x + x)


def double_in_turn(x, z, starts, load_count, count, dtype=asc.float32):
    tile = ub(0, load_count, dtype)
    for start in starts:
        asc.data_copy(tile, x[start:], load_count)
        sync(E.MTE2_V)
        asc.add(tile, tile, tile, count)
        sync(E.V_MTE3)
        asc.data_copy(z[start:], tile, count)
        sync(E.MTE3_MTE2)


def test_forward_flags_only():  # tile-ai/tilelang-ascend#1660
    def body(x, z, mended):
        x_local, z_local = ub(0, 256), ub(1024, 256)
        for start in (0, 256):
            asc.data_copy(x_local, x[start:], 256)
            sync(E.MTE2_V)
            asc.add(z_local, x_local, x_local, 256)
            sync(E.V_MTE3)
            asc.data_copy(z[start:], z_local, 256)
            if mended:
                sync(E.V_MTE2)
                sync(E.MTE3_V)

    run, right = doubling(lambda x, z: body(x, z, False), 512)
    assert right
    assert alarms(run) == ["race", "race"]
    assert "Set V_MTE2" in run.findings[0].message
    assert "Set MTE3_V" in run.findings[1].message
    twin, right = doubling(lambda x, z: body(x, z, True), 512)
    assert right
    assert not twin.findings


def ping_pong(ids, primed):  # hw-native-sys/PTOAS#176
    def body(x, z):
        slots = [ub(0, 2048), ub(8192, 2048)]
        for event_id in primed:
            asc.set_flag(E.MTE3_MTE2, event_id)
        for i in range(8):
            tile, event_id = slots[i % 2], ids[i % 2]
            asc.wait_flag(E.MTE3_MTE2, event_id)
            asc.data_copy(tile, x[i * 2048 :], 2048)
            sync(E.MTE2_V, event_id)
            asc.add(tile, tile, tile, 2048)
            sync(E.V_MTE3, event_id)
            asc.data_copy(z[i * 2048 :], tile, 2048)
            asc.set_flag(E.MTE3_MTE2, event_id)
        for event_id in primed:
            asc.wait_flag(E.MTE3_MTE2, event_id)

    return doubling(body, 8 * 2048)


def test_two_slots_on_one_id_primed_twice():
    assert set(alarms(ping_pong((0, 0), primed=(0, 0))[0])) == {"flag-misuse"}


def test_two_slots_on_one_id_primed_once():
    (run, right), (twin, twin_right) = ping_pong((0, 0), primed=(0,)), ping_pong((0, 1), primed=(0, 1))
    assert right
    assert twin_right
    assert [finding.kind for finding in run.findings] == ["no-overlap"]
    assert not twin.findings
    assert 0 < run.duration_us - twin.duration_us <= run.findings[0].stake_us * 1.25
    assert run.overlap == 0 < twin.overlap


def test_rows_of_twelve_floats():  # vllm-project/vllm-ascend#11940
    def body(x, z, copy):
        row = ub(0, 16)
        for start in range(0, 48, 12):
            load(row, x[start:], 12)
            asc.add(row, row, row, 12)
            barrier()
            copy(z[start:], row, 12)
            barrier()

    x, z = floats(48), zeros(48)
    run = launch(lambda x, z: body(x, z, asc.data_copy), x, z)
    assert alarms(run) == ["truncated-copy"]
    assert "8 of the 12" in run.findings[0].message
    assert np.array_equal(z, np.where(np.arange(48) % 12 < 8, x + x, 0))
    twin, right = doubling(lambda x, z: body(x, z, store), 48)
    assert right
    assert not alarms(twin)


@pytest.mark.parametrize(("addresses", "expected"), [((0, 16, 20), {"misaligned"}), ((0, 32, 64), set())])
def test_tightly_packed_tensors(addresses, expected):  # vllm-project/vllm-ascend#6707
    def body(z):
        a, b, c = ub(addresses[0], 4), ub(addresses[1], 1), ub(addresses[2], 1)
        asc.duplicate(a, 1, 4)
        asc.duplicate(b, 2, 1)
        asc.add(c, a, b, 1)
        store(z, c, 1)

    assert set(alarms(launch(body, zeros(1)))) == expected


def test_last_load_is_full_size():  # vllm-project/vllm-ascend#11825
    def body(x, z, last_load):
        double_in_turn(x, z, (0, 64), 64, 64)
        double_in_turn(x, z, (128,), last_load, 32)

    run, right = doubling(lambda x, z: body(x, z, 64), 160)
    assert right
    assert alarms(run) == ["out-of-bounds"]
    twin, right = doubling(lambda x, z: body(x, z, 32), 160)
    assert right
    assert not alarms(twin)


@pytest.mark.parametrize(("to_the_end", "expected"), [(True, ["core-overlap"]), (False, [])])
def test_each_core_runs_to_the_end(to_the_end, expected):  # huawei-csl/pto-kernels#94
    def body(x, z):
        first = asc.get_block_idx() * 256
        double_in_turn(x, z, range(first, 1024 if to_the_end else first + 256, 128), 128, 128, asc.half)

    run, right = doubling(body, 1024, "float16", cores=4)
    assert right
    assert alarms(run) == expected


@pytest.mark.parametrize(("bounds", "slow"), [((0, 1, 2, 3, 7), True), ((0, 2, 4, 6, 7), False)])
@pytest.mark.parametrize("row", [16, 1024])
def test_seven_rows_on_four_cores(bounds, slow, row):  # sgl-project/sgl-kernel-npu#442
    def body(x, z):
        core = asc.get_block_idx()
        double_in_turn(x, z, range(bounds[core] * row, bounds[core + 1] * row, row), row, row)

    run, right = doubling(body, 7 * row, cores=4)
    assert right
    assert not alarms(run)
    assert ("imbalance" in advice(run)) == slow


def queued(tile, tiles=3, size=None, frees=True, queues=1):
    def body(x, z):
        pipe = asc.TPipe()
        inputs, output = [asc.TQue(VECIN, 1) for _ in range(queues)], asc.TQue(VECOUT, 1)
        for queue in (*inputs, output):
            pipe.init_buffer(queue, 2, size or tile * 4)
        for start in range(0, tiles * tile, tile):
            for queue in inputs:
                x_local = queue.alloc_tensor(x.dtype)
                asc.data_copy(x_local, x[start:], tile)
                queue.enque(x_local)
            loaded = [queue.deque(x.dtype) for queue in inputs]
            z_local = output.alloc_tensor(z.dtype)
            asc.add(z_local, loaded[0], loaded[-1], tile)
            output.enque(z_local)
            for queue, tensor in zip(inputs, loaded, strict=True):
                if frees:
                    queue.free_tensor(tensor)
            z_local = output.deque(z.dtype)
            asc.data_copy(z[start:], z_local, tile)
            output.free_tensor(z_local)

    return doubling(body, tiles * tile)


def test_three_double_buffered_queues():  # tile-ai/tilelang-ascend#1286
    run, _ = queued(12288, queues=2)
    assert alarms(run) == ["capacity"]
    for fact in ("196608", "294912", "8192 float32"):
        assert fact in run.findings[0].message
    twin, right = queued(8192, queues=2)
    assert right
    assert not alarms(twin)
    assert "capacity" in advice(twin)


def test_init_buffer_given_elements():  # cann-learning-hub, lesson 07.04
    run, right = queued(128, size=128)
    assert alarms(run) == ["out-of-bounds"]
    assert "takes bytes" in run.findings[0].message
    twin, right = queued(128)
    assert right
    assert not twin.findings


def test_no_free_tensor():  # asc-devkit, the queue's source
    run, _ = queued(128, frees=False)
    assert alarms(run) == ["queue-misuse"]
    assert "free_tensor" in run.findings[0].message


@pytest.mark.parametrize(("buffers", "expected"), [(9, ["queue-misuse"]), (8, [])])
def test_nine_vecin_buffers(buffers, expected):  # asc-devkit, FAQ
    def body():
        pipe = asc.TPipe()
        for _ in range(buffers):
            queue = asc.TQue(VECIN, 1)
            pipe.init_buffer(queue, 1, 32)
            queue.alloc_tensor(asc.half)

    assert alarms(launch(body)) == expected


def test_an_int_argument_of_two_to_the_31():  # fla-org/flash-linear-attention#1216
    @asc.jit
    def kernel(x: asc.GlobalAddress, length: int):
        gm(x, length)

    with pytest.raises(ValueError, match=r"length must be at most 2147483647.*wrap"):
        kernel[1](zeros(8), 2**31)
    assert vtlib.emulate(kernel, zeros(8), 2**31 - 1).ok
