import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from vtcourse import catalog, progress
from vtcourse.progress import FILE_NAME, Record


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_pass_is_kept(tmp_path):
    for passed in (False, True, False):
        progress.record("one", passed)
    assert progress.read(tmp_path) == {"one": Record(passed=True, failures=2)}
    assert json.loads(Path(FILE_NAME).read_text())["version"] == 1


@pytest.mark.parametrize(
    ("content", "label"),
    [
        (b"", "damaged"),
        (b"\xff\x00{", "damaged"),
        (b"[]", "damaged"),
        (b'{"version": "1"}', "damaged"),
        (b'{"version": 1, "exercises": {"one": {"passed": "yes"}}}', "damaged"),
        (b'{"version": 2}', "newer"),
    ],
)
def test_an_unreadable_file_is_set_aside(tmp_path, capsys, content, label):
    for _ in range(2):
        Path(FILE_NAME).write_bytes(content)
        progress.record("one", True)
    assert [path.read_bytes() for path in tmp_path.glob(f"*.{label}-*")] == [content, content]
    assert f"{label}-2.json" in capsys.readouterr().err
    assert progress.read(tmp_path) == {"one": Record(passed=True)}


def test_a_failed_write_leaves_the_old_file_and_raises_nothing(tmp_path, capsys, monkeypatch):
    progress.record("one", True)

    def refuse(_):
        raise OSError("Read-only file system")

    monkeypatch.setattr(os, "fsync", refuse)
    progress.record("two", True)
    assert "could not be saved" in capsys.readouterr().err
    assert list(progress.read(tmp_path)) == ["one"]
    assert not list(tmp_path.glob("*.tmp"))


def test_notebooks_side_by_side_lose_nothing(tmp_path):
    code = "from vtcourse import progress; input()\nfor _ in range(40): progress.record('one', False)"
    environment = os.environ | {"PYTHONPATH": str(Path(progress.__file__).parents[2])}
    writers = [
        subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE, env=environment) for _ in "abc"
    ]
    for writer in writers:
        writer.stdin.write(b"\n")
        writer.stdin.close()
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    assert progress.read(tmp_path)["one"].failures == 120


def test_a_checkout_keeps_no_progress_but_a_learners_folder_in_it_does(tmp_path, monkeypatch):
    for place in ("vtlib", "course", "notebooks", "mine/course", "mine/scratch"):
        Path(place).mkdir(parents=True)
    for place in ("notebooks", "mine"):
        Path(place, next(iter(catalog.lessons().values())).name).touch()
    for place in (".", "notebooks", "mine/scratch"):
        monkeypatch.chdir(tmp_path / place)
        progress.record("one", True)
    assert list(tmp_path.rglob(FILE_NAME)) == [tmp_path / "mine" / FILE_NAME]
