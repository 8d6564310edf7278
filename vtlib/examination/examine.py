"""`vtlib.examine`, and what it makes of its options."""

import inspect
import io
import math
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import redirect_stdout
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from vtlib import hardware
from vtlib.emulator.sweep import label
from vtlib.hardware import DEFAULT_CHIP, ChipLike, DTypeLike, whole_number
from vtlib.messages import tr

from .cases import Case, Signature
from .data import VALUES
from .limits import INSTRUCTION_LIMIT
from .planning import planned
from .report import FAILED, Report
from .search import cases_with, run_plan, shrunk
from .subjects import Function, Subject
from .trials import Trials

_LEAST_CASES = 12  # for each row of dtypes


def examine(
    op: Any,
    reference: Function,
    signature: str | None = None,
    *,
    shapes: Iterable[int | Sequence[int]] | None = None,
    sizes: Mapping[str, Sequence[int]] | None = None,
    values: tuple[float, float] | Mapping[str, tuple[float, float]] | None = None,
    inputs: Function | None = None,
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
    form = None if signature is None else Signature.parse(signature)
    settings = [attributes or {}] if isinstance(attributes, Mapping | None) else attributes
    subject = Subject(op, reference, form, settings[0], hardware.chip(chip))
    names = _size_names(form, inputs)
    allowed = {name: _ascending(name, choices, names) for name, choices in (sizes or {}).items()}
    spans = _spans(values or VALUES, subject)
    limit = INSTRUCTION_LIMIT if shapes is None else math.inf
    trials = Trials(subject, reference, inputs, spans, rtol, atol, whole_number("seed", seed, least=0), limit)
    ones = dict.fromkeys(names, 1)
    blanks = [Case(ones, row, setting, form) for row in _rows(subject, dtypes) for setting in settings]
    count = max(whole_number("cases", cases) // len(blanks), min(cases, _LEAST_CASES))

    with redirect_stdout(io.StringIO()):  # operators print as they tile
        if shapes is None:
            plan = [*planned(subject.tiling, blanks, allowed, count)]
        else:
            plan = [_with_shape(blank, shape) for shape in shapes for blank in blanks]
        outcomes = run_plan(trials, plan, executor)
        if failed := cases_with(FAILED, outcomes):
            smallest = shrunk(trials, failed[0], allowed, outcomes) if shapes is None else failed[0]
            failure = replace(trials, limit=max(limit, outcomes[smallest].instructions)).run(smallest)
            again = _again(given, smallest)
            return Report(subject.name, (*outcomes.values(),), replace(failure, status=FAILED), again=again)
    keys = {key for blank in blanks for key in subject.keys(blank)}
    reached = {outcome.tiling.key for outcome in outcomes.values() if outcome.tiling}
    report = Report(subject.name, (*outcomes.values(),), unreached_keys=tuple(sorted(keys - reached)))
    return replace(report, again=_again(given, report.to_run)) if report.to_run else report


def _size_names(form: Signature | None, maker: Function | None) -> list[str]:
    if form:
        return form.names
    return [*inspect.signature(maker).parameters][2:] if maker else ["n"]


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


def _spans(values: Any, subject: Subject) -> Mapping[str, tuple[float, float]]:
    spans = values if isinstance(values, Mapping) else {"": values}
    names = [parameter.name for parameter in subject.inputs]
    for name, span in spans.items():
        match span:
            case [Real() as low, Real() as high] if low <= high and name in ("", *names):
                continue
        raise ValueError(
            tr(
                "values takes (low, high), the lower first, or a dict of those for some of {names}; not {given}",
                names=", ".join(names),
                given=values,
            )
        )
    return spans


def _rows(subject: Subject, dtypes: Sequence[DTypeLike] | None) -> list[dict[str, str]]:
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


def _again(given: dict[str, Any], case: Case) -> str:
    """The call that was made, narrowed to one case."""
    given |= {
        "shapes": [tuple(case.sizes.values())],
        "dtypes": [case.dtype],
        "attributes": case.attributes or None,
    }
    given["chip"] = getattr(given["chip"], "name", given["chip"])
    options = [
        f"{name}={label(given[name]) if name == 'inputs' else repr(given[name])}"
        for name, parameter in inspect.signature(examine).parameters.items()
        if name not in ("op", "reference", "sizes", "cases", "executor") and given[name] != parameter.default
    ]
    return f"vtlib.examine(op, reference, {', '.join(options)})"
