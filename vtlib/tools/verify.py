"""Compares a kernel's output with its golden file, a chunk at a time, and says where they differ."""

import math
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vtlib.messages import N_, rjust, tr, trn
from vtlib.tiling.vector import VectorPlan
from vtlib.tools.arrays import ArrayFile

VENDOR_RTOL, VENDOR_ATOL, VENDOR_SHARE = 1e-4, 1e-5, 1e-4
_CHUNK_LENGTH = 1 << 20
_PLACES_SHOWN = 16


@dataclass(frozen=True)
class Comparison:
    length: int
    dtype: str
    differing: int
    allowed: int
    vendor: bool
    listed: tuple[tuple[int, float, float], ...]  # index, expected, actual
    places: tuple[str, ...]

    @property
    def passed(self) -> bool:
        return self.differing <= self.allowed

    def __repr__(self) -> str:
        headings = tr("index"), tr("expected"), tr("actual"), tr("relative error")
        lines = ["".join(map(rjust, headings, (12, 18, 18, 18)))] if self.listed else []
        for index, expected, actual in self.listed:
            error = abs(actual - expected) / abs(expected) if expected else math.inf if actual else 0
            lines.append(f"{index:>12}{expected:>18.10g}{actual:>18.10g}{error:>18.3g}")
        if self.differing > len(self.listed) > 0:
            lines.append(f"{'...':>12} {tr('and {n} more', n=self.differing - len(self.listed))}")
        rule = tr("the vendor's rule allows {n}", n=self.allowed) if self.vendor else tr("compared exactly")
        lines.append(
            tr("{it.differing} of {it.length} {it.dtype} elements differ ({rule})", it=self, rule=rule)
        )
        return "\n".join(
            [*lines, *self.places, tr("test pass!") if self.passed else tr("test failed")]
        )  # as the sample's


def compare(
    output: ArrayFile,
    golden: ArrayFile,
    plan: VectorPlan | None = None,
    vendor: bool = False,
    show: int = 100,
) -> Comparison:
    """Bit for bit, but that any NaN equals any other; or by the rule of the vendor's sample."""
    differing = 0
    listed: list[tuple[int, float, float]] = []
    places = _Places(plan) if plan else None
    for start in range(0, output.length, _CHUNK_LENGTH):
        actual, expected = (
            file.read(start, min(_CHUNK_LENGTH, output.length - start)) for file in (output, golden)
        )
        wrong = _differences(actual, expected, vendor)
        differing += wrong.size
        listed += [
            (start + int(i), expected[i].item(), actual[i].item()) for i in wrong[: show - len(listed)]
        ]
        if places:
            places.add(start + wrong)
    allowed = int(output.length * VENDOR_SHARE) if vendor else 0
    where = places.describe(differing) if places and differing else ()
    return Comparison(output.length, output.dtype.name, differing, allowed, vendor, tuple(listed), where)


def _differences(actual: NDArray[Any], expected: NDArray[Any], vendor: bool) -> NDArray[np.intp]:
    bits = f"u{actual.itemsize}"
    suspects = np.flatnonzero(actual.view(bits) != expected.view(bits))
    with np.errstate(all="ignore"):
        ours, theirs = actual[suspects].astype(np.float64), expected[suspects].astype(np.float64)
        if vendor:
            excused = np.isclose(ours, theirs, VENDOR_RTOL, VENDOR_ATOL, equal_nan=True)
        else:
            excused = np.isnan(ours) & np.isnan(theirs)
    return suspects[~excused]


class _Places:
    """Counts differences by core, those in its main tiles apart from those in its tail tile."""

    def __init__(self, plan: VectorPlan) -> None:
        self._plan = plan
        self._counts: dict[tuple[int, bool], int] = defaultdict(int)
        self._tiles: dict[tuple[int, bool], tuple[int, int]] = {}  # the first and the last

    def add(self, indices: NDArray[np.intp]) -> None:
        while indices.size:
            core, first, is_tail = self._plan.locate(int(indices[0]))
            span = self._plan.span(core)
            end = span.offset + span.length - (0 if is_tail else span.last_tile_length)
            inside, indices = np.split(indices, [int(np.searchsorted(indices, end))])
            self._counts[core, is_tail] += inside.size
            first = self._tiles.get((core, is_tail), (first,))[0]
            self._tiles[core, is_tail] = first, self._plan.locate(int(inside[-1]))[1]

    def describe(self, total: int) -> tuple[str, ...]:
        if len(self._counts) == 1:
            place = self._name(*next(iter(self._counts)))
            return (trn("it is in {place}", "all {n} are in {place}", total, place=place),)
        lines = [
            tr("{n} in {place}", n=count, place=self._name(*place)) for place, count in self._counts.items()
        ]
        if len(lines) > _PLACES_SHOWN:
            lines[_PLACES_SHOWN:] = [tr("and more in {n} other places", n=len(lines) - _PLACES_SHOWN)]
        cores = {core for core, _ in self._counts}
        if all(is_tail for _, is_tail in self._counts):
            head = tr("all {total} are in tail tiles, on {n} cores:", total=total, n=len(cores))
        else:
            head = trn(
                "all {total} are on core {core}:",
                "all {total} are on {n} cores:",
                len(cores),
                total=total,
                core=min(cores),
            )
        return (head, *(f"  {line}" for line in lines))

    def _name(self, core: int, is_tail: bool) -> str:
        first, last = self._tiles[core, is_tail]
        if is_tail:
            return tr("core {core}'s tail tile", core=core)
        one, many = N_("core {core}'s main tile {first}"), N_("core {core}'s main tiles {first} to {last}")
        return tr(one if first == last else many, core=core, first=first, last=last)
