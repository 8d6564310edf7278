"""Folders of lessons as `vtlib init` made them, less the notebooks' outputs: one for each stored format."""

import json
import re
import tarfile
import tempfile
from pathlib import Path

import nbformat
import pytest

from tests.course.solving import solve
from vtcourse import catalog, folder, progress
from vtcourse.editions import edition, fingerprint

FORMATS = ["without-record", "with-record"]  # commits d36b7f7 and 5576629


def unpack(stored_format, place):
    with tarfile.open(Path(__file__).with_name(f"folder-{stored_format}.tar.xz")) as archive:
        for member in archive:
            path = place / member.name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(archive.extractfile(member).read())
    return place


def lesson_in(place, number):
    (path,) = place.glob(f"{number:02}-*.ipynb")
    return path


def code_of(path):
    return [cell.source for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == "code"]


def assert_solutions_pass(place, number):
    names = re.findall(r'(?m)^vtlib\.check\("([\w-]+)"', "\n".join(code_of(lesson_in(place, number))))
    verdicts = solve(number, place)
    assert names
    for name in names:
        assert f"{name}: passed" in verdicts[name]
        assert progress.read(place)[name].passed


def changed_lessons():
    """Where today's lesson has the same code as the last release's, `tests/course` solves it already."""
    with tempfile.TemporaryDirectory() as scratch:
        released = sorted(unpack("with-record", Path(scratch)).glob("*.ipynb"))
        return [
            int(path.name[:2]) for path in released if code_of(path) != code_of(catalog.NOTEBOOKS / path.name)
        ]


@pytest.mark.parametrize("number", changed_lessons(), ids="lesson{:02}".format)
def test_a_lesson_of_the_last_release_passes_with_real_solutions(tmp_path, number):
    assert_solutions_pass(unpack("with-record", tmp_path), number)


@pytest.mark.parametrize("stored_format", FORMATS)
def test_a_folder_upgrades_and_loses_nothing(tmp_path, vtlib_command, stored_format):
    place = unpack(stored_format, tmp_path / "old")
    run = nbformat.read(lesson_in(place, 1), as_version=4)
    run.cells.append(nbformat.v4.new_code_cell())
    next(cell for cell in run.cells if cell.cell_type == "code").execution_count = 7
    nbformat.write(run, lesson_in(place, 1))
    page = place / "course/reference/cli.md"
    page.write_text("my notes")
    exercises = {"align-up": {"passed": True, "failures": 2}}
    (place / progress.FILE_NAME).write_text(json.dumps({"version": 1, "exercises": exercises}))

    assert "vtlib upgrade" in vtlib_command("init", place).out
    listed = [line for line in vtlib_command("upgrade", place).out.splitlines() if "vtlib reset" in line]
    assert listed == [f'  vtlib reset course/reference/cli.md "{place}"']
    assert "vtlib upgrade" not in vtlib_command("init", place).out
    assert vtlib_command("reset", "course/reference/cli.md", place).status == 0
    assert page.with_name("cli.mine-1.md").read_text() == "my notes"
    for name, content in edition("en").items():
        assert fingerprint(name, (place / name).read_bytes()) == fingerprint(name, content)
    assert folder.outdated(place) == ([], [])
    assert progress.read(place) == {"align-up": progress.Record(True, 2)}
    assert_solutions_pass(place, 3)


def test_an_edited_lesson_14_of_the_first_release_passes_after_the_changelogs_step(tmp_path, vtlib_command):
    place = unpack("without-record", tmp_path / "old")
    changelog = (catalog.COURSE / "changelog.md").read_text(encoding="utf-8")
    steps = re.findall(r"(?m)^\| `(from vtlib.*)` \| `(.*)` \|$", changelog)
    text = lesson_in(place, 14).read_text(encoding="utf-8")
    for old, new in steps:
        text = text.replace(old, new)
    lesson_in(place, 14).write_text(text, encoding="utf-8")
    assert "vtlib reset 14-" in vtlib_command("upgrade", place).out
    assert_solutions_pass(place, 14)
