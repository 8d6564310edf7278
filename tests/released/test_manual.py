"""What the manual of the last release shows keeps working."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import vtlib
from tests.docs.pages import with_fresh_outputs
from tests.released.test_folders import unpack

LEAVES = ("vtlib.cpp", "vtlib.kernels", "vtlib.views", "vtlib.tools", "vtcourse", "matplotlib", "IPython")


def python(code):
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=Path(vtlib.__file__).parents[1], capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode()


@pytest.mark.parametrize("page", ["api", "views", "cpp", "findings"])
def test_the_examples_still_run(tmp_path, page):
    with_fresh_outputs(unpack("with-record", tmp_path) / f"course/reference/{page}.md")


def test_the_launchers_are_where_the_manual_had_them(tmp_path):
    manual = (unpack("with-record", tmp_path) / "course/reference/api.md").read_text(encoding="utf-8")
    rows = re.findall(r"(?m)^\| (`.*`) \| (`run_.*`) \|", manual)
    assert len(rows) == 9
    for modules, launchers in rows:
        names = {}
        for module in re.findall(r"\w+", modules):
            exec(f"from vtlib.kernels.{module} import *", names)
        assert set(re.findall(r"`(\w+)\(", launchers)) <= names.keys()


def test_importing_vtlib_loads_the_core_and_no_leaf():
    loaded = python("import sys, vtlib; print(*sys.modules)").split()
    assert {"vtlib.asc", "vtlib.emulator", "vtlib.hardware", "vtlib.tiling"} <= set(loaded)
    assert [name for name in loaded if name.startswith(LEAVES)] == []


def test_every_public_name_loads_and_no_other():
    assert all(getattr(vtlib, name) for name in vtlib.__all__)
    assert not hasattr(vtlib, "workbook")


def test_the_cell_magic_loads_on_first_use():
    code = """
import sys
from IPython import InteractiveShell
shell = InteractiveShell.instance()
shell.run_cell("import vtlib")
assert "vtlib.cpp" not in sys.modules
shell.run_cell("%%ascendc nothing\\n__global__ __aicore__ void nothing() {}").raise_error()
assert shell.ev("vtlib.emulate(nothing).ok")
"""
    python(code)


def test_the_library_plans_runs_and_draws_without_the_course():
    code = """
import sys
sys.modules["vtcourse"] = None
import vtlib, vtlib.views
from vtlib.kernels.sample import run_sample, sample_data
x, y, _ = sample_data(3)
assert vtlib.views.show(run_sample(x, y, vtlib.tile_vector(len(x)))[1]).png
"""
    python(code)
