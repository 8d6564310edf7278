"""Where a call stands in the learner's code. Only a front end knows how to find that out."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol

from vtlib.messages import tr
from vtlib.messages.spelling import PYTHON, Spelling


class Source(NamedTuple):
    """A line of the learner's code. `linecache` has its text."""

    file: str
    line: int
    helper: str = ""  # the function, unless it is the kernel itself
    caller: "Source | None" = None  # the call of that helper

    @property
    def place(self) -> tuple[str, int]:
        """The line, whoever called it."""
        return self.file, self.line

    @property
    def spelling(self) -> Spelling:
        return PYTHON

    def chain(self) -> Iterator["Source"]:
        """This line, then the calls that led to it."""
        yield self
        if self.caller:
            yield from self.caller.chain()

    def __str__(self) -> str:
        if not self.helper:
            return tr("line {line}", line=self.line)
        if not self.caller:
            return tr("line {line} of {helper}", line=self.line, helper=self.helper)
        return tr("line {line} of {helper} from {call}", line=self.line, helper=self.helper, call=self.caller)


class FrontEnd(Protocol):
    """What the engine asks of a source language, about the call that it is serving."""

    def here(self) -> Source:
        """The call's line."""

    def variable(self, holds: Callable[[object], bool], in_parameters: bool = True) -> str:
        """The learner's name for a tensor or a queue that `holds` accepts, or "".

        Without `in_parameters`, a name that it has only as a helper's parameter does not count.
        """
