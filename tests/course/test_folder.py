import json
import re
import shutil
from pathlib import Path

import pytest

import vtlib
from vtcourse import catalog, my_progress, progress

FOLDER = Path("我的 lessons")


@pytest.fixture
def first(vtlib_command):
    assert vtlib_command("init", FOLDER).status == 0
    return FOLDER / catalog.lessons()[0].name


def markdown_of(path):
    text = path.read_text(encoding="utf-8")
    if path.suffix == ".ipynb":
        text = "\n".join(
            "".join(c["source"]) for c in json.loads(text)["cells"] if c["cell_type"] == "markdown"
        )
    return re.sub(r"```.*?```|`[^`\n]*`", "", text, flags=re.DOTALL)


def test_init_copies_lessons_and_pages_but_no_solutions(first):
    assert sorted(p.name for p in FOLDER.glob("*.ipynb")) == [p.name for p in catalog.lessons().values()]
    assert (FOLDER / "course/reference/cli.md").is_file()
    assert not list(FOLDER.rglob("*.py"))


def test_every_link_resolves_inside_the_copy(first):
    links = [
        (path, target)
        for path in [*FOLDER.rglob("*.ipynb"), *FOLDER.rglob("*.md")]
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", markdown_of(path))
    ]
    assert links
    for path, target in links:
        found = (path.parent / target).resolve()
        assert found.exists(), (path, target)
        assert found.is_relative_to(FOLDER.resolve()), (path, target)


def test_init_fills_gaps_and_overwrites_nothing(first, vtlib_command):
    first.write_text("mine")
    (FOLDER / "course/reference/cli.md").unlink()
    assert "Copied 1 file " in vtlib_command("init", FOLDER).out
    assert first.read_text() == "mine"


def test_reset_keeps_every_copy(first, vtlib_command, monkeypatch):
    fresh = first.read_bytes()
    for text, spelling in [("one", ["0", FOLDER]), ("two", [first]), ("three", ["start-here", FOLDER])]:
        first.write_text(text)
        assert vtlib_command("reset", *spelling).status == 0
        assert first.read_bytes() == fresh
    assert [path.read_text() for path in sorted(FOLDER.glob("*.mine-*"))] == ["one", "two", "three"]
    monkeypatch.chdir(FOLDER)
    assert "kept" not in vtlib_command("reset", "00").out


def test_bad_input(first, refusal):
    assert "00-start-here" in refusal("reset", "99", FOLDER)
    assert "not a folder of lessons" in refusal("reset", "0", "elsewhere")
    assert "not a folder of lessons" in refusal("reset", "0", catalog.NOTEBOOKS)
    assert "is a file" in refusal("init", first)
    assert "originals" in refusal("init", catalog.NOTEBOOKS)
    assert "port" in refusal("lab", "--port", "70000")
    assert "does not exist" in refusal("progress", "nowhere")
    assert "invalid choice" in refusal("lesson")


def test_lab_opens_the_first_lesson_and_leaves_the_token_alone(vtlib_command, monkeypatch, tmp_path):
    started = []
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr("jupyterlab.labapp.main", started.extend)
    vtlib_command("lab", "--no-browser", "--port", "8899")
    assert Path.cwd() == tmp_path / "vtlib-lessons"
    assert shutil.which("jupyter-lab")
    assert {"--LabApp.default_url=/lab/tree/00-start-here.ipynb", "--no-browser", "--port=8899"} <= set(
        started
    )
    assert not re.search(r"\.(token|ip)=|--ip", " ".join(started))


def test_progress_of_a_learner_and_of_a_class(vtlib_command, monkeypatch, tmp_path):
    (_, one), (_, two) = catalog.exercises()[:2]
    for learner, answer in [("ann", two.right_answer()), ("bo", "no"), ("cy", "no")]:
        vtlib_command("init", tmp_path / "class" / learner)
        monkeypatch.chdir(tmp_path / "class" / learner)
        vtlib.check(one.name, one.right_answer())
        vtlib.check(two.name, answer)
    report = vtlib_command("progress").out
    assert f"1 of {len(catalog.exercises())} exercises passed" in report
    assert f"Next: {two.name}" in report

    monkeypatch.chdir(tmp_path / "class")
    Path("di").mkdir()
    Path("di", progress.FILE_NAME).write_text("{")
    for arguments in (["ann", "bo", "cy", "di"], ["."], ["*"]):
        report = vtlib_command("progress", *arguments).out
        assert "is damaged" in report
        assert re.search(rf"who is stuck\n{two.name} +\d+ +2 +1 +0  bo, cy\n{one.name}", report)
    assert Path("di", progress.FILE_NAME).read_text() == "{"


def test_a_class_includes_nested_folders_and_those_who_have_not_started(vtlib_command, monkeypatch, tmp_path):
    for learner in ("monday/ann/lessons", "bo"):
        vtlib_command("init", tmp_path / "class" / learner)
    (tmp_path / "class/cy").mkdir()
    monkeypatch.chdir(tmp_path / "class/monday/ann/lessons")
    vtlib.check("first-check", "no")
    assert "failed: first-check (1x)" in repr(my_progress())
    monkeypatch.chdir(tmp_path / "class")
    report = vtlib_command("progress", ".").out
    assert report.startswith("3 learners")
    assert re.search(r"first-check +0 +1 +0 +2  monday.ann.lessons", report)
    assert "2 have not started: bo, cy" in report
