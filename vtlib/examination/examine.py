"""`vtlib.examine`: plan the cases, run them from the smallest up, and shrink the first that fails."""

import inspect
import io
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import redirect_stdout
from dataclasses import replace
from typing import Any

import numpy as np

from vtlib import hardware
from vtlib.emulator.pools import portable
from vtlib.emulator.progress import progress_bar
from vtlib.emulator.sweep import label
from vtlib.examination.cases import Case, Signature
from vtlib.examination.planning import ANY_SIZE, planned
from vtlib.examination.report import FAILED, TOO_LONG, Outcome, Report
from vtlib.examination.subjects import INSTRUCTION_LIMIT, Launcher, subject_of
from vtlib.examination.trials import Trials
from vtlib.hardware import DEFAULT_CHIP, ChipLike, DTypeLike, whole_number
from vtlib.messages import tr

_LEAST_CASES = 12  # for each row of dtypes
_TINY = 256  # elements, for which no kernel needs the limit of instructions
_WAVE = 8  # cases that run side by side. It is fixed, so that an executor changes nothing but the time


def examine(
    op: Any,
    reference: Callable[..., Any],
    signature: str | None = None,
    *,
    shapes: Iterable[int | Sequence[int]] | None = None,
    sizes: Mapping[str, Sequence[int]] | None = None,
    values: tuple[float, float] | Mapping[str, tuple[float, float]] | None = None,
    inputs: Callable[..., Any] | None = None,
    attributes: Mapping[str, Any] | Sequence[Mapping[str, Any]] | None = None,
    dtypes: Sequence[DTypeLike] | None = None,
    rtol: float | None = None,
    atol: float | None = None,
    chip: ChipLike = DEFAULT_CHIP,
    cases: int = 72,
    seed: int = 0,
    executor: Executor | None = None,
) -> Report:
    """Run an operator against `reference(*inputs)`, on shapes of its own choice. course/reference/examine.md has more.

    `op` is a C++ operator, or a function of the inputs and the outputs that gives the run of a Python kernel.
    """
    given = locals().copy()
    form = Signature.parse(signature) if signature is not None else None
    settings = [attributes or {}] if isinstance(attributes, Mapping | None) else attributes
    subject = subject_of(
        op, settings[0], len(form.inputs) if form else _arity(reference, op, settings[0]), hardware.chip(chip)
    )
    names = form.names if form else [*inspect.signature(inputs).parameters][2:] if inputs else ["n"]
    allowed = {name: _ascending(name, choices, names) for name, choices in (sizes or {}).items()}
    spans = values if isinstance(values, Mapping) else {"": values} if values else {}
    trials = Trials(subject, reference, inputs, spans, rtol, atol, whole_number("seed", seed, least=0))
    blanks = [
        Case(dict.fromkeys(names, 1), row, each, form) for row in _rows(subject, dtypes) for each in settings
    ]
    count = max(whole_number("cases", cases) // len(blanks), min(cases, _LEAST_CASES))

    with redirect_stdout(io.StringIO()):  # operators print as they tile
        if shapes is None:
            plan = [case for blank in blanks for case in planned(subject, blank, allowed, count)]
        else:
            plan = [_with_shape(blank, shape) for shape in shapes for blank in blanks]
        plan.sort(key=lambda case: case.elements)
        outcomes = _run(trials, plan, executor)
        failed = next((outcome.case for outcome in outcomes if outcome.status == FAILED), None)
        if failed and shapes is None:
            failed = _shrunk(trials, failed, allowed, outcomes)
        failure = replace(trials.run(failed), status=FAILED) if failed else None
        keys = set() if failure else {key for blank in blanks for key in subject.keys(blank.dtypes)}
    keys -= {outcome.tiling.key for outcome in outcomes if outcome.tiling}
    return Report(
        subject.name, tuple(outcomes), failure, tuple(sorted(keys)), _again(given, failed) if failed else ""
    )


def _arity(reference: Callable[..., Any], op: Any, attributes: Mapping[str, Any]) -> int:
    """How many of the reference's parameters are inputs."""
    if isinstance(reference, np.ufunc):
        return reference.nin
    others = (
        {*attributes, *(each.name for each in op.definition.attributes)}
        if hasattr(op, "definition")
        else attributes
    )
    parameters = inspect.signature(reference).parameters.values()
    return sum(
        each.default is each.empty and each.kind <= each.POSITIONAL_OR_KEYWORD and each.name not in others
        for each in parameters
    )


def _ascending(name: str, choices: Sequence[int], names: list[str]) -> Sequence[int]:
    if name not in names:
        raise ValueError(
            tr("sizes has {name}, and the signature has {names}", name=name, names=", ".join(names))
        )
    ascending = (
        choices if isinstance(choices, range) and choices.step > 0 else sorted(np.ravel(choices).tolist())
    )
    whole_number(name, ascending[0] if ascending else None)
    return ascending


def _rows(subject: Launcher, dtypes: Sequence[DTypeLike] | None) -> list[dict[str, str]]:
    listed = [dtypes] if isinstance(dtypes, str) else dtypes
    names = [hardware.as_dtype(dtype).numpy.name for dtype in listed or ("float16", "float32")]
    if not subject.rows:
        return [{"": name} for name in names]
    rows = [row for row in subject.rows if all(name in np.sctypeDict for name in row.values())]
    if rows := [row for row in rows if not listed or next(iter(row.values())) in names]:
        return rows
    raise ValueError(tr("{name}'s OpDef has no row for {dtypes}", name=subject.name, dtypes=", ".join(names)))


def _with_shape(blank: Case, shape: int | Sequence[int]) -> Case:
    """A shape has a size for each name of the signature, in their order."""
    sides = [whole_number("shapes", side, least=0) for side in np.ravel(shape).tolist()]
    names = (
        [*blank.sizes]
        if blank.signature or len(blank.sizes) == len(sides)
        else [*"abcdefghijkmn"][-len(sides) :]
    )
    if len(names) != len(sides):
        raise ValueError(
            tr(
                "a shape needs a size for each of {names}, and {shape} has not",
                names=", ".join(names),
                shape=shape,
            )
        )
    return replace(blank, sizes=dict(zip(names, sides, strict=True)))


def _run(trials: Trials, plan: list[Case], executor: Executor | None) -> list[Outcome]:
    """Up to the first wave with a failure. A case past the limit has failed if it should have taken under half."""
    outcomes: list[Outcome] = []
    most = INSTRUCTION_LIMIT // 2
    attempt = portable(executor, trials.outcome)
    with progress_bar("examine", len(plan)) as progress:
        for start in range(0, len(plan), _WAVE):
            wave = plan[start : start + _WAVE]
            fitting = [case for case in wave if _estimate(case, outcomes, least=most // 10) <= most]
            outcomes += (Outcome(case, TOO_LONG) for case in wave if case not in fitting)
            for outcome in (executor.map if executor else map)(attempt, fitting):
                should_end = 0 < _estimate(outcome.case, outcomes) <= most or outcome.case.elements <= _TINY
                is_endless = outcome.status == TOO_LONG and should_end
                outcomes.append(replace(outcome, status=FAILED) if is_endless else outcome)
                progress.update()
            if any(outcome.status == FAILED for outcome in outcomes):
                break
    return outcomes


def _estimate(case: Case, outcomes: list[Outcome], least: int = 0) -> float:
    """Its instructions, from the latest case that differs in one size and took `least` or more. With none, 0."""
    for earlier in reversed(outcomes):
        others = {name: size for name, size in earlier.case.sizes.items() if size != case.sizes.get(name)}
        if earlier.instructions > least and len(others) == 1 and case.with_sizes(others) == earlier.case:
            ((name, size),) = others.items()
            return earlier.instructions * case.sizes[name] / max(size, 1)
    return 0


def _shrunk(
    trials: Trials, case: Case, allowed: Mapping[str, Sequence[int]], outcomes: list[Outcome]
) -> Case:
    """Each size goes down to its least, or else to one that fails where the one before it does not."""
    if any(outcome.case == case and outcome.instructions == INSTRUCTION_LIMIT for outcome in outcomes):
        return case  # each try would run to the limit
    known = {repr(outcome.case): outcome for outcome in outcomes}

    def fails(case: Case) -> bool:
        if repr(case) not in known:
            outcomes.append(known.setdefault(repr(case), trials.outcome(case)))
        return known[repr(case)].status == FAILED

    for name in [*case.sizes] * 2:
        choices = allowed.get(name, ANY_SIZE)
        smaller = choices[: bisect_left(choices, case.sizes[name]) + 1]
        if fails(case.with_sizes({name: smaller[0]})):
            case = case.with_sizes({name: smaller[0]})
        else:
            place = bisect_left(
                smaller, True, hi=len(smaller) - 1, key=lambda size: fails(case.with_sizes({name: size}))
            )
            case = case.with_sizes({name: smaller[place]})
    return case


def _again(given: dict[str, Any], case: Case) -> str:
    defaults = {name: each.default for name, each in inspect.signature(examine).parameters.items()}
    given |= {
        "shapes": [tuple(case.sizes.values())],
        "dtypes": [case.dtype],
        "attributes": case.attributes or None,
    }
    shown = (
        name
        for name in [*defaults][2:]
        if name not in ("sizes", "cases", "executor") and given[name] != defaults[name]
    )
    options = (
        f"{name}={label(given[name]) if name == 'inputs' else repr(getattr(given[name], 'name', given[name]))}"
        for name in shown
    )
    return f"vtlib.examine(op, reference, {', '.join(options)})"
