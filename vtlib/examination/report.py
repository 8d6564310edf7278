"""What an examination tried, and what it found."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from vtlib.emulator import Run, first_few
from vtlib.messages import N_, Message, fill, tr

from .cases import Case

if TYPE_CHECKING:
    from vtlib.cpp import Tiling

PASSED = N_("passed")
FAILED = N_("failed")
DECLINED = N_("declined")
TOO_LONG = N_("too long to run")


@dataclass(frozen=True)
class Outcome:
    case: Case
    status: str
    tiling: Tiling | None = None
    instructions: int = 0
    why: str = ""  # it was declined


@dataclass(frozen=True, repr=False)
class Trial(Outcome):
    """With all that went in and came out. `run` is None where the launch raised. A report keeps only its failure's."""

    inputs: tuple[Any, ...] = ()
    outputs: tuple[Any, ...] = ()
    run: Run | None = None
    lines: tuple[object, ...] = ()

    def __repr__(self) -> str:
        firsts = (
            tensor[0] if isinstance(tensor, list) else tensor for tensor in (*self.inputs, *self.outputs)
        )
        shapes = [str(getattr(tensor, "shape", tensor)) for tensor in firsts]
        count = len(self.inputs)
        lines = [
            tr("Smallest failing case: {case}", case=self.case),
            f"{', '.join(shapes[:count])} -> {', '.join(shapes[count:])}",
            *(map(fill, repr(self.tiling).splitlines()) if self.tiling else ()),
            "",
            *(fill(str(line)) if isinstance(line, Message) else str(line) for line in self.lines),
        ]
        return "\n".join(lines)


@dataclass(frozen=True)
class Report:
    name: str
    outcomes: tuple[Outcome, ...]  # in the order in which they were tried
    failure: Trial | None = None
    unreached_keys: tuple[int, ...] = ()
    again: str = ""  # the line that runs `to_run`

    @property
    def to_run(self) -> Case | None:
        """The failure; or else the largest case that was too long."""
        if self.failure:
            return self.failure.case
        long = (outcome.case for outcome in self.outcomes if outcome.status == TOO_LONG)
        return max(long, key=lambda case: case.elements, default=None)

    @property
    def ok(self) -> bool:
        """No case failed, and some passed."""
        return not self.failure and any(outcome.status == PASSED for outcome in self.outcomes)

    def __bool__(self) -> bool:
        return self.ok

    @property
    def summary(self) -> str:
        counts = Counter(outcome.status for outcome in self.outcomes)
        tally = ", ".join(f"{count} {tr(status)}" for status, count in sorted(counts.items()))
        if self.ok:
            verdict = tr("ok as far as it ran") if TOO_LONG in counts else tr("ok")
        else:
            verdict = tr("not ok") if self.failure else tr("not ok, since no case ran")
        return tr("{name}: {verdict} ({tally})", name=self.name, verdict=verdict, tally=tally)

    def __repr__(self) -> str:
        lines = [self.summary]
        for status in (DECLINED, TOO_LONG):
            if outcomes := [outcome for outcome in self.outcomes if outcome.status == status]:
                cases = first_few([f"({outcome.case})" for outcome in outcomes], 4)
                lines.append(fill(f"{tr(status)}: {cases} {outcomes[0].why}".strip()))
        if self.unreached_keys:
            lines.append(
                tr("Tiling keys that no case reached: {keys}", keys=", ".join(map(str, self.unreached_keys)))
            )
        if self.failure:
            lines += ["", repr(self.failure), "", tr("To run it again:"), f"    {self.again}"]
        elif self.again:
            lines += ["", tr("To run the longest to its end:"), f"    {self.again}"]
        return "\n".join(lines)
