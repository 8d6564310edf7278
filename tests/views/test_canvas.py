import io
import subprocess
import sys
from itertools import combinations

import matplotlib
import numpy as np
import pytest
from matplotlib.colors import to_rgb
from PIL import Image

from tests.views.sweep import misplaced_text
from vtcourse.figures.frames import live_png
from vtlib.hardware import Pipe
from vtlib.views import style
from vtlib.views.canvas import WIDTH_PX, Canvas
from vtlib.views.lettering import SCALE, cjk_font, text_mask
from vtlib.views.panel import Axis


def pixels(png):
    return np.asarray(Image.open(io.BytesIO(png)))


def colour_at(canvas, x_px, y_px):
    return "#" + pixels(canvas.png())[int(y_px * SCALE), int(x_px * SCALE)].tobytes().hex()


def frame(canvas, height_px=200, log=False):
    canvas.start(height_px)
    panel = canvas.panel(30, 150, Axis(1, 100, "time", log=log), Axis(4, 0, "core"), title="Title")
    panel.bars(10, 1, 20, 1, style.BLUE)
    return panel


@pytest.mark.parametrize("log", [False, True])
def test_marks_and_texts_agree_on_where_a_point_is(log):
    canvas = Canvas()
    panel = frame(canvas, log=log)
    assert colour_at(canvas, panel.x_px(10) + 2, panel.y_px(1) + 2) == style.BLUE
    assert colour_at(canvas, panel.x_px(30) - 2, panel.y_px(2) - 2) == style.BLUE
    assert colour_at(canvas, panel.x_px(30) + 2, panel.y_px(2) - 2) == style.PAPER


def test_a_reused_canvas_draws_what_a_new_one_does():
    used, new = Canvas(), Canvas()
    frame(used, 300, log=True).line([1, 50], [0, 4])
    used.png()
    frame(used)
    frame(new)
    assert used.png() == new.png()


def test_a_picture_is_sharper_than_the_screen():
    canvas = Canvas()
    frame(canvas)
    assert pixels(canvas.png()).shape == (200 * SCALE, WIDTH_PX * SCALE, 3)


def test_a_sliders_picture_keeps_the_paper_exactly_and_each_fill_within_three_levels():
    canvas = Canvas()
    canvas.start(200)
    fills = [
        style.PAPER,
        style.FAINT,
        *(style.tint(it, share) for it in style.SERIES for share in (0.05, 0.14, 1)),
    ]
    lefts = 20 * np.arange(len(fills))
    canvas.sheet.bars(lefts, 20, 20, 20, fills)
    for left, fill in zip(lefts, fills, strict=True):
        canvas.text(left, 100, "shades", colour=fill, upright=True)
    whole, live = pixels(canvas.png()), Image.open(io.BytesIO(live_png(canvas)))
    assert live.mode == "P"
    assert len(np.unique(whole.reshape(-1, 3), axis=0)) > 256
    middles = int(30 * SCALE), ((lefts + 10) * SCALE).astype(int)
    error = abs(np.asarray(live.convert("RGB"), int)[middles] - whole[middles])
    assert not error[0].any()
    assert error.max() <= 3


def test_a_sliders_picture_with_thousands_of_colours_keeps_them_all():
    canvas = Canvas()
    canvas.surface.figure.figimage(np.random.default_rng(0).random((100, 100, 3)))
    assert np.array_equal(pixels(live_png(canvas)), pixels(canvas.png()))


def test_a_sliver_can_be_widened():
    canvas = Canvas()
    panel = frame(canvas)
    panel.bars(50, 1, 1e-6, 1, style.RED, least_px=4)
    assert colour_at(canvas, panel.x_px(50) + 2, panel.y_px(1.5)) == style.RED


def test_ticks_are_round_numbers_within_the_axis():
    assert list(Axis(0, 33_400).named_ticks(5).values()) == ["0", "10,000", "20,000", "30,000"]
    assert list(Axis(0.3, 0).named_ticks(4).values()) == ["0", "0.1", "0.2", "0.3"]
    assert list(Axis(0.05, 200, log=True).named_ticks(9).values()) == ["0.1", "1", "10", "100"]


def test_misplaced_text_is_noticed():
    canvas = Canvas()
    canvas.text(20, 20, "one")
    canvas.text(30, 24, "two")
    canvas.text(200, canvas.height_px, "low")
    assert misplaced_text(canvas) == ["low", ("one", "two")]


def test_a_learners_own_matplotlib_style_does_not_reach_the_figures():
    plain = Canvas()
    frame(plain)
    with matplotlib.rc_context({"figure.facecolor": "black", "axes.facecolor": "black", "axes.grid": True}):
        styled = Canvas()
        frame(styled)
        assert styled.png() == plain.png()


def test_drawing_loads_no_pyplot_and_changes_no_setting():
    script = """
import sys, matplotlib, vtlib
before = dict(dict.items(matplotlib.rcParams))
from vtlib.views import explore, show
show(vtlib.tile_vector(100)), explore.scenarios()
assert "matplotlib.pyplot" not in sys.modules and dict(dict.items(matplotlib.rcParams)) == before
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_show_draws_a_pipeline_with_no_explorer_loaded():
    script = "import vtlib.views; vtlib.views.show(vtlib.ideal_pipeline(4))"
    subprocess.run([sys.executable, "-c", script], check=True)


# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
@pytest.mark.parametrize(
    "sight",
    [
        np.eye(3),
        [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
        [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    ],
    ids=["typical", "protanopia", "deuteranopia"],
)
def test_colours_that_share_a_figure_stay_apart(sight):
    def seen(colour):
        return 255 * np.clip(sight @ np.array(to_rgb(colour)) ** 2.2, 0, 1) ** (1 / 2.2)

    assert set(style.PIPES) == set(Pipe)
    for colours in (style.PIPES.values(), (style.MAIN_TILE, style.TAIL_TILE, style.EXTRA_BLOCK)):
        for one, other in combinations(colours, 2):
            assert np.linalg.norm(seen(one) - seen(other)) > 40, (one, other)


@pytest.mark.skipif(not cjk_font(), reason="this machine has no font with Chinese")
def test_chinese_is_drawn_as_its_own_characters_on_the_same_line_as_latin():
    inputs, results, latin = (text_mask(text, 12, False, "left", False) for text in ("输入", "结果", "x"))
    assert inputs.tobytes() != results.tobytes()
    assert inputs.height == latin.height
