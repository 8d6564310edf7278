"""Stops a case that takes too long, and tells whether it would ever have ended."""

from collections.abc import Iterator
from contextlib import contextmanager

from vtlib.emulator import Halt, Instruction, InstructionLimitError, running_core
from vtlib.emulator.progress import on_progress
from vtlib.messages import tr

INSTRUCTION_LIMIT = 60_000


class TooLongError(InstructionLimitError):
    """The launch was still getting on."""


@contextmanager
def watched(limit: float) -> Iterator[None]:
    """The core that runs as the limit is passed may go on to a limit of its own, in case it is the endless one."""
    outer = on_progress.get()
    next_look = INSTRUCTION_LIMIT

    def look() -> None:
        nonlocal next_look
        outer()
        if not (core := running_core.get()):
            return
        own = len(core.trace.program)
        if own > next_look:
            next_look += INSTRUCTION_LIMIT
            half = INSTRUCTION_LIMIT // 2
            if _places(core.trace.program[-half:]) <= _places(core.trace.program[:-half]):
                raise InstructionLimitError(
                    tr(
                        "{core} touched nothing new in GM in its last {count:,} instructions. Does a loop never end?",
                        core=core.trace.label,
                        count=half,
                    )
                )
        if max(own, core.context.meter.issued - own) > limit:
            if any(each.severity == "error" and not each.is_waived for each in core.report.findings()):
                raise Halt  # so that the launch ends, and gives what it has found
            raise TooLongError(
                tr("It was stopped after {limit:,} instructions. Does a loop never end?", limit=limit)
            )

    token = on_progress.set(look)
    try:
        yield
    finally:
        on_progress.reset(token)


def _places(program: list[Instruction]) -> set[object]:
    return {(access.memory, access.start) for each in program if (access := each.gm_access)}
