"""Lesson 19's Sinh, as a folder of the learner's own and as the text of cells."""

from pathlib import Path
from typing import Any

from vtcourse.grading import Edit
from vtcourse.grading.cpp import cell, loaded
from vtcourse.lesson_19 import projects as lesson_19

SINH_KERNEL = cell(lesson_19.__file__, "sinh_tiling.h") + cell(lesson_19.__file__, "sinh_custom.cpp")
SINH_HOST = cell(lesson_19.__file__, "sinh_host.cpp", "TileSinh")
QUICK_HOST = cell(__file__, "quick_host.cpp", "TileQuickly")

_REFERENCE = """\
import numpy as np

values = (-11.7, 11.7)


def reference(x):
    return np.sinh(x)
"""
_TEST = """\
from pathlib import Path

from reference import reference, values

import vtlib


def test_sinh():
    report = vtlib.examine(vtlib.ascendc(Path(__file__).parent), reference, values=values)
    assert report.ok, report
"""


def sinh_folder(folder: str | Path) -> Path:
    """Write the project's files. One that is already there is the learner's, and stays as it is."""

    def text(beside: str, name: str) -> str:
        return Path(beside).with_name(name).read_text(encoding="utf-8")

    tiling = text(lesson_19.__file__, "sinh_host.cpp").replace(
        '"sinh_tiling.h"', '"../op_kernel/sinh_tiling.h"'
    )
    files = {
        "op_host/sinh_custom.cpp": f"{tiling}\n{text(__file__, 'sinh_def.cpp')}",
        "op_kernel/sinh_custom.cpp": text(lesson_19.__file__, "sinh_custom.cpp"),
        "op_kernel/sinh_tiling.h": text(lesson_19.__file__, "sinh_tiling.h"),
        "reference.py": _REFERENCE,
        "test_sinh.py": _TEST,
    }
    for name, content in files.items():
        path = Path(folder, name)
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content, encoding="utf-8")
    return Path(folder)


OFF_BY_ONE = Edit("length <= tile", "length < tile")


def quick_sinh() -> Any:
    """Sinh under a tiling function that is wrong at one length."""
    return loaded(SINH_KERNEL + OFF_BY_ONE.apply(QUICK_HOST))
