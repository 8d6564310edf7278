"""Key press to new picture in JupyterLab: `python -m tests.benchmarks.sliders [EXPLORER ...]`.

Each explorer's median is set against that of a widget that shows one number. The two are pressed in turns, so
that a busy machine slows both. Needs Playwright and Chromium.
"""

import sys
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from tests.browser.lab import Notebook, chromium, serve, write_notebook
from tests.views.sweep import EXPLORERS

TARGET = 4
PRESSES = 20  # at least, for each explorer, shared among its controls
PRESSES_IF_NAMED = 80  # with 20, a ratio strays by some 0.4

FLOOR = """
import ipywidgets
from vtlib.views import explore

slider, number = ipywidgets.IntSlider(50), ipywidgets.Label("50")
slider.observe(lambda change: setattr(number, "value", str(change.new)), "value")
ipywidgets.VBox([slider, number])
"""

# Milliseconds from the next key press to the frame that paints `shown` anew, or null if nothing changes.
STOPWATCH = """shown => {
    window.lap = new Promise(resolve => {
        let pressed;
        for (const type of ["keydown", "input"])
            addEventListener(type, event => pressed ??= event.timeStamp, {once: true, capture: true});
        const watcher = new MutationObserver(async () => {
            watcher.disconnect();
            clearTimeout(patience);
            await shown.decode?.().catch(() => {});
            requestAnimationFrame(() => resolve(performance.now() - pressed));
        });
        watcher.observe(shown, {attributeFilter: ["src", "data-edition"], childList: true});
        const patience = setTimeout(() => (watcher.disconnect(), resolve(null)), 3000);
    });
}"""


def moves(control):
    """One step and back, away from whichever end the control is at."""
    press = control.page.keyboard.press
    if control.get_attribute("type") == "checkbox":
        return [partial(press, "Space")] * 2
    if control.get_attribute("role") == "slider":
        keys = ["ArrowRight", "ArrowLeft"]
        at_end = control.get_attribute("aria-valuenow") == control.get_attribute("aria-valuemax")
        return [partial(press, key) for key in (keys[::-1] if at_end else keys)]
    # A menu does not answer to the arrow keys in a notebook, so it is timed from the choice.
    now = control.evaluate("menu => menu.selectedIndex")
    return [partial(control.select_option, index=index) for index in (now - 1 if now else 1, now)]


def laps_ms(control, shown):
    control.focus()
    shown.scroll_into_view_if_needed()
    laps = []
    for move in moves(control) * 2:
        control.page.wait_for_timeout(60)  # let the last frame's messages drain
        shown.evaluate(STOPWATCH)
        move()
        laps.append(control.page.evaluate("lap"))
    return laps


def measure(notebook, name, presses):
    floor, cell = notebook.cell("ipywidgets.VBox"), notebook.cell(f"explore.{name}()")
    shown = cell.locator("img.widget-image, .vt-timeline").last
    shown.wait_for()
    controls = (
        cell.locator(".jp-OutputArea").locator(".noUi-handle, .widget-dropdown select, [type=checkbox]").all()
    )
    floor_ms, explorer_ms = [], []
    while len(explorer_ms) < presses:
        for control in controls:
            floor_ms += laps_ms(floor.locator(".noUi-handle"), floor.locator(".widget-label").last)
            explorer_ms += laps_ms(control, shown)
    drawn = [lap for lap in explorer_ms if lap is not None]
    return median(drawn), median(filter(None, floor_ms)), len(explorer_ms) - len(drawn)


def main(names, presses):
    if unknown := set(names) - set(EXPLORERS):
        raise SystemExit(f"no explorer {', '.join(unknown)}: choose from {', '.join(EXPLORERS)}")
    ratios = []
    with TemporaryDirectory() as folder:
        write_notebook(Path(folder, "sliders.ipynb"), FLOOR, *(f"explore.{name}()" for name in names))
        with serve(folder) as server, chromium() as browser:
            notebook = Notebook(browser, server, "sliders.ipynb")
            notebook.run_all()
            print(f"{'explorer':24}{'median ms':>10}{'one number':>12}{'ratio':>8}")
            for name in names:
                explorer_ms, floor_ms, unchanged = measure(notebook, name, presses)
                ratios.append(explorer_ms / floor_ms)
                note = f"  ({unchanged} presses gave no new picture in 3 s)" if unchanged else ""
                print(f"{name:24}{explorer_ms:10.0f}{floor_ms:12.0f}{ratios[-1]:7.1f}x{note}", flush=True)
            notebook.close()
    print(f"median {median(ratios):.1f}x, worst {max(ratios):.1f}x; the target is {TARGET}x at most")


if __name__ == "__main__":
    main(sys.argv[1:] or list(EXPLORERS), PRESSES_IF_NAMED if sys.argv[1:] else PRESSES)
