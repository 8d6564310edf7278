"""GM: the NumPy arrays of a launch, as memories. Arrays that share bytes share a memory."""

import ctypes
from collections.abc import Mapping

import numpy as np

from vtlib.hardware import DType, as_dtype
from vtlib.messages import tr

from .trace import Array, Bytes, Contents, Declaration, Memory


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
        placed: dict[str, Declaration] = {}
        bases: dict[Memory, int] = {}  # where each starts in this process
        memory = _new_memory()
        for address, name in sorted((array.ctypes.data, name) for name, array in arrays.items()):
            array = arrays[name]
            dtype = _checked_dtype(name, array)
            if address >= bases.get(memory, address) + memory.size_bytes:
                memory = _new_memory()
            start = address - bases.setdefault(memory, address)
            memory.size_bytes = max(memory.size_bytes, start + array.nbytes)
            writable = array.flags.writeable or not values
            placed[name] = Declaration(memory, start, start + array.nbytes, name, dtype, writable=writable)
            placed[name].is_workspace = "workspace" in name.lower()
        self._bases = bases
        self.declarations = {name: placed[name] for name in arrays}
        # Arrays in one memory overlap one another, so each of its bytes lies in one of them.
        self.live = {memory: _bytes_at(base, memory.size_bytes) for memory, base in bases.items() if values}
        self._lent = list(arrays.values())  # keeps those bytes alive
        self._at_launch = {memory: data.copy() for memory, data in self.live.items()}

    def __enter__(self) -> None:
        """A launch has the caller's arrays, and lets go of them as it ends."""

    def __exit__(self, *error: object) -> None:
        self.live = {}
        self._lent = []

    def add_workspace(self, size_bytes: int) -> Declaration:
        """The system's, which is none of the kernel's arrays."""
        memory = Memory("GM", size_bytes, on_chip=False, has_marks=False)
        if self.live:
            self.live[memory] = np.zeros(size_bytes, np.uint8)
            self._at_launch[memory] = np.zeros(size_bytes, np.uint8)
        return Declaration(
            memory, 0, size_bytes, tr("the system's workspace"), DType.UINT8, is_workspace=True
        )

    def locate(self, address: int) -> tuple[Memory, int]:
        """Where a byte of one of the launch's arrays lay."""
        places = ((memory, address - base) for memory, base in self._bases.items())
        return next((place for place in places if 0 <= place[1] < place[0].size_bytes), (_new_memory(), 0))

    def copy_at_launch(self) -> Contents:
        return Contents({memory: data.copy() for memory, data in self._at_launch.items()})

    def arrays_in(self, contents: Contents) -> Arrays:
        arrays = Arrays(
            contents[array.memory][array.start : array.stop]
            .view(as_dtype(array.dtype).numpy)
            .reshape(self._shapes[name])
            for name, array in self.declarations.items()
        )
        arrays.names = tuple(self.declarations)
        return arrays


def _checked_dtype(name: str, array: Array) -> DType:
    if not array.flags.c_contiguous:
        raise ValueError(
            tr(
                "{name} is not contiguous, and GM is one flat run of bytes: pass np.ascontiguousarray({name})",
                name=name,
            )
        )
    try:
        return as_dtype(array.dtype)
    except ValueError:
        raise ValueError(
            tr(
                "{name} has dtype {dtype}, which is not emulated: convert it with .astype to one of {known}",
                name=name,
                dtype=array.dtype,
                known=", ".join(DType),
            )
        ) from None


def _new_memory() -> Memory:
    return Memory("GM", 0, on_chip=False, has_marks=False)


def _bytes_at(address: int, size_bytes: int) -> Bytes:
    return np.frombuffer(memoryview((ctypes.c_uint8 * size_bytes).from_address(address)), np.uint8)
