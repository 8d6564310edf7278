"""`vtlib doctor`: checks a seat, and says how to mend it."""

import importlib
import os
import shlex
import subprocess
import sys
import tempfile
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from importlib import metadata
from pathlib import Path
from types import ModuleType

from vtlib import doorway
from vtlib.cpp import NoCompilerError, ascendc
from vtlib.cpp.compiler import compiler
from vtlib.messages import tr
from vtlib.tools.cli.arguments import Commands, command

_PIP = f'"{sys.executable}" -m pip install'
_KERNEL_SECONDS = 60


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
    }
    if (catalog := doorway.course("catalog")) and (folder := doorway.course("folder")):
        checks |= {"lessons": partial(_lessons, catalog), "folder": partial(_folder, folder)}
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
        print(tr("This seat is ready. Start with: vtlib lab") if catalog else tr("This seat is ready."))
    return 1 if faults else 0


def installed(package: str) -> str | None:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None


def _reinstall() -> str:
    return tr("in vtlib's checkout, run: {command}", command=f"{_PIP} --force-reinstall .")


def _versions() -> str:
    from packaging.requirements import Requirement

    needs = [need for need in map(Requirement, metadata.requires("vtlib") or []) if need.marker is None]
    found = {need: installed(need.name) for need in needs}
    bad = [need for need, version in found.items() if not need.specifier.contains(version or "0", True)]
    if bad:
        faults = [
            tr("{name} is {version}, not {wanted}", name=it.name, version=found[it], wanted=it.specifier)
            if found[it]
            else tr("{name} is missing, not {wanted}", name=it.name, wanted=it.specifier)
            for it in bad
        ]
        raise _FaultError("; ".join(faults), " ".join([_PIP, *(f'"{need}"' for need in bad)]))
    return ", ".join([f"Python {sys.version.split()[0]}", *(f"{need.name} {found[need]}" for need in needs)])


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


def _font() -> str:
    from vtlib.views.lettering import cjk_font

    if not (font := cjk_font()):
        raise _LackError(
            tr(
                "no font has Chinese, which only figures in Chinese need. To get one on Debian or Ubuntu, run: "
                "sudo apt install fonts-noto-cjk. Elsewhere, install Noto Sans CJK"
            )
        )
    return tr("{font} has Chinese", font=Path(font).name)


def _lessons(catalog: ModuleType) -> str:
    if not catalog.lessons():
        raise _FaultError(tr("there are no lessons in {folder}", folder=catalog.NOTEBOOKS), _reinstall())
    return tr(
        "{lessons} lessons, {exercises} exercises",
        lessons=len(catalog.lessons()),
        exercises=len(catalog.exercises()),
    )


def _folder(folder: ModuleType) -> str:
    place = folder.default().resolve()
    try:
        tempfile.TemporaryFile(dir=place if place.is_dir() else place.parent).close()
    except OSError as error:
        mend = tr("name a folder of your own: vtlib lab DIR")
        raise _FaultError(tr("{folder} cannot be written", folder=place), mend) from error
    return tr("{folder} can be written", folder=place)
