"""`vtlib doctor`: checks a seat, and says how to mend it."""

import importlib
import subprocess
import sys
import tempfile
from argparse import Namespace
from collections.abc import Callable
from importlib import metadata
from pathlib import Path

from vtcourse import catalog, folder
from vtlib.tools.cli.arguments import Commands, command

_PIP = f'"{sys.executable}" -m pip install'
_REINSTALL = f"in vtlib's checkout, run: {_PIP} --force-reinstall ."
_KERNEL_SECONDS = 60


class _FaultError(Exception):
    """What is wrong, and how to mend it."""


def add_commands(commands: Commands) -> None:
    command(commands, doctor)


def doctor(options: Namespace) -> int:
    """Check that this machine can run the lessons, and say how to mend what cannot."""
    checks: dict[str, Callable[[], str]] = {
        "versions": _versions,
        "kernel": _kernel,
        "widgets": _widgets,
        "emulator": _emulator,
        "lessons": _lessons,
        "folder": _folder,
    }
    faults = 0
    for name, check in checks.items():
        try:
            print(f"ok    {name:<9} {check()}", flush=True)
        except Exception as error:
            fault, mend = error.args if isinstance(error, _FaultError) else (repr(error), _REINSTALL)
            print(f"FAIL  {name:<9} {fault}\n      to mend:  {mend}", flush=True)
            faults += 1
    print(
        f"{faults} of {len(checks)} checks failed." if faults else "This seat is ready. Start with: vtlib lab"
    )
    return 1 if faults else 0


def installed(package: str) -> str | None:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None


def _versions() -> str:
    from packaging.requirements import Requirement

    needs = [need for need in map(Requirement, metadata.requires("vtlib") or []) if need.marker is None]
    found = {need: installed(need.name) for need in needs}
    bad = [need for need, version in found.items() if not need.specifier.contains(version or "0", True)]
    if bad:
        fault = "; ".join(f"{need.name} is {found[need] or 'missing'}, not {need.specifier}" for need in bad)
        raise _FaultError(fault, " ".join([_PIP, *(f'"{need}"' for need in bad)]))
    return ", ".join([f"Python {sys.version.split()[0]}", *(f"{need.name} {found[need]}" for need in needs)])


def _kernel() -> str:
    """Start the kernel that a lesson would get: one registered by another Python can shadow ours."""
    from jupyter_client.manager import start_new_kernel

    mend = f'"{sys.executable}" -m ipykernel install --sys-prefix'
    try:
        manager, client = start_new_kernel(_KERNEL_SECONDS, "python3", stderr=subprocess.DEVNULL)
    except Exception as error:
        raise _FaultError(f"the python3 kernel does not start: {error}", mend) from error
    try:
        code = "import vtlib; from vtlib.views import show; show(vtlib.tile_vector(100))"
        reply = client.execute_interactive(code, timeout=_KERNEL_SECONDS, output_hook=lambda _: None)[
            "content"
        ]
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    if reply["status"] != "ok":
        raise _FaultError(f"the python3 kernel cannot use vtlib: {reply.get('evalue')}", mend)
    return "it starts, imports vtlib and draws a figure"


def _widgets() -> str:
    from jupyter_core.paths import jupyter_path

    extension = "@jupyter-widgets/jupyterlab-manager"
    if not any(Path(place, extension, "package.json").exists() for place in jupyter_path("labextensions")):
        raise _FaultError(
            "JupyterLab lacks its widget extension", f"{_PIP} --force-reinstall jupyterlab_widgets"
        )
    settings = importlib.import_module("jupyterlab_server.config").get_static_page_config(level="all")
    if any(
        name.startswith(extension) and off for name, off in settings.get("disabledExtensions", {}).items()
    ):
        mend = f'"{sys.executable}" -m jupyter labextension enable {extension}'
        raise _FaultError("JupyterLab's widget extension is disabled", mend)
    return "JupyterLab has its widget extension"


def _emulator() -> str:
    from vtlib.kernels.sample import run_sample, sample_data
    from vtlib.tiling.vector import tile_vector

    x, y, golden = sample_data(3)
    z, run = run_sample(x, y, tile_vector(len(x)))
    if not run.ok or z.tobytes() != golden.tobytes():
        raise _FaultError("scenario 3 gives a wrong result", _REINSTALL)
    return "scenario 3 runs, and is bit-exact"


def _lessons() -> str:
    if not catalog.lessons():
        raise _FaultError(f"there are no lessons in {catalog.NOTEBOOKS}", _REINSTALL)
    return f"{len(catalog.lessons())} lessons, {len(catalog.exercises())} exercises"


def _folder() -> str:
    place = folder.default().resolve()
    try:
        tempfile.TemporaryFile(dir=place if place.is_dir() else place.parent).close()
    except OSError as error:
        raise _FaultError(f"{place} cannot be written", "name a folder of your own: vtlib lab DIR") from error
    return f"{place} can be written"
