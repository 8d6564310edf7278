"""Exercises whose answer is a value: a prediction, or a design that must meet some demands."""

import re
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass
from enum import Enum
from numbers import Real
from typing import Any

import numpy as np

from vtcourse.grading.base import Exercise, Failure, Success, Wrong
from vtcourse.grading.comparing import brief, difference
from vtcourse.grading.guard import Guard, MisbehavedError
from vtcourse.grading.words import Line
from vtlib.messages import Message

_QUALIFIERS = re.compile(r"^([a-z]\w*(\.|::))*(pipe_)?")


@dataclass(frozen=True, kw_only=True)
class Predict(Exercise):
    """A number, a word, or a tuple, set or dict of them. A failure does not give the answer away."""

    rtol: float = 1e-9

    def grade(self, answer: Any, guard: Guard) -> Failure | None:
        mine, ours = _loosely(answer), _loosely(self.solution)
        if isinstance(ours, frozenset) and isinstance(mine, tuple | str):
            mine = frozenset(map(str, [mine] if isinstance(mine, str) else mine))
            ours = frozenset(map(str, ours))
        fault = difference(mine, ours, self.rtol)
        if fault is None:
            return None
        given = brief(answer)
        if isinstance(ours, float) and isinstance(answer, tuple) and len(answer) > 1:
            said = Message(
                "Wrong type: the answer is a number, and {given} is not. "
                "In Python a comma makes a tuple, so write 12,000 as 12000 or 12_000.",
                given=given,
            )
        elif _form(mine) != _form(ours):
            said = Message(
                "Wrong type: the answer is {wanted}, and {given} is not.", wanted=_form(ours), given=given
            )
        elif isinstance(ours, float):
            said = Message("{given} is too high." if mine > ours else "{given} is too low.", given=given)
        elif isinstance(ours, tuple):
            *others, last = (
                str(i + 1) for i in range(len(ours)) if difference(mine[i], ours[i], self.rtol) is not None
            )
            said = Message(
                "{given} is not right. Look again at part {last} of {n}.", given=given, last=last, n=len(ours)
            )
            if others:
                said = Message(
                    "{given} is not right. Look again at parts {others} and {last} of {n}.",
                    given=given,
                    others=", ".join(others),
                    last=last,
                    n=len(ours),
                )
        else:
            said = Message("{given} is not right.", given=given)
        return Failure(said, symptom=mine)

    def _resembles(self, answer: Any, failure: Failure, wrong: Wrong) -> bool:
        return difference(_loosely(answer), _loosely(wrong.answer), self.rtol) is None

    def source(self, names: Sequence[str] = ()) -> str:
        return f"{', '.join(names) or 'answer'} = {self.solution!r}\n"


@dataclass(frozen=True, kw_only=True)
class Design(Exercise):
    """Any value in which `judge(answer)` finds no fault passes. `solution()` makes ours.

    `picture(answer)` makes something for `views.show` out of a wrong one, and `praise(answer)` is said of a
    right one.
    """

    solution: Callable[[], object]
    judge: Callable[[Any], Line | None]
    picture: Callable[[Any], object] | None = None
    praise: Callable[[Any], Line] | None = None

    def grade(self, answer: Any, guard: Guard) -> Failure | None:
        try:
            fault = guard.call(lambda: self.judge(answer))
        except MisbehavedError as error:
            form = type(self.solution()).__name__
            return Failure(
                Message(
                    "Wrong type or form: this takes a {form}. {error}",
                    form=form,
                    error=error.about(Message("Reading {given}", given=brief(answer))),
                )
            )
        if fault is None:
            return None
        try:
            picture = self.picture(answer) if self.picture else None
        except Exception:  # an answer may be too wrong to draw
            picture = None
        return Failure(fault, picture, symptom=fault)

    def assess(self, answer: Any, guard: Guard) -> Failure | Success:
        return self.grade(answer, guard) or Success([self.praise(answer)] if self.praise else [])

    def is_blank(self, answer: Any) -> bool:
        """None is what a search gives when it finds nothing."""
        return answer is not None and super().is_blank(answer)

    def right_answer(self) -> object:
        return self.solution()

    def wrong_answer(self, wrong: Wrong) -> object:
        answer = super().wrong_answer(wrong)
        return answer() if callable(answer) else answer

    def source(self, names: Sequence[str] = ()) -> str:
        return f"{super().source()}\n\n{', '.join(names) or 'answer'} = {self.solution.__name__}()\n"


def _loosely(value: Any) -> Any:
    """In a prediction 16.0 is 16, a list is a tuple, and "mte2" is "PIPE_MTE2" or `asc.PipeID.PIPE_MTE2`."""
    if isinstance(value, Enum):
        value = value.name
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, str):
        return _QUALIFIERS.sub("", value.strip().casefold())
    if isinstance(value, Real) and not isinstance(value, bool):
        return value if isinstance(value, int) and abs(value) > 2**1023 else float(value)
    if isinstance(value, Mapping):
        return {_loosely(key): _loosely(item) for key, item in value.items()}
    if isinstance(value, Set):
        return frozenset(map(_loosely, value))
    return tuple(map(_loosely, value)) if isinstance(value, list | tuple | range) else value


def _form(value: object) -> Message:
    if isinstance(value, tuple | dict):
        return Message("a tuple of {n}" if isinstance(value, tuple) else "a dict of {n}", n=len(value))
    forms = {
        float: Message("a number"),
        str: Message("text"),
        bool: Message("True or False"),
        frozenset: Message("a set"),
    }
    return forms.get(type(value), Message("a {name}", name=type(value).__name__))
