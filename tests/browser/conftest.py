import importlib.util
import os
import sys

import pytest

from tests.browser.lab import CHROMIUM, Notebook, chromium, serve
from tests.notebooks.lessons import lesson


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
