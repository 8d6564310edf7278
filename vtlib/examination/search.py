"""Runs the planned cases from the smallest up, and shrinks the first that fails."""

import math
from bisect import bisect_left
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial

from vtlib.emulator.pools import portable
from vtlib.emulator.progress import progress_bar

from .cases import Case
from .limits import INSTRUCTION_LIMIT
from .planning import ANY_SIZE, Allowed, traits
from .report import FAILED, PASSED, TOO_LONG, Outcome
from .trials import Trials

_TINY = 256  # elements, for which no kernel needs the limit of instructions
_WAVE = 8  # cases that run side by side. It is fixed, so that an executor changes nothing but the time
_SPARE_INSTRUCTIONS = 5 * INSTRUCTION_LIMIT  # for all the long cases that show something new

Outcomes = dict[Case, Outcome]


def run_plan(trials: Trials, plan: list[Case], executor: Executor | None) -> Outcomes:
    """Up to the first wave with a failure. A case past the limit has failed if it should have taken under half."""
    outcomes: Outcomes = {}
    plan = sorted(plan, key=lambda case: case.elements)
    most = trials.limit / 2
    attempt = portable(executor, trials.outcome)
    with progress_bar("examine", len(plan)) as progress:
        for start in range(0, len(plan), _WAVE):
            wave = plan[start : start + _WAVE]
            outcomes |= {case: Outcome(case, TOO_LONG) for case in wave}
            fitting = [case for case in wave if _estimate(case, outcomes, least=most / 10) <= most]
            for outcome in (executor.map if executor else map)(attempt, fitting):
                should_end = 0 < _estimate(outcome.case, outcomes) <= most or outcome.case.elements <= _TINY
                is_endless = outcome.status == TOO_LONG and should_end
                outcomes[outcome.case] = replace(outcome, status=FAILED) if is_endless else outcome
                progress.update()
            if cases_with(FAILED, outcomes):
                return outcomes
        _run_long(trials, outcomes)
    return outcomes


def _run_long(trials: Trials, outcomes: Outcomes) -> None:
    """A new tiling key is run to its end, and what else is new while instructions are spare.

    The longest along each size runs as far as the limit, since only it may reach an endless loop.
    """
    spare = _SPARE_INSTRUCTIONS
    long = cases_with(TOO_LONG, outcomes)
    for case in long:
        tiling = trials.subject.tiling(case)
        checked = (traits(each, outcomes[each].tiling) for each in cases_with(PASSED, outcomes))
        new = traits(case, tiling).difference(*checked)
        outcome = outcomes[case]
        if tiling and (tiling.key,) in new:
            outcome = replace(trials, limit=math.inf).outcome(case)
        elif new and max(_estimate(case, outcomes), trials.limit) <= spare:
            outcome = replace(trials, limit=spare).outcome(case)
            spare -= outcome.instructions if outcome.status == PASSED else spare
        elif not outcome.instructions and all(_growth(case, other) <= 1 for other in long):
            outcome = trials.outcome(case)
        outcomes[case] = replace(outcome, tiling=tiling)
        if outcome.status == FAILED:
            return


def cases_with(status: str, outcomes: Outcomes) -> list[Case]:
    return [case for case, outcome in outcomes.items() if outcome.status == status]


def _estimate(case: Case, outcomes: Outcomes, least: float = 0) -> float:
    """Its instructions, from the latest case that differs in one size and took over `least`. With none, 0."""
    for earlier in reversed(outcomes.values()):
        if earlier.instructions > least and (growth := _growth(earlier.case, case)):
            return earlier.instructions * growth
    return 0


def _growth(before: Case, after: Case) -> float:
    """Of the one size in which they differ. If they differ otherwise, 0."""
    for name, size in after.sizes.items():
        if before != after == before.with_sizes({name: size}) and name in before.sizes:
            return size / max(before.sizes[name], 1)
    return 0


def shrunk(trials: Trials, case: Case, allowed: Allowed, outcomes: Outcomes) -> Case:
    """Each size goes down to its least, or else to one that fails where the one before it does not.

    What it tries joins `outcomes`.
    """
    if outcomes[case].instructions == INSTRUCTION_LIMIT:  # each try would run to the limit
        return case

    def fails_with(name: str, size: int) -> bool:
        other = case.with_sizes({name: size})
        if other not in outcomes:
            outcomes[other] = trials.outcome(other)
        return outcomes[other].status == FAILED

    for name in [*case.sizes] * 2:
        choices = allowed.get(name, ANY_SIZE)
        fails = partial(fails_with, name)
        now = bisect_left(choices, case.sizes[name])
        place = 0 if fails(choices[0]) else bisect_left(choices, True, hi=now, key=fails)
        case = case.with_sizes({name: choices[place]})
    return case
