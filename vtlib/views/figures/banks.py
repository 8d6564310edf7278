"""The banks of UB that one step of an operation touches."""

import numpy as np

from vtlib.hardware import BLOCK_BYTES, REPEAT_BYTES, Chip
from vtlib.hardware.banks import TIER_BYTES, Conflict, bank, bank_group, conflict
from vtlib.messages import N_, tr
from vtlib.tiling.ub import UBLayout

from . import Axis, Canvas, style

_CONFLICTS = {"read-read": N_("read-read conflict"), "read-write": N_("read-write conflict")}


class _Grid:
    """A cell for each bank, and a column for each group."""

    def __init__(self, chip: Chip, canvas: Canvas, top: int) -> None:
        self._groups = groups = bank_group(chip, TIER_BYTES - 1) + 1
        self._rows = rows = bank(chip, chip.ub_bytes - 1) // groups + 1
        self._has_tiers = bank(chip, TIER_BYTES) > 0
        names = [
            f"{64 * row}–{64 * row + 64} KiB" if self._has_tiers else tr("bank {n}", n=row)
            for row in range(rows)
        ]
        columns = Axis(-0.5, groups - 0.5, tr("bank group"), range(groups))
        title = tr("The banks in one step")
        self._panel = canvas.panel(top, top + 132, columns, Axis.rows(names), 104, title=title)
        ys, xs = np.indices((rows, groups))
        self._panel.bars(xs - 0.47, ys - 0.46, 0.94, 0.92, style.FAINT)

    def mark(self, number: int, place: int, letter: str, colour: str) -> None:
        """A bank's cell has a place for each of three operands."""
        y = number // self._groups
        x = number % self._groups + 0.28 * place
        self._panel.bars(x - 0.42, y - 0.32, 0.27, 0.64, colour)
        self._panel.label(x - 0.285, y, letter, colour)

    def outline(self, kind: Conflict, reads: list[set[int]], written: set[int]) -> None:
        """Where those banks are in conflict."""
        if len(reads) > 1 and (kind == "read-read") == self._has_tiers:  # whole groups are
            first, second = (np.mod(list(banks), self._groups) for banks in reads)
            self._panel.outline(np.intersect1d(first, second) - 0.47, -0.46, 0.94, self._rows - 0.08)
        else:
            shared = written & set().union(*reads) if kind == "read-write" else set()
            ys, xs = np.divmod(list(shared or reads[0] & reads[-1]), self._groups)
            self._panel.outline(xs - 0.47, ys - 0.46, 0.94, 0.92)


def draw_banks(layout: UBLayout, canvas: Canvas, top: int) -> str:
    chip = layout.chip
    if not layout.operations:
        raise ValueError(
            tr("banks needs a layout of two tensors or more, so that there is an operation to draw")
        )
    if not layout.fits:
        raise ValueError(
            tr("the buffers end at byte {end}, and UB at {ub}", end=layout.end_bytes, ub=chip.ub_bytes)
        )
    grid = _Grid(chip, canvas, top)
    kind, ((dst, dst_address), *sources) = _worst_step(layout)
    colours = style.series(layout.addresses)
    touched = []  # the banks of each source, and then of dst, whose write lags the reads by one repeat
    for place, (name, address) in enumerate([*sources, (dst, dst_address - REPEAT_BYTES)]):
        touched.append({bank(chip, address + offset) for offset in range(0, REPEAT_BYTES, BLOCK_BYTES)})
        for number in touched[-1]:
            grid.mark(number, place, str(name)[:1], colours[name])
    keys = {tr("read {name:.8}", name=str(name)): colours[name] for name, _ in sources}
    keys[tr("write {name:.8}", name=str(dst))] = colours[dst]
    if kind != "none":
        *reads, written = touched
        grid.outline(kind, reads, written)
        keys[tr(_CONFLICTS[kind])] = f"{style.RED} box"
    canvas.legend(top - 18, keys)
    return _describe(layout, kind)


def _describe(layout: UBLayout, kind: Conflict) -> str:
    places = tr(", ").join(
        tr("{name} at {address}", name=name, address=starts[0]) for name, starts in layout.addresses.items()
    )
    if kind == "none":
        return tr("With {places}, there is no bank conflict.", places=places)
    words = N_("With {places}, there is a {conflict}.")
    if kind not in layout.conflicts:
        words = N_("With {places}, there is a {conflict}, which no placement avoids on a {chip}.")
    return tr(words, places=places, conflict=tr(_CONFLICTS[kind]), chip=layout.chip.name)


def _worst_step(layout: UBLayout) -> tuple[Conflict, list[tuple[str, int]]]:
    """The first repeat with an avoidable conflict, or else any: its kind, and its operands' addresses."""
    avoidable = layout.conflicts
    steps = (
        [(name, layout.addresses[name][slot] + offset) for name in names]
        for names in layout.operations
        for slot in range(layout.buffers)
        for offset in range(REPEAT_BYTES, max(layout.sizes_bytes[names[0]], 2 * REPEAT_BYTES), REPEAT_BYTES)
    )
    for step in steps:
        dst, *sources = (address for _, address in step)
        kind = conflict(layout.chip, dst, sources)
        if kind in avoidable or not avoidable:
            break
    return kind, step
