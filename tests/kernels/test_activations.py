import ml_dtypes
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vtlib.kernels.activations import log_sigmoid, run_activation, sigmoid, sinh

EXACT = {
    sigmoid: lambda x: np.exp(-np.logaddexp(0, -x)),
    sinh: np.sinh,
    log_sigmoid: lambda x: -np.logaddexp(0, -x),
}
MOST_ULPS = {np.float16: 1, ml_dtypes.bfloat16: 1, np.float32: 5}
each_kernel = pytest.mark.parametrize("kernel", EXACT, ids=lambda kernel: kernel.__name__)


def assert_accurate(kernel, x, **options):
    z, run = run_activation(kernel, x, **options)
    assert [it for it in run.findings if it.severity != "advice" or it.kind == "output-gap"] == []
    assert (z.shape, z.dtype) == (x.shape, x.dtype)
    with np.errstate(all="ignore"):
        expected = EXACT[kernel](x.astype(np.float64)).astype(x.dtype)
        finite = np.isfinite(expected)
        np.testing.assert_array_equal(z[~finite].astype(float), expected[~finite].astype(float))
    errors = ulps_from_zero(z[finite]) - ulps_from_zero(expected[finite])
    assert np.abs(errors).max() <= MOST_ULPS[x.dtype.type]


def ulps_from_zero(values):
    return np.abs(values).view(f"i{values.itemsize}").astype(np.int64) * np.where(values < 0, -1, 1)


@each_kernel
@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16])
def test_every_16_bit_value(kernel, dtype):
    assert_accurate(kernel, np.arange(2**16, dtype=np.uint16).view(dtype))


@each_kernel
def test_floats_of_every_size(kernel):
    rng = np.random.default_rng(0)
    any_bits = rng.integers(2**32, size=50_000, dtype=np.uint32).view(np.float32)
    edges = [0, -0.0, 1, -1, 88.8, 89.4, -89.4, 89.5, -103, np.inf, -np.inf, np.nan]
    usual = np.concatenate([rng.uniform(-110, 110, 50_000), rng.uniform(-3, 3, 50_000), edges])
    assert_accurate(kernel, np.concatenate([any_bits, usual.astype(np.float32)]))


@settings(derandomize=True, deadline=None, max_examples=120)
@given(
    kernel=st.sampled_from(list(EXACT)),
    dtype=st.sampled_from(list(MOST_ULPS)),
    chip=st.sampled_from(["910B1", "950PR"]),
    length=st.integers(1, 1500),
    cores=st.integers(1, 9),
    tile=st.sampled_from([16, 48, 128, 1024]),
)
def test_any_length_on_any_tiling(kernel, dtype, chip, length, cores, tile):
    x = np.random.default_rng(length).uniform(-10, 10, length).astype(dtype)
    assert_accurate(kernel, x, cores=cores, tile=tile, chip=chip)


@each_kernel
@pytest.mark.parametrize("shape", [(7, 83), (999, 999)])
def test_the_default_tiling(kernel, shape):
    assert_accurate(kernel, np.random.default_rng(1).normal(0, 3, shape).astype(np.float16).T)


def test_an_empty_array():
    z, run = run_activation(sinh, np.zeros((0, 3), np.float16))
    assert z.shape == (0, 3)
    assert run.ok


@pytest.mark.parametrize(
    ("dtype", "options", "cause"),
    [
        (np.int32, {}, "x must be float16"),
        (np.float64, {}, "dtype"),
        (np.float16, {"tile": 20}, "tile must be a multiple of 16"),
        (np.float16, {"tile": 16384}, "tile must be at most"),
        (np.float16, {"cores": 0}, "cores"),
    ],
)
def test_bad_input_is_named(dtype, options, cause):
    with pytest.raises(ValueError, match=cause):
        run_activation(sigmoid, np.zeros(8, dtype), **options)
