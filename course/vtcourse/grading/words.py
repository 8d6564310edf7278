"""The lines that a verdict is made of."""

from collections.abc import Iterable
from typing import TypeAlias

from vtlib.emulator.findings import Finding
from vtlib.examination.outputs import Row
from vtlib.messages import N_, Message, fill

STUCK = N_('Stuck? Try vtlib.hint("{name}").')
SMALLEST_CASE = N_("Smallest failing case: {case}")

Line: TypeAlias = Message | Finding | Row | str  # a string is code, or a learner's own text


def written(lines: Iterable[Line]) -> str:
    return "\n".join(fill(str(it)) if _is_wrapped(it) else str(it) for it in lines if it)


def _is_wrapped(line: Line) -> bool:
    """A line that ends in a call to copy stays whole."""
    return isinstance(line, Message) and line.code not in (STUCK, SMALLEST_CASE)


def against_budget(time_us: float, budget_us: float) -> Message:
    return Message(
        "The model gives {time_us:.2f} us, and the budget is {budget_us:g} us.",
        time_us=time_us,
        budget_us=budget_us,
    )


def codes(value: object) -> object:
    """What a message says, without its particulars."""
    if isinstance(value, list):
        return [codes(it) for it in value if isinstance(it, Message)]
    return (value.code, *map(codes, value.arguments.values())) if isinstance(value, Message) else None
