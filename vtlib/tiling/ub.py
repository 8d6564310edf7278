"""Places tensors in the Unified Buffer, and finds the largest tile that it holds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from vtlib import hardware
from vtlib.hardware import (
    BLOCK_BYTES,
    DEFAULT_CHIP,
    REPEAT_BYTES,
    Chip,
    ChipLike,
    DTypeLike,
    align_up,
    as_dtype,
    banks,
    ceil_div,
    whole_number,
)
from vtlib.hardware.sizes import MOST_BUFFERS
from vtlib.messages import N_, tr

Slot = dict[str, int]  # one buffer of each tensor, and where it starts


@dataclass(frozen=True)
class UBLayout:
    """Where each buffer of each tensor starts, in bytes. It may overflow UB, so that it can be drawn."""

    chip: Chip
    buffers: int
    operations: tuple[tuple[str, ...], ...]  # each is (dst, *sources)
    _sizes_bytes: Mapping[str, int]
    _addresses: Mapping[str, tuple[int, ...]]

    @property
    def sizes_bytes(self) -> dict[str, int]:
        """One buffer of each tensor, in whole blocks."""
        return dict(self._sizes_bytes)

    @property
    def addresses(self) -> dict[str, tuple[int, ...]]:
        return dict(self._addresses)

    @property
    def end_bytes(self) -> int:
        return max(max(self._addresses[name]) + size for name, size in self._sizes_bytes.items())

    @property
    def fits(self) -> bool:
        return self.end_bytes <= self.chip.ub_bytes

    @property
    def conflicts(self) -> tuple[banks.Conflict, ...]:
        """The kinds of bank conflict in `operations` that another placement could avoid."""
        slots = [
            {name: starts[slot] for name, starts in self._addresses.items()} for slot in range(self.buffers)
        ]
        return tuple(sorted({kind for slot in slots for kind in self._conflicts(slot)}))

    def __repr__(self) -> str:
        head = N_("UB of a {chip.name}: {end} of {chip.ub_bytes} B")
        if not self.fits:
            head = N_("UB of a {chip.name}: {end} of {chip.ub_bytes} B, {over} B too many")
        elif self.end_bytes > self.chip.ub_usable_bytes:
            head = N_(
                "UB of a {chip.name}: {end} of {chip.ub_bytes} B, into the part reserved from {chip.ub_usable_bytes}"
            )
        lines = [tr(head, chip=self.chip, end=self.end_bytes, over=self.end_bytes - self.chip.ub_bytes)]
        for name, starts in self.addresses.items():
            lines.append(
                tr(
                    "{name}: {n} B at {starts}",
                    name=name,
                    n=self._sizes_bytes[name],
                    starts=", ".join(map(str, starts)),
                )
            )
        return "\n  ".join(lines)

    def _conflicts(self, slot: Slot) -> set[banks.Conflict]:
        """The avoidable conflicts among those operands that have a place so far."""
        found: set[banks.Conflict] = set()
        for dst, *sources in self.operations:
            starts = [slot[name] for name in sources if name in slot]
            size = min(self.chip.ub_bytes, *(self._sizes_bytes[name] for name in (dst, *sources)))
            kinds = set(banks.conflicts(self.chip, slot.get(dst, 0), starts, ceil_div(size, REPEAT_BYTES)))
            if dst not in slot:
                kinds.discard("read-write")
            found |= kinds - {"none", banks.unavoidable(self.chip, len(set(sources)))}
        return found

    def _spread(self) -> "UBLayout":
        """First fit, results last: they then tend to land in a tier of banks that no source reads."""
        sizes = self._sizes_bytes
        room = self.chip.ub_bytes
        results = {dst for dst, *_ in self.operations}
        slots: list[Slot] = [{} for _ in range(self.buffers)]
        order = [
            (slot, name)
            for last in (False, True)
            for slot in slots
            for name in sizes
            if (name in results) == last
        ]
        cursor = 0
        for slot, name in order:
            bases = (cursor, *range(align_up(cursor + 1, banks.TIER_BYTES), room, banks.TIER_BYTES))
            for address in (base + gap for base in bases for gap in range(0, banks.ROW_BYTES, BLOCK_BYTES)):
                slot[name] = address
                cursor = address + sizes[name]
                if cursor <= room and not self._conflicts(slot):
                    break
            else:
                raise ValueError(
                    tr(
                        "conflict_free found no place for {name!r} in the {room} B of UB: the tensors take "
                        "{n} B and need gaps too, so make sizes_bytes smaller",
                        name=name,
                        room=room,
                        n=sum(sizes.values()) * self.buffers,
                    )
                )
        return replace(self, _addresses={name: tuple(slot[name] for slot in slots) for name in sizes})


def layout_ub(
    sizes_bytes: Mapping[str, int],
    buffers: int = 1,
    chip: ChipLike = DEFAULT_CHIP,
    *,
    conflict_free: bool = False,
    operations: Sequence[Sequence[str]] | None = None,
) -> UBLayout:
    """Place tensors back to back, each with its buffers side by side, as `init_buffer` does.

    With `conflict_free`, leave the gaps that keep `operations` clear of bank conflicts. An operation is
    `(dst, source)` or `(dst, source, source)`; by default the last tensor is computed from the first two.
    """
    if not isinstance(sizes_bytes, Mapping) or not sizes_bytes:
        raise ValueError(
            tr("sizes_bytes must map one tensor name or more to bytes, not {given!r}", given=sizes_bytes)
        )
    buffers = whole_number("buffers", buffers, most=MOST_BUFFERS)
    sizes = {
        name: align_up(whole_number(f"sizes_bytes[{name!r}]", size), BLOCK_BYTES)
        for name, size in sizes_bytes.items()
    }
    *inputs, output = sizes
    if operations is None:
        operations = [(output, *inputs[:2])] if inputs else []
    addresses = {}
    end = 0
    for name, size in sizes.items():
        addresses[name] = tuple(range(end, end + buffers * size, size))
        end += buffers * size
    layout = UBLayout(hardware.chip(chip), buffers, tuple(map(tuple, operations)), sizes, addresses)
    for names in layout.operations:
        if len(names) not in (2, 3) or names - sizes.keys():
            raise ValueError(
                tr(
                    "operations must each be a dst and 1 or 2 sources of {known}, not {given}",
                    known=list(sizes),
                    given=names,
                )
            )
    return layout._spread() if conflict_free else layout


def max_tile(ub_bytes: int, tensors: int = 3, buffers: int = 1, dtype: DTypeLike = "float16") -> int:
    """The most elements, in whole blocks, for which every buffer of every tensor fits `ub_bytes`."""
    slots = whole_number("tensors", tensors) * whole_number("buffers", buffers)
    why = tr("{n} buffers take a 32-byte block each", n=slots)
    ub_bytes = whole_number("ub_bytes", ub_bytes, least=slots * BLOCK_BYTES, why=why)
    return ub_bytes // slots // BLOCK_BYTES * as_dtype(dtype).block_length
