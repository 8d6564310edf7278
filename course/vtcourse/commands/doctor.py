"""`vtlib doctor`: checks a seat, and says how to mend it."""

import importlib
import os
import platform
import shlex
import subprocess
import sys
import tempfile
from argparse import Namespace
from collections.abc import Callable
from importlib import metadata
from pathlib import Path

from vtcourse import catalog, folder
from vtlib.cpp import NoCompilerError, ascendc
from vtlib.cpp.compiler import compiler
from vtlib.messages import tr
from vtlib.tools.cli.arguments import Commands, command

_PIP = f'"{sys.executable}" -m pip install'
_KERNEL_SECONDS = 60
_PACKAGES = ("vtlib", "numpy", "matplotlib", "resvg_py", "jupyterlab", "ipykernel", "ipywidgets", "anywidget")


class _FaultError(Exception):
    """What is wrong, and how to mend it."""


class _LackError(Exception):
    """What only some learners need, and how to get it."""


def add_commands(commands: Commands) -> None:
    command(commands, doctor)


def doctor(options: Namespace) -> int:
    """Check that this machine can run the lessons, and say how to mend what cannot."""
    checks: dict[str, Callable[[], str]] = {
        "versions": _versions,
        "kernel": _kernel,
        "widgets": _widgets,
        "emulator": _emulator,
        "compiler": _compiler,
        "font": _font,
        "lessons": _lessons,
        "folder": _folder,
    }
    faults = 0
    for name, check in checks.items():
        try:
            print(f"ok    {name:<9} {check()}", flush=True)
        except (_LackError, NoCompilerError) as lack:
            print(f"note  {name:<9} {lack}", flush=True)
        except Exception as error:
            fault, mend = error.args if isinstance(error, _FaultError) else (repr(error), _reinstall())
            print(f"FAIL  {name:<9} {fault}\n      {tr('to mend:  {mend}', mend=mend)}", flush=True)
            faults += 1
    if faults:
        print(tr("{faults} of {checks} checks failed.", faults=faults, checks=len(checks)))
    else:
        print(tr("This seat is ready. Start with: vtlib lab"))
    return 1 if faults else 0


def _reinstall() -> str:
    return tr("in vtlib's checkout, run: {command}", command=f"{_PIP} --force-reinstall .")


def _versions() -> str:
    """They are for a report of a fault. Whether they suit each other is for `pip check` to say."""
    found = (f"{package} {metadata.version(package)}" for package in _PACKAGES)
    return ", ".join([f"Python {platform.python_version()}", *found])


def _kernel() -> str:
    """Start the kernel that a lesson would get: one registered by another Python can shadow ours."""
    from jupyter_client.manager import start_new_kernel

    mend = f'"{sys.executable}" -m ipykernel install --sys-prefix'
    try:
        manager, client = start_new_kernel(_KERNEL_SECONDS, "python3", stderr=subprocess.DEVNULL)
    except Exception as error:
        raise _FaultError(tr("the python3 kernel does not start: {error}", error=error), mend) from error
    try:
        code = "import vtlib; from vtlib.views import show; show(vtlib.tile_vector(100))"
        reply = client.execute_interactive(code, timeout=_KERNEL_SECONDS, output_hook=lambda _: None)[
            "content"
        ]
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    if reply["status"] != "ok":
        raise _FaultError(tr("the python3 kernel cannot use vtlib: {error}", error=reply.get("evalue")), mend)
    return tr("it starts, imports vtlib and draws a figure")


def _widgets() -> str:
    from jupyter_core.paths import jupyter_path

    extension = "@jupyter-widgets/jupyterlab-manager"
    if not any(Path(place, extension, "package.json").exists() for place in jupyter_path("labextensions")):
        mend = f"{_PIP} --force-reinstall jupyterlab_widgets"
        raise _FaultError(tr("JupyterLab lacks its widget extension"), mend)
    settings = importlib.import_module("jupyterlab_server.config").get_static_page_config(level="all")
    if any(
        name.startswith(extension) and off for name, off in settings.get("disabledExtensions", {}).items()
    ):
        mend = f'"{sys.executable}" -m jupyter labextension enable {extension}'
        raise _FaultError(tr("JupyterLab's widget extension is disabled"), mend)
    return tr("JupyterLab has its widget extension")


def _emulator() -> str:
    from vtlib.kernels.sample import run_sample, sample_data
    from vtlib.tiling.vector import tile_vector

    x, y, golden = sample_data(3)
    z, run = run_sample(x, y, tile_vector(len(x)))
    if not run.ok or z.tobytes() != golden.tobytes():
        raise _FaultError(tr("scenario 3 gives a wrong result"), _reinstall())
    return tr("scenario 3 runs, and is bit-exact")


def _compiler() -> str:
    """This also gets the first build, which is the slow one, out of the way."""
    name = shlex.join(compiler())
    try:
        ascendc("__global__ __aicore__ void nothing() {}", "nothing")[1]()
    except (ValueError, OSError) as error:
        fault = tr("{compiler} cannot build a kernel: {error}", compiler=name, error=error)
        mend = tr("unset CXX, or set it to g++ 9 or clang++ 9 or later")
        raise _FaultError(
            fault, mend if "CXX" in os.environ else tr("set CXX to a newer g++ or clang++")
        ) from error
    return tr("{compiler} builds and runs a C++ kernel", compiler=name)


def draws_chinese() -> bool:
    """With no font for them, all characters come out as the same empty box."""
    from vtlib.views.canvas import Canvas

    canvas = Canvas()
    pictures = set()
    for word in ("输入", "结果"):
        canvas.start(40)
        canvas.text(20, 20, word)
        pictures.add(canvas.png())
    return len(pictures) > 1


def _font() -> str:
    if not draws_chinese():
        raise _LackError(
            tr(
                "no font has Chinese, which only figures in Chinese need. To get one on Debian or Ubuntu, run: "
                "sudo apt install fonts-noto-cjk. Elsewhere, install Noto Sans CJK"
            )
        )
    return tr("figures can be drawn in Chinese")


def _lessons() -> str:
    if not catalog.lessons():
        raise _FaultError(tr("there are no lessons in {folder}", folder=catalog.NOTEBOOKS), _reinstall())
    return tr(
        "{lessons} lessons, {exercises} exercises",
        lessons=len(catalog.lessons()),
        exercises=len(catalog.exercises()),
    )


def _folder() -> str:
    place = folder.default().resolve()
    try:
        tempfile.TemporaryFile(dir=place if place.is_dir() else place.parent).close()
    except OSError as error:
        mend = tr("name a folder of your own: vtlib lab DIR")
        raise _FaultError(tr("{folder} cannot be written", folder=place), mend) from error
    return tr("{folder} can be written", folder=place)
