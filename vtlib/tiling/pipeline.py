"""The three-stage pipeline on paper: fixed stage costs, and nothing shared between cores."""

from dataclasses import dataclass
from numbers import Integral, Real
from typing import NamedTuple

from vtlib.hardware import whole_number
from vtlib.messages import tr, trn

from .structs import MOST_LISTED

_MOST_COST = 1e300  # so that the sum is finite too


class Stages(NamedTuple):
    """A cost or a time for each stage of a tile."""

    load: float
    compute: float
    store: float


@dataclass(frozen=True)
class Pipeline:
    """When each stage of each tile starts, in the unit of the costs."""

    tiles: int
    costs: Stages
    buffers: int
    serial: bool
    starts: tuple[Stages, ...]

    @property
    def duration(self) -> float:
        return self.starts[-1].store + self.costs.store

    @property
    def serial_duration(self) -> float:
        return self.tiles * sum(self.costs)

    @property
    def speedup(self) -> float:
        return self.serial_duration / self.duration if self.duration else 1.0

    def __repr__(self) -> str:
        return tr(
            "{pipeline.tiles} tiles at {costs}, {how}: {pipeline.duration:g} against {pipeline.serial_duration:g} "
            "in series, {pipeline.speedup:.2f}x",
            pipeline=self,
            costs=" : ".join(f"{cost:g}" for cost in self.costs),
            how=tr("serial") if self.serial else trn("{n} buffer", "{n} buffers", self.buffers),
        )


def ideal_pipeline(
    tiles: int, load: float = 1, compute: float = 1, store: float = 1, buffers: int = 2, serial: bool = False
) -> Pipeline:
    """Start each stage as early as it can. Inputs are freed by the compute, and the output by the store.

    With `serial`, a tile's load waits for the store of the tile before it.
    """
    tiles = whole_number("tiles", tiles, most=MOST_LISTED, why=tr("a pipeline lists them all"))
    buffers = whole_number("buffers", buffers)
    costs = Stages(*map(_cost, Stages._fields, (load, compute, store)))
    starts = []
    ends: list[Stages] = []
    end = idle = Stages(0, 0, 0)
    for tile in range(tiles):
        freed = ends[-buffers] if tile >= buffers else idle  # by the last tile that had these buffers
        load = end.store if serial else max(end.load, freed.compute)
        compute = max(end.compute, load + costs.load, freed.store)
        store = max(end.store, compute + costs.compute)
        starts.append(Stages(load, compute, store))
        end = Stages(load + costs.load, compute + costs.compute, store + costs.store)
        ends.append(end)
    return Pipeline(tiles, costs, buffers, serial, tuple(starts))


def _cost(name: str, cost: object) -> float:
    """As a number of Python's own, since NumPy's overflow."""
    if (
        isinstance(cost, Real)
        and 0 <= (number := int(cost) if isinstance(cost, Integral) else float(cost)) < _MOST_COST
    ):
        return number
    raise ValueError(tr("{name} must be a finite cost of at least 0, not {cost!r}", name=name, cost=cost))
