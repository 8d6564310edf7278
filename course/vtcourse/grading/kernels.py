"""Write, finish or mend a kernel: it is graded on values, on findings and, where asked, on speed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from vtcourse.grading.base import Exercise, Failure, Success, Wrong, size_of
from vtcourse.grading.comparing import brief, named
from vtcourse.grading.guard import Guard, MisbehavedError, namespace_of
from vtcourse.grading.launches import Launch
from vtcourse.grading.trials import Trial
from vtcourse.grading.words import SMALLEST_CASE, Line, codes
from vtlib.asc.kernel import Kernel, emulate
from vtlib.emulator.meter import InstructionLimitError
from vtlib.emulator.run import Run
from vtlib.messages import Message

_SEED = 2026
Case = Mapping[str, Any]


@dataclass(frozen=True, kw_only=True)
class KernelExercise(Exercise):
    """For each of `cases`, smallest first, `launch(rng, **case)` makes the data and says what must come out.

    Where the answer is a tuple, a kernel and its host functions, those come after `rng`.
    """

    launch: Callable[..., Launch]
    cases: Sequence[Case]
    seconds: float = 5
    instruction_limit: int = 200_000
    pyasc_lacks: str = (
        ""  # a name in the solution that C++ has and pyasc has not, so that it cannot be exported
    )

    def grade(self, answer: Any, guard: Guard) -> Failure | None:
        outcome = self.assess(answer, guard)
        return outcome if isinstance(outcome, Failure) else None

    def assess(self, answer: Any, guard: Guard) -> Failure | Success:
        parts, ours = _parts(answer), _parts(self.right_answer())
        if len(parts) != len(ours) or not isinstance(parts[0], Kernel) or not all(map(callable, parts[1:])):
            return self._not_a_kernel(answer)
        largest: dict[bool, tuple[Case, Trial]] = {}  # on one core, and on several
        timed = None
        for case in sorted(self.cases, key=lambda case: size_of(case.values())):
            host_calls: list[Line] = []
            try:
                trial = guard.call(partial(self._run, parts, case, host_calls))
            except MisbehavedError as error:
                symptom = (
                    type(error.__cause__),
                    [codes(it) or it for it in getattr(error.__cause__, "args", ())],
                )
                return _failure(case, [*host_calls, self._blame(error, bool(host_calls))], None, symptom)
            if faults := trial.faults():
                return _failure(case, [*host_calls, *faults], trial, trial.symptom())
            largest[trial.run.cores > 1] = case, trial
            timed = trial if trial.launch.budget_us is not None else timed
        for case, each in largest.values():
            if fault := each.method_fault(self._run(ours, case, []).run):
                return _failure(case, [fault, *each.time()], each, fault.code)
        shown = timed or trial
        if faults := self.source_faults(parts[0]):
            return Failure(faults, shown.run)
        return Success(shown.time(), shown.run)

    def _not_a_kernel(self, answer: Any) -> Failure:
        takes = Message("Wrong type: this exercise takes a kernel, not {given}.", given=brief(answer))
        if len(_parts(self.right_answer())) > 1:
            takes = Message(
                "Wrong type: this exercise takes a kernel and a function, in that order, not {given}.",
                given=brief(answer),
            )
        return Failure([takes, self.what_a_kernel_is()])

    def what_a_kernel_is(self) -> Line:
        return Message(
            "A kernel is a function with @asc.jit above it. Pass its name, with no brackets after it."
        )

    def source_faults(self, kernel: Kernel) -> list[Line]:
        """What is wrong with the text of a kernel that runs right."""
        return []

    def _blame(self, error: MisbehavedError, after_host: bool) -> Line:
        if isinstance(error.__cause__, InstructionLimitError):
            return Message(
                "Your answer did not finish in {limit:,} instructions. Does a loop never end, or are the tiles tiny?",
                limit=self.instruction_limit,
            )
        # With no line of the learner's at fault, it was the host function's result that could not be used.
        return (
            error.about(Message("Launching the kernel with that"))
            if after_host and not error.place
            else error.said
        )

    def misconception(self, answer: Any, failure: Failure) -> str:
        run = failure.picture
        if cause := super().misconception(answer, failure):
            return cause
        if isinstance(run, Run) and failure.has_wrong_values:
            return next((wrong.misconception for wrong in self.wrong if wrong.sign and wrong.sign(run)), "")
        return ""

    def _resembles(self, answer: Any, failure: Failure, wrong: Wrong) -> bool:
        """Many mistakes look alike on the smallest case, so the two must have the same faults on all."""
        if not Exercise._resembles(replace(self, cases=[failure.case]), answer, failure, wrong):
            return False
        known, guard = self.wrong_answer(wrong), Guard(self.seconds, namespace_of(answer))

        def outcome(parts: Any, case: Case) -> object:
            try:
                trial = guard.call(partial(self._run, _parts(parts), case, []))
            except MisbehavedError as error:
                return type(error.__cause__)
            return {it.kind for it in trial.run.findings if it.severity != "advice"}, trial.wrong_values

        return all(outcome(answer, case) == outcome(known, case) for case in self.cases)

    def _run(self, parts: tuple[Any, ...], case: Case, host_calls: list[Line]) -> Trial:
        kernel, hosts = parts[0], [partial(_noted, host, host_calls) for host in parts[1:]]
        launch = self.launch(np.random.default_rng(_SEED), *hosts, **case)
        arguments, names = launch.fresh_arguments(), list(kernel.signature.parameters)
        if hosts and len(names) == len(arguments):
            scalars = [it for it in zip(names, arguments, strict=True) if not isinstance(it[1], np.ndarray)]
            host_calls.append(
                Message(
                    "So the kernel was launched with {arguments}.",
                    arguments=named([("cores", launch.cores), *scalars]),
                )
            )
        limit = self.instruction_limit
        run = emulate(kernel, *arguments, cores=launch.cores, chip=launch.chip, instruction_limit=limit)
        unwaived = replace(run, takes_waivers=False)
        return Trial(launch, arguments, names, unwaived)


def _parts(answer: Any) -> tuple[Any, ...]:
    return tuple(answer) if isinstance(answer, tuple | list) else (answer,)


def _noted(host: Callable[..., Any], calls: list[Line], *arguments: Any) -> Any:
    result = host(*arguments)
    call = f"{getattr(host, '__name__', type(host).__name__)}({', '.join(map(brief, arguments))})"
    calls.append(Message("Your {call} returned {result}.", call=call, result=brief(result)))
    return result


def _failure(case: Case, faults: list[Line], trial: Trial | None, symptom: object) -> Failure:
    heading = Message(SMALLEST_CASE, case=", ".join(f"{name}={value}" for name, value in case.items()))
    failure = Failure([heading, *faults], trial and trial.run, symptom, case)
    failure.has_wrong_values = bool(trial and trial.wrong_values and not trial.run.halted)
    return failure
