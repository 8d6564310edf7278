"""What the addresses in a C++ process stand for."""

from collections.abc import Container, Iterable, Mapping

from vtlib.emulator import Array, Declaration, GlobalMemory
from vtlib.hardware import BLOCK_BYTES, Chip, PerChip

# Arrays lie far apart, so that even an offset that has wrapped round is nearest to the array that it started from.
# include/vt/hooks.h watches this whole span. Its first slot is a core's own memory.
_FIRST_SLOT = 1 << 44
_SLOT_BYTES = 1 << 35
_BEFORE_BYTES = _SLOT_BYTES // 4
ON_CHIP = _FIRST_SLOT + _BEFORE_BYTES
MOST_ARRAY_BYTES = _SLOT_BYTES - _BEFORE_BYTES
ARRAY_ADDRESSES = range(ON_CHIP + _SLOT_BYTES, 4 * _FIRST_SLOT, _SLOT_BYTES)

_MORE_PADDING_BYTES = PerChip(BLOCK_BYTES, 0)


class Addresses:
    """A launch's arrays, by name, and where each starts.

    `known` are those that a core reads at no cost, and even in a run without values: a tiling struct, say.
    """

    def __init__(
        self, arrays: Mapping[str, Array], starts: Iterable[int], values: bool, known: Container[str] = ()
    ) -> None:
        self.gm = GlobalMemory(arrays, values)
        self.declarations = dict(zip(starts, self.gm.declarations.values(), strict=False))
        self._arrays = arrays
        self._known = known

    def locate(self, pointer: int) -> tuple[Declaration, int] | None:
        """The array that a pointer is in or is nearest to, and the byte of its memory."""
        array = self.declarations.get(slot_of(pointer))
        return (array, array.start + pointer - slot_of(pointer)) if array else None

    def view(self, pointer: int, size_bytes: int, only_known: bool = False) -> Array | None:
        """The bytes themselves, if an array has them all."""
        offset = pointer - slot_of(pointer)
        array = self.declarations.get(pointer - offset)
        if not array or not 0 <= offset <= array.size_bytes - size_bytes:
            return None
        if only_known and array.name not in self._known:
            return None
        return self._arrays[array.name].reshape(-1).view("uint8")[offset : offset + size_bytes]


def slot_of(pointer: int) -> int:
    """The address of the array whose slot it is in."""
    return pointer - pointer % _SLOT_BYTES + _BEFORE_BYTES


def padding_bytes(size_bytes: int, chip: Chip) -> int:
    """What aclrtMalloc adds to a size."""
    return -size_bytes % BLOCK_BYTES + _MORE_PADDING_BYTES.on(chip)
