"""The three verbs of an exercise: check, hint and solution."""

import inspect
import textwrap
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

from vtcourse import catalog, progress
from vtcourse.grading import Exercise
from vtcourse.grading.starters import Starter, is_blank
from vtlib.hardware import whole_number
from vtlib.tools.guard import Guard, namespace_of

Status = Literal["passed", "failed", "not attempted"]
_hints_given: Counter[str] = Counter()


@dataclass(frozen=True)
class Verdict:
    """What `check` found. In a notebook a failure also draws `picture`, the learner's own split or run."""

    name: str
    status: Status
    message: str
    picture: object = field(default=None, compare=False)

    @property
    def passed(self) -> bool:
        return self.status == "passed"

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        gap = "\n" if self.status == "failed" else " "
        return f"{self.name}: {self.status}.{gap}{self.message}"

    def _ipython_display_(self) -> None:
        from IPython.display import display

        display({"text/plain": repr(self)}, raw=True)  # type: ignore[no-untyped-call]
        if self.picture is not None:
            from vtlib import views

            with suppress(TypeError, ValueError, ArithmeticError):  # an answer may be too wrong to draw
                display(views.show(self.picture))  # type: ignore[no-untyped-call]


class Reading(str):
    """Text that a notebook shows as it is, without quotation marks."""

    def __repr__(self) -> str:
        return str(self)


def check(name: str, answer: object) -> Verdict:
    """Grade `answer`: passed, failed or not attempted."""
    lesson, exercise = catalog.find(name)
    verdict = grade(exercise, answer, catalog.starter(lesson, name))
    if verdict.status != "not attempted":
        progress.record(name, verdict.passed)
    return verdict


def grade(exercise: Exercise, answer: object, starter: Starter | None = None) -> Verdict:
    stuck = f'Stuck? Try vtlib.hint("{exercise.name}").'
    untouched = Verdict(exercise.name, "not attempted", f"Write your answer and run the cell again. {stuck}")
    if is_blank(answer):
        return untouched
    guard = Guard(exercise.seconds, namespace_of(answer))
    failure = exercise.grade(answer, guard)
    if failure is None:
        return Verdict(exercise.name, "passed", f'vtlib.solution("{exercise.name}") explains our answer.')
    # Only now: someone who works in the shipped notebooks has saved a right answer over the starter.
    if starter is not None and starter.is_untouched(answer):
        return untouched
    lines = [failure.text]
    if guard.printed:
        lines.append(f"It printed:\n{textwrap.indent(guard.printed, '    ')}")
    if cause := exercise.misconception(answer, failure):
        lines.append(_prose(f"A likely cause: {inspect.cleandoc(cause)}"))
    return Verdict(exercise.name, "failed", "\n".join([*lines, stuck]), failure.picture)


def hint(name: str, number: int | None = None) -> Reading:
    """The next hint, one more at each call; or hint `number`, counted from 1."""
    hints = catalog.find(name)[1].hints
    if number is None:
        number = _hints_given[name] % len(hints) + 1
    _hints_given[name] = number = whole_number("number", number, most=len(hints))
    last = f'That was the last hint. vtlib.solution("{name}") shows an answer.'
    after = last if number == len(hints) else "Run this again for the next hint."
    return Reading(f"Hint {number} of {len(hints)}: {_prose(hints[number - 1])}\n\n{after}")


def solution(name: str) -> Reading:
    """An answer, as code that can be pasted over the starter, and why it is right."""
    lesson, exercise = catalog.find(name)
    starter = catalog.starter(lesson, name)
    source = exercise.source(starter.answer_names if starter else [])
    return Reading(f"{source}\n{textwrap.indent(_prose(exercise.explanation), '# ', lambda _: True)}")


def _prose(text: str) -> str:
    """Paragraphs refilled to a notebook's width. An indented paragraph is code, and is left alone."""
    paragraphs = inspect.cleandoc(text).split("\n\n")
    return "\n\n".join(
        each if each.startswith(" ") else textwrap.fill(each, 98, break_on_hyphens=False)
        for each in paragraphs
    )
