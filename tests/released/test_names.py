"""`names.txt` has each module of release 0.1.0, and then its public names.

Of the engine's and the figures' inner modules, it has those names that the lessons or the manual used.
"""

import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

import vtlib

RELEASED = [line.split() for line in Path(__file__).with_name("names.txt").read_text().splitlines()]


@pytest.mark.parametrize("line", RELEASED, ids=lambda line: line[0])
def test_a_released_module_has_its_names(line):
    path, *names = line
    module = import_module(path)
    assert [name for name in names if not hasattr(module, name)] == []


def test_importing_the_library_loads_no_course_code():
    code = "import sys, vtlib, vtlib.views, vtlib.tools.cli; sys.exit('vtcourse' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], cwd=Path(vtlib.__file__).parents[1], check=True)


def test_the_library_plans_runs_and_draws_without_the_course(tmp_path):
    shutil.copytree(Path(vtlib.__file__).parent, tmp_path / "vtlib")
    code = """
import sys
sys.path = [it for it in sys.path if not it.endswith("course")]
import vtlib, vtlib.doorway, vtlib.views
from vtlib.kernels.sample import run_sample, sample_data
from vtlib.tools.cli import main
assert vtlib.doorway.course("catalog") is None
x, y, _ = sample_data(3)
assert vtlib.views.show(run_sample(x, y, vtlib.tile_vector(len(x)))[1]).png
sys.exit(main(["plan", "258112"]) or main(["sample", "3"]))
"""
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
