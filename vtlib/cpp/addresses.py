"""What the addresses in a C++ process stand for."""

from collections.abc import Container, Mapping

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
    """`known` are the arrays that a core reads at no cost, and even in a run without values: a tiling struct, say."""

    def __init__(
        self,
        gm: GlobalMemory,
        starts: Mapping[str, int],
        arrays: Mapping[str, Array],
        known: Container[str] = (),
    ) -> None:
        self._declarations = {start: gm.declarations[name] for name, start in starts.items()}
        self._arrays = arrays
        self._known = known

    def locate(self, pointer: int) -> tuple[Declaration, int] | None:
        """The array that a pointer is in or is nearest to, and the byte of its memory."""
        start = slot_of(pointer)
        array = self._declarations.get(start)
        return (array, array.start + pointer - start) if array else None

    def is_known(self, pointer: int) -> bool:
        array = self._declarations.get(slot_of(pointer))
        return array is not None and array.name in self._known

    def view(self, pointer: int, size_bytes: int) -> Array | None:
        """The bytes themselves, if an array has them all."""
        start = slot_of(pointer)
        offset = pointer - start
        array = self._declarations.get(start)
        if not array or not 0 <= offset <= array.size_bytes - size_bytes:
            return None
        return self._arrays[array.name].reshape(-1).view("uint8")[offset : offset + size_bytes]

    def peek(self, pointer: int, size_bytes: int) -> bytes:
        view = self.view(pointer, size_bytes)
        return b"" if view is None else view.tobytes()


def slot_of(pointer: int) -> int:
    """The address of the array whose slot it is in."""
    return pointer - pointer % _SLOT_BYTES + _BEFORE_BYTES


def padding_bytes(size_bytes: int, chip: Chip) -> int:
    """What aclrtMalloc adds to a size."""
    return -size_bytes % BLOCK_BYTES + _MORE_PADDING_BYTES.on(chip)
