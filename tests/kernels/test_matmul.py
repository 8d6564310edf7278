import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import vtlib
from tests.tiling.cube_samples import random_tiling
from vtlib import CubeTiling
from vtlib.hardware import Pipe
from vtlib.kernels.matmul import run_matmul

CHIPS = ("910B1", "950PR")


def inputs(tiling, seed=0):
    """Whole numbers, so that every order of summing gives the same result and equality can be exact."""
    rng = np.random.default_rng(seed)
    most = 127 if tiling.dtype == "int8" else 4
    a, b = (rng.integers(-most, most + 1, shape) for shape in ((tiling.m, tiling.k), (tiling.k, tiling.n)))
    expected = (a.astype(float) @ b).astype(tiling.out_dtype.numpy)
    b = b.T.copy() if tiling.b_transposed else b
    return a.astype(tiling.dtype.numpy), b.astype(tiling.dtype.numpy), expected


def check(tiling):
    a, b, expected = inputs(tiling)
    c, run = run_matmul(a, b, tiling)
    assert [finding for finding in run.findings if finding.severity != "advice"] == []
    assert c.dtype == expected.dtype
    assert np.array_equal(c, expected)
    return run


@st.composite
def small_tilings(draw, dtype):
    m, n, k = (draw(st.integers(1, 150)) for _ in "mnk")
    b_transposed = dtype in ("int8", "float32") or draw(st.booleans())
    unit = {"int8": 32, "float32": 8}.get(dtype, 16)
    tiling = CubeTiling(
        *(
            m,
            n,
            k,
            16 * draw(st.integers(1, 6)),
            16 * draw(st.integers(1, 6)),
            unit * draw(st.integers(1, 4)),
        ),
        *(dtype, draw(st.sampled_from(CHIPS)), b_transposed),
        cores=draw(st.integers(1, 24)),
        single_core_m=draw(st.integers(1, 160)),
        single_core_n=draw(st.integers(1, 160)),
        **{name: draw(st.integers(1, 4)) for name in ("step_ka", "step_kb")},
        **{name: draw(st.integers(1, 3)) for name in ("l1_buffers", "l0c_buffers")},
        l0_buffers=draw(st.integers(1, 2)),
    )
    assume(not tiling.violations and np.prod(tiling.tiles) <= 120)
    return tiling


@settings(derandomize=True, deadline=None, max_examples=120)
@given(small_tilings("float16"))
def test_half_equals_numpy(tiling):
    run = check(tiling)
    loads = [it for trace in run.traces for it in trace.by_pipe[Pipe.MTE2]]
    assert sum(it.reads[0].size_bytes for it in loads) == tiling.gm_read_bytes


@pytest.mark.parametrize("dtype", ["bfloat16", "int8", "float32"])
@settings(derandomize=True, deadline=None, max_examples=35)
@given(data=st.data())
def test_other_dtypes_equal_numpy(dtype, data):
    check(data.draw(small_tilings(dtype)))


@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize("b_transposed", [False, True])
@pytest.mark.parametrize("shape", [(1, 1, 1), (1, 300, 70), (17, 1, 33), (129, 257, 65), (300, 200, 500)])
def test_the_searches_answers_run(shape, b_transposed, chip):
    check(vtlib.best_cube(*shape, chip=chip, b_transposed=b_transposed))
    check(vtlib.repaired_cube(*shape, chip=chip, b_transposed=b_transposed).tiling)


def test_the_vendors_tiling_fills_memory_to_the_byte_and_runs():
    vendor, _ = vtlib.published_tilings()["a2_mm_c5"]
    check(replace(vendor, m=200, n=600, k=1100))


def test_fractions_are_summed_in_32_bits_and_rounded_once():
    rng = np.random.default_rng(1)
    a, b = (rng.uniform(-1, 1, shape).astype(np.float16) for shape in ((40, 2000), (2000, 50)))
    tiling = CubeTiling(40, 50, 2000, 48, 64, 64)
    wide, _ = run_matmul(a, b, tiling, out_dtype="float32")
    np.testing.assert_allclose(wide, a.astype(float) @ b.astype(float), atol=1e-4)
    assert np.array_equal(run_matmul(a, b, tiling)[0], wide.astype(np.float16))


def test_every_order_that_the_queues_allow_gives_the_same_bytes():
    tiling = CubeTiling(
        70, 90, 200, 32, 48, 32, step_ka=3, step_kb=2, l1_buffers=2, l0_buffers=2, l0c_buffers=2
    )
    run, expected = check(tiling), inputs(tiling)[2]
    for seed in range(3):
        assert np.array_equal(run.replay(seed)["c"], expected)


@pytest.mark.parametrize("field", ["l1_buffers", "l0_buffers", "l0c_buffers"])
def test_each_second_buffer_is_used_and_saves_time(field):
    two = CubeTiling(
        256, 512, 256, 128, 128, 64, step_ka=2, step_kb=2, l1_buffers=2, l0_buffers=2, l0c_buffers=2
    )
    with_two, with_one = (check(it).profile["aicore_time"] for it in (two, replace(two, **{field: 1})))
    assert with_two < 0.98 * with_one


@pytest.mark.parametrize("seed", range(30))
def test_the_timeline_agrees_with_the_closed_form(seed):
    tiling = random_tiling(random.Random(seed), most_steps=1200)
    if seed % 3 == 0:
        tiling = vtlib.best_cube(tiling.m, tiling.n, tiling.k, tiling.dtype, tiling.chip, tiling.b_transposed)
    a, b = (np.empty(shape, tiling.dtype.numpy) for shape in ((tiling.m, tiling.k), (tiling.n, tiling.k)))
    _, run = run_matmul(a, b if tiling.b_transposed else b.reshape(tiling.k, -1), tiling, values=False)
    assert run.ok
    assert tiling.duration_us == pytest.approx(run.duration_us, rel=0.15)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"base_n": 512, "base_k": 128}, "illegal. L0B: needs 131072 B of 65536"),
        ({"base_m": 20}, "alignment: base_m is 20"),
        ({"cores": 25}, "cores: asks for 25"),
        ({"dtype": "int8"}, "int8 with b_transposed=False"),
        ({"dtype": "float32"}, "float32 with b_transposed=False"),
        ({"l1_buffers": 9}, "L1 buffers = 9"),
        ({"k": 65536}, "k = 65536"),
        ({"k": 64}, r"a must be a float16 array of shape \(32, 64\)"),
        ({"dtype": "bfloat16"}, "a must be a bfloat16 array"),
    ],
)
def test_what_cannot_run_is_refused_by_name(changes, words):
    square = np.ones((32, 32), np.float16)
    with pytest.raises(ValueError, match=words):
        run_matmul(square, square, replace(CubeTiling(32, 32, 32, 32, 32, 32), **changes))


def test_a_wrong_output_type_or_a_search_is_refused():
    square = np.ones((32, 32), np.float16)
    with pytest.raises(ValueError, match="float16 as int32"):
        run_matmul(square, square, CubeTiling(32, 32, 32), out_dtype="int32")
    with pytest.raises(TypeError, match=r"\.tiling"):
        run_matmul(square, square, vtlib.greedy_cube(32, 32, 32))


@pytest.mark.parametrize(("chip", "kinds"), [("910B1", ["queue-misuse"]), ("950PR", [])])
def test_three_l0_buffers_need_more_event_ids_than_a_2201_tpipe_leaves(chip, kinds):
    a = np.ones((64, 64), "half")
    _, run = run_matmul(a, a, CubeTiling(64, 64, 64, 32, 32, 16, chip=chip, l0_buffers=3))
    assert [it.kind for it in run.findings if it.severity != "advice"] == kinds
