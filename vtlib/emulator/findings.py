"""What the checks find. A finding is said once, with a count, however many cores and tiles repeat it."""

import linecache
import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from vtlib.messages import N_, Message, fill, tr
from vtlib.messages.message import worded

from .trace import Access, CoreTrace, Instruction, Source

Severity: TypeAlias = Literal["error", "warning", "advice"]

# By kind. Within a severity, causes come before their likely effects.
SEVERITIES: dict[str, Severity] = {
    "capacity": "error",
    "unsupported": "error",
    "queue-misuse": "error",
    "matmul-misuse": "error",
    "deadlock": "error",
    "flag-misuse": "error",
    "misaligned": "error",
    "out-of-bounds": "error",
    "truncated-copy": "error",
    "race": "error",
    "core-overlap": "error",
    "uninitialized": "error",
    "left-on": "error",
    "aliased": "warning",
    "lost-write": "warning",
    "no-scheduler": "warning",
    "padding": "advice",
    "output-gap": "advice",
    "precision": "advice",
    "imbalance": "advice",
    "no-overlap": "advice",
    "small-copy": "advice",
    "scalar-read": "advice",
    "short-calls": "advice",
    "bank-conflict": "advice",
}
_BY_ADDRESS = ("race", "core-overlap", "out-of-bounds", "output-gap", "uninitialized")
_HEADINGS = {
    "error": N_("{kind}: {message}"),
    "warning": N_("{kind} (warning): {message}"),
    "advice": N_("{kind} (advice): {message}"),
}
_GUESSED = Message(
    "With values=False, {api[get_value]} gives 0, and so do a gather's offsets: "
    "if addresses come from the data, run it with values."
)
_WAIVER = re.compile(r"(?:#|//|/\*).*\bvtlib: *ignore\[([^]]*)]")


@dataclass(frozen=True)
class Region:
    """Bytes `start` up to `stop` of an on-chip memory, or of the array that `memory` names."""

    memory: str
    start: int
    stop: int

    @classmethod
    def of(cls, access: Access) -> "Region":
        return cls.within(access, access.start, access.stop)

    @classmethod
    def within(cls, access: Access, start: int, stop: int) -> "Region":
        if access.memory.on_chip:
            return cls(access.memory.name, start, stop)
        array = access.buffer.declaration
        return cls(array.name, start - array.start, stop - array.start)

    def __str__(self) -> str:
        return tr("{memory} bytes {first}-{last}", memory=self.memory, first=self.start, last=self.stop - 1)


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
    said: Message | None = field(default=None, compare=False)  # the message as a code with arguments
    is_waived: bool = False

    @property
    def lines(self) -> tuple[int, ...]:
        """The lines of the learner's source that the message names."""
        callers = (call for source in self.sources for call in source.chain())
        return tuple(dict.fromkeys(source.line for source in (*self.sources, *callers)))

    def __repr__(self) -> str:
        return fill(tr(_HEADINGS[self.severity], kind=self.kind, message=self.message))


@dataclass(frozen=True)
class Evidence:
    """What a check knows of a finding's first occurrence."""

    said: Message
    instructions: tuple[Instruction, ...] = ()
    region: Region | None = None
    stake_ns: float = 0.0  # for advice on speed
    upcoming: int | None = None  # for a mistake in a call: the place in the program that it is about to take
    severity: Severity | None = None  # where it is not that of its kind

    @property
    def sources(self) -> tuple[Source, ...]:
        """Those of its instructions, then any others that its message names."""
        named = (part for part in self.said.parts() if isinstance(part, Source))
        return tuple(dict.fromkeys([*(call.source for call in self.instructions), *named]))


Advice: TypeAlias = tuple[str, Evidence]  # with its kind


class _Tally(NamedTuple):
    kind: str
    evidence: Evidence
    by_core: Counter[int]


class Report:
    """Collects the findings of one launch."""

    def __init__(self, traces: Sequence[CoreTrace]) -> None:
        self._traces = traces
        self._tallies: dict[Hashable, _Tally] = {}
        self.occurrences = 0
        self.has_guessed = False  # a call needed a value, in a run without values

    def add(
        self, kind: str, key: Hashable, trace: CoreTrace, evidence: Evidence | Callable[[], Evidence]
    ) -> None:
        """Count one occurrence. Evidence that is slow to gather is a function, called only if the key is new."""
        if (kind, key) not in self._tallies:
            self._tallies[kind, key] = _Tally(kind, evidence() if callable(evidence) else evidence, Counter())
        self._tallies[kind, key].by_core[trace.index] += 1
        self.occurrences += 1

    def findings(self) -> tuple[Finding, ...]:
        """Errors first, then warnings, then advice."""
        order = [*_HEADINGS, *SEVERITIES]
        found = map(self._finding, self._tallies.values())
        return tuple(
            sorted(found, key=lambda finding: (order.index(finding.severity), order.index(finding.kind)))
        )

    def _finding(self, tally: _Tally) -> Finding:
        kind, evidence, by_core = tally
        severity = evidence.severity or SEVERITIES[kind]
        sources = evidence.sources
        instructions = evidence.instructions
        if evidence.upcoming is not None:
            upcoming = self._traces[next(iter(by_core))].program[evidence.upcoming :][:1]
            instructions = tuple(call for call in upcoming if call.source == sources[0])
        sentences = [evidence.said]
        if severity != "advice" and (by_core.total() > 1 or len(self._traces) > 1):
            sentences.append(self._how_often(by_core))
        if self.has_guessed and kind in _BY_ADDRESS:
            sentences.append(_GUESSED)
        has_halted = any(self._traces[core].halted for core in by_core)  # no comment makes a core go on
        return Finding(
            kind,
            severity,
            worded(sentences, sources[0].spelling),
            sources,
            instructions,
            evidence.region,
            evidence.stake_ns / 1000 or None,
            by_core.total(),
            tuple(sorted(by_core)),
            evidence.said,
            is_waived(kind, sources) and not has_halted,
        )

    def _how_often(self, by_core: Counter[int]) -> Message:
        n = by_core.total()
        if len(self._traces) == 1:
            return Message("{n} times.", n=n)
        if len(by_core) > 1:
            return Message("{n} times, on {cores} cores.", n=n, cores=len(by_core))
        core = self._traces[min(by_core)].label
        return Message("{n} times, on {core}." if n > 1 else "Once, on {core}.", n=n, core=core)


def is_waived(kind: str, sources: Iterable[Source]) -> bool:
    """Whether one of the lines has a comment such as `vtlib: ignore[race]`."""
    waivers = (_WAIVER.search(linecache.getline(*source.place)) for source in sources)
    return any(kind in waiver[1].replace(",", " ").split() for waiver in waivers if waiver)


def mention(trace: CoreTrace, instruction: Instruction) -> Message:
    """Such as "the load into x_local (line 14, tile 1)"."""
    tile = next(tile for counted, tile in trace.numbered() if counted is instruction)
    return Message(
        "the {what} ({source}, tile {tile})", what=instruction.said, source=instruction.source, tile=tile
    )


def mention_bytes(region: Region, access: Access, instruction: Instruction) -> Region | Message:
    """With the tensor's name, unless the region or the instruction's label has it."""
    if not access.memory.on_chip or instruction.subject == access.name:
        return region
    return Message("{region} ({name})", region=region, name=access.name)


def first_few(items: list[str], most: int) -> str:
    return ", ".join(items if len(items) <= most else [*items[:most], "..."])
