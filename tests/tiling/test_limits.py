"""A plan of any size is quick to make. Only a list of all its parts has a limit."""

import pytest

import vtlib

HUGE = 2**31 - 1


@pytest.mark.parametrize(
    "call",
    [
        lambda: vtlib.ideal_pipeline(10**9),
        lambda: vtlib.tile_vector(10**12, cores=10**8).spans,
        lambda: vtlib.tile_rows(10**9, 64, cores=10**8).spans,
    ],
    ids=["pipeline", "vector", "rows"],
)
def test_a_list_past_the_limit_is_refused(call):
    with pytest.raises(ValueError, match="must be at most 1000000"):
        call()


def test_one_span_of_many_is_still_given():
    assert vtlib.tile_vector(16 * 10**8, cores=10**8).span(10**8 - 1).offset == 16 * (10**8 - 1)


def test_a_cost_past_any_float_is_refused():
    with pytest.raises(ValueError, match="load must be a finite cost"):
        vtlib.ideal_pipeline(4, load=10**400)


def test_huge_counts_cost_nothing_where_nothing_is_listed():
    assert vtlib.ideal_pipeline(4, buffers=10**12).duration == 6
    assert not vtlib.layout_ub({"x": 10**18}, buffers=64).fits
    assert vtlib.CubeTiling(HUGE, HUGE, HUGE, cores=HUGE, single_core_m=1, single_core_n=1).duration_us > 0
    assert not vtlib.best_cube(HUGE, HUGE, HUGE).violations
    assert not vtlib.repaired_cube(HUGE, HUGE, HUGE, step_k=10**18).tiling.violations
