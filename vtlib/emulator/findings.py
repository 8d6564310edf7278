"""What the checks find. A finding is said once, with a count, however many cores and tiles repeat it."""

import textwrap
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

from vtlib.emulator.memory import Access, Source
from vtlib.emulator.trace import CoreTrace, Instruction

Severity: TypeAlias = Literal["error", "warning", "advice"]

_KINDS: dict[Severity, str] = {  # within a severity, causes come before their likely effects
    "error": "capacity unsupported queue-misuse deadlock flag-misuse out-of-bounds misaligned "
    "truncated-copy race core-overlap uninitialized",
    "warning": "aliased lost-write",
    "advice": "output-gap imbalance no-overlap small-copy bank-conflict",
}
SEVERITIES = {kind: severity for severity, kinds in _KINDS.items() for kind in kinds.split()}


@dataclass(frozen=True)
class Region:
    """Bytes `start` up to `stop` of an on-chip memory, or of the array that `memory` names."""

    memory: str
    start: int
    stop: int

    @classmethod
    def of(cls, access: Access, start: int | None = None, stop: int | None = None) -> "Region":
        start, stop = access.start if start is None else start, access.stop if stop is None else stop
        if access.memory.on_chip:
            return cls(access.memory.name, start, stop)
        array = access.buffer.declaration
        return cls(array.name, start - array.start, stop - array.start)

    def __str__(self) -> str:
        return f"{self.memory} bytes {self.start}-{self.stop - 1}"


@dataclass(frozen=True)
class Finding:
    """One mistake, or one piece of advice. `instructions` and `region` are those of its first occurrence."""

    kind: str
    severity: Severity
    message: str
    sources: tuple[Source, ...] = ()
    instructions: tuple[Instruction, ...] = field(default=(), compare=False)
    region: Region | None = None
    stake_us: float | None = None  # for advice on speed: the modelled time that a mend could win
    count: int = 1
    cores: tuple[int, ...] = ()

    @property
    def lines(self) -> tuple[int, ...]:
        """The lines of the learner's source that the message names."""
        return tuple(dict.fromkeys(source.line for source in self.sources))

    def __repr__(self) -> str:
        label = self.kind if self.severity == "error" else f"{self.kind} ({self.severity})"
        text = f"{label}: {self.message}".replace("line ", "line\0")  # keep each line number with its word
        return textwrap.fill(text, 100, break_on_hyphens=False, break_long_words=False).replace("\0", " ")


@dataclass(frozen=True)
class Evidence:
    """What a check knows of a finding's first occurrence."""

    text: str
    instructions: tuple[Instruction, ...] = ()
    region: Region | None = None
    sources: tuple[Source, ...] = ()  # beside those of the instructions
    stake_us: float | None = None
    upcoming: int | None = None  # for a mistake in a call: the place in the program that it is about to take


class Report:
    """Collects the findings of one launch."""

    def __init__(self) -> None:
        self._first: dict[Hashable, Finding] = {}
        self._counts: dict[Hashable, Counter[int]] = {}
        self._upcoming: dict[Hashable, tuple[CoreTrace, int]] = {}

    def add(
        self,
        kind: str,
        key: Hashable,
        trace: CoreTrace,
        explain: Callable[[], Evidence],
        severity: Severity | None = None,
    ) -> None:
        """Count one occurrence. `explain` is called at once if the key is new, and otherwise never."""
        key = (kind, key)
        if key not in self._first:
            it = explain()
            sources = (*(call.source for call in it.instructions), *it.sources)
            self._first[key] = Finding(
                kind, severity or SEVERITIES[kind], it.text, sources, it.instructions, it.region, it.stake_us
            )
            self._counts[key] = Counter()
            if it.upcoming is not None:
                self._upcoming[key] = trace, it.upcoming
        self._counts[key][trace.index] += 1

    @property
    def has_error(self) -> bool:
        return any(finding.severity == "error" for finding in self._first.values())

    def findings(self, launched_cores: int) -> tuple[Finding, ...]:
        """Errors first, then warnings, then advice."""
        findings = []
        for key, finding in self._first.items():
            cores, count = tuple(sorted(self._counts[key])), self._counts[key].total()
            tally = "Once" if count == 1 else f"{count} times"
            if launched_cores > 1:
                tally += f", on core {cores[0]}" if len(cores) == 1 else f", on {len(cores)} cores"
            is_about_run = finding.severity == "advice"
            message = finding.message if is_about_run or tally == "Once" else f"{finding.message} {tally}."
            if key in self._upcoming:
                trace, index = self._upcoming[key]
                calls = (it for it in trace.program[index : index + 1] if it.source == finding.sources[0])
                finding = replace(finding, instructions=tuple(calls))
            findings.append(replace(finding, message=message, count=count, cores=cores))
        kinds, severities = list(SEVERITIES), list(_KINDS)
        return tuple(sorted(findings, key=lambda it: (severities.index(it.severity), kinds.index(it.kind))))


def mention(trace: CoreTrace, instruction: Instruction) -> str:
    """Such as "the load into x_local (line 14, tile 1)"."""
    return f"the {instruction.label} ({instruction.source}, tile {trace.tiles()[instruction]})"
