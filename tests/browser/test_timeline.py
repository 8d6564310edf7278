"""The live timeline under a real pointer and keyboard, in both themes; and every explorer in a small window."""

import re

import pytest

from tests.browser.lab import LAPTOP, Notebook, write_notebook
from tests.views.sweep import EXPLORERS

SETUP = """
import numpy as np, vtlib
from vtlib import asc
from vtlib.views import explore, show

@asc.jit
def relay(x, z, tiles, slots, safe):
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    z_gm.set_global_buffer(z + asc.get_block_idx() * tiles * 4096)
    local = asc.LocalTensor(x.dtype, asc.TPosition.VECIN, 0, slots * 4096)
    for i in range(tiles):
        if safe and i >= slots:
            asc.wait_flag(asc.HardEvent.MTE3_MTE2, i % slots)
        asc.data_copy(local[i % slots * 4096 :], x_gm[i * 4096 :], 4096)  # <img src=x onerror="hurt=1">
        asc.set_flag(asc.HardEvent.MTE2_MTE3)
        asc.wait_flag(asc.HardEvent.MTE2_MTE3)
        asc.data_copy(z_gm[i * 4096 :], local[i % slots * 4096 :], 4096)
        if safe and i + slots < tiles:
            asc.set_flag(asc.HardEvent.MTE3_MTE2, i % slots)

def launch(tiles, slots, safe=True, cores=1):
    x, z = np.empty((2, cores * tiles * 4096), np.float16)
    return vtlib.emulate(relay, x, z, tiles, slots, safe, cores=cores, values=False)
""".strip()
CELLS = {
    "plain": "show(launch(6, 2, cores=3), core=0, advice=False)",
    "racy": "show(launch(4, 1, safe=False), advice=False)",
    "both": 'show({"<b>one</b>": launch(6, 1), "two": launch(6, 2)})',
    "long": "show(launch(3000, 2), advice=False)",
}
LOAD_LINE, WAIT_LINE, STORE_LINE = "14", "16", "17"


@pytest.fixture(scope="module", params=["light", "dark"])
def notebook(request, browser, server, folder):
    write_notebook(folder / f"{request.param}.ipynb", SETUP, *CELLS.values())
    opened = Notebook(browser, server, f"{request.param}.ipynb", dark=request.param == "dark")
    opened.run_all()
    yield opened
    opened.close()


@pytest.fixture
def expect(browser):
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    return expect


def timeline(notebook, name):
    found = notebook.cell(CELLS[name]).locator(".vt-timeline")
    found.locator(".vt-bar").first.wait_for(state="attached")
    found.evaluate("it => it.scrollIntoView({block: 'center'})")
    return found


def bar(timeline, name):
    return timeline.locator(f".vt-bar[data-name='{name}']")


def window(timeline):
    timeline.page.evaluate("new Promise(requestAnimationFrame)")
    return [float(timeline.get_attribute(f"data-{end}")) for end in ("from", "to")]


def test_a_bar_tells_its_story_and_lights_its_line(notebook, expect):
    it = timeline(notebook, "plain")
    bar(it, "z 1").hover(force=True)
    for words in (
        "asc.data_copy(z_gm[",
        "tile 1",
        "UB bytes 8192-16383",
        "8,192 B",
        "load into local (tile 1)",
    ):
        expect(it.locator(".vt-details")).to_contain_text(words)
    expect(it.locator(".vt-line.vt-lit")).to_have_attribute("data-line", STORE_LINE)
    expect(it.locator(".vt-line.vt-waits")).to_have_attribute("data-line", WAIT_LINE)
    ink, paper = it.evaluate("it => ['color', 'backgroundColor'].map(name => getComputedStyle(it)[name])")
    assert ("255, 255, 255" in ink) != ("255, 255, 255" in paper)


def test_a_line_lights_its_bars_and_its_text_stays_text(notebook, expect):
    it = timeline(notebook, "plain")
    line = it.locator(f"[data-line='{LOAD_LINE}']")
    line.click(position={"x": 60, "y": 5})
    expect(it.locator(".vt-bar.vt-lit")).to_have_count(6)
    assert {each.get_attribute("data-name")[0] for each in it.locator(".vt-bar.vt-lit").all()} == {"x"}
    expect(line).to_contain_text("<img src=x")
    assert notebook.page.evaluate("window.hurt") is None
    notebook.page.keyboard.press("Escape")
    expect(it.locator(".vt-bar.vt-lit")).to_have_count(0)


def test_ping_and_pong_change_hands_under_the_keyboard(notebook, expect):
    it, press = timeline(notebook, "plain"), notebook.page.keyboard.press
    bar(it, "x 2").click(force=True)
    ping, pong = it.locator(".vt-buffer").all()
    expect(ping).to_contain_text("x, tile 2 · MTE2 writes")
    press("ArrowRight")
    expect(pong).to_contain_text("x, tile 3 · MTE2 writes")
    expect(ping).not_to_contain_text("MTE2")
    press("ArrowDown")
    expect(it.locator(".vt-details")).to_contain_text("store of")
    press("Escape")


def test_zoom_pan_and_the_choice_of_cores(notebook, expect):
    it, page = timeline(notebook, "plain"), notebook.page
    start, end = window(it)
    bar(it, "x 3").click(force=True)
    page.mouse.wheel(0, -200)
    expect(it).not_to_have_attribute("data-from", str(start).removesuffix(".0"))
    near, far = window(it)
    assert far - near == pytest.approx((end - start) / 2)
    page.mouse.down()
    page.mouse.move(it.bounding_box()["x"] + 400, it.bounding_box()["y"] + 60, steps=3)
    page.mouse.up()
    assert window(it)[0] < near
    page.keyboard.press("0")
    assert window(it) == pytest.approx([start, end])
    it.locator("select").select_option(label="cores 0 to 2")
    expect(bar(it, "x 0")).to_have_count(3)
    it.locator("select").select_option(label="core 0")
    expect(bar(it, "x 0")).to_have_count(1)


def test_a_finding_goes_to_its_instructions_and_its_bytes(notebook, expect):
    it = timeline(notebook, "racy")
    it.get_by_role("button", name="race").first.click()
    expect(it.locator(".vt-mark.vt-chosen")).to_have_count(2)
    expect(it.locator(".vt-bytes")).to_have_text("UB bytes 0-8191")
    expect(it.locator(".vt-line.vt-lit").first).to_have_attribute("data-line", LOAD_LINE)


def test_two_runs_share_an_axis(notebook):
    it = timeline(notebook, "both")
    assert it.locator(".vt-run").all_text_contents() == ["<b>one</b>", "two"]
    (first_one, first_two), (one, two) = (
        [b.bounding_box()["x"] for b in bar(it, n).all()] for n in ("x 0", "z 5")
    )
    assert first_one == first_two
    assert one > two


def test_a_long_run_comes_a_window_at_a_time(notebook, expect):
    it = timeline(notebook, "long")
    assert it.locator(".vt-bar").count() < 100
    it.locator(".vt-plot").press("End")
    expect(bar(it, "z 2999")).to_have_count(1)
    it.get_by_role("button", name="Whole run").click()
    expect(it.locator(".vt-bar")).to_have_count(0)
    assert it.locator(".vt-slice").count() > 100


def test_a_finding_is_chosen_by_its_badge_and_let_go_by_escape(notebook, expect):
    it = timeline(notebook, "racy")
    pressed = it.locator("[aria-pressed=true]")
    it.locator(".vt-plot").press("Escape")
    expect(pressed).to_have_count(0)
    expect(it.locator(".vt-bytes")).to_have_count(0)
    it.locator("g[data-finding='1']").first.click()
    expect(pressed).to_contain_text("race")
    expect(it.locator(".vt-details")).to_contain_text("can overwrite")


def test_a_line_that_is_out_of_view_is_brought_into_it(notebook, expect):
    it = timeline(notebook, "plain")
    for key in "0++++":
        it.locator(".vt-plot").press(key)
    it.locator(".vt-plot").press("Home")
    expect(it.locator(".vt-bar")).to_have_count(1)
    it.locator(".vt-source").focus()
    for _ in range(it.locator(".vt-used").count()):
        if it.locator(f"[data-line='{STORE_LINE}'][aria-selected=true]").count():
            break
        notebook.page.keyboard.press("ArrowDown")
    expect(it.locator(".vt-bar.vt-lit[data-name^='z']").first).to_be_attached()
    notebook.page.keyboard.press("Escape")
    it.locator(".vt-plot").press("0")


def test_the_plot_fills_a_wider_window(notebook):
    plot = timeline(notebook, "both").locator(".vt-plot")
    fills = "plot => Math.abs(plot.firstChild.width.baseVal.value - plot.clientWidth) < 1"
    widths = []
    for size in (LAPTOP | {"width": 1800}, LAPTOP):
        notebook.page.set_viewport_size(size)
        notebook.page.wait_for_timeout(300)  # JupyterLab lays its panels out a little later
        notebook.page.wait_for_function(fills, arg=plot.element_handle())
        widths.append(plot.bounding_box()["width"])
    assert widths[0] > widths[1] + 200


@pytest.fixture(scope="module")
def explorers(browser, server, folder):
    write_notebook(folder / "all.ipynb", SETUP, *(f"explore.{name}()" for name in EXPLORERS))
    opened = Notebook(browser, server, "all.ipynb")
    opened.run_all()
    yield opened
    opened.close()


def test_each_explorer_fits_the_window_with_its_verdict(explorers):
    room = explorers.panel.locator(".jp-WindowedPanel-outer").bounding_box()["height"]
    assert room < LAPTOP["height"]
    heights = {}
    for name in EXPLORERS:
        explorer = explorers.cell(f"explore.{name}()").locator(".vt-explorer")
        explorer.scroll_into_view_if_needed()
        explorer.locator("img, .vt-bar").first.wait_for()
        verdict, top = explorer.get_by_role("status").bounding_box(), explorer.bounding_box()["y"]
        heights[name] = verdict["y"] + verdict["height"] - top
    assert {name: it for name, it in heights.items() if it > room} == {}


def test_an_explorers_source_follows_the_lines_that_run(explorers, expect):
    explorer = explorers.cell("explore.flags()")
    line = explorer.locator(".vt-line", has_text="set_flag(asc.HardEvent.V_MTE2")
    for runs in (False, True):
        explorer.get_by_role("checkbox", name="V_MTE2").set_checked(runs)
        expect(line).to_have_class("vt-line vt-used" if runs else "vt-line")
        line.click(position={"x": 60, "y": 5})
        expect(line).to_have_attribute("aria-selected", str(runs).lower())


def test_the_label_of_a_hang_is_whole(explorers):
    explorer = explorers.cell("explore.sum_over_cores()")
    explorer.get_by_role("button", name="One core skips it").click()
    label = explorer.locator(".vt-remark", has_text=re.compile(r"hangs\sat\sline")).first
    overhang_px = label.evaluate(
        """label => {
            const {x, width} = label.ownerSVGElement, plot = label.closest(".vt-plot").getBoundingClientRect();
            return label.getBoundingClientRect().right - plot.x - x.baseVal.value - width.baseVal.value;
        }"""
    )
    assert overhang_px < 1
