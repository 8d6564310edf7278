import io
import shutil
import subprocess
import sys
from itertools import combinations
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib.colors import to_rgb
from PIL import Image

from tests.views.sweep import misplaced_text
from vtcourse.commands.doctor import draws_chinese
from vtcourse.explorer import Explorer
from vtlib.hardware import Pipe
from vtlib.views import style
from vtlib.views.canvas import SCALE, WIDTH_PX, Canvas
from vtlib.views.panel import Axis


def pixels(png):
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB"))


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


def test_a_sliders_picture_keeps_the_paper_and_each_of_thousands_of_fills_exactly():
    fills = [f"#{number:06x}" for number in range(0, 2**24, 2**11 + 1)]

    def view(canvas):
        canvas.start(100)
        canvas.sheet.bars(np.arange(len(fills)) / 10, 20, 1, 20, fills)
        return "shades"

    sent = ElementTree.fromstring(bytes(Explorer(view, {}, {}).image.value))
    assert [each.get("fill") for each in sent.findall(".//{*}rect")] == [style.PAPER, *fills]


def test_any_text_is_drawn_as_text():
    canvas = Canvas()
    canvas.text(20, 20, '</text><image href="x"/> & \x00\x1b\udc80')
    assert not ElementTree.fromstring(canvas.svg()).findall(".//{*}image")
    assert pixels(canvas.png()).min() < 100


def test_a_bar_may_reach_backwards():
    canvas = Canvas()
    panel = frame(canvas)
    panel.bars(60, 2, -10, -1, style.RED)
    assert colour_at(canvas, panel.x_px(55), panel.y_px(1.5)) == style.RED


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


@pytest.mark.skipif(not shutil.which("fc-list"), reason="fontconfig is the witness")
def test_chinese_is_drawn_as_its_own_characters_wherever_a_font_has_them():
    assert draws_chinese() == bool(subprocess.check_output(["fc-list", ":lang=zh-cn"]))


@pytest.mark.skipif(not draws_chinese(), reason="this machine has no font with Chinese")
def test_chinese_is_on_the_same_line_as_latin_and_within_its_measured_room():
    middles = []
    for text in ("输入 x 结果", "Hg"):
        canvas = Canvas()
        canvas.text(100, 60, text)
        rows, columns = np.nonzero(pixels(canvas.png()).min(axis=2) < 200)
        middles.append((rows.min() + rows.max()) / 2 / SCALE)
        assert columns.max() / SCALE <= canvas.finished().stamps[0].box.x1
    assert middles == pytest.approx([60, 60], abs=1.5)
