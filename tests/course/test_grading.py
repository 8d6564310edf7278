import itertools
import json
import math
import os
import sys
import threading
import time
from dataclasses import replace

import numpy as np
import pytest

from vtcourse.grading import Design, Edit, Function, Predict, Wrong
from vtcourse.grading.starters import find_starter
from vtcourse.grading.verbs import grade
from vtlib import asc
from vtlib.tools.sources import run_source

STEP = 1


def blocks(value, multiple):
    return (value + multiple - STEP) // multiple


def round_up(value, multiple):
    return blocks(value, multiple) * multiple


def doubled(values):
    return [(value, 2 * value) for value in values]


def sixteen():
    return 16


TEXT = {"name": "trial", "explanation": "Because.", "hints": ["One.", "Two."]}
ROUND = Function(
    **TEXT,
    solution=round_up,
    cases=[(value, multiple) for value in (100, 33, 32, 1, 0) for multiple in (32, 3)],
    wrong=[Wrong(Edit(" - STEP", ""), "expected", "An exact fit needs no more.")],
    seconds=0.2,
)
DOUBLE = Function(**TEXT, solution=doubled, cases=[([1, 2],), ([],)], wrong=[])


def test_a_failure_shows_the_smallest_case():
    message = grade(ROUND, lambda v, m: v // m * m).message
    assert "value=1, multiple=3\n  expected  3\n  actual    0" in message
    assert "likely" not in message


def test_a_misconception_is_named_however_it_is_written_and_only_then():
    assert "An exact fit" in grade(ROUND, lambda v, m: v + m - v % m).message
    assert "An exact fit" not in grade(ROUND, lambda v, m: m).message  # alike on the first case alone


@pytest.mark.parametrize(
    "answer",
    [
        lambda values: tuple([v, v + v] for v in values),
        lambda values: ((np.int64(v), 2 * v) for v in values),
        lambda values: np.array([[v, 2 * v] for v in values]),
    ],
)
def test_the_container_does_not_matter(answer):
    assert grade(DOUBLE, answer).passed


def spins(value, multiple):
    while True:
        print("again")


def swallows(value, multiple):
    while True:
        try:
            time.sleep(0.001)
        except BaseException:
            print("carry on")


class EqualToAll:
    def __eq__(self, other):
        return True


@pytest.mark.parametrize(
    ("answer", "says"),
    [
        (lambda v, m: 1 // 0, "raised ZeroDivisionError"),
        (lambda v: v, "raised TypeError"),
        (lambda v, m: sys.exit(3), "tried to exit"),
        (lambda v, m: exit(), "tried to exit"),
        (lambda v, m: os._exit(1), "tried to exit"),
        (lambda v, m: input(), "not from input()"),
        (spins, "did not finish"),
        (swallows, "did not finish"),
        (lambda v, m: time.sleep(2), "did not finish"),
        (lambda v, m: itertools.count(), "should be an int"),
        (lambda v, m: float(round_up(v, m)), "should be an int, not a float"),
        (lambda v, m: print(v), "is a `return` missing?"),
        (lambda v, m: None, "Wrong type"),
        (lambda v, m: EqualToAll(), "Wrong type"),
        (32, "takes a function"),
    ],
)
def test_bad_answers_get_a_verdict(answer, says):
    stdout = sys.stdout
    verdict = grade(ROUND, answer)
    assert verdict.status == "failed"
    assert says in verdict.message
    assert len(verdict.message) < 2500
    assert sys.stdout is stdout
    assert grade(ROUND, round_up).passed


@pytest.mark.parametrize("answer", [spins, swallows])
def test_an_endless_loop_is_really_stopped(answer):
    before = set(threading.enumerate())
    grade(ROUND, answer)
    assert set(threading.enumerate()) <= before


def test_changed_inputs_fail_and_do_not_spoil_the_cases():
    assert "changed its input `values`" in grade(DOUBLE, lambda v: (doubled(v), v.clear())[0]).message
    assert grade(DOUBLE, doubled).passed


def test_the_solution_stands_alone_under_the_starters_name():
    source = ROUND.source(["mine"])
    assert "import" not in source
    assert grade(ROUND, run_source(source, "pasted")["mine"]).passed


def test_huge_cases_catch_floats_and_excuse_counting():
    exercise = replace(ROUND, huge_cases=[(2**53 + 1, 2)])
    assert str(2**53 + 1) in grade(exercise, lambda v, m: math.ceil(v / m) * m).message
    assert grade(exercise, lambda v, m: next(n for n in itertools.count(0, m) if n >= v)).passed


def test_predictions():
    number = Predict(**TEXT, solution=16, wrong=[Wrong(32, misconception="Bytes.")])
    assert all(grade(number, answer).passed for answer in (16, 16.0, np.uint8(16)))
    assert not any(
        grade(number, answer).passed for answer in ("16", [16], True, np.nan, 10**400, EqualToAll())
    )
    assert "too high.\nA likely cause: Bytes." in grade(number, 32).message
    assert "16" not in grade(number, 15).message
    assert grade(number, ...).status == "not attempted"
    flags = Predict(**TEXT, solution={"V_MTE2", "MTE3_V"}, wrong=[])
    assert grade(flags, ["mte3_v", asc.HardEvent.V_MTE2]).passed
    assert grade(flags, ["HardEvent.MTE3_V", "AscendC::HardEvent::V_MTE2"]).passed
    assert not grade(flags, "MTE3_V").passed
    pipe = Predict(**TEXT, solution="MTE2", wrong=[])
    assert all(grade(pipe, it).passed for it in (asc.PipeID.PIPE_MTE2, "PIPE_MTE2", "asc.PipeID.PIPE_MTE2"))
    assert not grade(pipe, asc.PipeID.PIPE_MTE3).passed
    assert "part 2 of 2" in grade(Predict(**TEXT, solution=(0, 64), wrong=[]), [0, 32]).message


def test_a_design_is_judged():
    design = Design(**TEXT, solution=sixteen, judge=lambda n: "Unaligned." if n % 16 else None, wrong=[])
    assert grade(design, 32).passed
    assert "Unaligned." in grade(design, 8).message
    assert "Wrong type" in grade(design, [8]).message


STARTER = """\
EXTRA = 1
def helper(v, m):
    return np.floor_divide(v, m) + EXTRA
def mine(v, m):
    return helper(v, m) * m
vtlib.check("trial", mine)"""


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        ("", "", "not attempted"),
        ("def mine(v, m):", "\n\ndef mine(v, m):  # later\n", "not attempted"),
        ("return helper(v, m) * m", "...", "not attempted"),
        ("helper(v, m) * m", "None", "failed"),
        ("EXTRA = 1", "EXTRA = 2", "failed"),
        ("+ EXTRA", "- EXTRA", "failed"),
        ("* m", "+ m", "failed"),
        ("floor_divide(v, m)", "floor_divide(v - 1, m)", "passed"),
    ],
)
def test_only_an_untouched_starter_is_not_attempted(tmp_path, old, new, status):
    notebook = tmp_path / "lesson.ipynb"
    notebook.write_text(json.dumps({"cells": [{"cell_type": "code", "source": STARTER}]}))
    script = "import numpy as np\n" + STARTER.replace(old, new).rpartition("\n")[0]
    answer = run_source(script, "script")["mine"]
    assert grade(ROUND, answer, find_starter(notebook, "trial")).status == status
