"""Write a function: it is called on many cases, smallest first."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from itertools import islice
from typing import Any

from vtcourse.grading.base import Exercise, Failure, Wrong, size_of
from vtcourse.grading.comparing import brief, difference, named
from vtcourse.grading.guard import Guard, MisbehavedError, TooSlowError, namespace_of
from vtcourse.grading.words import SMALLEST_CASE, Line
from vtlib.examination.outputs import Row
from vtlib.messages import Message

_MOST_ITEMS = 1_000_000
_COUNTABLE = 100_000  # the largest case that an answer which counts its way there must finish


@dataclass(frozen=True, kw_only=True)
class Function(Exercise):
    """The answer must agree with `solution` on each of `cases`, which are tuples of arguments.

    Where many results are right, `judge(result, *case)` says what is wrong with one, or returns None.
    `picture(result, *case)` makes something for `views.show` out of a wrong result.
    `huge_cases` catch arithmetic in floats; an answer that counts its way there is right, and is excused them
    if it is slow, as it is any other case that is too large to count.
    """

    solution: Callable[..., object]
    cases: Sequence[tuple[Any, ...]]
    huge_cases: Sequence[tuple[Any, ...]] = ()
    judge: Callable[..., Line | None] | None = None
    picture: Callable[..., object] | None = None
    rtol: float = 1e-9

    def grade(self, answer: Any, guard: Guard) -> Failure | None:
        if not callable(answer):
            return Failure(
                Message(
                    "Wrong type: this exercise takes a function, not {given}. "
                    "Pass its name, with no brackets after it.",
                    given=brief(answer),
                )
            )
        cases = sorted(self.cases, key=size_of)
        small = [case for case in cases if size_of(case) <= _COUNTABLE] or cases
        for case in small:
            if failure := self._try(answer, case, guard):
                return failure
        hasty = Guard(self.seconds / 10, namespace_of(answer))
        with suppress(TooSlowError):
            for case in [*cases[len(small) :], *self.huge_cases]:
                if failure := self._try(answer, case, hasty, excused=TooSlowError):
                    return failure
        return None

    def _try(self, answer: Any, case: tuple[Any, ...], guard: Guard, excused: Any = ()) -> Failure | None:
        arguments = deepcopy(case)
        try:
            result = guard.call(lambda: _result(answer, arguments))
        except excused:
            raise
        except MisbehavedError as error:
            return Failure([self._heading(case), error.said])
        for name, after, before in zip(self._names, arguments, case, strict=False):
            if _changed(after, before):
                return Failure(
                    [
                        self._heading(case),
                        Message("Your answer changed its input `{name}`. Work on a copy.", name=name),
                    ]
                )

        expected = None if self.judge else _result(self.solution, deepcopy(case))
        try:
            fault = self.judge(result, *case) if self.judge else difference(result, expected, self.rtol)
        except (TypeError, ValueError, LookupError, AttributeError, ArithmeticError) as error:
            example = brief(self.solution(*deepcopy(case)))
            fault = Message(
                "Wrong type: the result should have the form of {example} ({error}).",
                example=example,
                error=error,
            )
        if fault is None:
            return None
        lines = [self._heading(case), "" if self.judge else Row(Message("expected"), brief(expected))]
        lines += [Row(Message("actual"), brief(result)), fault]
        picture = None
        if self.picture:
            with suppress(Exception):  # a result may be too wrong to draw
                picture = self.picture(result, *case)
        return Failure(lines, picture, symptom=case)

    def _resembles(self, answer: Any, failure: Failure, wrong: Wrong) -> bool:
        """One case proves little: the two must agree on all."""
        known = self.wrong_answer(wrong)

        def outcome(function: Any, case: Any) -> object:
            try:
                return _result(function, deepcopy(case))
            except Exception as error:
                return type(error).__name__

        def agree() -> bool:
            cases = [failure.symptom, *(it for it in self.cases if size_of(it) <= _COUNTABLE)]
            return all(difference(outcome(answer, c), outcome(known, c), self.rtol) is None for c in cases)

        try:
            return Guard(self.seconds, namespace_of(answer)).call(agree)
        except MisbehavedError:
            return False

    @property
    def _names(self) -> list[str]:
        return list(inspect.signature(self.solution).parameters)

    def _heading(self, case: tuple[Any, ...]) -> Line:
        return Message(SMALLEST_CASE, case=named(zip(self._names, case, strict=False)))


def _result(function: Callable[..., object], arguments: tuple[Any, ...]) -> object:
    result = function(*arguments)
    return list(islice(result, _MOST_ITEMS)) if isinstance(result, Iterator) else result


def _changed(after: object, before: object) -> bool:
    if isinstance(before, int | float | str):
        return False
    if type(before).__eq__ is object.__eq__:  # a copy of it is never equal to it
        return False
    return difference(after, before, rtol=0) is not None
