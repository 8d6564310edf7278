"""What every sort of exercise has: a solution, hints, and wrong answers that are known to tempt."""

import inspect
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, ClassVar

import numpy as np

from vtcourse.grading.guard import Guard
from vtcourse.grading.sources import renamed, source_of
from vtcourse.grading.starters import Starter, is_blank
from vtcourse.grading.words import Line, written
from vtlib.emulator.run import Run
from vtlib.messages import translated
from vtlib.tools.sources import run_source


@dataclass(frozen=True)
class Edit:
    """The solution with each `old` in its source replaced by `new`, and likewise for `also`."""

    old: str
    new: str
    also: "Edit | None" = None

    def apply(self, source: str) -> str:
        if self.old not in source:
            raise ValueError(f"the solution does not contain {self.old!r}")
        edited = source.replace(self.old, self.new)
        return self.also.apply(edited) if self.also else edited


@dataclass(frozen=True)
class Wrong:
    """A plausible wrong answer. The tests hold its verdict, in English, to contain `says`.

    A learner whose answer behaves like this one is told the `misconception`. So is one whose kernel leaves wrong
    values in a run of which `sign(run)` holds: some mistakes give other values in each way of writing them.
    """

    answer: Any
    says: str = ""
    misconception: str = ""
    sign: Callable[[Run], bool] | None = None


@dataclass
class Failure:
    lines: list[Line]
    picture: object  # for `views.show`
    symptom: object  # equal for answers that go wrong in the same way
    case: Any
    has_wrong_values = False  # of a kernel that ran to its end

    def __init__(
        self, text: Line | list[Line], picture: object = None, symptom: object = None, case: Any = None
    ) -> None:
        self.lines = text if isinstance(text, list) else [text]
        self.picture, self.symptom, self.case = picture, symptom, case

    @property
    def text(self) -> str:
        return written(self.lines)


@dataclass(frozen=True)
class Success:
    lines: Sequence[Line] = ()
    picture: object = None


@dataclass(frozen=True, kw_only=True)
class Exercise(ABC):
    name: str
    solution: Any
    explanation: str
    hints: Sequence[str]
    wrong: Sequence[Wrong]
    seconds: float = 2  # of CPU time, for one call of the answer

    comments: ClassVar[re.Pattern[str]] = re.compile(r"(?<=# ).+")  # in the source of a solution
    comment_mark: ClassVar[str] = "# "

    @abstractmethod
    def grade(self, answer: Any, guard: Guard) -> Failure | None:
        """The smallest failure, or None for a right answer."""

    def assess(self, answer: Any, guard: Guard) -> Failure | Success:
        """As `grade`, with what there is to say or show of a right answer."""
        return self.grade(answer, guard) or Success()

    def is_blank(self, answer: Any) -> bool:
        return is_blank(answer)

    def is_untouched(self, answer: Any, starter: Starter) -> bool:
        return starter.is_untouched(answer)

    def texts(self) -> list[str]:
        """All its prose, as the catalogues know it. Each is translated where it is shown."""
        prose = [*self.hints, self.explanation, *(wrong.misconception for wrong in self.wrong)]
        found = [*map(inspect.cleandoc, prose), *self.comments.findall(self.source())]
        return list(dict.fromkeys(filter(None, found)))

    def translated_source(self, names: Sequence[str] = ()) -> str:
        return self.comments.sub(lambda comment: translated(comment[0]), self.source(names))

    def right_answer(self) -> Any:
        return self.solution

    def wrong_answer(self, wrong: Wrong) -> Any:
        if not isinstance(wrong.answer, Edit):
            return wrong.answer
        edited = run_source(wrong.answer.apply(source_of(*self._parts)), self.name)
        parts = tuple(edited[inspect.unwrap(part).__name__] for part in self._parts)
        return parts if len(parts) > 1 else parts[0]

    def source(self, names: Sequence[str] = ()) -> str:
        """The solution as code that stands alone, under the names that the notebook gives the answer."""
        source = source_of(*self._parts)
        for part, name in zip(self._parts, names, strict=False):
            source = renamed(source, inspect.unwrap(part).__name__, name)
        return source

    def misconception(self, answer: Any, failure: Failure) -> str:
        if failure.symptom is not None:
            for wrong in self.wrong:
                if wrong.misconception and self._resembles(answer, failure, wrong):
                    return wrong.misconception
        return ""

    def _resembles(self, answer: Any, failure: Failure, wrong: Wrong) -> bool:
        known = self.grade(self.wrong_answer(wrong), Guard(self.seconds))
        return known is not None and known.symptom == failure.symptom

    @property
    def _parts(self) -> tuple[Any, ...]:
        return self.solution if isinstance(self.solution, tuple) else (self.solution,)


def size_of(arguments: Iterable[object]) -> float:
    """Puts cases in order, so that the first to fail is the smallest."""
    size = 0.0
    for value in arguments:
        if isinstance(value, Real):
            size += abs(float(value))
        elif isinstance(value, np.ndarray):
            size += value.size
        elif isinstance(value, tuple | list | dict):
            size += size_of(value.values() if isinstance(value, dict) else value)
    return size
