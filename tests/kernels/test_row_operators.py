"""The reference kernels for rows and for cores together, against NumPy."""

import ml_dtypes
import numpy as np
import pytest

import vtlib
from tests.snippets import alarms
from vtlib.kernels.bias_add import run_bias_add
from vtlib.kernels.fused_matmul import run_matmul_leaky_relu
from vtlib.kernels.rms_norm import run_rms_norm
from vtlib.kernels.rows import as_tiling
from vtlib.kernels.softmax import run_softmax
from vtlib.kernels.sums import run_sum, sum_by_atomics, sum_in_two_passes

SHAPES = [(1, 1), (37, 1001), (999, 7), (4, 50257), (9, 2100), (300, 128), (2, 3, 65)]
TOLERANCES = {np.float16: 1e-3, np.float32: 1e-5, ml_dtypes.bfloat16: 8e-3}
shapes = pytest.mark.parametrize("shape", SHAPES, ids=str)
chips = pytest.mark.parametrize("chip", ["910B1", "950PR"])


def normal(shape, dtype, scale=1):
    return (np.random.default_rng(np.prod(shape)).standard_normal(shape) * scale).astype(dtype)


def agree(got, expected, run, tolerance, floor=1e-7):
    assert not alarms(run), run
    np.testing.assert_allclose(got.astype(float), expected, rtol=tolerance, atol=floor)


@shapes
@pytest.mark.parametrize("dtype", TOLERANCES)
@pytest.mark.parametrize("options", [{}, {"cores": 2, "buffers": 1, "chip": "950PR"}])
def test_softmax(shape, dtype, options):
    x = normal(shape, dtype, 4) + dtype(100)
    x[..., 1::3] = -np.inf
    x.reshape(-1, shape[-1])[0, :-1] = -np.inf  # of a long row, whole pieces
    x[..., -1] = 101
    z, run = run_softmax(x, **options)
    powers = np.exp(x.astype(float) - x.astype(float).max(-1, keepdims=True))
    agree(z, powers / powers.sum(-1, keepdims=True), run, TOLERANCES[dtype])
    assert not [it for trace in run.traces for it in trace.program if it.op.name == "get_value"]


@shapes
@pytest.mark.parametrize("dtype", TOLERANCES)
@pytest.mark.parametrize("options", [{}, {"cores": 2, "chip": "950PR"}])
def test_rms_norm(shape, dtype, options):
    x, gamma = normal(shape, dtype, 300), normal(shape[-1:], dtype)  # the squares overflow a half
    z, run = run_rms_norm(x, gamma, **options)
    wide = x.astype(float)
    agree(z, wide / np.sqrt((wide**2).mean(-1, keepdims=True) + 1e-6) * gamma, run, TOLERANCES[dtype])


@shapes
@pytest.mark.parametrize("dtype", [np.float16, np.float32])
@pytest.mark.parametrize("cores", [None, 2])
def test_bias_add(shape, dtype, cores):
    x, bias = normal(shape, dtype), normal(shape[-1:], dtype)
    z, run = run_bias_add(x, bias, cores)
    agree(z, x + bias, run, 0, 0)


def test_short_rows_take_one_add_for_255():
    _, run = run_bias_add(np.zeros((100_000, 3), "half"), np.zeros(3, "half"), cores=1, values=False)
    assert sum(it.op.name == "add" for it in run.traces[0].program) == 393


@shapes
@chips
@pytest.mark.parametrize("kernel", [sum_by_atomics, sum_in_two_passes])
@pytest.mark.parametrize("cores", [None, 3])
def test_sums(shape, chip, kernel, cores):
    x = normal(shape, np.float32) + 1
    total, run = run_sum(kernel, x, cores, chip)
    agree(total, x.astype(float).sum(), run, 1e-6)


@chips
@pytest.mark.parametrize(
    ("m", "n", "k", "cores"),
    [(1, 1, 1, None), (37, 1001, 300, None), (999, 7, 65, None), (129, 2200, 16, 1), (16, 16, 16, 3)],
)
def test_matmul_with_bias_and_leaky_relu(chip, m, n, k, cores):
    a, b, bias = normal((m, k), "half"), normal((k, n), "half"), normal((n,), "float32")
    c, run = run_matmul_leaky_relu(a, b, bias, 0.25, cores, chip)
    product = a.astype(float) @ b.astype(float) + bias
    agree(c, np.where(product < 0, product * 0.25, product), run, 1e-5, 1e-4)


def test_a_replay_in_another_order_changes_nothing():
    z, run = run_softmax(normal((5, 300), "float32"), cores=2, tile=128)
    assert np.array_equal(run.replay(3)["z"].reshape(z.shape), z)


def test_the_kernels_struct_is_the_plans():
    plan = vtlib.tile_rows(37, 1001)
    assert as_tiling(plan).pack() == plan.pack()


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda x: run_softmax(x.tolist()), "NumPy array, not a list"),
        (lambda x: run_softmax(x.astype("int32")), "not int32"),
        (lambda x: run_softmax(x[:0]), r"not shape \(0, 8\)"),
        (lambda x: run_softmax(x, tile=10**6), "every buffer in UB"),
        (lambda x: run_rms_norm(x, x), r"gamma must be a float16 array of shape \(8,\)"),
        (lambda x: run_bias_add(x, x[0].astype("float32")), "not float32"),
        (lambda x: run_matmul_leaky_relu(x, x, x[0]), r"b must be a float16 array of shape \(8, 8\)"),
        (lambda x: run_matmul_leaky_relu(x[0], x, x[0]), "matrices"),
    ],
)
def test_bad_input_is_named(call, words):
    with pytest.raises((TypeError, ValueError), match=words):
        call(np.ones((4, 8), "half"))


def test_idle_cores_load_no_bias():
    x, bias = normal((4, 50257), np.float32), normal((50257,), np.float32)
    z, run = run_bias_add(x, bias, cores=8)
    agree(z, x + bias, run, 0)
