"""Masks, repeats and strides against a lane-by-lane loop, under seeded random parameters."""

import numpy as np
import pytest

from tests.snippets import E, alarms, barrier, floats, launch, load, store, sync, ub, zeros
from vtlib import asc

LENGTH = 4096  # of each tensor


def on_chip(body, *arrays, **options):
    """Runs `body` on a UB tensor for each array, and gives what the first then holds."""
    result = arrays[0].copy()

    def kernel(z, data):
        tensors, start = [], 0
        for array in arrays:
            tensors.append(ub(start, array.size, asc.DataType(array.dtype.name)))
            load(tensors[-1], data[start:].reinterpret_cast(array.dtype.name), array.size)
            start += -(-array.nbytes // 32) * 32
        store(z, tensors[0], result.size)  # or overwriting it would be a lost write
        barrier()
        body(*tensors)
        store(z, tensors[0], result.size)

    packed = [np.pad(it.view(np.uint8), (0, -it.nbytes % 32)) for it in arrays]
    return result, launch(kernel, result, np.concatenate(packed), **options)


def random_mask(rng, width):
    if rng.random() < 0.5:
        count = int(rng.integers(1, width + 1))
        return count, list(range(count))
    lanes = [lane for lane in range(width) if rng.random() < 0.4] or [0]
    bits = sum(1 << lane for lane in lanes)
    return [bits % 2**64, bits >> 64], lanes


def place(repeat, lane, block_length, block_stride, repeat_stride):
    return (repeat * repeat_stride + lane // block_length * block_stride) * block_length + lane % block_length


@pytest.mark.parametrize("seed", range(60))
def test_two_sources(seed):
    rng, dtype = np.random.default_rng(seed), ("float16", "float32")[seed % 2]
    block, repeats = 32 // np.dtype(dtype).itemsize, int(rng.integers(1, 6))
    mask, lanes = random_mask(rng, 8 * block)
    blks = [int(rng.integers(1, 4)), *rng.integers(0, 4, 2).tolist()]
    reps = rng.integers(0, 26, 3).tolist()
    z, x, y = (floats(LENGTH, dtype, seed + it) for it in range(3))
    params = asc.BinaryRepeatParams(*blks, *reps)
    result, run = on_chip(lambda z, x, y: asc.sub(z, x, y, mask, repeats, params), z, x, y)
    for repeat in range(repeats):
        for lane in lanes:
            dst, a, b = (place(repeat, lane, block, *strides) for strides in zip(blks, reps, strict=True))
            z[dst] = x[a] - y[b]
    assert not alarms(run)
    assert np.array_equal(result, z)
    assert np.array_equal(run.replay(seed)[0], z)


@pytest.mark.parametrize("seed", range(20))
def test_a_cast_has_the_lanes_of_its_wider_type(seed):
    rng = np.random.default_rng(seed)
    (mask, lanes), repeats, (blk, rep) = random_mask(rng, 64), 3, rng.integers(1, 5, 2).tolist()
    z, x = floats(LENGTH), floats(LENGTH, "float16", 1)
    params = asc.UnaryRepeatParams(1, blk, 9, rep)
    result, run = on_chip(lambda z, x: asc.cast(z, x, asc.RoundMode.CAST_NONE, mask, repeats, params), z, x)
    for repeat in range(repeats):
        for lane in lanes:
            z[place(repeat, lane, 8, 1, 9)] = x[place(repeat, lane, 16, blk, rep)]
    assert not alarms(run)
    assert np.array_equal(result, z)


@pytest.mark.parametrize("seed", range(40))
def test_reductions(seed):
    rng, name = np.random.default_rng(seed), ("sum", "max", "min")[seed % 3]
    (mask, lanes), repeats = random_mask(rng, 64), int(rng.integers(1, 6))
    step, blk, rep = int(rng.integers(1, 3)), int(rng.integers(0, 3)), int(rng.integers(0, 20))
    x, fold = rng.integers(-99, 99, LENGTH).astype("float32"), getattr(np, name)
    order = () if name == "sum" else (asc.ReduceOrder.ORDER_ONLY_VALUE,)
    calls = {
        64: lambda z, x: getattr(asc, f"whole_reduce_{name}")(z, x, mask, repeats, step, blk, rep, *order),
        8: lambda z, x: getattr(asc, f"block_reduce_{name}")(z, x, repeats, mask, step, blk, rep),
        2: lambda z, x: asc.pair_reduce_sum(z, x, repeats, mask, step, blk, rep),
    }
    for group, call in calls.items():
        z = floats(LENGTH)
        result, run = on_chip(call, z, x)
        for repeat in range(repeats):
            for index in {lane // group for lane in lanes}:
                values = [x[place(repeat, lane, 8, blk, rep)] for lane in lanes if lane // group == index]
                z[repeat * step * (64 // group) + index] = (np.sum if group == 2 else fold)(values)
        assert not alarms(run)
        assert np.array_equal(result, z)


def test_indices():
    x = floats(200)
    first, _ = on_chip(lambda z, x: asc.whole_reduce_min(z, x, 64, 3, 1, 1, 8), zeros(8), x)
    assert first[:6:2].tolist() == x[:192].reshape(3, 64).min(axis=1).tolist()
    assert first.view("uint32")[1:6:2].tolist() == x[:192].reshape(3, 64).argmin(axis=1).tolist()
    best, run = on_chip(lambda z, x, t: asc.reduce_max(z, x, t, 200, cal_index=True), zeros(8), x, zeros(16))
    assert (best[0], best.view("uint32")[1], run.ok) == (x.max(), x.argmax(), True)
    order = asc.ReduceOrder.ORDER_ONLY_INDEX
    only, _ = on_chip(
        lambda z, x: asc.whole_reduce_max(z, x, 100, 1, 1, 1, 8, order), zeros(16, "half"), x.astype("half")
    )
    assert only.view("uint32")[0] == x[:100].astype("half").argmax()


@pytest.mark.parametrize(
    ("call", "length", "chip", "expected"),
    [
        (asc.reduce_max, 64, "910B1", ["out-of-bounds"]),
        (asc.reduce_min, 120, "910B1", ["out-of-bounds"]),
        (asc.reduce_max, 128, "910B1", []),
        (asc.reduce_max, 8, "950PR", []),
        (asc.reduce_sum, 8, "910B1", []),
        (asc.reduce_sum, 8, "950PR", ["out-of-bounds"]),
    ],
)
def test_the_scratch_of_a_reduction(call, length, chip, expected):
    _, run = on_chip(lambda z, x, t: call(z, x, t, 4096), zeros(8), floats(4096), zeros(length), chip=chip)
    assert [it for it in alarms(run) if it != "lost-write"] == expected  # the scratch is loaded for nothing


def test_the_mask_register_and_count_mode():
    def body(z, x):
        asc.set_vector_mask(0, 0b101, asc.float32, asc.MaskMode.NORMAL)
        asc.adds(z, x, 1, 0, 2, asc.UnaryRepeatParams(), is_set_mask=False)
        asc.set_mask_count()
        asc.set_vector_mask(70, asc.float32, asc.MaskMode.COUNTER)
        asc.adds(z[128:], x, 2, 0, 1, asc.UnaryRepeatParams(1, 1, 16, 8), is_set_mask=False)
        asc.set_mask_norm()
        asc.reset_mask()
        asc.duplicate(z[320:], 7, 0, 1, 1, 8, is_set_mask=False)

    x, z = floats(128), zeros(512)
    result, run = on_chip(body, z, x)
    z[[0, 2, 64, 66]] = x[[0, 2, 64, 66]] + 1
    z[128:192], z[256:262], z[320:384] = x[:64] + 2, x[64:70] + 2, 7
    assert np.array_equal(result, z)
    assert not alarms(run)


def test_a_stride_of_zero_accumulates_and_broadcasts():
    x = np.arange(256, dtype="float32")
    total, run = on_chip(
        lambda z, x: asc.add(z, x, z, 64, 4, asc.BinaryRepeatParams(1, 1, 1, 0, 8, 0)), zeros(64), x
    )
    assert np.array_equal(total, x.reshape(4, 64).sum(axis=0))
    assert not alarms(run)
    spread, run = on_chip(lambda z, x: asc.brcb(z, x, 2, asc.BrcbRepeatParams(1, 8)), zeros(128), x)
    assert np.array_equal(spread, np.repeat(x[:16], 8))
    assert not alarms(run)


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda z, x: asc.abs(z, x, 8, 300, asc.UnaryRepeatParams(1, 1, 1, 1)), "unsupported", "300 repeats"),
        (lambda z, x: asc.abs(z, x, 8, 2, asc.UnaryRepeatParams(1, 1, 256, 1)), "unsupported", "0 to 255"),
        (lambda z, x: asc.abs(z, x, 65, 1, asc.UnaryRepeatParams()), "unsupported", "holds 64"),
        (
            lambda z, x: asc.abs(z, x, 64, 9, asc.UnaryRepeatParams(1, 1, 8, 64)),
            "out-of-bounds",
            "32-byte blocks",
        ),
        (lambda z, x: asc.abs(z[8:], z, 64, 1, asc.UnaryRepeatParams()), "unsupported", "partly overlap"),
        (lambda z, x: asc.abs(z[64:], z, 64, 2, asc.UnaryRepeatParams()), "unsupported", "earlier repeat"),
        (
            lambda z, x: asc.div(z, x, z, 64, 2, asc.BinaryRepeatParams(1, 1, 1, 0, 8, 0)),
            "unsupported",
            "earlier",
        ),
        (lambda z, x: asc.brcb(z, z, 1, asc.BrcbRepeatParams()), "unsupported", "in place"),
        (lambda z, x: asc.bitwise_and(z, x, x, 8), "unsupported", "only for int16"),
    ],
)
def test_what_a_repeat_may_not_do(call, kind, words):
    _, run = on_chip(call, zeros(LENGTH), floats(LENGTH))
    assert (run.findings[0].kind, words in run.findings[0].message) == (kind, True)


@pytest.mark.parametrize(("mask", "expected"), [([0xFF00FF, 0], []), ([0xFF01FF, 0], ["race"])])
def test_a_lane_that_is_masked_off_is_neither_read_nor_written(mask, expected):
    def body(x):
        local = ub(0, 64)
        asc.data_copy(local, x, 8)
        asc.data_copy(local[16:], x, 8)
        sync(E.MTE2_V)
        asc.data_copy(local[8:], x, 8)
        asc.abs(local, local, mask, 1, asc.UnaryRepeatParams())
        store(x, local, 24)

    assert alarms(launch(body, floats(24))) == expected


@pytest.mark.parametrize(("stored", "expected"), [(5, []), (6, ["uninitialized"])])
def test_a_lane_that_is_masked_off_stays_unwritten(stored, expected):
    def body(z):
        local = ub(0, 64)
        asc.duplicate(local, 1, [0b1011111, 0], 1, 1, 8)
        store(z, local, stored)

    assert alarms(launch(body, zeros(stored))) == expected


def test_strides_meet_in_the_banks():
    def cycles(stride):
        params = asc.UnaryRepeatParams(1, stride, 8, 1)
        _, run = on_chip(lambda z, x: asc.abs(z, x, 64, 200, params), zeros(12800), floats(12800))
        return run.busy_us["V"] * run.chip.clock_mhz

    assert (cycles(8) - cycles(3), cycles(16) - cycles(3)) == pytest.approx((3 * 200, 7 * 200))


@pytest.mark.parametrize("mode", list(asc.CMPMODE))
def test_compare_and_select(mode):
    def body(z, x, y, bits):
        asc.compare(bits, x, y, mode, 128)
        asc.select(z, bits, x, y, asc.SelMode.VSEL_TENSOR_TENSOR_MODE, 100)
        asc.compare_scalar(bits, x, 1.0, mode, 128)
        asc.select(
            z[128:], bits, y, -np.inf, asc.SelMode.VSEL_TENSOR_SCALAR_MODE, 64, 2, asc.BinaryRepeatParams()
        )

    x, y = floats(128).round(), floats(128, seed=1).round()
    holds = getattr(np.ndarray, f"__{mode.name.lower()}__")
    z, run = on_chip(body, zeros(256), x, y, zeros(32, "uint8"))
    assert np.array_equal(z[:128], np.pad(np.where(holds(x, y), x, y)[:100], (0, 28)))
    assert np.array_equal(z[128:], np.where(holds(x, 1), y, -np.inf))
    assert not alarms(run)


def test_the_comparison_register():
    def body(z, x, y):
        asc.compare(x, y, asc.CMPMODE.LT, 64, asc.BinaryRepeatParams())
        asc.select(z, x, y, 1, asc.BinaryRepeatParams(), asc.SelMode.VSEL_CMPMASK_SPR)

    x, y = floats(64), floats(64, seed=1)
    z, run = on_chip(body, zeros(64), x, y)
    assert np.array_equal(z, np.minimum(x, y))
    assert not alarms(run)


@pytest.mark.parametrize(("valid", "expected"), [(40, []), (48, ["uninitialized"])])
def test_garbage_that_select_does_not_choose_is_harmless(valid, expected):
    def body(x, z):
        data, index, bits = ub(0, 64), ub(256, 64), ub(512, 32, asc.uint8)
        load(data, x, 40)
        asc.create_vec_index(index, 0, 64)
        asc.compare_scalar(bits, index, valid, asc.CMPMODE.LT, 64)
        asc.select(data, bits, data, 0, asc.SelMode.VSEL_TENSOR_SCALAR_MODE, 64)
        store(z, data, 64)

    assert alarms(launch(body, floats(40), zeros(64))) == expected


@pytest.mark.parametrize(("address", "is_spoilt"), [(188416 - 512, False), (188416, True)])
def test_select_spoils_the_reserved_part(address, is_spoilt):
    def body(x, z):
        kept, data, bits = ub(address, 64), ub(0, 64), ub(512, 32, asc.uint8)
        load(kept, x, 64)
        load(data, x, 64)
        asc.compare_scalar(bits, data, 0, asc.CMPMODE.LT, 64)
        asc.select(data, bits, data, 0, asc.SelMode.VSEL_TENSOR_SCALAR_MODE, 64)
        store(z, kept, 64)

    x, z = floats(64), zeros(64)
    assert alarms(launch(body, x, z))[:1] == ["capacity"] * is_spoilt
    assert np.array_equal(x, z) is not is_spoilt


def test_a_compare_of_part_of_a_repeat_is_reported():
    _, run = on_chip(
        lambda bits, x: asc.compare(bits, x, x, asc.CMPMODE.EQ, 100), zeros(32, "uint8"), floats(128)
    )
    assert "leaves out the last 36" in run.findings[0].message


X, INDEX = floats(256), np.random.default_rng(0).permutation(256).astype("uint32")
H, W = floats(256, "half"), np.arange(-128, 128, dtype="int16") * 77
NHWC = asc.TransposeParamsExt(2, 4, 4, 8, asc.TransposeType.TRANSPOSE_NCHW2NHWC)


@pytest.mark.parametrize(
    ("call", "sources", "expected"),
    [
        (lambda z, x, i: asc.gather(z, x, i, 0, 256), (X, INDEX * 4), X[INDEX]),
        (lambda z, x: asc.gather_mask(z, x, 2, False, 0, asc.GatherMaskParams(1, 4, 8, 0)), (X,), X[1::2]),
        (asc.transpose, (H,), H.reshape(16, 16).T),
        (
            lambda z, x: asc.transpose(z, x, ub(4096, 3072, asc.uint8), NHWC),
            (X,),
            X.reshape(2, 4, 32).swapaxes(1, 2),
        ),
        (lambda z, x: asc.copy(z, x, 64, 4, asc.CopyRepeatParams(1, 1, 8, 0)), (X,), np.tile(X[:64], 4)),
        (lambda z: asc.create_vec_index(z, 5, 200), (), np.arange(5, 205, dtype="int32")),
        (lambda z, x, y: asc.add_relu(z, x, y, 256), (X, X[::-1].copy()), np.maximum(X + X[::-1], 0)),
        (
            lambda z, x: asc.sub_relu_cast(z, x, x[8:], 64),
            (X,),
            np.maximum(X[:64] - X[8:72], 0).astype("half"),
        ),
        (lambda z, x: asc.mul_add_dst(z, x, x, 256), (H,), H.astype("float32") ** 2 + 1),
        (lambda z, x: asc.fused_mul_add(z, x, x[8:], 64), (X,), X[:64] + X[8:72]),
        (lambda z, x: asc.bitwise_and(z, x, x[16:], 64), (W,), W[:64] & W[16:80]),
        (lambda z, x: asc.bitwise_not(z, x, 256), (W,), ~W),
        (lambda z, x: asc.shift_left(z, x, 3, 256), (INDEX,), INDEX << 3),
        (lambda z, x: asc.shift_right(z, x, 3, 256), (W,), W >> 3),
        (lambda z, x: asc.cast(z, x, asc.RoundMode.CAST_FLOOR, 256), (X,), np.floor(X).astype("int64")),
    ],
)
def test_values(call, sources, expected):
    z, run = on_chip(call, np.ones(expected.size, expected.dtype), *sources)
    assert np.array_equal(z, expected.ravel())
    assert not alarms(run)


@pytest.mark.parametrize(("dtype", "done"), [("int32", 8), ("uint8", 32)])
def test_a_910b_counts_an_and_in_16_bit_words(dtype, done):
    x, y = np.random.default_rng(0).integers(1, 2**31, (2, 64)).astype(dtype)
    z, run = on_chip(lambda z, y: asc.bitwise_and(z, z, y, 16), x, y)
    assert z.tolist() == [*(x & y)[:done], *x[done:]]
    assert (run.ok, alarms(run)) == (True, ["unsupported"])
    z, run = on_chip(lambda z, y: asc.bitwise_and(z, z, y, 16), x, y, chip="950PR")
    assert (z.tolist(), alarms(run)) == ([*(x & y)[:16], *x[16:]], [])


def test_a_910b_has_no_or_of_int32_under_a_mask():
    _, run = on_chip(lambda z: asc.bitwise_or(z, z, z, 64, 1, asc.BinaryRepeatParams()), zeros(64, "int32"))
    assert [finding.kind for finding in run.errors] == ["unsupported"]


@pytest.mark.parametrize(("stored", "expected"), [(8, []), (9, ["uninitialized"])])
def test_logic_on_the_bits_of_a_comparison_keeps_its_bytes_apart(stored, expected):
    def body(x):
        values = ub(0, 64)
        bits = ub(256, 32, asc.uint8)
        words = bits.reinterpret_cast(asc.uint16)
        load(values, x, 8)
        asc.compare_scalar(bits, values, 0, asc.CMPMODE.LT, 64)
        asc.bitwise_not(words, words, 4)
        asc.bitwise_and(words, words, words, 4)
        asc.duplicate(values, 1, 64)
        asc.select(values, bits, values, 0, asc.SelMode.VSEL_TENSOR_SCALAR_MODE, 64)
        store(x, values, stored)

    assert alarms(launch(body, floats(16))) == expected
