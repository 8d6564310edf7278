from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vtlib import layout_ub, max_tile


def test_buffers_lie_back_to_back_in_whole_blocks():
    assert layout_ub({"x": 6400, "y": 6400, "z": 6400}).addresses == {"x": (0,), "y": (6400,), "z": (12800,)}
    assert layout_ub({"x": 20, "y": 64}, buffers=2).addresses == {"x": (0, 32), "y": (64, 128)}


def test_an_overflow_can_be_built_and_says_so():
    assert layout_ub({"x": 196608}).fits
    layout = layout_ub({"x": 196609})
    assert not layout.fits
    assert "32 B too many" in repr(layout)
    assert layout_ub({"x": 196609}, chip="950PR").fits


def test_max_tile():
    assert max_tile(196608, tensors=3, buffers=2, dtype="float16") == 16384
    assert max_tile(1000, tensors=3, buffers=1, dtype="float32") == 80


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.integers(256, 30000), st.integers(1, 2), st.sampled_from(["910B1", "950PR"]))
def test_a_conflict_free_layout_fits_and_has_no_overlap(size, buffers, chip):
    layout = layout_ub(dict.fromkeys("xyz", size), buffers, chip, conflict_free=True)
    starts = sorted(start for starts in layout.addresses.values() for start in starts)
    assert all(a + size <= b and b % 32 == 0 for a, b in pairwise(starts))
    assert layout.fits
    assert layout.conflicts == ()
    for x, y in zip(layout.addresses["x"], layout.addresses["y"], strict=True):
        assert (y - x) % 512 == 256


def test_the_vendors_full_ub_has_no_room_for_gaps():
    sizes = dict.fromkeys("xyz", 32768)
    assert layout_ub(sizes, 2).conflicts == ("read-read",)
    with pytest.raises(ValueError, match="need gaps too"):
        layout_ub(sizes, 2, conflict_free=True)
    assert layout_ub(dict.fromkeys("xyz", 32512), 2, conflict_free=True).fits


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: layout_ub({}), "sizes_bytes must map"),
        (lambda: layout_ub({"x": 0}), r"sizes_bytes\['x'\] must be at least 1"),
        (lambda: layout_ub({"x": 32}, buffers=0), "buffers must be at least 1"),
        (lambda: layout_ub({"x": 32}, operations=[("x", "w")]), "operations must"),
        (lambda: max_tile(64, tensors=3), "ub_bytes must be at least 96"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
