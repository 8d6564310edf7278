"""What must hold for every exercise of the course, whoever adds it."""

import json
import re

import pytest

import vtlib
from tests.course.solving import shown, solve
from vtcourse import catalog, folder
from vtcourse.grading import Predict
from vtcourse.grading.sources import code_cells
from vtcourse.grading.verbs import grade

COLUMNS = 100  # of a cell's output in a window of 1280 px. JupyterLab breaks a longer line anywhere
EXERCISES = catalog.exercises()
each_exercise = pytest.mark.parametrize(
    ("lesson", "exercise"), [pytest.param(n, e, id=f"lesson{n:02}-{e.name}") for n, e in EXERCISES]
)
each_lesson = pytest.mark.parametrize("number", catalog.lessons(), ids="lesson{:02}".format)


def test_names_are_unique():
    names = [exercise.name for _, exercise in EXERCISES]
    assert len(set(names)) == len(names)


@each_exercise
def test_it_is_complete(lesson, exercise):
    assert re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", exercise.name)
    assert len(exercise.hints) >= 2
    assert not isinstance(exercise.hints, str)
    assert exercise.explanation.strip()


@each_exercise
def test_the_solution_passes(lesson, exercise):
    verdict = vtlib.check(exercise.name, exercise.right_answer())
    assert verdict.passed, verdict
    assert max(map(len, repr(verdict).splitlines())) <= COLUMNS


@each_exercise
def test_wrong_answers_fail_for_the_intended_reason(lesson, exercise):
    """One of them may be the broken starter itself. It does not count toward the two."""
    answers = [exercise.wrong_answer(wrong) for wrong in exercise.wrong]
    starter = catalog.starter(lesson, exercise.name)
    assert sum(not starter.is_untouched(answer) for answer in answers) >= 2
    for wrong, answer in zip(exercise.wrong, answers, strict=True):
        verdict = grade(exercise, answer)
        text = " ".join(verdict.message.split())
        assert verdict.status == "failed", (wrong, verdict)
        assert wrong.misconception if isinstance(exercise, Predict) else wrong.says, "give the reason"
        assert wrong.says in text, (wrong, verdict)
        assert " ".join(wrong.misconception.split()) in text, (wrong, verdict)


@each_exercise
def test_the_starter_is_not_attempted(lesson, exercise):
    """This reads the stored output, which `pytest --nbval` holds equal to that of a fresh run."""
    starter = catalog.starter(lesson, exercise.name)
    assert starter, f'no cell of lesson {lesson} ends in vtlib.check("{exercise.name}", answer)'
    assert starter.answer_names, "give the answer a name in the starter"
    cells = json.loads(catalog.lessons()[lesson].read_text(encoding="utf-8"))["cells"]
    (cell,) = (cell for cell in cells if "".join(cell["source"]) == starter.cell)
    assert f"{exercise.name}: not attempted" in shown(cell)
    (call,) = re.findall(r".*vtlib\.hint\(.*?\)\.", shown(cell))
    assert len(call) <= COLUMNS


@each_lesson
def test_a_lesson_has_exercises_and_gives_nothing_away(number):
    assert sum(lesson == number for lesson, _ in EXERCISES) >= (2 if number else 1)
    for cell in code_cells(catalog.lessons()[number]):
        assert not re.search(r"^[^#\n]*vtlib\.(hint|solution)\(", cell, re.MULTILINE)


@each_lesson
def test_solutions_pass_in_place_of_their_starters(number, tmp_path):
    folder.populate(tmp_path)
    # nbval runs the cells that only open an explorer, and no answer reaches them.
    for name, verdict in solve(number, tmp_path, explorers=False).items():
        assert f"{name}: passed" in verdict
