"""`vtlib lab` in a real browser, as a learner meets it."""

import re
import subprocess
import sys
import sysconfig
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest

from tests.browser.lab import PATIENCE_S, Notebook, write_notebook

# The image's pixels, once it has loaded and they differ from `old`.
PIXELS = """([image, old]) => {
    if (!image.complete || !image.naturalWidth) return null;
    const canvas = document.createElement("canvas");
    [canvas.width, canvas.height] = [image.naturalWidth, image.naturalHeight];
    canvas.getContext("2d").drawImage(image, 0, 0);
    const pixels = canvas.toDataURL();
    return pixels === old ? null : pixels;
}"""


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


@pytest.mark.parametrize("number", ["04", "06", "11"], ids=["ub", "double-buffering", "cube"])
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


def test_a_typed_number_is_taken_as_it_is_or_else_explained(open_lesson):
    notebook = open_lesson("03")
    notebook.run_all()
    cell = notebook.cell("explore.scenarios(")

    def says(text):
        cell.get_by_role("status").filter(has_text=text).wait_for()

    cell.get_by_role("button", name="Scenario 2").click()
    says("formerLastTileLength = 16,")
    box = cell.get_by_placeholder("length")
    for typed, caption, kept in (
        ("256001", "Scenario 2. Core 0: 10 × 3200 and a tail of 16.", "256001"),
        ("100,000", "Cores 0 to 1: 3 × 3200 and a tail of 2912.", "100000"),
    ):
        box.fill(typed)
        box.press("Enter")
        says(caption)
        assert box.input_value() == kept
    box.fill("1,5")
    box.press("Enter")
    complaint = cell.get_by_role("alert").filter(has_text="not '1,5'. It stays at 100000.")
    complaint.wait_for()
    assert box.input_value() == "100000"
    box.fill("")
    box.fill("100000")
    box.press("Enter")
    complaint.wait_for(state="detached")
    cell.locator("select").select_option(label="int8")
    cell.locator(".vt-slider", has_text="main tile").locator(".noUi-handle").press("ArrowRight")
    says("tile must be a multiple of 32, not 3216")


@pytest.fixture(scope="module")
def flags(browser, server, folder):
    write_notebook(folder / "keys.ipynb", "from vtlib.views import explore\nexplore.flags()", "answer = 1")
    notebook = Notebook(browser, server, "keys.ipynb")
    notebook.page.set_default_timeout(60_000)
    notebook.run_all()
    yield notebook
    notebook.close()


@pytest.mark.parametrize(
    "control",
    [".vt-plot", ".vt-source", ".vt-toolbar button", ".vt-slider input", ".noUi-handle", "[type=checkbox]"],
)
def test_a_widget_leaves_saving_and_moving_on_to_the_notebook(flags, folder, control):
    page = flags.page
    flags.cell("answer").locator(".cm-content").click()
    page.keyboard.press("End")
    page.keyboard.insert_text(f"  # edited before {control}")
    flags.cell("explore").locator(control).first.click()
    page.keyboard.press("ControlOrMeta+s")
    page.wait_for_function("!jupyterapp.shell.currentWidget.context.model.dirty")
    assert f"# edited before {control}" in (folder / "keys.ipynb").read_text()
    before = flags.cell("explore").locator(".vt-explorer").element_handle()
    page.keyboard.press("Shift+Enter")
    page.wait_for_function("jupyterapp.shell.currentWidget.content.activeCellIndex === 1")
    page.wait_for_function("explorer => !explorer.isConnected", arg=before)  # the cell has run again
    flags.cell("explore").locator(".vt-bar").first.wait_for()


def test_a_saved_lesson_has_its_pictures_when_it_is_opened_with_a_new_kernel(open_lesson):
    notebook = open_lesson("05")
    notebook.run_all()
    notebook.cell("explore.flags()").locator(".vt-bar").first.wait_for()
    notebook.save()
    notebook.session.evaluate("session => session.shutdown()")
    reopened = open_lesson("05")
    for source in ("explore.flags()", "show(run)"):
        reopened.cell(source).locator(".jp-RenderedImage img").wait_for()
        wake = reopened.cell(source).get_by_text("Run All Cells")
        assert wake.evaluate("it => getComputedStyle(it).wordBreak") == "normal"
    assert not re.search("model not found|Loading widget", reopened.panel.inner_text())
    assert reopened.cell("def add(").locator(".cm-lineNumbers").is_visible()


def test_show_draws_once_wherever_it_is_and_our_errors_are_short(browser, server, folder):
    plan = "show(vtlib.tile_vector(100))"
    cells = [
        "import vtlib\nfrom vtlib.views import show",
        plan,
        f"{plan}\n1",
        f"display({plan})",
        f"p = {plan}",
        "p",
    ]
    write_notebook(folder / "show.ipynb", *cells, "n = 1\nvtlib.check('align_up', n)")
    notebook = Notebook(browser, server, "show.ipynb")
    notebook.run_all()
    error = notebook.panel.locator("[data-mime-type='application/vnd.jupyter.stderr']").inner_text()
    assert error.strip().splitlines() == [
        "In[7], line 2:  vtlib.check('align_up', n)",
        "ValueError: there is no exercise named 'align_up'; did you mean 'align-up'?",
    ]
    drawn = [
        cell.locator(".jp-RenderedImage").count() for cell in notebook.panel.locator(".jp-CodeCell").all()
    ]
    assert drawn == [0, 1, 1, 1, 1, 1, 0]
    notebook.close()


def test_a_cell_that_is_run_too_soon_is_told_which_to_run_first(browser, server, folder):
    cells = ("import vtlib", "%%ascendc twice\nnot C++", "vtlib.chip", "twice", "// mine\n%%ascendc twice")
    write_notebook(folder / "order.ipynb", *cells)
    notebook = Notebook(browser, server, "order.ipynb")
    for index, advice in [
        (1, "Run this notebook's first cell"),
        (2, "vtlib comes from a cell above"),
        (3, "twice comes from the cell `%%ascendc twice`"),
        (4, "the very first line"),
    ]:
        notebook.page.evaluate(
            """index => {
                jupyterapp.shell.currentWidget.content.activeCellIndex = index;
                jupyterapp.commands.execute("notebook:run-cell");
            }""",
            index,
        )
        notebook.panel.locator(".jp-Cell").nth(index).get_by_text(advice).wait_for()
    notebook.close()


def test_a_page_opens_rendered_and_its_links_reach_their_sections(browser, server, folder):
    from playwright.sync_api import expect

    filler = "\n\n".join(["Words."] * 80)
    (folder / "course" / "far.md").write_text(
        f"[down](#lab-init-and-reset)\n\n{filler}\n\n## `lab`, Init and `reset`\n\n{filler}"
    )
    (folder / "course" / "near.md").write_text("[across](far.md#lab-init-and-reset)")
    for name, link in (("near.md", "across"), ("far.md", "down")):
        with browser.new_page() as page:
            page.set_default_timeout(PATIENCE_S * 1000)
            page.goto(f"{server['url']}lab/tree/course/{name}?reset&token={server['token']}")
            page.locator(".jp-MarkdownViewer").get_by_role("link", name=link).click()
            expect(page.locator("h2", has_text="Init and")).to_be_in_viewport(timeout=30_000)


def test_a_terminal_finds_vtlib(open_lesson, folder):
    page = open_lesson("00").page
    page.evaluate("jupyterapp.commands.execute('terminal:create-new').then(() => {})")
    page.locator(".xterm-helper-textarea").wait_for(state="attached")
    page.wait_for_function("jupyterapp.shell.currentWidget.content.session?.connectionStatus === 'connected'")
    send = "text => jupyterapp.shell.currentWidget.content.session.send({type: 'stdin', content: [text]})"
    page.evaluate(send, f"command -v vtlib > found; mv found '{folder}/found.txt'\r")
    page.locator(".jp-DirListing-item", has_text="found.txt").wait_for()
    assert (folder / "found.txt").read_text().strip() == str(Path(sysconfig.get_path("scripts"), "vtlib"))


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
