"""Memories, the buffers that a kernel declares in them, and the bytes that one operand touches."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from vtlib.emulator.source import Source
from vtlib.hardware import BLOCK_BYTES, FRACTAL_BYTES, Chip, DType, Pipe, align_up
from vtlib.hardware.sizes import GM_PIECE_BYTES

Array: TypeAlias = NDArray[Any]
Bytes: TypeAlias = NDArray[np.uint8]

GARBAGE = 0xFF  # what unwritten bytes hold: NaN in every float type, so that they show


@dataclass(eq=False, slots=True)
class Memory:
    """One of a core's memories, or a stretch of GM that holds one array (or several that overlap)."""

    name: str  # GM, UB, L1, L0A, L0B or L0C
    size_bytes: int
    alignment_bytes: int = 1
    on_chip: bool = True


def on_chip_memories(chip: Chip) -> dict[str, Memory]:
    memories = (
        Memory("UB", chip.ub_bytes, BLOCK_BYTES),
        Memory("L1", chip.l1_bytes, BLOCK_BYTES),
        Memory("L0A", chip.l0a_bytes, FRACTAL_BYTES),
        Memory("L0B", chip.l0b_bytes, FRACTAL_BYTES),
        Memory("L0C", chip.l0c_bytes, 2 * BLOCK_BYTES),
    )
    return {memory.name: memory for memory in memories}


class Contents(dict[Memory, Bytes]):
    """The bytes of each memory. An on-chip memory is made, full of garbage, when it is first touched."""

    def __missing__(self, memory: Memory) -> Bytes:
        data = self[memory] = np.full(memory.size_bytes, GARBAGE, np.uint8)
        return data


@dataclass(eq=False, slots=True)
class Declaration:
    """Bytes set aside once: an array in GM, a hand-placed tensor, or one buffer of a queue or a TBuf."""

    memory: Memory
    start: int
    stop: int
    name: str = ""
    dtype: DType | None = None
    owner: str = ""  # the queue or TBuf that it belongs to
    pipes: tuple[Pipe, Pipe] | None = None  # the two that its queue's flags join
    writable: bool = True
    source: Source | None = None


@dataclass(eq=False, slots=True)
class Buffer:
    """What a tensor and all its views may touch of a declaration, under the learner's name for it."""

    declaration: Declaration
    memory: Memory
    start: int
    stop: int
    origin: Hashable  # the call that made it
    made_by: object  # its core
    name: str = ""  # found at its first use
    bypass_l2: bool = False
    freed_at: Source | None = None
    # The core that has found this buffer fit for use, so that it need not look again.
    vetted_by: object = field(default=None, repr=False)


class Access:
    """The bytes from `start` to `stop` of a memory, as elements of `dtype`."""

    __slots__ = ("buffer", "dtype", "memory", "name", "size_bytes", "start", "stop", "traffic_bytes")

    def __init__(self, name: str, buffer: Buffer, dtype: DType, start: int, stop: int) -> None:
        self.name = name  # the learner's, for this view of the buffer
        self.buffer = buffer
        self.memory = buffer.memory
        self.dtype = dtype
        self.start = start
        self.stop = stop
        self.size_bytes = stop - start
        self.traffic_bytes = (stop - start + GM_PIECE_BYTES - 1) & -GM_PIECE_BYTES

    @property
    def shape(self) -> tuple[int, ...]:
        return ((self.stop - self.start) // self.dtype.size_bytes,)

    def ranges(self) -> Iterable[tuple[int, int]]:
        return ((self.start, self.stop),)

    def view(self, data: Bytes, dtype: np.dtype[Any]) -> Array:
        return data[self.start : self.stop].view(dtype)


class Strided(Access):
    """Rows with gaps between them. `start` and `stop` are those of the whole."""

    __slots__ = ("_shape", "strides")

    def __init__(
        self,
        name: str,
        buffer: Buffer,
        dtype: DType,
        start: int,
        shape: tuple[int, ...],
        strides: tuple[int, ...],
    ) -> None:
        last = sum((count - 1) * stride for count, stride in zip(shape, strides, strict=True))
        super().__init__(name, buffer, dtype, start, start + last + dtype.size_bytes)
        self.size_bytes = math.prod(shape) * dtype.size_bytes
        if self.size_bytes != self.stop - start:
            self.traffic_bytes = math.prod(shape[:-1]) * align_up(
                shape[-1] * dtype.size_bytes, GM_PIECE_BYTES
            )
        self._shape = shape
        self.strides = strides

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    def ranges(self) -> Iterable[tuple[int, int]]:
        starts, run = [self.start], self.dtype.size_bytes
        for count, stride in zip(reversed(self._shape), reversed(self.strides), strict=True):
            if stride == run and len(starts) == 1:
                run *= count
            elif count > 1 and stride:
                starts = [start + step for step in range(0, count * stride, stride) for start in starts]
        return [(start, start + run) for start in starts]

    def view(self, data: Bytes, dtype: np.dtype[Any]) -> Array:
        return np.ndarray(self._shape, dtype, data, self.start, self.strides)


class Overrun(Strided):
    """An access that leaves its GM array. Outside it, reads give garbage and writes go nowhere."""

    __slots__ = ()

    def ranges(self) -> Iterable[tuple[int, int]]:
        array = self.buffer.declaration
        clipped = ((max(start, array.start), min(stop, array.stop)) for start, stop in super().ranges())
        return [(start, stop) for start, stop in clipped if start < stop]

    def view(self, data: Bytes, dtype: np.dtype[Any]) -> Array:
        """A copy: after writing to it, call `write_back`."""
        addresses, inside = self._addresses()
        gathered = np.full(addresses.shape, GARBAGE, np.uint8)
        gathered[inside] = data[addresses[inside]]
        return gathered.view(dtype).reshape(self._shape)

    def write_back(self, data: Bytes, values: Array) -> None:
        addresses, inside = self._addresses()
        data[addresses[inside]] = values.reshape(-1).view(np.uint8)[inside]

    def _addresses(self) -> tuple[Array, Array]:
        addresses = np.array(self.start, np.int64)
        for count, stride in zip((*self._shape, self.dtype.size_bytes), (*self.strides, 1), strict=True):
            addresses = np.add.outer(addresses, np.arange(count) * stride)
        addresses, array = addresses.reshape(-1), self.buffer.declaration
        return addresses, (array.start <= addresses) & (addresses < array.stop)
