import json

import nbformat
import pytest
from nbclient import NotebookClient

from vtcourse import folder, progress
from vtcourse.editions import edition, fingerprint


@pytest.mark.parametrize("number", range(15), ids="lesson{:02}".format)
def test_a_released_lesson_still_runs(old_folder, number):
    (path,) = old_folder.glob(f"{number:02}-*.ipynb")
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": str(old_folder)}}).execute()
    checks = [cell for cell in notebook.cells if cell.cell_type == "code" and "\nvtlib.check(" in cell.source]
    assert checks
    assert all(": not attempted" in str(it.outputs) or ": failed" in str(it.outputs) for it in checks)


def test_a_released_folder_upgrades_and_loses_nothing(old_folder, vtlib_command):
    (run,) = old_folder.glob("01-*")
    notebook = nbformat.read(run, as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell())
    next(it for it in notebook.cells if it.cell_type == "code").execution_count = 7
    nbformat.write(notebook, run)
    page = old_folder / "course/reference/cli.md"
    page.write_text("my notes")
    exercises = {"align-up": {"passed": True, "failures": 2}}
    (old_folder / progress.FILE_NAME).write_text(json.dumps({"version": 1, "exercises": exercises}))

    assert "vtlib upgrade" in vtlib_command("init", old_folder).out
    listed = [line for line in vtlib_command("upgrade", old_folder).out.splitlines() if "vtlib reset" in line]
    assert listed == [f'  vtlib reset course/reference/cli.md "{old_folder}"']
    assert "vtlib upgrade" not in vtlib_command("init", old_folder).out
    assert vtlib_command("reset", "course/reference/cli.md", old_folder).status == 0
    assert page.with_name("cli.mine-1.md").read_text() == "my notes"
    for place, content in edition("en").items():
        assert fingerprint(place, (old_folder / place).read_bytes()) == fingerprint(place, content)
    assert folder.outdated(old_folder) == ([], [])
    assert progress.read(old_folder) == {"align-up": progress.Record(True, 2)}
