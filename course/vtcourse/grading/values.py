"""Exercises whose answer is a value: a prediction, or a design that must meet some demands."""

from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass
from enum import Enum
from numbers import Real
from typing import Any

import numpy as np

from vtcourse.grading.base import Exercise, Failure, Wrong
from vtcourse.grading.comparing import brief, difference
from vtlib.tools.guard import Guard, MisbehavedError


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
        if _form(mine) != _form(ours):
            text = f"Wrong type: the answer is {_form(ours)}, and {brief(answer)} is not."
        elif isinstance(ours, float):
            text = f"{brief(answer)} is too {'high' if mine > ours else 'low'}."
        elif isinstance(ours, tuple):
            *others, last = (
                str(i + 1) for i in range(len(ours)) if difference(mine[i], ours[i], self.rtol) is not None
            )
            parts = f"parts {', '.join(others)} and {last}" if others else f"part {last}"
            text = f"{brief(answer)} is not right. Look again at {parts} of {len(ours)}."
        else:
            text = f"{brief(answer)} is not right."
        return Failure(text, symptom=mine)

    def _resembles(self, answer: Any, failure: Failure, wrong: Wrong) -> bool:
        return difference(_loosely(answer), _loosely(wrong.answer), self.rtol) is None

    def source(self, names: Sequence[str] = ()) -> str:
        return f"{', '.join(names) or 'answer'} = {self.solution!r}\n"


@dataclass(frozen=True, kw_only=True)
class Design(Exercise):
    """Any value in which `judge(answer)` finds no fault passes. `solution()` makes ours.

    `picture(answer)` makes something for `views.show` out of a wrong one.
    """

    solution: Callable[[], object]
    judge: Callable[[Any], str | None]
    picture: Callable[[Any], object] | None = None

    def grade(self, answer: Any, guard: Guard) -> Failure | None:
        try:
            fault = guard.call(lambda: self.judge(answer))
        except MisbehavedError as error:
            form = type(self.solution()).__name__
            return Failure(f"Wrong type or form: this takes a {form}. Reading {brief(answer)} {error}")
        if fault is None:
            return None
        try:
            picture = self.picture(answer) if self.picture else None
        except Exception:  # an answer may be too wrong to draw
            picture = None
        return Failure(fault, picture, symptom=fault)

    def right_answer(self) -> object:
        return self.solution()

    def wrong_answer(self, wrong: Wrong) -> object:
        answer = super().wrong_answer(wrong)
        return answer() if callable(answer) else answer

    def source(self, names: Sequence[str] = ()) -> str:
        return f"{super().source()}\n\n{', '.join(names) or 'answer'} = {self.solution.__name__}()\n"


def _loosely(value: Any) -> Any:
    """In a prediction 16.0 is 16, a list is a tuple, and "mte2" is "MTE2" or `Pipe.MTE2`."""
    if isinstance(value, Enum):
        value = value.name
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, str):
        return value.strip().casefold()
    if isinstance(value, Real) and not isinstance(value, bool):
        return value if isinstance(value, int) and abs(value) > 2**1023 else float(value)
    if isinstance(value, Mapping):
        return {_loosely(key): _loosely(item) for key, item in value.items()}
    if isinstance(value, Set):
        return frozenset(map(_loosely, value))
    return tuple(map(_loosely, value)) if isinstance(value, list | tuple | range) else value


def _form(value: object) -> str:
    if isinstance(value, tuple):
        return f"a tuple of {len(value)}"
    if isinstance(value, dict):
        return f"a dict of {len(value)}"
    forms = {float: "a number", str: "text", bool: "True or False", frozenset: "a set"}
    return forms.get(type(value), f"a {type(value).__name__}")
