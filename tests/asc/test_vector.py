import numpy as np
import pytest

from tests.snippets import alarms, floats, launch, load, store, ub, zeros
from vtlib import asc

R = asc.RoundMode


def compute(call, *sources, dtype=None, count=None, chip="910B1"):
    """`call(dst, *sources, length)` on the arrays; `count` is the result's length, if that differs."""
    length = len(sources[0])
    result = zeros(count or length, dtype or sources[0].dtype)

    def body(z, *inputs):
        tensors = [ub(8192 * (index + 1), length, it.dtype) for index, it in enumerate(inputs)]
        for tensor, source in zip(tensors, inputs, strict=True):
            load(tensor, source, length)
        dst = ub(0, length, z.dtype)
        call(dst, *tensors, length)
        store(z, dst, len(result))

    return result, alarms(launch(body, result, *sources, chip=chip))


def exactly(function):
    return lambda x, y: function(x.astype("float64")).astype(x.dtype)


def axpy(dst, x, y, count):
    asc.data_copy(dst, y, count)
    asc.axpy(dst, x, 0.3, count)


CASES = {
    "add": (asc.add, np.add),
    "sub": (asc.sub, np.subtract),
    "mul": (asc.mul, np.multiply),
    "div": (asc.div, np.divide),
    "max": (asc.max, np.maximum),
    "min": (asc.min, np.minimum),
    "adds": (lambda z, x, y, n: asc.adds(z, x, 0.3, n), lambda x, y: x + x.dtype.type(0.3)),
    "muls": (lambda z, x, y, n: asc.muls(z, x, scalar=0.3, count=n), lambda x, y: x * x.dtype.type(0.3)),
    "maxs": (lambda z, x, y, n: asc.maxs(z, x, 1, n), lambda x, y: x.clip(1, None)),
    "mins": (lambda z, x, y, n: asc.mins(z, x, 1, n), lambda x, y: x.clip(None, 1)),
    "leaky_relu": (lambda z, x, y, n: asc.leaky_relu(z, x, 0.25, n), lambda x, y: np.maximum(x, x / 4)),
    "axpy": (axpy, lambda x, y: x * x.dtype.type(0.3) + y),
    "duplicate": (lambda z, x, y, n: asc.duplicate(z, 0.3, n), lambda x, y: np.full_like(x, 0.3)),
    "abs": (lambda z, x, y, n: asc.abs(z, x, n), exactly(np.abs)),
    "relu": (lambda z, x, y, n: asc.relu(z, x, n), lambda x, y: x.clip(0, None)),
    "exp": (lambda z, x, y, n: asc.exp(z, x, n), exactly(np.exp)),
    "ln": (lambda z, x, y, n: asc.ln(z, x, n), exactly(np.log)),
    "sqrt": (lambda z, x, y, n: asc.sqrt(z, x, n), exactly(np.sqrt)),
    "rsqrt": (lambda z, x, y, n: asc.rsqrt(z, x, n), exactly(lambda x: 1 / np.sqrt(x))),
    "reciprocal": (lambda z, x, y, n: asc.reciprocal(z, x, n), exactly(lambda x: 1 / x)),
}


@pytest.mark.parametrize("dtype", ["float16", "float32"])
@pytest.mark.parametrize("name", CASES)
def test_arithmetic(name, dtype):
    call, expected = CASES[name]
    x, y = floats(208, dtype), floats(208, dtype, seed=1)
    result, found = compute(call, x, y)
    assert not found
    with np.errstate(all="ignore"):
        np.testing.assert_array_equal(result, expected(x, y))


def test_half_overflows_to_infinity_and_integers_wrap():
    assert compute(asc.exp, np.array([12], "half"))[0] == np.inf
    assert compute(asc.add, *[np.array([30000], "int16")] * 2)[0] == 60000 - 65536


@pytest.mark.parametrize(
    ("call", "dtype", "on_2201", "on_3510"),
    [(asc.add, "bfloat16", 0, 1), (asc.add, "int8", 0, 1), (asc.mul, "int8", 0, 0), (asc.div, "bfloat16", 0, 0),
     (asc.div, "int32", 0, 1), (asc.max, "int16", 1, 1)],
)  # fmt: skip
def test_dtypes_by_chip(call, dtype, on_2201, on_3510):
    for chip, supported in (("910B1", on_2201), ("950PR", on_3510)):
        assert compute(call, *[np.ones(32, dtype)] * 2, chip=chip)[1] == (
            [] if supported else ["unsupported"]
        )


def test_a_sum_is_a_tree_that_rounds_at_each_level():
    def reduced(call, x):
        return compute(lambda z, x, n: call(z, x, ub(65536, 32, x.dtype), n), x, count=1)

    assert reduced(asc.reduce_sum, np.ones(4096, "half")) == (4096, [])  # a running sum would stop at 2048
    assert reduced(asc.reduce_sum, np.array([2048, 1, 1, 0], "half")) == (2048, [])  # exactly, it is 2050
    assert reduced(asc.reduce_max, floats(77)) == (floats(77).max(), [])


def test_a_reduction_writes_one_element_anywhere_and_spoils_its_scratch():
    def body(x, z, stored):
        tensors = {"src": ub(0, 8), "dst": ub(32, 8), "scratch": ub(64, 8)}
        for tensor in tensors.values():
            load(tensor, x, 8)
        asc.reduce_max(tensors["dst"][3:], tensors["src"], tensors["scratch"], 8)
        store(z, tensors[stored], 8)

    z = zeros(8)
    assert not alarms(launch(lambda x, z: body(x, z, "dst"), np.arange(8, dtype="float32"), z))
    assert z.tolist() == [0, 1, 2, 7, 4, 5, 6, 7]
    assert alarms(launch(lambda x, z: body(x, z, "scratch"), floats(8), z)) == ["uninitialized"]


@pytest.mark.parametrize(
    ("mode", "expected"),
    [("RINT", [2, 4, -2, 2, -2]), ("FLOOR", [2, 3, -3, 2, -3]), ("CEIL", [3, 4, -2, 3, -2]),
     ("ROUND", [3, 4, -3, 2, -2]), ("TRUNC", [2, 3, -2, 2, -2])],
)  # fmt: skip
@pytest.mark.parametrize(
    ("dtype", "base"), [("int32", 0), ("float32", 0), ("float16", 1024), ("bfloat16", 128)]
)
def test_rounding_modes(mode, expected, dtype, base):
    x = np.array([2.5, 3.5, -2.5, 2.25, -2.25], "float32")
    shift = np.sign(x) * base  # where the dtype's spacing is 1
    result, found = compute(lambda z, x, n: asc.cast(z, x, R[f"CAST_{mode}"], n), x + shift, dtype=dtype)
    assert not found
    assert (result.astype("float32") - shift).tolist() == expected


def test_casts_saturate_or_overflow():
    def cast(values, source, mode, dtype):
        return compute(lambda z, x, n: asc.cast(z, x, mode, n), np.array(values, source), dtype=dtype)[
            0
        ].tolist()

    assert cast([300, -300, np.nan, np.inf], "half", R.CAST_NONE, "int8") == [127, -128, 0, 127]
    assert cast([1e6, -1e6], "float32", R.CAST_NONE, "half") == [np.inf, -np.inf]
    assert cast([1e6, -1e6], "float32", R.CAST_FLOOR, "half") == [65504, -np.inf]


@pytest.mark.parametrize(
    ("source", "mode", "dtype"),
    [
        ("half", R.CAST_RINT, "float32"),
        ("float32", R.CAST_NONE, "bfloat16"),
        ("float32", R.CAST_RINT, "int8"),
    ],
)
def test_casts_that_the_chip_lacks(source, mode, dtype):
    assert compute(lambda z, x, n: asc.cast(z, x, mode, n), np.ones(8, source), dtype=dtype)[1] == [
        "unsupported"
    ]


@pytest.mark.parametrize(
    ("call", "legal"),
    [
        (lambda t: asc.abs(t, t, 128), True),
        (lambda t: asc.abs(t, t[64:], 128), True),
        (lambda t: asc.abs(t, t[8:], 128), False),
        (lambda t: asc.abs(t[64:], t, 128), False),
        (lambda t: asc.data_copy(t[8:], t, 128), False),
        (lambda t: asc.data_copy(t[8:], t, asc.DataCopyParams(1, 8)), False),
        (lambda t: asc.data_copy(t, t, asc.DataCopyParams(4, 1, 0, 1)), False),
        (lambda t: asc.data_copy(t, t, asc.DataCopyParams(4, 1, 1, 0)), True),
        (lambda t: asc.data_copy(t[8:], t, asc.DataCopyParams(4, 1, 1, 1)), True),
        (lambda t: asc.cast(t.reinterpret_cast(asc.half), t, R.CAST_NONE, 128), True),
        (lambda t: asc.cast(t, t.reinterpret_cast(asc.half), R.CAST_NONE, 128), False),
        (lambda t: asc.add(t, t, t.reinterpret_cast(asc.int32), 8), False),
        (lambda t: asc.abs(t, t, -1), False),
        (lambda t: asc.abs(t, t, 0), True),
        (lambda t: asc.pipe_barrier(asc.PipeID.PIPE_S), False),
    ],
)
def test_operands_that_the_chip_refuses(call, legal):
    assert alarms(launch(lambda: call(ub(0, 256)))) == ([] if legal else ["unsupported"])


def test_an_operand_in_gm():
    (finding,) = launch(lambda x: asc.abs(ub(0, 8), x, 8), zeros(8)).findings
    assert finding.kind == "unsupported"
    assert "copy it to UB first" in finding.message
