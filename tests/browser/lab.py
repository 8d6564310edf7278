"""A JupyterLab of our own on loopback, and a lesson open in the system's Chromium."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbformat.v4 import new_code_cell, new_notebook

from tests.notebooks.lessons import ROOT
from tests.notebooks.refresh import METADATA

PATIENCE_S = 180  # only a failure waits this long
LAPTOP = {"width": 1280, "height": 720}
CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
JUPYTER_LAB = (sys.executable, "-m", "jupyterlab")

CONFIG = {
    "ServerApp": {"allow_root": True, "port": 0},
    "LabApp": {  # no window of its own, and no word with the internet
        "open_browser": False,
        "expose_app_in_browser": True,
        "news_url": None,
        "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
        "extension_manager": "readonly",
    },
}
SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false"},
    "apputils-extension/themes": {"adaptive-theme": True},  # follow the browser's light or dark
    "notebook-extension/tracker": {"windowingMode": "none"},  # keep every cell in the page
}


def write_notebook(path, *sources):
    nbformat.write(new_notebook(cells=list(map(new_code_cell, sources)), metadata=METADATA), path)


@contextmanager
def serve(folder, command=JUPYTER_LAB):
    """Run `command` in `folder`, with settings of its own, and yield what its server says of itself."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        home = Path(scratch)
        (home / "jupyter_lab_config.json").write_text(json.dumps(CONFIG))
        for name, settings in SETTINGS.items():
            path = home / "lab/user-settings/@jupyterlab" / f"{name}.jupyterlab-settings"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(settings))
        places = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
        env = (
            os.environ
            | dict.fromkeys(places, scratch)
            | {"PYTHONPATH": f"{ROOT}{os.pathsep}{ROOT / 'course'}"}
        )
        with open(home / "log", "w") as log:
            process = subprocess.Popen(
                command, cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        try:
            yield _wait_for_server(process, home)
        finally:
            process.terminate()
            process.wait(PATIENCE_S)


def _wait_for_server(process, home):
    deadline = time.monotonic() + PATIENCE_S
    while process.poll() is None and time.monotonic() < deadline:
        # It describes itself a moment before it listens.
        with suppress(StopIteration, ValueError, OSError):
            server = json.loads(next(home.glob("jpserver-*.json")).read_text())
            socket.create_connection((server["hostname"], server["port"]), timeout=5).close()
            return server
        time.sleep(0.2)
    raise RuntimeError(f"JupyterLab did not start:\n{(home / 'log').read_text()}")


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=CHROMIUM) as browser:
        yield browser


class Notebook:
    """One notebook, open in a laptop-sized window, with its kernel ready."""

    def __init__(self, browser, server, name, *, dark=False):
        self.page = browser.new_page(viewport=LAPTOP, color_scheme="dark" if dark else "light")
        self.page.set_default_timeout(PATIENCE_S * 1000)
        self.page.goto(f"{server['url']}lab/tree/{name}?reset&token={server['token']}")
        self.page.wait_for_function(
            """name => {
                const panel = window.jupyterapp?.shell.currentWidget;
                const kernel = panel?.sessionContext?.session?.kernel;
                return panel?.context?.path === name && kernel?.status === "idle";
            }""",
            arg=name,
        )
        self.page.locator("#jupyterlab-splash").wait_for(state="detached")
        self.session = self.page.evaluate_handle("jupyterapp.shell.currentWidget.sessionContext")
        self.panel = self.page.locator(".jp-NotebookPanel:visible")

    def run_all(self):
        self.page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells').then(() => {})")
        self.page.wait_for_function(
            """() => ![...document.querySelectorAll(".jp-OutputArea-output")]
                .some(output => output.textContent.startsWith("Loading widget"))"""
        )

    def save(self):
        self.page.evaluate("jupyterapp.shell.currentWidget.context.save()")

    def cell(self, text):
        """The first code cell that holds `text`."""
        source = self.page.locator(".jp-InputArea-editor", has_text=text)
        return self.panel.locator(".jp-CodeCell", has=source).first

    def close(self):
        self.session.evaluate("session => session.shutdown()")
        self.page.close()
