import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import vtlib
from tests.views.sweep import misplaced_text
from vtcourse.figures.split import Split
from vtlib.views import show, style
from vtlib.views.canvas import SCALE, Canvas
from vtlib.views.picture import draw

quick = settings(derandomize=True, deadline=None, max_examples=30, database=None)
sizes = st.integers(0, 31).flatmap(lambda bits: st.integers(2**bits, 2 ** (bits + 1) - 33 * (bits > 6)))


def columns_px(picture, colour, left, right):
    """How wide `colour` is within the plan's rows, between two edges of the canvas."""
    image = np.asarray(Image.open(io.BytesIO(picture.png)).convert("RGB"))
    rows = image[int(106 * SCALE) : int(322 * SCALE), int(left * SCALE) : int(right * SCALE)]
    return (rows == list(bytes.fromhex(colour[1:]))).all(axis=2).any(axis=0).sum() / SCALE


def test_show_gives_a_png_a_caption_and_the_things_own_text():
    plan = vtlib.tile_vector(256_064)
    picture = show(plan)
    assert repr(picture) == repr(plan)
    assert picture.alt == "Scenario 2. Cores 0 to 3: 10 × 3200 and a tail of 16. Cores 4 to 7: 10 × 3200."
    assert set(picture._repr_mimebundle_()[0]) == {"image/png", "text/plain"}


def test_show_names_what_it_can_draw():
    with pytest.raises(TypeError, match=r"type list; it draws .*VectorPlan"):
        show([1, 2])


def test_a_tail_of_16_is_visible_beside_tiles_of_3200():
    picture = show(vtlib.tile_vector(256_064))
    assert columns_px(picture, style.EXTRA_BLOCK, 72, 470) >= 3
    assert columns_px(picture, style.EXTRA_BLOCK, 510, 816) >= 40
    assert columns_px(show(vtlib.tile_vector(256_000)), style.EXTRA_BLOCK, 72, 816) == 0


def test_each_stage_adds_its_own_colour():
    plan = vtlib.tile_vector(258_112)
    colours = (style.MAIN_TILE, style.TAIL_TILE, style.EXTRA_BLOCK)
    for stage in (1, 2, 3, 4):
        picture = show(plan, stage=stage)
        assert [columns_px(picture, colour, 72, 816) > 0 for colour in colours] == [
            stage > n for n in (1, 2, 3)
        ]


@quick
@given(length=sizes, cores=st.integers(1, 70) | sizes, tile_blocks=st.integers(1, 5000))
def test_any_plan_is_readable(length, cores, tile_blocks):
    canvas = Canvas()
    draw(vtlib.tile_vector(length, cores, 16 * tile_blocks), canvas)
    assert canvas.png()
    assert not misplaced_text(canvas)


@quick
@given(
    sizes_bytes=st.lists(st.integers(1, 40_000) | sizes, min_size=1, max_size=30),
    buffers=st.integers(1, 4),
    chip=st.sampled_from(["910B1", "950PR"]),
)
def test_any_layout_is_readable_and_says_whether_it_fits(sizes_bytes, buffers, chip):
    layout = vtlib.layout_ub({f"tensor_{n}": size for n, size in enumerate(sizes_bytes)}, buffers, chip)
    canvas = Canvas()
    assert ("too many" in draw(layout, canvas)) != layout.fits
    assert not misplaced_text(canvas)


@quick
@given(blocks=st.integers(16, 1000), buffers=st.integers(1, 2), chip=st.sampled_from(["910B1", "950PR"]))
def test_the_banks_show_a_conflict_that_the_layout_has(blocks, buffers, chip):
    layout = vtlib.layout_ub(dict.fromkeys("xyz", 32 * blocks), buffers, chip)
    caption = draw(layout, Canvas(), banks=True)
    named = [kind for kind in ("read-read", "read-write") if caption.endswith(f"{kind} conflict.")]
    assert bool(named) == bool(layout.conflicts)
    assert set(named) <= set(layout.conflicts)


def test_a_split_counts_what_is_missed_and_what_is_shared():
    caption = show(Split([(0, 48), (40, 32), (80, 16)], 112)).alt
    assert caption == "Of 112 elements, 24 are missed and 8 are taken more than once."
    assert "32 are missed" in show(Split([], 32, offset=64)).alt


def test_an_overflow_of_one_block_is_red():
    image = np.asarray(Image.open(io.BytesIO(show(vtlib.layout_ub({"x": 196_608 + 32})).png)).convert("RGB"))
    strip = image[int(42 * SCALE) : int(78 * SCALE)]
    assert (strip == list(bytes.fromhex(style.RED[1:]))).all(axis=2).any(axis=0).sum() >= 4


def test_a_layout_with_a_conflict_shows_its_banks_unasked():
    sizes = dict.fromkeys("xyz", 8192)
    assert show(vtlib.layout_ub(sizes)).alt.endswith("conflict.")
    assert "conflict" not in show(vtlib.layout_ub(sizes, conflict_free=True)).alt
