"""The high-level vector calls: their values, and their scratch."""

import math

import numpy as np
import pytest

from tests.snippets import alarms, barrier, floats, launch, line_of, load, store, ub, zeros
from vtlib import asc
from vtlib.asc import adv
from vtlib.asc.adv.routines import ROUTINES

SCRATCH = 65536


def scratch(size=32768):
    return ub(SCRATCH, size, asc.uint8)


def result_of(step, x, count=None, **options):
    """`step(dst, src)` on x in UB."""
    z = np.zeros(count or x.size, x.dtype)

    def body(x_gm, z_gm):
        src, dst = ub(0, 4096, x_gm.dtype), ub(16384, 4096, x_gm.dtype)
        load(src, x_gm, x.size)
        step(dst, src)
        store(z_gm, dst, z.size)

    run = launch(body, x, z, **options)
    assert alarms(run) == []
    return z


def gelu(x):
    return 0.5 * x * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)))


UNARY = {
    **{
        name: getattr(math, name)
        for name in ("sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh")
    },
    **{
        name: getattr(math, name)
        for name in ("asinh", "atanh", "erf", "erfc", "lgamma", "log", "log2", "log10")
    },
    "floor": math.floor,
    "ceil": math.ceil,
    "trunc": math.trunc,
    "round": round,
    "frac": lambda x: math.modf(x)[0],
    "sign": lambda x: 1,
    "sigmoid": lambda x: (1 + math.tanh(x / 2)) / 2,
    "silu": lambda x: x * (1 + math.tanh(x / 2)) / 2,
    "gelu": gelu,
}


@pytest.mark.parametrize(("dtype", "tolerance"), [("float16", 1e-3), ("float32", 1e-6)])
@pytest.mark.parametrize("name", UNARY)
def test_a_unary_call_has_its_function_s_values(name, dtype, tolerance):
    x = np.linspace(0.05, 0.95, 200).astype(dtype)
    z = result_of(lambda dst, src: getattr(adv, name)(dst, src, 200, scratch()), x)
    np.testing.assert_allclose(z, [UNARY[name](float(it)) for it in x], rtol=tolerance)


def test_roundings_of_negative_numbers_and_ties():
    x = np.array([-2.5, -1.5, -0.25, 0, 0.5, 1.5, 2.5, 2.75], np.float32)
    got = {
        name: result_of(lambda dst, src, name=name: getattr(adv, name)(dst, src, 8, scratch()), x).tolist()
        for name in ("round", "trunc", "frac", "sign")
    }
    assert got == {
        "round": [-2, -2, 0, 0, 0, 2, 2, 3],
        "trunc": [-2, -1, 0, 0, 0, 1, 2, 2],
        "frac": [-0.5, -0.5, -0.25, 0, 0.5, 0.5, 0.5, 0.75],
        "sign": [-1, -1, -1, 0, 1, 1, 1, 1],
    }


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        (lambda dst, src: adv.power(dst, src, 3.0, 64, scratch()), lambda x: x**3),
        (lambda dst, src: adv.power(dst, 2.0, src, 64, scratch()), np.exp2),
        (lambda dst, src: adv.fmod(dst, src, src[64:], 64, scratch()), lambda x: np.fmod(x[:64], x[64:])),
        (lambda dst, src: adv.clamp_max(dst, src, 1.0, 64, scratch()), lambda x: np.minimum(x, 1)),
        (lambda dst, src: adv.geglu(dst, src, src[64:], 64, scratch()), lambda x: x[:64] * gelu(x[64:])),
        (lambda dst, src: adv.arith_progression(dst, 2.0, 0.5, 64), lambda x: 2 + np.arange(64) / 2),
        (lambda dst, src: adv.broadcast(dst, src, (4, 16), (4, 1)), lambda x: x[:4].repeat(16)),
        (lambda dst, src: adv.broadcast(dst, src, (4, 16), (1, 16), axis=0), lambda x: np.tile(x[:16], 4)),
    ],
)
def test_calls_with_more_arguments(step, expected):
    x = floats(128)

    def with_pipe(dst, src):
        asc.TPipe().init_buffer(asc.TBuf(asc.TPosition.VECCALC), 2 * SCRATCH)
        step(dst, src)

    np.testing.assert_allclose(
        result_of(with_pipe, x, 64), expected(x.astype(float))[:64], rtol=1e-5, atol=1e-6
    )


def test_rows_are_reduced_without_their_padding():
    x = floats(8 * 16).reshape(8, 16)
    rows = adv.SumParams(outter=8, inner=16, n=13)
    np.testing.assert_allclose(
        result_of(lambda dst, src: adv.mean(dst, src, rows, scratch()), x, 8), x[:, :13].mean(1), rtol=1e-5
    )
    down = result_of(lambda dst, src: adv.reduce_max(dst, src, (8, 13), True, 0, scratch()), x, 13)
    assert down.tolist() == x[:, :13].max(0).tolist()


def test_softmax_leaves_each_row_s_padding_out():
    x = floats(4 * 16).reshape(4, 16)
    shape = adv.SoftMaxShapeInfo(4, 16, 4, 11)
    z = result_of(lambda dst, src: adv.softmax(dst, src, adv.SoftmaxTiling(), scratch(), shape_info=shape), x)
    exps = np.exp(x[:, :11])
    np.testing.assert_allclose(z.reshape(4, 16)[:, :11], exps / exps.sum(1, keepdims=True), rtol=1e-5)


def test_the_norms():
    x = floats(6 * 16)
    rows, gamma, beta = x[:64].reshape(4, 16), x[64:80], x[80:]
    sizes = {"b_length": 1, "s_length": 4, "h_length": 16, "original_h_length": 16}
    z = result_of(
        lambda dst, src: adv.rmsnorm(dst, src, src[64:], 0.5, adv.RmsNormTiling(**sizes), scratch()), x, 64
    )
    np.testing.assert_allclose(
        z.reshape(4, 16), rows / np.sqrt((rows**2).mean(1)[:, None] + 0.5) * gamma, rtol=1e-5
    )

    def layer_norm(dst, src):
        adv.layernorm(
            dst, dst[64:], dst[72:], src, src[64:], src[80:], 0.5, adv.LayerNormTiling(**sizes), scratch()
        )

    expected = (rows - rows.mean(1)[:, None]) / np.sqrt(rows.var(1)[:, None] + 0.5) * gamma + beta
    np.testing.assert_allclose(result_of(layer_norm, x, 64).reshape(4, 16), expected, rtol=1e-4, atol=1e-5)


def test_gm_is_filled_through_the_ub_that_is_left():
    def body(z_gm):
        asc.TPipe().init_buffer(asc.TBuf(asc.TPosition.VECCALC), 190_000)
        adv.init_global_memory(z_gm, 9001, 7.0)

    z = zeros(9002)
    assert alarms(launch(body, z)) == []
    assert z.tolist() == [7] * 9001 + [0]


def with_sine(temp, then=lambda dst: None):
    def body(x_gm, z_gm):
        src, dst = ub(0, 1024), ub(4096, 1024)
        load(src, x_gm, 1024)
        adv.sin(dst, src, 1024, temp())
        then(dst)
        store(z_gm, dst, 1024)

    return body, launch(body, floats(1024), zeros(1024))


def test_too_little_scratch_is_found_at_the_learner_s_line():
    least = adv.scratch_bytes(adv.sin, 1024, "float32").least
    assert with_sine(lambda: scratch(least))[1].ok
    body, run = with_sine(lambda: scratch(least - 32))
    assert [(it.kind, it.severity) for it in run.findings] == [("capacity", "warning")]
    assert not with_sine(lambda: scratch(least // 8 - 32))[1].ok
    assert f"sin (line {line_of(body, 'adv.sin')} of body) needs {least} B" in run.findings[0].message


def test_less_scratch_takes_more_passes_and_the_time_is_marked_as_assumed():
    most, least = adv.scratch_bytes(adv.sin, 1024, "float32")
    runs = [with_sine(lambda size=size: scratch(size))[1] for size in (2 * most, most, least)]
    assert runs[0].duration_us == runs[1].duration_us < runs[2].duration_us
    assert "sin is assumed" in runs[0].caveat


def test_the_ub_that_is_left_can_be_too_little():
    def crowded():
        asc.TPipe().init_buffer(asc.TBuf(asc.TPosition.VECCALC), 192 * 1024 - 128 - 32)

    assert alarms(with_sine(crowded)[1]) == ["capacity"]


def test_a_value_that_was_kept_in_the_scratch_is_lost():
    kept = []

    def filled():
        kept.append(ub(SCRATCH, 8192))
        asc.duplicate(kept[0], 1.0, 1024)
        return kept[0].reinterpret_cast(asc.uint8)

    _, run = with_sine(filled, lambda dst: asc.add(dst, dst, kept[0], 1024))
    assert "uninitialized" in alarms(run)
    assert "scratch" in run.findings[0].message


@pytest.mark.parametrize(
    "step",
    [
        lambda tile: adv.sin(tile, tile, 64, scratch()),
        lambda tile: adv.sin(tile[64:], tile, 64, ub(0, 4096, asc.uint8)),
    ],
)
def test_an_overlap_that_the_call_forbids(step):
    def body(x_gm):
        tile = ub(0, 128)
        load(tile, x_gm, 128)
        step(tile)
        barrier()

    assert "unsupported" in alarms(launch(body, floats(128)))


def test_3510_needs_no_scratch():
    x = floats(64)
    np.testing.assert_allclose(
        result_of(lambda dst, src: adv.sin(dst, src, 64), x, chip="950PR"), np.sin(x), atol=1e-6
    )


def test_an_unwritten_element_spoils_its_own_row_only():
    def body(x_gm, z_gm, rows):
        src, dst = ub(0, 64), ub(256, 64)
        load(src, x_gm, 24)
        adv.softmax(dst, src, adv.SoftmaxTiling(src_m=2, src_k=16), scratch())
        store(z_gm, dst, 16 * rows)

    found = [
        alarms(launch(lambda x, z, rows=rows: body(x, z, rows), floats(24), zeros(32))) for rows in (1, 2)
    ]
    assert found == [[], ["uninitialized"]]


@pytest.mark.parametrize("name", ROUTINES)
def test_each_call_has_its_help(name):
    assert f"{name}(dst" in getattr(adv, name).__doc__


@pytest.mark.parametrize(
    ("name", "severity"),
    [*((name, "warning") for name in ("sigmoid", "floor", "ceil", "round")), ("silu", "error")],
)
def test_in_place_is_only_a_warning_where_it_is_known_to_work(name, severity):
    def body(x_gm):
        tile = ub(0, 64)
        load(tile, x_gm, 64)
        getattr(adv, name)(tile, tile, 64, scratch())

    assert [(it.kind, it.severity) for it in launch(body, floats(64)).findings] == [("unsupported", severity)]
