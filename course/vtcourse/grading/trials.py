"""Judges one run of a learner's kernel: its findings, its values, its speed and its method."""

import linecache
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from vtcourse.grading.launches import Launch
from vtcourse.grading.words import Line, against_budget, codes
from vtlib.emulator.findings import Finding
from vtlib.emulator.moves import GET_VALUE
from vtlib.emulator.run import Run
from vtlib.emulator.trace import BARRIER, Source
from vtlib.hardware import Pipe
from vtlib.messages import Message, tr

_FINDINGS_SHOWN = 3
_COURSE = str(Path(__file__).parents[1])


@dataclass(frozen=True)
class Trial:
    launch: Launch
    arguments: list[Any]  # as the kernel has left them
    names: list[str]
    run: Run

    @property
    def findings(self) -> list[Finding]:
        """Those that fail it."""
        return [it for it in self.run.findings if it.severity != "advice" or it.kind in self.launch.forbid]

    @cached_property
    def wrong_values(self) -> list[Line]:
        """Under no names, so that two kernels' can be compared."""
        return self.launch.faults(self.arguments, [])

    def faults(self) -> list[Line]:
        shown = self.findings[:_FINDINGS_SHOWN]
        faults = [line for finding in shown for line in _with_its_lines(finding)]
        said = {finding.kind for finding in shown}
        if others := dict.fromkeys(finding.kind for finding in self.findings if finding.kind not in said):
            faults.append(Message("Also found: {kinds}.", kinds=", ".join(others)))
        if self.run.halted and faults:  # its values say nothing more
            return faults
        if self.wrong_values:
            faults += self.launch.faults(self.arguments, self.names)
        elif faults:
            faults.append(Message("The values are right this time, which does not excuse a finding."))
        if faults:
            return faults + self.time()
        if slow := self._speed_faults():
            advice = [line for finding in self.run.findings for line in _with_its_lines(finding)]
            return [*slow, *([] if self._is_over_budget else self.time()), *advice]
        faults = self._design_faults()
        return faults and faults + self.time()

    def time(self) -> list[Line]:
        if self.launch.budget_us is None or self.run.halted:
            return []
        return [against_budget(time_us=self.run.duration_us, budget_us=self.launch.budget_us)]

    def symptom(self) -> object:
        """Equal for two kernels that fail in one way. A slow one must be slow for the same reasons."""
        if self.findings or self.wrong_values:
            return [_nature(it) for it in self.findings], self.wrong_values
        faults = [codes(it) for it in self._speed_faults() or self._design_faults()]
        return (
            faults,
            sorted(it.kind for it in self.run.findings),
            self._is_over_budget and self.run.bottleneck,
        )

    def method_fault(self, ours: Run) -> Message | None:
        """Right values can be had without the chip: in Python, on the scalar unit, or by one core alone."""
        run, replayed = self.run, iter(self.run.replay())
        again = [next(replayed) if isinstance(it, np.ndarray) else it for it in self.arguments]
        if self.launch.faults(again, []):  # within its tolerance, since a replay sums in another order
            return Message(
                "The output was computed on the host: the kernel's own instructions do not produce it."
            )
        data_bytes = self.launch.largest_bytes
        if 2 * _computed_bytes(run) < min(_computed_bytes(ours), data_bytes):
            return Message(
                "The arithmetic was done in Python, on the host or the scalar unit. Use the vector or Cube unit."
            )
        if 2 * (_scalar_bytes(run) - _scalar_bytes(ours)) > data_bytes:
            return Message(
                "The scalar unit moves the data, one element at a time. Use copies, which move whole blocks."
            )
        # Where the cores' results are combined, one of them may well store it all.
        by_loads = self.launch.combines
        fair, largest = max(_largest_share(ours, by_loads), 1 / run.cores), _largest_share(run, by_loads)
        if largest > min(2 * fair, (1 + fair) / 2):
            if by_loads:
                return Message(
                    "One core loads {share:.0%} of the data. Share the work among all {cores} cores.",
                    share=largest,
                    cores=run.cores,
                )
            return Message(
                "One core stores {share:.0%} of the output. Share the work among all {cores} cores.",
                share=largest,
                cores=run.cores,
            )
        return None

    @property
    def _is_over_budget(self) -> bool:
        return self.launch.budget_us is not None and self.run.duration_us > self.launch.budget_us

    def _speed_faults(self) -> list[Line]:
        launch, run = self.launch, self.run
        faults: list[Line] = []
        if launch.min_overlap and run.overlap < launch.min_overlap:
            faults.append(
                Message(
                    "The pipes overlap too little: they hide {overlap:.0%} of the time that could be hidden, "
                    "and this exercise asks for {least:.0%}.",
                    overlap=run.overlap,
                    least=launch.min_overlap,
                )
            )
        if self._is_over_budget:
            faults.append(
                Message(
                    "Over the time budget: the model gives {time_us:.2f} us, and the budget is {budget_us:g} us. "
                    "The bottleneck: {bottleneck}.",
                    time_us=run.duration_us,
                    budget_us=launch.budget_us,
                    bottleneck=tr(run.bottleneck),
                )
            )
        return faults

    def _design_faults(self) -> list[Line]:
        """A kernel can be right and quick enough, and still not be the one that was asked for."""
        least, most = self.launch.min_buffers, self.launch.most_vector_calls
        places: dict[str, set[int]] = {}  # on the chip, for each array
        for each in self.run.traces[0].program:
            if self.launch.flags_only and each.op is BARRIER and each.params is None:
                return [
                    Message(
                        "The barrier at line {line} is safe, but it stops every pipe. Use flags alone.",
                        line=each.line,
                    )
                ]
            if self.launch.vectors_only and each.op is GET_VALUE:
                return [
                    Message(
                        "The values are right, but line {line} reads one with get_value. Keep them all in UB.",
                        line=each.line,
                    )
                ]
            if least > 1 and (gm := each.gm_access):
                starts = (access.start for access in each.reads + each.writes if access.memory.on_chip)
                places.setdefault(gm.name, set()).update(starts)
        if most is not None and (calls := len(self.run.traces[0].by_pipe[Pipe.V])) > most:
            return [
                Message(
                    "The values are right, but take {calls} vector calls, and this exercise allows {most}.",
                    calls=calls,
                    most=most,
                )
            ]
        return [
            Message(
                "Too few buffers: the tiles of {name} use {used}, and this exercise asks for {least}.",
                name=name,
                used=len(starts),
                least=least,
            )
            for name, starts in places.items()
            if len(starts) < least
        ]


def _with_its_lines(finding: Finding) -> list[Line]:
    return [finding, *_quoted(finding.sources)]


def _quoted(sources: Iterable[Source]) -> Iterator[str]:
    for file, line in sorted({_learners(it).place for it in sources}):
        if code := linecache.getline(file, line).strip():
            yield f"{line:>6} | {code}"


def _learners(source: Source) -> Source:
    """Inside a helper that the course provides, the call is what the learner can mend."""
    return next((it for it in source.chain() if not it.file.startswith(_COURSE)), source)


def _nature(finding: Finding) -> object:
    return finding.kind, codes(finding.said), [it.pipe for it in finding.instructions]


def _computed_bytes(run: Run) -> int:
    work = (each for trace in run.traces for pipe in (Pipe.V, Pipe.M) for each in trace.by_pipe[pipe])
    return sum(access.size_bytes for each in work for access in each.reads)


def _scalar_bytes(run: Run) -> int:
    return sum(it.size_bytes for trace in run.traces for each in trace.by_pipe[Pipe.S] for it in each.writes)


def _largest_share(run: Run, of_loads: bool) -> float:
    moved_bytes = [
        sum(
            access.size_bytes
            for each in trace.executed
            for access in (each.reads if of_loads else each.writes)
            if not access.memory.on_chip
        )
        for trace in run.traces
    ]
    return max(moved_bytes) / (sum(moved_bytes) or 1)
