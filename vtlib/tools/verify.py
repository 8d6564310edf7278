"""Compares a kernel's output with its golden file, a chunk at a time, and says where they differ."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from vtlib.messages import table, tr, trn
from vtlib.tiling.vector import VectorPlan

from .arrays import Array

VENDOR_RTOL = 1e-4
VENDOR_ATOL = 1e-5
VENDOR_SHARE = 1e-4  # of the elements, that may differ
_CHUNK_LENGTH = 1 << 20
_PLACES_SHOWN = 16


class Comparison(NamedTuple):
    passed: bool
    report: str


def compare(
    output: Array, golden: Array, plan: VectorPlan | None = None, vendor: bool = False, show: int = 100
) -> Comparison:
    """Bit for bit, but that any NaN equals any other; or by the rule of the vendor's sample."""
    differing = 0
    rows: list[list[str]] = []
    places: dict[_Place, _Tally] = {}
    for start in range(0, output.size, _CHUNK_LENGTH):
        actual, expected = _chunk(output, start), _chunk(golden, start)
        wrong = _differences(actual, expected, vendor)
        differing += wrong.size
        rows += [_row(start + i, expected.item(i), actual.item(i)) for i in wrong[: show - len(rows)]]
        if plan:
            _count_by_place(start + wrong, plan, places)

    lines = []
    if rows:
        lines.append(
            table([[tr("index"), tr("expected"), tr("actual"), tr("relative error")], *rows], ">>>>")
        )
        if differing > len(rows):
            lines.append("... " + tr("and {n} more", n=differing - len(rows)))
    allowed = int(output.size * VENDOR_SHARE) if vendor else 0
    rule = tr("the vendor's rule allows {n}", n=allowed) if vendor else tr("compared exactly")
    lines.append(
        tr(
            "{n} of {array.size} {array.dtype.name} elements differ ({rule})",
            n=differing,
            array=output,
            rule=rule,
        )
    )
    if places:
        lines += _where(places, differing)
    passed = differing <= allowed
    lines.append(tr("test pass!") if passed else tr("test failed"))  # the sample's own words
    return Comparison(passed, "\n".join(lines))


def _chunk(array: Array, start: int) -> Array:
    """In row-major order and this machine's byte order, however it is stored."""
    flat = array.reshape(-1) if array.flags.c_contiguous else array.flat
    return np.asarray(flat[start : start + _CHUNK_LENGTH], array.dtype.newbyteorder("="))


def _differences(actual: Array, expected: Array, vendor: bool) -> Array:
    bits = f"u{actual.itemsize}"
    suspects = np.flatnonzero(actual.view(bits) != expected.view(bits))
    with np.errstate(all="ignore"):
        ours = actual[suspects].astype(float)
        theirs = expected[suspects].astype(float)
        excused = np.isnan(ours) & np.isnan(theirs)
        if vendor:
            excused |= np.isclose(ours, theirs, VENDOR_RTOL, VENDOR_ATOL)
    return np.delete(suspects, excused)


def _row(index: int, expected: float, actual: float) -> list[str]:
    error = math.inf if actual else 0
    if expected:
        error = abs((actual - expected) / expected)
    return [str(index), f"{expected:.10g}", f"{actual:.10g}", f"{error:.3g}"]


class _Place(NamedTuple):
    """A core's main tiles, or its tail tile."""

    core: int
    is_tail: bool


@dataclass
class _Tally:
    first_tile: int
    last_tile: int = 0
    count: int = 0


def _count_by_place(indices: Array, plan: VectorPlan, places: dict[_Place, _Tally]) -> None:
    while indices.size:
        core, tile, is_tail = plan.locate(indices[0])
        span = plan.span(core)
        end = span.offset + span.length - (0 if is_tail else span.last_tile_length)
        inside, indices = np.split(indices, [indices.searchsorted(end)])
        tally = places.setdefault(_Place(core, is_tail), _Tally(tile))
        tally.count += inside.size
        _, tally.last_tile, _ = plan.locate(inside[-1])


def _where(places: dict[_Place, _Tally], total: int) -> list[str]:
    counts = {_name(place, tally): tally.count for place, tally in places.items()}
    if len(counts) == 1:
        return [trn("it is in {place}", "all {n} are in {place}", total, place=min(counts))]
    lines = ["  " + tr("{n} in {place}", n=count, place=name) for name, count in counts.items()]
    if (hidden := len(lines) - _PLACES_SHOWN) > 0:
        lines[_PLACES_SHOWN:] = ["  " + tr("and more in {n} other places", n=hidden)]
    cores = {place.core for place in places}
    if all(place.is_tail for place in places):
        return [tr("all {total} are in tail tiles, on {n} cores:", total=total, n=len(cores)), *lines]
    return [
        trn(
            "all {total} are on core {core}:",
            "all {total} are on {n} cores:",
            len(cores),
            total=total,
            core=min(cores),
        ),
        *lines,
    ]


def _name(place: _Place, tally: _Tally) -> str:
    if place.is_tail:
        return tr("core {core}'s tail tile", core=place.core)
    is_one = tally.first_tile == tally.last_tile
    return tr(
        "core {core}'s main tile {first}" if is_one else "core {core}'s main tiles {first} to {last}",
        core=place.core,
        first=tally.first_tile,
        last=tally.last_tile,
    )
