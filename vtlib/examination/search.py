"""Runs the planned cases from the smallest up, and shrinks the first that fails."""

from bisect import bisect_left
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial

from vtlib.emulator.pools import portable
from vtlib.emulator.progress import progress_bar

from .cases import Case
from .limits import INSTRUCTION_LIMIT
from .planning import ANY_SIZE, Allowed
from .report import FAILED, TOO_LONG, Outcome
from .trials import Trials

_TINY = 256  # elements, for which no kernel needs the limit of instructions
_WAVE = 8  # cases that run side by side. It is fixed, so that an executor changes nothing but the time


def run_plan(trials: Trials, plan: list[Case], executor: Executor | None) -> list[Outcome]:
    """Up to the first wave with a failure. A case past the limit has failed if it should have taken under half."""
    outcomes: list[Outcome] = []
    long: list[Case] = []
    plan = sorted(plan, key=lambda case: case.elements)
    most = trials.limit / 2
    attempt = portable(executor, trials.outcome)
    with progress_bar("examine", len(plan)) as progress:
        for start in range(0, len(plan), _WAVE):
            wave = plan[start : start + _WAVE]
            long += (case for case in wave if _estimate(case, outcomes, least=most / 10) > most)
            fitting = [case for case in wave if case not in long]
            for outcome in (executor.map if executor else map)(attempt, fitting):
                should_end = 0 < _estimate(outcome.case, outcomes) <= most or outcome.case.elements <= _TINY
                is_endless = outcome.status == TOO_LONG and should_end
                outcomes.append(replace(outcome, status=FAILED) if is_endless else outcome)
                progress.update()
            if any(outcome.status == FAILED for outcome in outcomes):
                return outcomes
        # The longest along each size runs as far as the limit, since only it may reach an endless loop.
        tried: list[Outcome] = []
        for case in reversed(long):
            is_covered = _estimate(case, tried, least=most)
            tried.append(Outcome(case, TOO_LONG) if is_covered else trials.outcome(case))
            progress.update()
    return outcomes + tried[::-1]


def _estimate(case: Case, outcomes: list[Outcome], least: float = 0) -> float:
    """Its instructions, from the latest case that differs in one size and took `least` or more. With none, 0."""
    for earlier in reversed(outcomes):
        others = {name: size for name, size in earlier.case.sizes.items() if size != case.sizes.get(name)}
        if earlier.instructions > least and len(others) == 1 and case.with_sizes(others) == earlier.case:
            ((name, size),) = others.items()
            return earlier.instructions * case.sizes[name] / max(size, 1)
    return 0


def shrunk(trials: Trials, case: Case, allowed: Allowed, outcomes: list[Outcome]) -> Case:
    """Each size goes down to its least, or else to one that fails where the one before it does not.

    What it tries joins `outcomes`.
    """
    known = {repr(outcome.case): outcome for outcome in outcomes}
    if known[repr(case)].instructions == INSTRUCTION_LIMIT:  # each try would run to the limit
        return case

    def fails_with(name: str, size: int) -> bool:
        other = case.with_sizes({name: size})
        if repr(other) not in known:
            known[repr(other)] = trials.outcome(other)
            outcomes.append(known[repr(other)])
        return known[repr(other)].status == FAILED

    for name in [*case.sizes] * 2:
        choices = allowed.get(name, ANY_SIZE)
        fails = partial(fails_with, name)
        now = bisect_left(choices, case.sizes[name])
        place = 0 if fails(choices[0]) else bisect_left(choices, True, hi=now, key=fails)
        case = case.with_sizes({name: choices[place]})
    return case
