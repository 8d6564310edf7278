import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.snippets import alarms, floats
from vtlib import tile_vector
from vtlib.kernels.sample import run_sample, sample_data


@pytest.mark.parametrize("chip", ["dav-2201", "dav-3510"])
@pytest.mark.parametrize("scenario", range(4))
def test_the_four_scenarios_are_bit_exact(scenario, chip):
    x, y, golden = sample_data(scenario)
    plan = tile_vector(len(x))
    z, run = run_sample(x, y, plan, chip=chip)
    assert plan.scenario == scenario
    assert z.tobytes() == golden.tobytes()
    assert not run.findings
    assert run.replay(scenario)["z"].tobytes() == golden.tobytes()


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.integers(1, 3000), st.integers(1, 9), st.integers(1, 8), st.sampled_from(["half", "float32", "int16"])
)
def test_any_plan(length, cores, blocks, dtype):
    x, y = floats(length, dtype), floats(length, dtype, seed=1)
    z, run = run_sample(x, y, tile_vector(length, cores, 16 * blocks, dtype))
    assert np.array_equal(z, x + y)
    assert not alarms(run)


def test_bad_input():
    with pytest.raises(ValueError, match="scenario must be at most 3"):
        sample_data(4)
    with pytest.raises(ValueError, match="y must be the plan's 16 float16"):
        run_sample(floats(16, "half"), floats(16), tile_vector(16))
