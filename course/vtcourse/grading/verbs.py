"""The three verbs of an exercise: check, hint and solution."""

import inspect
import textwrap
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

from vtcourse import catalog, progress
from vtcourse.grading import Exercise
from vtcourse.grading.base import Success
from vtcourse.grading.guard import Guard, namespace_of
from vtcourse.grading.starters import Starter, gaps_in
from vtcourse.grading.words import STUCK, Line, written
from vtlib.emulator.run import Run
from vtlib.hardware import whole_number
from vtlib.messages import N_, Message, fill, sentences, tr, translated

Status = Literal["passed", "failed", "not attempted"]
_HEADINGS = {
    "passed": N_("{name}: passed.\n{message}"),
    "failed": N_("{name}: failed.\n{message}"),
    "not attempted": N_("{name}: not attempted. {message}"),
}
_hints_given: Counter[str] = Counter()


@dataclass(frozen=True)
class Verdict:
    """What `check` found. A notebook also draws `picture`, the learner's own split or run."""

    name: str
    status: Status
    message: str
    picture: object = field(default=None, compare=False)
    said: tuple[Line, ...] = field(default=(), compare=False)  # the message, as codes and findings

    @property
    def run(self) -> Run | None:
        """Of a kernel: the run that failed, or else the timed or the largest one."""
        return self.picture if isinstance(self.picture, Run) else None

    @property
    def passed(self) -> bool:
        return self.status == "passed"

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return str(Message(_HEADINGS[self.status], name=self.name, message=self.message))

    def _ipython_display_(self) -> None:
        from IPython.display import display

        display({"text/plain": repr(self)}, raw=True)  # type: ignore[no-untyped-call]
        did_nothing = self.run and not any(trace.executed or trace.halted for trace in self.run.traces)
        if self.picture is not None and not did_nothing:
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
    def verdict(status: Status, *said: Line, picture: object = None) -> Verdict:
        return Verdict(exercise.name, status, written(said), picture, said)

    stuck = Message(STUCK, name=exercise.name)
    blank = verdict("not attempted", Message("Write your answer and run the cell again."), stuck)
    if exercise.is_blank(answer):
        return blank
    guard = Guard(exercise.seconds, namespace_of(answer))
    outcome = exercise.assess(answer, guard)
    lines, picture = list(outcome.lines), outcome.picture
    if isinstance(outcome, Success):
        return verdict(
            "passed",
            *lines,
            Message('vtlib.solution("{name}") explains our answer.', name=exercise.name),
            picture=picture,
        )
    # Only now: someone who works in the shipped notebooks has saved a right answer over the starter.
    if starter is not None and exercise.is_untouched(answer, starter):
        lines = [
            Message("This is what the starter does as it stands."),
            *lines,
            Message("Mend it and run the cell again."),
            stuck,
        ]
        return blank if starter.has_gaps else verdict("not attempted", *lines, picture=picture)
    if guard.printed:
        lines += [Message("It printed:"), textwrap.indent(guard.printed, "    ")]
    if cause := exercise.misconception(answer, outcome):
        lines.append(Message("A likely cause: {cause}", cause=_prose(cause, columns=10_000)))
    elif gaps := gaps_in(answer):
        words = N_("Line {lines} still has a `...`, which marks a gap for your code.")
        if len(gaps) > 1:
            words = N_("Lines {lines} still have a `...`, which marks a gap for your code.")
        lines.append(Message(words, lines=", ".join(map(str, gaps))))
    return verdict("failed", *lines, stuck, picture=picture)


def hint(name: str, number: int | None = None) -> Reading:
    """The next hint, one more at each call; or hint `number`, counted from 1."""
    hints = catalog.find(name)[1].hints
    if number is None:
        number = _hints_given[name] % len(hints) + 1
    _hints_given[name] = number = whole_number("number", number, most=len(hints))
    last = tr('That was the last hint. vtlib.solution("{name}") shows an answer.', name=name)
    after = last if number == len(hints) else tr("Run this again for the next hint.")
    text = tr("Hint {number} of {n}: {hint}", number=number, n=len(hints), hint=_prose(hints[number - 1]))
    return Reading(f"{text}\n\n{after}")


def solution(name: str) -> Reading:
    """An answer, as code that can be pasted over the starter, and why it is right."""
    lesson, exercise = catalog.find(name)
    starter = catalog.starter(lesson, name)
    source = exercise.translated_source(starter.answer_names if starter else [])
    return Reading(
        f"{source}\n{textwrap.indent(_prose(exercise.explanation), exercise.comment_mark, lambda _: True)}"
    )


def _prose(text: str, columns: int = 98) -> str:
    """Paragraphs translated, and refilled. An indented paragraph is code, and is left alone."""
    paragraphs = translated(inspect.cleandoc(text)).split("\n\n")
    return "\n\n".join(
        it if it.startswith(" ") else fill(sentences(it.splitlines()), columns) for it in paragraphs
    )
