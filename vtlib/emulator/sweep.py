"""Runs one launch over a grid of settings."""

import inspect
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, Executor
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, product
from typing import Any

import numpy as np

from vtlib.messages import N_, fill, table, tr

from .pools import portable
from .progress import progress_bar
from .run import Run

_Grid = Mapping[str, tuple[Any, ...]]
MOST_TRIALS = 100_000
_EXAMPLE = "vtlib.sweep(lambda tile: vtlib.emulate(kernel, x, z, tile), tile=[1024, 4096])"


@dataclass(frozen=True)
class Trial:
    """What is kept of one run. A trace is large, and would be slow to bring back from another process."""

    setting: dict[str, Any]
    duration_us: float = math.inf
    bottleneck: str = ""
    findings: tuple[str, ...] = ()  # their kinds
    caveat: str = ""
    fault: str = ""  # the kind of the first error, or the name of the exception
    why: str = ""  # its message

    @property
    def ok(self) -> bool:
        return not self.fault


@dataclass(frozen=True)
class Sweep:
    """A trial for each setting of the grid, with the last name changing fastest."""

    grid: _Grid
    trials: tuple[Trial, ...]

    @property
    def fastest(self) -> Trial | None:
        return min((trial for trial in self if trial.ok), key=lambda trial: trial.duration_us, default=None)

    @property
    def best(self) -> dict[str, Any] | None:
        """The fastest setting with no error; None if each has one."""
        return dict(self.fastest.setting) if self.fastest else None

    @property
    def summary(self) -> str:
        if not (best := self.fastest):
            return tr("No setting ran without an error.")
        support = best.caveat or tr("like the measured runs")
        return tr(
            "Best: {setting}, at {us:.2f} us modelled ({support}).",
            setting=spelled(best.setting),
            us=best.duration_us,
            support=support,
        )

    def __iter__(self) -> Iterator[Trial]:
        return iter(self.trials)

    def __len__(self) -> int:
        return len(self.trials)

    def __repr__(self) -> str:
        rows = [(*self.grid, "us", tr("bottleneck"), tr("findings"))]
        faults = {}
        for trial in self:
            outcome = (f"{trial.duration_us:.2f}", tr(trial.bottleneck)) if trial.ok else (tr("error"), "")
            rows.append(
                (*map(label, trial.setting.values()), *outcome, ", ".join(trial.findings) or trial.fault)
            )
            if trial.fault not in faults and not trial.ok:
                faults[trial.fault] = fill(f"{trial.fault} ({spelled(trial.setting)}): {trial.why}")
        return "\n".join([table(rows, ">" * (len(self.grid) + 1) + "<<"), *faults.values(), self.summary])


def label(value: object) -> str:
    """A kernel or a dtype goes by its name."""
    return str(getattr(value, "__name__", None) or getattr(value, "name", value))


def spelled(setting: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={label(value)}" for name, value in setting.items())


def sweep(launch: Callable[..., Run], /, *, executor: Executor | None = None, **settings: Any) -> Sweep:
    """Call `launch(**setting)` for every combination of the values given, on `executor` if there is one.

    `launch` returns a `Run`. A setting for which it raises is kept as a failed trial.
    """
    grid = {name: _choices(name, values) for name, values in settings.items()}
    if not grid or not callable(launch) or hasattr(launch, "launch"):  # a kernel is not its launch
        raise TypeError(
            tr("sweep takes a function that returns a run, and values to try: {example}", example=_EXAMPLE)
        )
    try:
        inspect.signature(launch).bind(**grid)
    except TypeError as error:
        raise TypeError(
            tr(
                "{name} cannot be called with {names}: {error}",
                name=label(launch),
                names=", ".join(grid),
                error=error,
            )
        ) from None
    if math.prod(map(len, grid.values())) > MOST_TRIALS:
        raise ValueError(tr("a sweep takes at most {most:,} settings: try fewer values", most=MOST_TRIALS))
    attempt = portable(executor, partial(_attempt, launch, grid))
    each = list(product(*(range(len(values)) for values in grid.values())))
    trials = []
    with progress_bar("sweep", len(each)) as progress:
        try:
            for picks, trial in zip(each, (executor.map if executor else map)(attempt, each), strict=True):
                trials.append(replace(trial, setting=_setting(grid, picks)))
                progress.update()
        except BrokenExecutor as error:
            why = N_(
                "A worker died: it ran out of memory, or a script lacks if __name__ == '__main__' round its sweep."
            )
            error.add_note(tr(why))
            raise
    return Sweep(grid, tuple(trials))


def _setting(grid: _Grid, picks: Sequence[int]) -> dict[str, Any]:
    return {name: grid[name][pick] for name, pick in zip(grid, picks, strict=True)}


def _choices(name: str, values: Any) -> tuple[Any, ...]:
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        return (values,)
    choices = tuple(
        value.item() if isinstance(value, np.generic) else value for value in islice(values, MOST_TRIALS + 1)
    )
    if not choices:
        raise ValueError(tr("{name} has no values to try", name=name))
    return choices


def _attempt(launch: Callable[..., Run], grid: _Grid, picks: Sequence[int]) -> Trial:
    """Its trial has no setting, which might not find its way back from another process."""
    try:
        run = launch(**_setting(grid, picks))
    except Exception as error:
        return Trial({}, fault=type(error).__name__, why=str(error))
    if not isinstance(run, Run):
        raise TypeError(
            tr(
                "{name} must return the run that vtlib.emulate gives, not a {kind}",
                name=label(launch),
                kind=type(run).__name__,
            )
        )
    kinds = tuple(dict.fromkeys(finding.kind for finding in run.findings))
    trial = Trial({}, run.duration_us, run.bottleneck, kinds, run.caveat)
    return trial if run.ok else replace(trial, fault=run.errors[0].kind, why=run.errors[0].message)
