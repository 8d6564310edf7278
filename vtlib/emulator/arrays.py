"""GM: the NumPy arrays of a launch, as memories. Arrays that share bytes share a memory."""

import ctypes
from collections.abc import Mapping

import numpy as np

from vtlib.emulator.memory import Array, Bytes, Contents, Declaration, Memory
from vtlib.hardware import DType, as_dtype
from vtlib.messages.refusals import Launching


class Arrays(tuple[Array, ...]):
    """A kernel's arrays, in the order of its parameters. A parameter's name is an index too."""

    names: tuple[str, ...]

    def __getitem__(self, index):  # type: ignore[no-untyped-def]
        if isinstance(index, str):
            return dict(zip(self.names, self, strict=True))[index]
        return super().__getitem__(index)


class GlobalMemory:
    """With `values`, it also keeps the bytes as they were at the launch, for replays."""

    def __init__(self, arrays: Mapping[str, Array], values: bool) -> None:
        self._shapes = {name: array.shape for name, array in arrays.items()}
        self.live: dict[Memory, Bytes] = {}
        placed: dict[str, Declaration] = {}
        groups: list[tuple[Memory, int, list[Array]]] = []
        for address, name in sorted((array.ctypes.data, name) for name, array in arrays.items()):
            array = arrays[name]
            dtype = _checked_dtype(name, array)
            if not groups or address >= groups[-1][1] + groups[-1][0].size_bytes:
                groups.append((Memory("GM", 0, on_chip=False), address, []))
            memory, base, members = groups[-1]
            start = address - base
            memory.size_bytes = max(memory.size_bytes, start + array.nbytes)
            members.append(array)
            writable = array.flags.writeable or not values
            placed[name] = Declaration(memory, start, start + array.nbytes, name, dtype, writable=writable)
        self.declarations = {name: placed[name] for name in arrays}
        if values:
            self.live = {
                memory: _bytes_of(members, base, memory.size_bytes) for memory, base, members in groups
            }
        self._at_launch = {memory: data.copy() for memory, data in self.live.items()}

    def release(self) -> None:
        """Let go of the caller's arrays."""
        self.live = {}

    def copy_at_launch(self) -> Contents:
        return Contents({memory: data.copy() for memory, data in self._at_launch.items()})

    def arrays_in(self, contents: Contents) -> Arrays:
        arrays = Arrays(
            contents[it.memory][it.start : it.stop].view(as_dtype(it.dtype).numpy).reshape(self._shapes[name])
            for name, it in self.declarations.items()
        )
        arrays.names = tuple(self.declarations)
        return arrays


def _checked_dtype(name: str, array: Array) -> DType:
    if not array.flags.c_contiguous:
        raise ValueError(Launching.NOT_CONTIGUOUS(name=name))
    try:
        return as_dtype(array.dtype)
    except ValueError:
        raise ValueError(
            Launching.ARRAY_DTYPE(name=name, dtype=array.dtype, known=", ".join(DType))
        ) from None


def _bytes_of(members: list[Array], base: int, size_bytes: int) -> Bytes:
    if len(members) == 1:
        return np.asarray(members[0]).reshape(-1).view(np.uint8)
    # They overlap one another, so every byte of the union lies in one of them.
    return np.frombuffer(memoryview((ctypes.c_uint8 * size_bytes).from_address(base)), np.uint8)
