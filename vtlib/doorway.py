"""The one way from the library to the course, and from released names to where they now live.

Nothing behind it is imported until it is asked for.
"""

import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

PACKAGES = ("vtlib", "vtcourse")  # code in any other is a learner's, or a third party's

_EXERCISE_PARTS = ("base", "comparing", "functions", "kernels", "launches", "values")
_EXPORT_PARTS = ("finding", "module", "parameters", "pyasc", "subset", "translator")
_EXPLORER_PARTS = ("cube", "export", "operators", "pipes", "tiling")
_FIGURES = {
    "blocks": [1, 3],
    "evidence": [13],
    "fractals": [10],
    "machine": [0],
    "precision": [8],
    "ragged": [8],
    "sync": [5, 6],
    "tuning": [9],
}
_COMMANDS = ("arguments", "doctor", "export", "plan", "sample", "verify")

# A released module, and the modules that now hold its names.
MOVED: dict[str, Sequence[str]] = {
    "vtlib.cli": ["vtlib.tools.cli"],
    **{f"vtlib.cli.{it}": [f"vtlib.tools.cli.{it}"] for it in _COMMANDS},
    **{f"vtlib.cli.{it}": [f"vtcourse.commands.{it}"] for it in ("lessons", "progress")},
    "vtlib.kernels.estimate": ["vtcourse.kernels.estimate"],
    "vtlib.kernels.switches": ["vtcourse.kernels.switches", "vtcourse.lesson_07.kernels"],
    "vtlib.kernels.tuned": [f"vtcourse.kernels.{it}" for it in ("tuned", "tunable", "settings")],
    "vtlib.workbook": ["vtcourse"],
    **{f"vtlib.workbook.{it}": [f"vtcourse.{it}"] for it in ("catalog", "folder", "progress")},
    **{f"vtlib.workbook.{it}": [f"vtlib.tools.{it}"] for it in ("export", "guard", "sources")},
    "vtlib.workbook.verify": ["vtlib.tools.verify", "vtlib.tools.arrays"],
    **{f"vtlib.workbook.export.{it}": [f"vtlib.tools.export.{it}"] for it in _EXPORT_PARTS},
    "vtlib.workbook.exercises": ["vtcourse.grading"],
    **{f"vtlib.workbook.exercises.{it}": [f"vtcourse.grading.{it}"] for it in _EXERCISE_PARTS},
    "vtlib.workbook.grading": ["vtcourse.grading.verbs"],
    "vtlib.workbook.starters": ["vtcourse.grading.starters"],
    "vtlib.views.explore": ["vtcourse.explore"],
    "vtlib.views.explorer": ["vtcourse.explorer"],
    **{f"vtlib.views.explore.{it}": ["vtcourse.explore"] for it in _EXPLORER_PARTS},
    **{
        f"vtlib.views.figures.{name}": [f"vtcourse.lesson_{it:02}.figures" for it in lessons]
        for name, lessons in _FIGURES.items()
    },
}


def lazily(package: str, **homes: str) -> Callable[[str], Any]:
    """A `__getattr__` for a package: it finds the names in `homes`, and the package's moved modules."""

    def find(name: str) -> Any:
        if name in homes:
            return getattr(import_module(homes[name]), name)
        if f"{package}.{name}" in MOVED:
            return import_module(f"{package}.{name}")
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return find


def course(module: str) -> ModuleType | None:
    """A module of the course, or None where the library is installed without it."""
    try:
        return import_module(f"vtcourse.{module}")
    except ModuleNotFoundError as error:
        if error.name not in ("vtcourse", f"vtcourse.{module}"):  # an editable install leaves the folder
            raise
        return None


class _Forwarder(MetaPathFinder, Loader):
    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self, is_package=True) if name in MOVED else None

    def exec_module(self, module: ModuleType) -> None:
        for home in map(import_module, MOVED[module.__name__]):
            names = [it for it in dir(home) if it == "__all__" or not it.startswith("_")]
            vars(module).update({it: getattr(home, it) for it in names if it not in vars(module)})
        vars(module)["__getattr__"] = lazily(module.__name__)


sys.meta_path.append(_Forwarder())
