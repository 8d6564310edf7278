import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import vtlib
from vtlib.views import show


@given(
    st.integers(1, 5000),
    st.integers(1, 70_000),
    st.integers(1, 64),
    st.integers(1, 300),
    st.sampled_from(["int8", "float16", "float32"]),
    st.sampled_from([None, 64]),
)
def test_every_row_is_dealt_once_and_every_tile_fits(rows, width, cores, units, dtype, align):
    unit = align or 32 // np.dtype(dtype).itemsize
    plan = vtlib.tile_rows(rows, width, cores, units * unit, dtype, align)
    assert [row for it in plan.spans for row in range(it.first_row, it.first_row + it.rows)] == [*range(rows)]
    assert plan.spans[0].rows - plan.spans[-1].rows in (0, 1)
    assert all(it.tile_num * plan.tile_rows + it.last_tile_rows == it.rows for it in plan.spans)
    assert plan.pitch % unit == 0
    assert 0 < plan.tile_rows * plan.pitch <= plan.tile
    assert (plan.pieces - 1) * plan.pitch < width <= plan.pieces * plan.pitch
    assert (plan.pieces > 1) == (width > plan.tile)
    assert plan.pieces > 1 or plan.pitch - width < unit
    assert plan.tile_rows in (255, plan.spans[0].rows) or (plan.tile_rows + 1) * plan.pitch > plan.tile


def test_it_prints_and_packs():
    plan = vtlib.tile_rows(37, 1001, cores=4, tile=4096)
    assert repr(plan).splitlines()[:2] == ["37 x 1001 float16, cores 4, tile 4096", "RowTiling"]
    assert np.frombuffer(plan.pack(), "<u4").tolist() == [1001, 1008, 4, 1, 9]
    assert plan.cpp.endswith("RowTiling tiling = {1001, 1008, 4, 1, 9};")


@pytest.mark.parametrize(
    ("shape", "words"),
    [
        ((37, 1001), "5 before core 5, and 4 from there on. A tile holds 5 rows, padded from 1001 to 1008"),
        ((4, 50257), "Idle cores: 4. A row does not fit: it takes 7 pieces, the last of 1105."),
        ((1, 1), "A tile holds 1 row, padded from 1 to 16"),
        ((4_000_000_000, 3), "A tile holds 255 rows"),
    ],
)
def test_it_draws(shape, words):
    assert words in show(vtlib.tile_rows(*shape)).alt


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"rows": 0}, "rows must be at least 1"),
        ({"width": 2.5}, "width must be a whole number"),
        ({"tile": 100}, "holds 16 float16"),
        ({"tile": 96, "align": 64}, "padded to 64"),
        ({"align": 24}, "align must be a multiple of 16"),
    ],
)
def test_bad_input_is_named(options, words):
    with pytest.raises(ValueError, match=words):
        vtlib.tile_rows(**{"rows": 8, "width": 8} | options)
