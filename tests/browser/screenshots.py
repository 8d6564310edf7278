"""Pictures of a whole lesson, a screen at a time: `python -m tests.browser.screenshots NN --out DIR`."""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.browser.lab import Notebook, chromium, serve
from tests.notebooks.lessons import lesson


def photograph(notebook, stem):
    scroller = notebook.panel.locator(".jp-WindowedPanel-outer")
    screen_px = scroller.evaluate("element => element.clientHeight")
    last_cell = notebook.panel.locator(".jp-Cell").last
    end_px = last_cell.evaluate("element => element.offsetTop + element.offsetHeight")
    for index, top_px in enumerate(range(0, end_px, screen_px - 40)):
        scroller.evaluate("(element, top) => element.scrollTo(0, top)", top_px)
        notebook.page.wait_for_timeout(300)  # editors draw themselves as they come into view
        notebook.page.screenshot(path=f"{stem}-{index:02}.png")
        print(f"{stem}-{index:02}.png")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lessons", nargs="+", metavar="NN")
    parser.add_argument("--dark", action="store_true", help="in the dark theme")
    parser.add_argument("--unrun", action="store_true", help="as it opens, before any cell is run")
    parser.add_argument("--lang", choices=["en", "zh"], default="en")
    parser.add_argument("--out", type=Path, required=True)
    options = parser.parse_args()
    paths = [lesson(number) for number in options.lessons]
    options.out.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as home:
        lab = (sys.executable, "-m", "vtlib", "lab", str(Path(home, "lessons")), "--lang", options.lang)
        with serve(home, lab) as server, chromium() as browser:
            for path in paths:
                notebook = Notebook(browser, server, path.name, dark=options.dark)
                if not options.unrun:
                    notebook.run_all()
                look = "-zh" * (options.lang == "zh") + "-dark" * options.dark + "-unrun" * options.unrun
                photograph(notebook, options.out / f"{path.name[:2]}{look}")
                notebook.close()


if __name__ == "__main__":
    main()
