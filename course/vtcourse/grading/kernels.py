"""Write, finish or mend a kernel: it is graded on values, on findings and, where asked, on speed."""

import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from vtcourse.grading.base import Exercise, Failure, Wrong, size_of
from vtcourse.grading.comparing import brief
from vtcourse.grading.launches import Launch, Output
from vtlib.asc.kernel import Kernel, emulate
from vtlib.emulator.launch import InstructionLimitError
from vtlib.emulator.run import Run
from vtlib.emulator.trace import BARRIER
from vtlib.hardware import Pipe
from vtlib.tools.guard import Guard, MisbehavedError, namespace_of

_SEED = 2026
_FINDINGS_SHOWN = 3


class _Trial(NamedTuple):
    launch: Launch
    arguments: list[Any]  # as the kernel has left them
    run: Run


@dataclass(frozen=True, kw_only=True)
class KernelExercise(Exercise):
    """For each of `cases`, smallest first, `launch(rng, **case)` makes the data and says what must come out.

    Where the answer is a tuple, a kernel and its host functions, those come after `rng`.
    """

    launch: Callable[..., Launch]
    cases: Sequence[Mapping[str, Any]]
    seconds: float = 5
    instruction_limit: int = 200_000

    def grade(self, answer: Any, guard: Guard) -> Failure | None:
        parts = tuple(answer) if isinstance(answer, tuple | list) else (answer,)
        if (
            len(parts) != len(self._parts)
            or not isinstance(parts[0], Kernel)
            or not all(map(callable, parts))
        ):
            wanted = "a kernel" + " and a function" * (len(self._parts) - 1)
            return Failure(
                f"Wrong type: this exercise takes {wanted}, not {brief(answer)}.\n"
                "A kernel is a function with @asc.jit above it. Pass its name, with no brackets after it."
            )
        largest: dict[bool, tuple[Mapping[str, Any], _Trial]] = {}  # on one core, and on several
        for case in sorted(self.cases, key=lambda case: size_of(case.values())):
            try:
                trial = guard.call(partial(self._run, parts, case))
            except MisbehavedError as error:
                if isinstance(error.__cause__, InstructionLimitError):
                    limit = f"{self.instruction_limit:,} instructions"
                    return _failure(
                        case,
                        [
                            f"Your answer did not finish in {limit}. Does a loop never end, or are the tiles tiny?"
                        ],
                    )
                return _failure(case, [f"Your answer {error}"], symptom=type(error.__cause__))
            if failure := _result_failure(case, trial, list(parts[0].signature.parameters)):
                return failure
            largest[trial.run.cores > 1] = case, trial
        for case, trial in largest.values():
            if faults := _method_faults(trial, self._run(self._parts, case).run):
                return _failure(case, faults, trial.run, symptom=faults[0][:20])
        return None

    def _resembles(self, answer: Any, failure: Failure, wrong: Wrong) -> bool:
        """Many mistakes look alike on the smallest case, so the two must have the same faults on all."""

        def faults(parts: Any, case: Mapping[str, Any]) -> object:
            launch, arguments, run = self._run(tuple(parts) if len(self._parts) > 1 else (parts,), case)
            return {each.kind for each in run.findings if each.severity != "advice"}, launch.faults(
                arguments, []
            )

        if not super()._resembles(answer, failure, wrong):
            return False
        known, guard = self.wrong_answer(wrong), Guard(self.seconds, namespace_of(answer))

        def outcome(parts: Any, case: Mapping[str, Any]) -> object:
            try:
                return guard.call(partial(faults, parts, case))
            except MisbehavedError as error:
                return type(error.__cause__)

        return all(outcome(answer, case) == outcome(known, case) for case in self.cases)

    def _run(self, parts: tuple[Any, ...], case: Mapping[str, Any]) -> _Trial:
        launch = self.launch(np.random.default_rng(_SEED), *parts[1:], **case)
        arguments = launch.fresh_arguments()
        limit = self.instruction_limit
        run = emulate(parts[0], *arguments, cores=launch.cores, chip=launch.chip, instruction_limit=limit)
        return _Trial(launch, arguments, run)


def _failure(
    case: Mapping[str, Any], faults: list[str], run: Run | None = None, symptom: object = None
) -> Failure:
    heading = f"Smallest failing case: {', '.join(f'{name}={value}' for name, value in case.items())}"
    lines = [
        textwrap.fill(line, 100, break_on_hyphens=False) for fault in faults for line in fault.split("\n")
    ]
    return Failure("\n".join([heading, *lines]), run, None if symptom is None else (heading, symptom))


def _result_failure(case: Mapping[str, Any], trial: _Trial, names: list[str]) -> Failure | None:
    launch, arguments, run = trial
    findings = [each for each in run.findings if each.severity != "advice" or each.kind in launch.forbid]
    faults = [repr(finding) for finding in findings[:_FINDINGS_SHOWN]]
    if more := findings[_FINDINGS_SHOWN:]:
        faults.append(f"Also found: {', '.join(dict.fromkeys(finding.kind for finding in more))}.")
    wrong_values = launch.faults(arguments, names)
    if findings and not wrong_values:
        faults.append("The values are right this time, which does not excuse a finding.")
    faults = [*faults, *wrong_values] or _speed_faults(launch, run) or _design_faults(launch, run)
    # A slow answer resembles another only if it is slow for the same reasons.
    kinds = sorted(finding.kind for finding in (findings if findings or wrong_values else run.findings))
    return _failure(case, faults, run, (kinds, wrong_values)) if faults else None


def _speed_faults(launch: Launch, run: Run) -> list[str]:
    faults = []
    if launch.min_overlap and run.overlap < launch.min_overlap:
        faults.append(
            f"The pipes overlap too little: they hide {run.overlap:.0%} of the time that could be hidden, "
            f"and this exercise asks for {launch.min_overlap:.0%}."
        )
    if launch.budget_us is not None and run.duration_us > launch.budget_us:
        faults.append(
            f"Over the time budget: the model gives {run.duration_us:.2f} us, and the budget is "
            f"{launch.budget_us:g} us. The bottleneck: {run.bottleneck}."
        )
    return faults and faults + [repr(finding) for finding in run.findings]


def _design_faults(launch: Launch, run: Run) -> list[str]:
    """A kernel can be right and quick enough, and still not be the one that was asked for."""
    places: dict[str, set[int]] = {}  # on the chip, for each array
    for each in run.traces[0].program:
        if launch.flags_only and each.op is BARRIER and each.params is None:
            return [f"The barrier at line {each.line} is safe, but it stops every pipe. Use flags alone."]
        if launch.min_buffers > 1 and (gm := each.gm_access):
            starts = (access.start for access in each.reads + each.writes if access.memory.on_chip)
            places.setdefault(gm.name, set()).update(starts)
    return [
        f"Too few buffers: the tiles of {name} use {len(starts)}, and this exercise asks for {launch.min_buffers}."
        for name, starts in places.items()
        if len(starts) < launch.min_buffers
    ]


def _method_faults(trial: _Trial, ours: Run) -> list[str]:
    """Right values can be had without the chip: in Python, on the scalar unit, or with one core doing it all."""
    launch, arguments, run = trial
    arrays = [argument for argument in arguments if isinstance(argument, np.ndarray)]
    if any(left.tobytes() != replayed.tobytes() for left, replayed in zip(arrays, run.replay(), strict=True)):
        return ["The output was computed on the host: the kernel's own instructions do not produce it."]
    output_bytes = sum(given.expected.nbytes for given in launch.arguments if isinstance(given, Output))
    if 2 * _computed_bytes(run) < min(_computed_bytes(ours), output_bytes):
        return [
            "The arithmetic was done in Python, on the host or the scalar unit. Use the vector or Cube unit."
        ]
    fair, largest = max(_largest_share(ours), 1 / run.cores), _largest_share(run)
    if largest > min(2 * fair, (1 + fair) / 2):
        return [f"One core stores {largest:.0%} of the output. Share the work among all {run.cores} cores."]
    return []


def _computed_bytes(run: Run) -> int:
    work = (each for trace in run.traces for pipe in (Pipe.V, Pipe.M) for each in trace.by_pipe[pipe])
    return sum(access.size_bytes for each in work for access in each.reads)


def _largest_share(run: Run) -> float:
    stored_bytes = [
        sum(
            access.size_bytes
            for each in trace.executed
            for access in each.writes
            if not access.memory.on_chip
        )
        for trace in run.traces
    ]
    return max(stored_bytes) / (sum(stored_bytes) or 1)
