"""Write a function: it is called on many cases, smallest first."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from itertools import islice
from typing import Any

from vtcourse.grading.base import Exercise, Failure, Wrong, size_of
from vtcourse.grading.comparing import brief, difference
from vtlib.tools.guard import Guard, MisbehavedError, TooSlowError, namespace_of

_MOST_ITEMS = 1_000_000


@dataclass(frozen=True, kw_only=True)
class Function(Exercise):
    """The answer must agree with `solution` on each of `cases`, which are tuples of arguments.

    Where many results are right, `judge(result, *case)` says what is wrong with one, or returns None.
    `picture(result, *case)` makes something for `views.show` out of a wrong result.
    `huge_cases` catch arithmetic in floats; an answer that counts its way there is right, and is excused them.
    """

    solution: Callable[..., object]
    cases: Sequence[tuple[Any, ...]]
    huge_cases: Sequence[tuple[Any, ...]] = ()
    judge: Callable[..., str | None] | None = None
    picture: Callable[..., object] | None = None
    rtol: float = 1e-9

    def grade(self, answer: Any, guard: Guard) -> Failure | None:
        if not callable(answer):
            return Failure(
                f"Wrong type: this exercise takes a function, not {brief(answer)}. "
                "Pass its name, with no brackets after it."
            )
        for case in sorted(self.cases, key=size_of):
            if failure := self._try(answer, case, guard):
                return failure
        hasty = Guard(self.seconds / 10, namespace_of(answer))
        failures = (self._try(answer, case, hasty, excused=TooSlowError) for case in self.huge_cases)
        return next(filter(None, failures), None)

    def _try(self, answer: Any, case: tuple[Any, ...], guard: Guard, excused: Any = ()) -> Failure | None:
        arguments = deepcopy(case)
        try:
            result = guard.call(lambda: _result(answer, arguments))
        except excused:
            return None
        except MisbehavedError as error:
            return Failure(f"{self._heading(case)}\nYour answer {error}")
        for name, after, before in zip(self._names, arguments, case, strict=False):
            if _changed(after, before):
                return Failure(
                    f"{self._heading(case)}\nYour answer changed its input `{name}`. Work on a copy."
                )

        expected = None if self.judge else _result(self.solution, deepcopy(case))
        try:
            fault = self.judge(result, *case) if self.judge else difference(result, expected, self.rtol)
        except (TypeError, ValueError, LookupError, AttributeError, ArithmeticError) as error:
            example = brief(self.solution(*deepcopy(case)))
            fault = f"Wrong type: the result should have the form of {example} ({error})."
        if fault is None:
            return None
        lines = [self._heading(case), "" if self.judge else f"  expected  {brief(expected)}"]
        lines += [f"  actual    {brief(result)}", fault]
        picture = None
        if self.picture:
            with suppress(Exception):  # a result may be too wrong to draw
                picture = self.picture(result, *case)
        return Failure("\n".join(filter(None, lines)), picture, symptom=case)

    def _resembles(self, answer: Any, failure: Failure, wrong: Wrong) -> bool:
        """One case proves little: the two must agree on all."""
        known = self.wrong_answer(wrong)

        def outcome(function: Any, case: tuple[Any, ...]) -> object:
            try:
                return _result(function, deepcopy(case))
            except Exception as error:
                return type(error).__name__

        def agree() -> bool:
            cases = [*self.cases, *self.huge_cases]
            return all(difference(outcome(answer, c), outcome(known, c), self.rtol) is None for c in cases)

        try:
            return Guard(self.seconds, namespace_of(answer)).call(agree)
        except MisbehavedError:
            return False

    @property
    def _names(self) -> list[str]:
        return list(inspect.signature(self.solution).parameters)

    def _heading(self, case: tuple[Any, ...]) -> str:
        named = (f"{name}={brief(value, 80)}" for name, value in zip(self._names, case, strict=False))
        return f"Smallest failing case: {', '.join(named)}"


def _result(function: Callable[..., object], arguments: tuple[Any, ...]) -> object:
    result = function(*arguments)
    return list(islice(result, _MOST_ITEMS)) if isinstance(result, Iterator) else result


def _changed(after: object, before: object) -> bool:
    if isinstance(before, int | float | str):
        return False
    if type(before).__eq__ is object.__eq__:  # a copy of it is never equal to it
        return False
    return difference(after, before, rtol=0) is not None
