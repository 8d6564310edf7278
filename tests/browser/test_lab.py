"""`vtlib lab` in a real browser, as a learner meets it."""

import importlib.util
import os
import subprocess
import sys
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest

from tests.browser.lab import CHROMIUM, PATIENCE_S, Notebook, chromium, serve
from tests.notebooks.lessons import lesson

# The image's pixels, once it has loaded and they differ from `old`.
PIXELS = """([image, old]) => {
    if (!image.complete || !image.naturalWidth) return null;
    const canvas = document.createElement("canvas");
    [canvas.width, canvas.height] = [image.naturalWidth, image.naturalHeight];
    canvas.getContext("2d").drawImage(image, 0, 0);
    const pixels = canvas.toDataURL();
    return pixels === old ? null : pixels;
}"""


@pytest.fixture(scope="module")
def browser():
    missing = None
    if importlib.util.find_spec("playwright") is None:
        missing = "Playwright is not installed (pip install playwright)"
    elif CHROMIUM is None:
        missing = "no Chromium is on PATH"
    if missing:
        (pytest.fail if os.environ.get("VTLIB_REQUIRE_BROWSER") else pytest.skip)(missing)
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("learner") / "my lessons"


@pytest.fixture(scope="module")
def server(browser, folder):
    with serve(folder.parent, (sys.executable, "-m", "vtlib", "lab", str(folder))) as started:
        yield started


@pytest.fixture
def open_lesson(browser, server):
    opened = []

    def open_(number, **look):
        opened.append(Notebook(browser, server, lesson(number).name, **look))
        return opened[-1]

    yield open_
    for notebook in opened:
        notebook.close()


def test_the_server_is_on_loopback_and_wants_its_token(server):
    assert server["hostname"] in ("localhost", "127.0.0.1")
    with pytest.raises(HTTPError, match="403"):
        build_opener(ProxyHandler({})).open(f"{server['url']}api/contents")


def test_lab_opens_lesson_00(browser, server):
    with browser.new_page() as page:
        page.goto(f"{server['url']}?token={server['token']}", timeout=PATIENCE_S * 1000)
        page.locator(".jp-NotebookPanel h1", has_text="00 · ").wait_for(timeout=PATIENCE_S * 1000)


def test_a_lesson_shows_its_pictures_and_their_captions_before_it_is_run(open_lesson):
    notebook = open_lesson("02", dark=True)
    explorer = notebook.cell("explore.scenarios(")
    explorer.locator(".jp-RenderedImage img").wait_for()
    explorer.get_by_text("Scenario 1.").wait_for()
    assert "model not found" not in notebook.panel.inner_text()


@pytest.mark.parametrize("number", ["03", "04", "06", "11"], ids=["tiling", "ub", "double-buffering", "cube"])
def test_a_lesson_runs_and_a_slider_changes_the_picture(open_lesson, number):
    notebook = open_lesson(number)
    notebook.run_all()
    assert not notebook.panel.locator("[data-mime-type='application/vnd.jupyter.stderr']").all_inner_texts()
    cell = notebook.panel.locator(".jp-CodeCell", has=notebook.page.locator(".noUi-handle")).first
    image = cell.locator("img.widget-image")
    notebook.page.wait_for_function(PIXELS, arg=[image.element_handle(), None])
    before = notebook.page.evaluate(PIXELS, [image.element_handle(), None])
    handle = cell.locator(".noUi-handle").first
    at_end = handle.get_attribute("aria-valuenow") == handle.get_attribute("aria-valuemax")
    handle.press("Home" if at_end else "ArrowRight")
    notebook.page.wait_for_function(PIXELS, arg=[image.element_handle(), before], polling=200)
    assert cell.get_by_role("status").inner_text()


def test_a_preset_sets_the_sliders_and_an_illegal_setting_gets_a_sentence(open_lesson):
    notebook = open_lesson("03")
    notebook.run_all()
    cell = notebook.cell("explore.scenarios(")
    cell.get_by_role("button", name="Scenario 2").click()
    cell.get_by_role("status").filter(has_text="formerLastTileLength = 16,").wait_for()
    cell.locator(".widget-readout", has_text="256064").wait_for()
    cell.locator("select").select_option(label="int8")
    cell.locator(".widget-slider", has_text="main tile").locator(".noUi-handle").press("ArrowRight")
    cell.get_by_role("status").filter(has_text="tile must be a multiple of 32, not 3216").wait_for()


def test_an_exercise_goes_from_failed_to_passed(open_lesson, folder):
    notebook = open_lesson("01")
    notebook.run_all()
    cell = notebook.cell('vtlib.check("align-up"')
    cell.get_by_text("align-up: not attempted").wait_for()
    for body, verdict in (("v // m * m", "failed"), ("-(-v // m) * m", "passed")):
        cell.locator(".cm-content").click()
        notebook.page.keyboard.press("ControlOrMeta+a")
        notebook.page.keyboard.insert_text(f'vtlib.check("align-up", lambda v, m: {body})')
        notebook.page.keyboard.press("Control+Enter")
        cell.get_by_text(f"align-up: {verdict}").wait_for()
    progress = subprocess.run(
        [sys.executable, "-m", "vtlib", "progress", folder], capture_output=True, text=True, check=True
    )
    assert "passed: align-up" in progress.stdout
