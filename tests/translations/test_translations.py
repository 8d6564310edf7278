"""The Chinese edition says what the English says. `python -m tests.translations` lists what it lacks."""

import ast
import inspect
import re

import nbformat
import pytest

import vtlib
from tests.notebooks.lessons import CHINESE_LESSONS, in_chinese, lesson
from tests.translations import pages
from tests.translations.catalogues import Catalogue, catalogues, fault_in
from tests.views.sweep import EXPLORERS, misplaced_text
from tests.views.test_every_kind_of_run import RUNS
from tests.views.test_run_figure import drawn
from vtcourse.grading.cpp import bare_code
from vtcourse.lesson_18 import kernels as kernels_shown
from vtlib.messages import catalogues as at_run_time
from vtlib.messages import sentences, tr

CATALOGUES = catalogues()
CHINESE = " ".join(said for it in CATALOGUES if not it.original for said in it.chinese().values())
each_lesson = pytest.mark.parametrize("path", CHINESE_LESSONS, ids=lambda path: path.stem)


@pytest.fixture
def chinese(monkeypatch):
    monkeypatch.setattr(at_run_time, "_chosen", "zh")


def code_cells(path):
    return [it for it in nbformat.read(path, as_version=4).cells if it.cell_type == "code"]


def texts_shown(cell):
    for output in cell.outputs:
        yield output.get("text") or output.data.get("text/plain", "")
        yield output.get("metadata", {}).get("image/png", {}).get("alt", "")


def english_in(texts, code=""):
    """Two plain words in a row, unless the code has them or a translation has chosen to keep them."""
    pairs = (
        it
        for text in texts
        for it in re.findall(r"(?<![\w.-])(?=([A-Za-z][a-z]* [a-z]{2,})(?![\w(.]\w))", text)
    )
    return sorted({it for it in pairs if it not in code and it not in CHINESE})


@pytest.mark.parametrize("catalogue", CATALOGUES, ids=lambda it: it.name)
def test_each_text_has_a_translation_that_fits_it(catalogue):
    assert not catalogue.faults(), f"run python -m tests.translations {catalogue.name}"


def test_no_catalogue_is_left_over():
    folders = {it.path.parent for it in CATALOGUES}
    assert {path for it in folders for path in it.glob("*.po")} <= {it.path for it in CATALOGUES}


@pytest.mark.parametrize(
    "catalogue", [it for it in CATALOGUES if it.original and it.path.exists()], ids=lambda it: it.name
)
def test_each_page_is_built_from_todays_english(catalogue):
    path, built = in_chinese(catalogue.original), catalogue.built()
    if isinstance(built, str):
        assert path.read_text(encoding="utf-8") == built
    else:
        assert [it.source for it in nbformat.read(path, as_version=4).cells] == [
            it.source for it in built.cells
        ]


def test_the_introduction_agrees_with_todays_readme():
    last = pages.INTRODUCTION.read_text(encoding="utf-8").splitlines()[-1]
    assert last == pages.introduction_mark(), "bring course/zh/README.md up to date, and then its last line"


@each_lesson
def test_both_editions_have_the_same_code(path):
    def bare(source):
        if source.startswith("%%"):
            return bare_code(source)
        tree = ast.parse(re.sub(r"(?m)^[%!].*", lambda it: f"magic({it[0]!r})", source))
        for node in ast.walk(tree):
            if isinstance(node, ast.Expr) and isinstance(getattr(node.value, "value", None), str):
                node.value.value = ""
        for text in pages.printed_texts(tree):  # its values stay, in any order
            if isinstance(text, ast.JoinedStr):
                text.values = sorted(
                    (it for it in text.values if isinstance(it, ast.FormattedValue)), key=ast.dump
                )
            else:
                text.value = ""
        return ast.dump(tree), source.count("\n")

    first, *others = (it.source for it in code_cells(path))
    assert pages.SET_LANGUAGE in first
    sources = [first.replace(f"\n\n{pages.SET_LANGUAGE}", ""), *others]
    assert list(map(bare, sources)) == [bare(it.source) for it in code_cells(lesson(path.name[:2]))]


@each_lesson
def test_a_lesson_shows_no_english(path, chinese):
    cells = code_cells(path)
    shown = [text for cell in cells for text in texts_shown(cell)]
    assert not english_in(shown, "\n".join(it.source for it in cells))
    untried = repr(vtlib.Verdict("", "not attempted", ""))
    starters = [it for it in cells if it.source.splitlines()[-1].startswith("vtlib.check(")]
    assert all(untried in "".join(texts_shown(it)) for it in starters), (
        "run python -m tests.notebooks.refresh"
    )


@pytest.mark.parametrize("name", EXPLORERS)
def test_an_explorer_is_chinese_and_readable(name, chinese):
    explorer = EXPLORERS[name]()
    texts = [*explorer.presets, *explorer.actions, *(it.description for it in explorer.controls.values())]
    for preset in explorer.presets:
        explorer.press(preset)
        texts += [explorer.summary, *(it.text for it in explorer.canvas.finished().stamps)]
        assert not misplaced_text(explorer.canvas), preset
    explorer.close()
    assert not english_in(texts, code=inspect.getsource(kernels_shown))


@pytest.mark.parametrize("name", RUNS)
def test_a_run_is_told_in_chinese(name, chinese):
    run = RUNS[name]()
    canvas, alt = drawn(run)
    assert not english_in([repr(run), alt, *(it.text for it in canvas.finished().stamps)])


def test_english_is_told_from_chinese_and_from_code(chinese):
    assert english_in(["竞争：it never ends", "x_local 的 block_len", "asc.add reads"]) == [
        "it never",
        "never ends",
    ]
    assert not english_in([repr(vtlib.tile_vector(258_112))])


@pytest.mark.parametrize(
    ("value", "whole"),
    [("第 3 行", "在第 3 行等待"), ("a.cpp:3", "在 a.cpp:3 等待"), ("输 入（x）", "在输 入（x）等待")],
)
def test_a_value_keeps_the_spaces_beside_it_only_where_it_is_latin(value, whole):
    assert tr("在 {here} 等待", here=value) == whole


def test_a_refilled_explanation_has_no_space_inside_a_word(chinese, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert not re.search("[\u4e00-\u9fff] [\u4e00-\u9fff]", str(vtlib.solution("atomic-sum")))


def test_only_english_sentences_are_spaced():
    assert sentences(["甲。", "", "z 是乙。"]) == "甲。z 是乙。"
    assert sentences(["One µs.", None, "Two."]) == "One µs. Two."


@pytest.mark.parametrize(
    ("said", "fault"),
    [
        ("**{n} 个**块，共 32 B，见 [`a`](b.md)", ""),
        ("{m} 个块，共 32 B，见 [`a`](b.md)", "placeholders"),
        ("{n} 个块，共 64 B，见 [`a`](b.md)", "numbers"),
        ("{n} 个块，共 32 B，见 [`a`](c.md)", "links"),
        ("{n} 个块，共 32 B，见 [`甲`](b.md)", "code"),
        ("**{n} 个块。**共 32 B，见 [`a`](b.md)", "Markdown"),
    ],
)
def test_a_translation_that_strays_is_caught(said, fault):
    assert fault_in("{n} blocks, 32 B: see [`a`](b.md)", said, is_markdown=True).partition(" ")[0] == fault


def test_when_the_english_changes_the_old_chinese_is_kept_but_not_shown(tmp_path, monkeypatch, chinese):
    path, old, new = tmp_path / "zh" / "part.po", "The load waits.", "The load never waits."
    Catalogue(path, {old: ""}).update({old: "搬入要等待。"})
    changed = Catalogue(path, {new: ""})
    assert changed.faults() == {old: "no longer used", new: "untranslated"}
    for _ in range(2):
        changed.update({})
        assert changed.faults() == {new: "its English has changed"}
        assert changed.entries()[new].string == "搬入要等待。"
    monkeypatch.setattr(at_run_time, "_homes", [tmp_path])
    assert at_run_time._catalogue.__wrapped__("zh") == {}
