"""Counts what a launch does: to show its progress, and to stop one that does not end."""

from typing import NoReturn

from tqdm import tqdm

from vtlib.messages import tr

from .progress import on_progress
from .trace import CoreTrace

_TICK_INSTRUCTIONS = 512
_MOST_PRINTED = 2**20  # characters


class InstructionLimitError(RuntimeError):
    """A launch passed one of its limits."""


class Meter:
    def __init__(self, name: str, limit: int, cores: int, bar: "tqdm[NoReturn]") -> None:
        self._name = name
        self._limit = limit
        self._cores = cores
        self._bar = bar
        self._printed = 0
        self.issued = 0
        self.next_tick = 0

    def tick(self, trace: CoreTrace) -> None:
        """A core calls it when `issued` reaches `next_tick`."""
        if self.issued > self._limit:
            raise InstructionLimitError(
                tr(
                    "{name} passed {limit:,} instructions, on {core}. Look for a loop that never ends or a tiny tile; "
                    "if the run is really that long, pass a larger instruction_limit= to vtlib.emulate.",
                    name=self._name,
                    limit=self._limit,
                    core=trace.label,
                )
            )
        self.next_tick = min(self.issued + _TICK_INSTRUCTIONS, self._limit + 1)
        if trace.index:  # judged by the cores so far
            self._bar.total = max(
                (self.issued - len(trace.program)) * self._cores // trace.index, self.issued
            )
        self.show()

    def show(self) -> None:
        self._bar.update(self.issued - self._bar.n)
        on_progress.get()()

    def print(self, text: str) -> None:
        self._printed += len(text) + 1
        if self._printed > _MOST_PRINTED:
            raise InstructionLimitError(
                tr(
                    "{name} was stopped, since it printed more than {limit:,} characters. Does a loop never end?",
                    name=self._name,
                    limit=_MOST_PRINTED,
                )
            )
        print(text, end="")
