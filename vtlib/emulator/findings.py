"""What the checks find. A finding is said once, with a count, however many cores and tiles repeat it."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from vtlib.emulator.access import Access
from vtlib.emulator.instruction import Instruction
from vtlib.emulator.source import Source
from vtlib.emulator.trace import CoreTrace
from vtlib.messages import Message, Words, fill
from vtlib.messages import findings as words
from vtlib.messages.findings import Label, Summary
from vtlib.messages.message import worded

Severity: TypeAlias = Literal["error", "warning", "advice"]

# Each family of codes with its kind. Within a severity, causes come before their likely effects.
_KINDS: dict[type[Words], tuple[str, Severity]] = {
    words.Capacity: ("capacity", "error"),
    words.Unsupported: ("unsupported", "error"),
    words.QueueMisuse: ("queue-misuse", "error"),
    words.Deadlock: ("deadlock", "error"),
    words.FlagMisuse: ("flag-misuse", "error"),
    words.OutOfBounds: ("out-of-bounds", "error"),
    words.Misaligned: ("misaligned", "error"),
    words.TruncatedCopy: ("truncated-copy", "error"),
    words.Race: ("race", "error"),
    words.CoreOverlap: ("core-overlap", "error"),
    words.Uninitialized: ("uninitialized", "error"),
    words.Aliased: ("aliased", "warning"),
    words.LostWrite: ("lost-write", "warning"),
    words.NoScheduler: ("no-scheduler", "warning"),
    words.OutputGap: ("output-gap", "advice"),
    words.Precision: ("precision", "advice"),
    words.Imbalance: ("imbalance", "advice"),
    words.NoOverlap: ("no-overlap", "advice"),
    words.SmallCopy: ("small-copy", "advice"),
    words.BankConflict: ("bank-conflict", "advice"),
}
SEVERITIES = dict(_KINDS.values())
_BY_ADDRESS = (words.Race, words.CoreOverlap, words.OutOfBounds, words.OutputGap, words.Uninitialized)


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
        return str(Label.REGION(memory=self.memory, first=self.start, last=self.stop - 1))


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

    @property
    def lines(self) -> tuple[int, ...]:
        """The lines of the learner's source that the message names."""
        callers = (call for source in self.sources for call in source.chain())
        return tuple(dict.fromkeys(source.line for source in (*self.sources, *callers)))

    def __repr__(self) -> str:
        return fill(str(Summary[self.severity.upper()](kind=self.kind, message=self.message)))


@dataclass(frozen=True)
class Evidence:
    """What a check knows of a finding's first occurrence."""

    said: Message
    instructions: tuple[Instruction, ...] = ()
    region: Region | None = None
    sources: tuple[Source, ...] = ()  # beside those of the instructions
    stake_us: float | None = None
    upcoming: int | None = None  # for a mistake in a call: the place in the program that it is about to take
    severity: Severity | None = None  # where it is not that of its kind


class Report:
    """Collects the findings of one launch."""

    def __init__(self, traces: Sequence[CoreTrace], cpp: bool) -> None:
        self._traces, self._cpp = traces, cpp
        self._found: dict[tuple[type[Words], Hashable], tuple[Evidence, Counter[int]]] = {}

    def add(
        self, family: type[Words], key: Hashable, trace: CoreTrace, explain: Callable[[], Evidence]
    ) -> None:
        """Count one occurrence. `explain` is called at once if the key is new, and otherwise never."""
        if (family, key) not in self._found:
            self._found[family, key] = explain(), Counter()
        self._found[family, key][1][trace.index] += 1

    @property
    def has_error(self) -> bool:
        return any((it.severity or _KINDS[key[0]][1]) == "error" for key, (it, _) in self._found.items())

    def findings(self, scalars_were_guessed: bool) -> tuple[Finding, ...]:
        """Errors first, then warnings, then advice."""
        found = [self._finding(key[0], *it, scalars_were_guessed) for key, it in self._found.items()]
        order = ["error", "warning", "advice", *SEVERITIES]
        return tuple(sorted(found, key=lambda it: (order.index(it.severity), order.index(it.kind))))

    def _finding(self, family: type[Words], it: Evidence, counts: Counter[int], guessed: bool) -> Finding:
        kind, severity = _KINDS[family][0], it.severity or _KINDS[family][1]
        sources, instructions = (*(call.source for call in it.instructions), *it.sources), it.instructions
        if it.upcoming is not None:
            upcoming = self._traces[next(iter(counts))].program[it.upcoming : it.upcoming + 1]
            instructions = tuple(call for call in upcoming if call.source == sources[0])
        doubt = guessed and family in _BY_ADDRESS and Summary.GUESSED()
        message = worded([it.said, severity != "advice" and self._tally(counts), doubt], self._cpp)
        cores = tuple(sorted(counts))
        return Finding(
            kind,
            severity,
            message,
            sources,
            instructions,
            it.region,
            it.stake_us,
            counts.total(),
            cores,
            said=it.said,
        )

    def _tally(self, counts: Counter[int]) -> Message | None:
        n, core = counts.total(), self._traces[min(counts)].label
        if len(self._traces) == 1:
            return Summary.TIMES(n=n) if n > 1 else None
        if len(counts) > 1:
            return Summary.TIMES_ON_CORES(n=n, cores=len(counts))
        return Summary.TIMES_ON_CORE(n=n, core=core) if n > 1 else Summary.ONCE_ON_CORE(core=core)


def mention(trace: CoreTrace, it: Instruction) -> Message:
    """Such as "the load into x_local (line 14, tile 1)"."""
    return Label.MENTION(what=it.said, source=it.source, tile=trace.tiles()[it])
