"""The double-buffered Add and the queued one."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import vtlib
from vtlib.kernels.double_buffer import run_double_buffered
from vtlib.kernels.queued import run_queued
from vtlib.kernels.sample import run_sample, sample_data

LAUNCHERS = {
    "double-buffered": run_double_buffered,
    **{f"queued-{buffers}": partial(run_queued, buffers=buffers) for buffers in (1, 2, 3)},
}
each_launcher = pytest.mark.parametrize("launch", LAUNCHERS.values(), ids=LAUNCHERS)
each_chip = pytest.mark.parametrize("chip", ["dav-2201", "dav-3510"])


def mistakes(run):
    return [finding for finding in run.findings if finding.severity != "advice"]


@each_launcher
@each_chip
@settings(derandomize=True, deadline=None, max_examples=25, database=None)
@given(
    length=st.integers(1, 2500),
    cores=st.integers(1, 9),
    tile=st.integers(1, 12).map(lambda blocks: 16 * blocks),
    dtype=st.sampled_from(["float16", "float32", "int16", "int32"]),
)
def test_any_plan_is_bit_exact_in_any_order(launch, chip, length, cores, tile, dtype):
    x, y = np.random.default_rng(length).uniform(-999, 999, (2, length)).astype(dtype)
    z, run = launch(x, y, vtlib.tile_vector(length, cores, tile, dtype), chip=chip)
    assert not mistakes(run)
    assert z.tobytes() == (x + y).tobytes()
    assert run.replay(length)[2][:length].tobytes() == z.tobytes()


@each_launcher
@each_chip
@pytest.mark.parametrize("scenario", range(4))
def test_the_samples_data(launch, chip, scenario):
    x, y, golden = sample_data(scenario)
    z, run = launch(x, y, vtlib.tile_vector(len(x)), chip=chip)
    assert not mistakes(run)
    assert z.tobytes() == golden.tobytes()


def test_queues_take_the_time_of_the_flags_that_they_stand_for():
    x, plan = np.zeros(32000, np.float16), vtlib.tile_vector(32000, cores=1)
    one, two = run_sample(x, x, plan)[1], run_double_buffered(x, x, plan)[1]
    assert two.duration_us < 0.9 * one.duration_us
    assert run_queued(x, x, plan, buffers=1)[1].duration_us == pytest.approx(one.duration_us, rel=0.03)
    assert run_queued(x, x, plan, buffers=2)[1].duration_us == pytest.approx(two.duration_us, rel=0.03)


@each_launcher
def test_arrays_that_are_not_the_plans_are_refused(launch):
    x, plan = np.zeros(64, np.float16), vtlib.tile_vector(64)
    with pytest.raises(ValueError, match="y must be the plan's 64 float16, not float32"):
        launch(x, x.astype(np.float32), plan)
    with pytest.raises(TypeError, match="x must be a NumPy array, not a list"):
        launch([0] * 64, x, plan)
