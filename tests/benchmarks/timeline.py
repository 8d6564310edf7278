"""Opening and panning the live timeline in JupyterLab: `python -m tests.benchmarks.timeline`.

A run of over 100,000 instructions on one core is set against one of 100, in turns. Needs Playwright and Chromium.
"""

from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

from tests.browser.lab import Notebook, chromium, serve, write_notebook

TILES = {"short": 9, "long": 9000}
ROUNDS = 5
SETUP = f"""
import numpy as np, vtlib
from vtlib.kernels.sample import run_sample
from vtlib.views import show

def launch(tiles):
    x = np.empty(3200 * tiles, np.float16)
    return run_sample(x, x, vtlib.tile_vector(len(x), 1), values=False)[1]

runs = {{name: launch(tiles) for name, tiles in {TILES}.items()}}
print(*(run.instruction_count for run in runs.values()))
"""

# Milliseconds from running a cell to the frame that paints its bars.
OPEN = """async index => {
    const notebook = jupyterapp.shell.currentWidget.content;
    notebook.activeCellIndex = index;
    const cell = notebook.activeCell.node, old = cell.querySelector(".vt-timeline");
    cell.scrollIntoView();
    const start = performance.now();
    jupyterapp.commands.execute("notebook:run-cell");
    do await new Promise(requestAnimationFrame);
    while (cell.querySelector(".vt-timeline") === old || !cell.querySelector(".vt-bar"));
    return performance.now() - start;
}"""

# Pans a quarter of a screen at every fourth frame. Each frame's milliseconds, and whether its far edge had bars.
PAN = """async timeline => {
    const plot = timeline.querySelector(".vt-plot"), frames = [];
    const press = key => plot.dispatchEvent(new KeyboardEvent("keydown", {key, shiftKey: true}));
    press("+");
    let last = await new Promise(requestAnimationFrame);
    for (let frame = 0; frame < 120; frame++) {
        if (frame % 4 === 0) press("ArrowRight");
        const now = await new Promise(requestAnimationFrame);
        const right = Math.max(...[...plot.querySelectorAll(".vt-bar")].map(bar => +bar.getAttribute("x")));
        frames.push([now - last, right > 0.6 * plot.clientWidth]);
        last = now;
    }
    return frames;
}"""


def main():
    with TemporaryDirectory() as folder:
        write_notebook(Path(folder, "timeline.ipynb"), SETUP, *(f"show(runs[{name!r}])" for name in TILES))
        with serve(folder) as server, chromium() as browser:
            notebook = Notebook(browser, server, "timeline.ipynb")
            notebook.run_all()
            counts = notebook.cell("def launch").locator(".jp-OutputArea-output").inner_text().split()
            opens, frames = {name: [] for name in TILES}, {name: [] for name in TILES}
            for _ in range(ROUNDS):
                for index, name in enumerate(TILES, 1):
                    opens[name].append(notebook.page.evaluate(OPEN, index))
                    frames[name] += notebook.cell(f"runs[{name!r}]").locator(".vt-timeline").evaluate(PAN)
            notebook.close()
    print(f"{'instructions':>12}{'opens, ms':>11}{'frame, ms':>11}{'95th centile':>14}{'frames filled':>15}")
    for name, count in zip(TILES, counts, strict=True):
        times, filled = zip(*frames[name], strict=True)
        row = f"{median(opens[name]):11.0f}{median(times):11.1f}{quantiles(times, n=20)[-1]:14.1f}"
        print(f"{int(count):12,}{row}{sum(filled) / len(filled):15.0%}")
    print(f"the long run opens in {median(opens['long']) / median(opens['short']):.1f}x the short one's time")


if __name__ == "__main__":
    main()
