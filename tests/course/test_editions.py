"""Upgrades and languages, on a course of two lessons."""

import json
from pathlib import Path

import nbformat
import pytest

from vtcourse import catalog, folder, progress
from vtlib.messages import catalogues


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".ipynb":
        text = json.dumps(
            nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell(text)]), ensure_ascii=False
        )
    path.write_text(text, encoding="utf-8")


def read(name):
    return Path("mine", name).read_text(encoding="utf-8")


@pytest.fixture(autouse=True)
def shipped(tmp_path, monkeypatch):
    root = tmp_path / "shipped"
    for name, path in {"ROOT": root, "NOTEBOOKS": root / "notebooks", "COURSE": root / "course"}.items():
        monkeypatch.setattr(catalog, name, path)
    monkeypatch.setattr(catalogues, "_chosen", None)
    monkeypatch.setattr(catalogues, "_catalogue", lambda code: {"Restored {path}.": "已恢复 {path}。"})
    for name, text in {
        "notebooks/00-a.ipynb": "first",
        "notebooks/01-b.ipynb": "second",
        "notebooks/zh/00-a.ipynb": "一 [二](01-b.ipynb) [大纲](../../course/zh/syllabus.md#x)",
        "notebooks/zh/01-b.ipynb": "二",
        "course/syllabus.md": "plan",
        "course/reference/api.md": "names",
        "course/zh/syllabus.md": "[一](../../notebooks/zh/00-a.ipynb) [名](../reference/api.md)",
    }.items():
        write(root / name, text)
    return root


def test_a_chinese_folder_has_working_links_and_remembers_its_language(vtlib_command):
    vtlib_command("init", "mine", "--lang", "zh-CN")
    assert "一 [二](01-b.ipynb) [大纲](course/syllabus.md#x)" in read("00-a.ipynb")
    assert read("course/syllabus.md") == "[一](../00-a.ipynb) [名](reference/api.md)"
    assert not list(Path("mine").rglob("zh"))
    Path("mine/01-b.ipynb").unlink()
    assert "已恢复" in vtlib_command("reset", "1", "mine").out
    assert "二" in read("01-b.ipynb")
    assert catalogues.language() == "en"


def test_changing_the_language_keeps_edits_and_progress(vtlib_command, refusal):
    vtlib_command("init", "mine")
    write(Path("mine/01-b.ipynb"), "my answer")
    Path("mine", progress.FILE_NAME).write_text("kept")
    assert "vtlib reset 01-b.ipynb" in vtlib_command("init", "mine", "--lang", "zh").out
    assert "大纲" in read("00-a.ipynb")
    assert "my answer" in read("01-b.ipynb")
    assert "vtlib reset" not in vtlib_command("init", "mine", "--lang", "en").out
    assert "first" in read("00-a.ipynb")
    assert read(progress.FILE_NAME) == "kept"
    assert "en, zh" in refusal("init", "mine", "--lang", "fr")


def test_an_upgrade_renews_only_what_is_unedited(vtlib_command, refusal, shipped):
    vtlib_command("init", "mine", "--lang", "zh")
    write(Path("mine/01-b.ipynb"), "my answer")
    assert "up to date" in vtlib_command("upgrade", "mine").out
    for name in ("zh/00-a.ipynb", "zh/01-b.ipynb", "02-c.ipynb"):
        write(shipped / "notebooks" / name, "新")
    assert "vtlib reset 01-b.ipynb" in vtlib_command("upgrade", "mine").out
    assert ["新" in read(name) for name in ("00-a.ipynb", "01-b.ipynb", "02-c.ipynb")] == [True, False, True]
    assert "not a folder of lessons" in refusal("upgrade", "elsewhere")


@pytest.mark.parametrize("then", [("init", "mine", "--lang", "en"), ("init", "mine", "--lang", "zh")])
@pytest.mark.parametrize("had", [False, True], ids=["first", "switch"])
def test_a_change_of_language_that_is_cut_short_is_finished_or_undone(vtlib_command, monkeypatch, had, then):
    if had:
        vtlib_command("init", "mine")

    def until_the_second_lesson(write_file):
        def interrupted(path, content):
            if path.name != "00-a.ipynb" and "一" in read("00-a.ipynb"):  # not even the notes are saved
                raise KeyboardInterrupt
            return write_file(path, content)

        return lambda path, content: (interrupted if Path("mine/00-a.ipynb").exists() else write_file)(
            path, content
        )

    with monkeypatch.context() as patch:
        for name in ("create", "replace"):
            patch.setattr(folder, name, until_the_second_lesson(getattr(folder, name)))
        vtlib_command("init", "mine", "--lang", "zh")
    assert "一" in read("00-a.ipynb")
    assert "vtlib reset" not in vtlib_command(*then).out
    first, second = ("first", "second") if then[-1] == "en" else ("一", "二")
    assert first in read("00-a.ipynb")
    assert second in read("01-b.ipynb")


@pytest.mark.parametrize(
    ("metadata", "is_work"),
    [
        ({"tags": ["mine"]}, True),
        ({"slideshow": {"slide_type": "slide"}}, True),
        ({"tags": [], "editable": True, "slideshow": {"slide_type": ""}}, False),
    ],
)
def test_a_cells_tags_are_a_learners_work(vtlib_command, metadata, is_work):
    vtlib_command("init", "mine")
    notebook = json.loads(read("01-b.ipynb"))
    notebook["cells"][0]["metadata"] = metadata
    Path("mine/01-b.ipynb").write_text(json.dumps(notebook))
    assert ("vtlib reset 01-b.ipynb" in vtlib_command("init", "mine", "--lang", "zh").out) == is_work
    assert (json.loads(read("01-b.ipynb")) == notebook) == is_work


@pytest.mark.parametrize("edited", [False, True])
def test_a_page_of_one_edition_goes_with_it_unless_it_is_edited(vtlib_command, shipped, edited):
    write(shipped / "course/zh/README.md", "简介")
    vtlib_command("init", "mine", "--lang", "zh")
    if edited:
        write(Path("mine/course/README.md"), "my notes")
    vtlib_command("init", "mine", "--lang", "en")
    assert Path("mine/course/README.md").exists() == edited
