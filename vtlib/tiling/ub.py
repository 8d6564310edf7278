"""Places tensors in the Unified Buffer, and finds the largest tile that it holds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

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
        return max(max(starts) + self._sizes_bytes[name] for name, starts in self._addresses.items())

    @property
    def fits(self) -> bool:
        return self.end_bytes <= self.chip.ub_bytes

    @property
    def conflicts(self) -> tuple[banks.Conflict, ...]:
        """The kinds of bank conflict in `operations` that another placement could avoid."""
        kinds = {
            kind
            for slot in range(self.buffers)
            for names in self.operations
            for kind in _conflicts(self.chip, names, self._sizes_bytes, _slot(self._addresses, slot))
        }
        return tuple(sorted(kinds))

    def __repr__(self) -> str:
        rows = [
            "  "
            + tr(
                "{name}: {n} B at {starts}",
                name=name,
                n=self._sizes_bytes[name],
                starts=", ".join(map(str, starts)),
            )
            for name, starts in self._addresses.items()
        ]
        head = N_("UB of a {chip.name}: {end} of {chip.ub_bytes} B")
        if not self.fits:
            head = N_("UB of a {chip.name}: {end} of {chip.ub_bytes} B, {over} B too many")
        elif self.end_bytes > self.chip.ub_usable_bytes:
            head = N_(
                "UB of a {chip.name}: {end} of {chip.ub_bytes} B, into the part reserved from {chip.ub_usable_bytes}"
            )
        return "\n".join(
            [tr(head, chip=self.chip, end=self.end_bytes, over=self.end_bytes - self.chip.ub_bytes), *rows]
        )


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
    chip = hardware.chip(chip)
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
    wanted = tuple(tuple(names) for names in operations)
    for names in wanted:
        if len(names) not in (2, 3) or not set(names) <= set(sizes):
            raise ValueError(
                tr(
                    "operations must each be a dst and 1 or 2 sources of {known}, not {given}",
                    known=list(sizes),
                    given=names,
                )
            )
    addresses = _spread(chip, sizes, buffers, wanted) if conflict_free else _pack(sizes, buffers)
    return UBLayout(chip, buffers, wanted, sizes, addresses)


def max_tile(ub_bytes: int, tensors: int = 3, buffers: int = 1, dtype: DTypeLike = "float16") -> int:
    """The most elements, in whole blocks, for which every buffer of every tensor fits `ub_bytes`."""
    slots = whole_number("tensors", tensors) * whole_number("buffers", buffers)
    why = tr("{n} buffers take a 32-byte block each", n=slots)
    ub_bytes = whole_number("ub_bytes", ub_bytes, least=slots * BLOCK_BYTES, why=why)
    return ub_bytes // slots // BLOCK_BYTES * as_dtype(dtype).block_length


def _pack(sizes: dict[str, int], buffers: int) -> dict[str, tuple[int, ...]]:
    addresses, cursor = {}, 0
    for name, size in sizes.items():
        addresses[name] = tuple(cursor + slot * size for slot in range(buffers))
        cursor += buffers * size
    return addresses


def _spread(
    chip: Chip, sizes: dict[str, int], buffers: int, operations: tuple[tuple[str, ...], ...]
) -> dict[str, tuple[int, ...]]:
    """First fit, results last: they then tend to land in a tier of banks that no source reads."""
    results = {names[0] for names in operations}
    order = sorted(
        ((name, slot) for slot in range(buffers) for name in sizes), key=lambda it: it[0] in results
    )
    placed: list[dict[str, int]] = [{} for _ in range(buffers)]
    cursor = 0
    for name, slot in order:
        bases = (cursor, *range(align_up(cursor + 1, banks.TIER_BYTES), chip.ub_bytes, banks.TIER_BYTES))
        for address in (base + gap for base in bases for gap in range(0, banks.ROW_BYTES, BLOCK_BYTES)):
            placed[slot][name] = address
            clear = not any(_conflicts(chip, names, sizes, placed[slot]) for names in operations)
            if clear and address + sizes[name] <= chip.ub_bytes:
                cursor = address + sizes[name]
                break
        else:
            raise ValueError(
                tr(
                    "conflict_free found no place for {name!r} in the {room} B of UB: the tensors take "
                    "{n} B and need gaps too, so make sizes_bytes smaller",
                    name=name,
                    room=chip.ub_bytes,
                    n=sum(sizes.values()) * buffers,
                )
            )
    return {name: tuple(starts[name] for starts in placed) for name in sizes}


def _slot(addresses: Mapping[str, tuple[int, ...]], slot: int) -> dict[str, int]:
    return {name: starts[slot] for name, starts in addresses.items()}


def _conflicts(
    chip: Chip, names: Sequence[str], sizes: Mapping[str, int], starts: Mapping[str, int]
) -> set[banks.Conflict]:
    """The avoidable conflicts of one operation, among those of its operands that have a place so far."""
    sources = [starts[name] for name in names[1:] if name in starts]
    repeats = ceil_div(min(chip.ub_bytes, *(sizes[name] for name in names)), REPEAT_BYTES)
    kinds = set(banks.conflicts(chip, starts.get(names[0], 0), sources, repeats))
    if names[0] not in starts:
        kinds.discard("read-write")
    return kinds - {"none", banks.unavoidable(chip, len(set(names[1:])))}
