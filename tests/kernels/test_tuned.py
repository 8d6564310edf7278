from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vtcourse.kernels.estimate import estimate_add
from vtcourse.kernels.tuned import AddSettings, run_add, time_add
from vtlib.hardware.measured import published_runs

ON_ALL_CORES = [row for row in published_runs("add") if row["cores"] != "1"]


@settings(derandomize=True, deadline=None, max_examples=80)
@given(
    st.builds(
        AddSettings,
        length=st.integers(1, 60).map(lambda blocks: 16 * blocks),
        cores=st.integers(1, 7),
        tile=st.sampled_from([16, 48, 128]),
        buffers=st.sampled_from([1, 2]),
        sync=st.sampled_from(["chained", "split"]),
        bypass_l2=st.booleans(),
        scalar=st.booleans(),
        chip=st.sampled_from(["910B1", "950PR"]),
    )
)
def test_every_setting_adds(it):
    x, y = np.random.default_rng(0).uniform(-8, 8, (2, it.length)).astype(np.float16)
    z, run = run_add(x, y, it)
    assert [finding for finding in run.findings if finding.severity != "advice"] == []
    np.testing.assert_array_equal(z, x + y)


def test_one_chained_buffer_is_serial_and_a_split_one_is_not():
    split = AddSettings(length=2**16, cores=1, tile=4096)
    assert time_add(replace(split, sync="chained")).overlap == 0 < time_add(split).overlap


@pytest.mark.parametrize("row", ON_ALL_CORES, ids=lambda row: row["id"])
def test_the_estimate_agrees_with_the_full_run_of_a_published_row(row):
    it = AddSettings.from_published(row)
    assert estimate_add(it).duration_us == pytest.approx(time_add(it).duration_us, rel=0.02)


@pytest.mark.parametrize(
    "it",
    [
        AddSettings(length=2**20, cores=1, tile=4096),
        AddSettings(length=2**14, cores=1, tile=1024, scalar=True),
        AddSettings(length=2**14, cores=2, tile=4096, scalar=True, buffers=2),
        AddSettings(length=2**24, cores=45, buffers=2, chip="910B3"),
        AddSettings(length=2**16, cores=3, tile=4096),
    ],
    ids=["one core", "scalar", "scalar with two buffers", "two waves", "short"],
)
def test_the_estimate_agrees_elsewhere(it):
    assert estimate_add(it).duration_us == pytest.approx(time_add(it).duration_us, rel=0.02)


@pytest.mark.parametrize(
    "bad", [{"length": 100}, {"tile": 0}, {"cores": 0}, {"buffers": 3}, {"sync": "both"}, {"addresses": (0,)}]
)
def test_a_bad_setting_is_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        AddSettings(**bad)
