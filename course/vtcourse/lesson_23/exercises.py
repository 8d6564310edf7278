"""Your own operator."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from vtcourse.grading import Design, Edit, Failure, Wrong
from vtcourse.grading.base import Success
from vtcourse.grading.cpp import CppExercise
from vtcourse.grading.guard import Guard
from vtcourse.grading.words import Line
from vtcourse.lesson_19.exercises import launch_sinh
from vtcourse.lesson_23.kernels import WIDEST, row_sums, sinh_in_half
from vtcourse.lesson_23.projects import OFF_BY_ONE, QUICK_HOST, SINH_KERNEL
from vtlib.examination.examine import examine
from vtlib.messages import Message

_MOST_ROWS = 100_000


@dataclass(frozen=True, kw_only=True)
class ExaminedSinh(CppExercise):
    """A fault that has only been moved passes any fixed cases, so an answer that passes them is examined too."""

    def assess(self, answer: Any, guard: Guard) -> Failure | Success:
        outcome = super().assess(answer, guard)
        if isinstance(outcome, Failure):
            return outcome
        report = examine(answer, np.sinh, dtypes=["float16"], cases=16)
        return Failure([*repr(report.failure).splitlines()], report) if report.failure else outcome


def breaking_shape() -> tuple[int, int]:
    return 1021, 1


def judge_shape(shape: Any) -> Line | None:
    rows, width = shape
    if not (1 <= rows <= _MOST_ROWS and 1 <= width <= WIDEST):
        return Message("Give from 1 to {rows:,} rows, of 1 to {width} floats.", rows=_MOST_ROWS, width=WIDEST)
    report = examine(row_sums, lambda x: x.sum(axis=1), "(m,n)->(m)", shapes=[shape], dtypes=["float32"])
    return Message("row_sums is right for that shape.") if report.ok else None


def telling_values() -> tuple[float, float]:
    return -11.7, 11.7


def judge_values(values: Any) -> Line | None:
    low, high = values
    report = examine(sinh_in_half, np.sinh, shapes=[4096], dtypes=["float16"], values=(low, high))
    return Message("With x from {low} to {high}, it passes.", low=low, high=high) if report.ok else None


EXERCISES = [
    ExaminedSinh(
        name="one-bad-length",
        given=SINH_KERNEL,
        solution=QUICK_HOST,
        launch=launch_sinh,
        cases=[{"shape": (length,), "dtype": "float16"} for length in (1, 3071, 3072, 3073)],
        wrong=[
            Wrong(
                OFF_BY_ONE,
                says="(3072,)",
                misconception="At this length one core is launched, and its share is one of 48.",
            ),
            Wrong(Edit("tile = 3072", "tile = 4096", OFF_BY_ONE), says="n=4096"),
            Wrong(
                Edit("length > tile ? (length + share - 1) / share : 1", "length / share"),
                says="(3073,)",
                misconception="Round the number of cores up: the last one may have a short share.",
            ),
        ],
        hints=[
            "Two lines ask whether the tensor is small. What does each answer when `length` equals `tile`?",
            "Make them agree. Or ask only once: with the right share, the division already gives one core.",
        ],
        explanation="""
            The share and the cores were decided by two tests, which disagreed at one length. The sturdier mend is to
            derive the cores from the share. A different tile would only move the fault.
        """,
    ),
    Design(
        name="breaking-shape",
        solution=breaking_shape,
        judge=judge_shape,
        wrong=[
            Wrong((1020, 1), says="is right for that shape"),
            Wrong((5000, 64), says="is right for that shape"),
            Wrong((4, 65), says="1 to 64 floats"),
        ],
        hints=[
            'The input has two sizes and the output has the first, so the signature is "(m,n)->(m)".',
            'The reference is `lambda x: x.sum(axis=1)`. Pass `dtypes=["float32"]` too, and print the report.',
        ],
        explanation="""
            A tile holds 512 of the shortest rows, and one call repeats at most 255 times. It shows only with many rows
            that are also short: with 1021, a core first gets 256. Varying one size at a time could miss it.
        """,
    ),
    Design(
        name="telling-values",
        solution=telling_values,
        judge=judge_values,
        wrong=[Wrong((-4, 4), says="it passes"), Wrong((20, 100), says="it passes")],
        hints=[
            "In half, `exp` overflows above 11.09. Sinh is about half of it, and lasts a little longer.",
            "Further out, the right answer is inf too. Choose a range that has plenty of x between 11.1 and 11.7.",
        ],
        explanation="""
            The fault lies in a narrow band, where `exp(x)` overflows and Sinh does not. Cancellation near 0 is a fault
            too, but the default tolerance forgives it. Choose the values from the formula, and the tolerance
            from the need.
        """,
    ),
]
