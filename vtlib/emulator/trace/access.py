"""An operand: the elements that one instruction touches in one buffer."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from vtlib.hardware import DType, align_up
from vtlib.hardware.sizes import GM_PIECE_BYTES

from .memory import GARBAGE, Array, Buffer, Bytes, Memory


@dataclass(frozen=True, eq=False)
class Pattern:
    """Where elements lie, in bytes from a tensor's start: at even strides, or else where `listed` says."""

    element_bytes: int
    shape: tuple[int, ...]
    strides: tuple[int, ...] = ()
    listed: Array | None = None

    @cached_property
    def offsets(self) -> Array:
        if self.listed is not None:
            return self.listed
        steps = (np.arange(count) * stride for count, stride in zip(self.shape, self.strides, strict=True))
        return np.asarray(sum(np.ix_(*steps)))

    @cached_property
    def places(self) -> Array:
        """The offsets in elements."""
        return self.offsets // self.element_bytes

    @cached_property
    def size_bytes(self) -> int:
        return math.prod(self.shape) * self.element_bytes

    @cached_property
    def span_bytes(self) -> int:
        if self.listed is not None:
            return int(self.listed.max()) + self.element_bytes
        return (
            sum((count - 1) * stride for count, stride in zip(self.shape, self.strides, strict=True))
            + self.element_bytes
        )

    @cached_property
    def runs(self) -> tuple[tuple[int, int], ...]:
        """The bytes that it touches, as the fewest ranges, in order."""
        starts = np.zeros(1, int) if self.listed is None else self.listed
        run = self.element_bytes
        for stride, count in sorted(zip(self.strides, self.shape, strict=False)):
            if stride == run and starts.size == 1:
                run *= count
            elif count > 1 and stride:
                starts = np.add.outer(np.arange(count) * stride, starts)
        if starts.size == 1:
            return ((starts.item(), starts.item() + run),)
        starts = np.unique(starts)
        gaps = starts[1:] > starts[:-1] + run
        firsts = starts[np.append(True, gaps)]
        lasts = starts[np.append(gaps, True)]
        return tuple(zip(firsts.tolist(), (lasts + run).tolist(), strict=True))

    @cached_property
    def is_whole(self) -> bool:
        """Whether it touches every byte of its span."""
        return self.runs == ((0, self.span_bytes),)

    @cached_property
    def overlaps_itself(self) -> bool:
        return sum(stop - start for start, stop in self.runs) < self.size_bytes

    @cached_property
    def traffic_bytes(self) -> int:
        """In GM, where each row is fetched in whole pieces."""
        rows = 1 if self.size_bytes == self.span_bytes else math.prod(self.shape[:-1])
        return rows * align_up(self.size_bytes // rows, GM_PIECE_BYTES)


@lru_cache(maxsize=4096)
def strided(element_bytes: int, shape: tuple[int, ...], strides: tuple[int, ...]) -> Pattern:
    """Tile after tile has the same pattern, and shares what is worked out for it."""
    return Pattern(element_bytes, shape, strides)


@lru_cache(maxsize=4096)
def flat(element_bytes: int, count: int) -> Pattern:
    return strided(element_bytes, (count,), (element_bytes,))


def listed(element_bytes: int, offsets: Array) -> Pattern:
    return Pattern(element_bytes, offsets.shape, listed=offsets)


class Access:
    """A pattern of `dtype` from byte `start` of a memory. It ends before `stop`."""

    __slots__ = ("buffer", "dtype", "is_gathered", "memory", "name", "pattern", "size_bytes", "start", "stop")

    def __init__(self, name: str, buffer: Buffer, dtype: DType, start: int, pattern: Pattern) -> None:
        self.name = name  # the learner's, for this view of the buffer
        self.buffer = buffer
        self.memory = buffer.memory
        self.dtype = dtype
        self.pattern = pattern
        self.start = start
        self.stop = start + pattern.span_bytes
        self.size_bytes = pattern.size_bytes
        self.is_gathered = pattern.listed is not None or type(self) is Overrun  # its view is a copy

    @property
    def shape(self) -> tuple[int, ...]:
        return self.pattern.shape

    def ranges(self) -> Sequence[tuple[int, int]]:
        if self.pattern.is_whole:
            return ((self.start, self.stop),)
        return [(self.start + low, self.start + high) for low, high in self.pattern.runs]

    def meets(self, other: "Access") -> bool:
        """Whether their spans overlap. With gaps, their bytes may not."""
        return self.covers(other.memory, other.start, other.stop)

    def covers(self, memory: Memory, start: int, stop: int) -> bool:
        """Whether its span has any of those bytes."""
        return self.memory is memory and self.start < stop and start < self.stop

    def view(self, data: Bytes, dtype: np.dtype[Any]) -> Array:
        """Its elements in `data`. After writing to a gathered one, call `write_back`."""
        pattern = self.pattern
        if pattern.listed is None:
            return np.ndarray(pattern.shape, dtype, data, self.start, pattern.strides)
        return data[self.start : self.stop].view(dtype).take(pattern.places)

    def write_back(self, data: Bytes, values: Array) -> None:
        data[self.start : self.stop].view(values.dtype)[self.pattern.places] = values

    def part(self, index: int) -> "Access":
        """One repeat of it."""
        return self.moved(self.start, listed(self.dtype.size_bytes, self.pattern.offsets[index : index + 1]))

    def moved(self, start: int, pattern: Pattern) -> "Access":
        return Access(self.name, self.buffer, self.dtype, start, pattern)


class Overrun(Access):
    """An access that leaves its GM array. Outside it, reads give garbage and writes go nowhere."""

    __slots__ = ()

    def ranges(self) -> Sequence[tuple[int, int]]:
        array = self.buffer.declaration
        clipped = ((max(start, array.start), min(stop, array.stop)) for start, stop in super().ranges())
        return [(start, stop) for start, stop in clipped if start < stop]

    def view(self, data: Bytes, dtype: np.dtype[Any]) -> Array:
        addresses, inside = self._addresses()
        gathered = np.full(addresses.shape, GARBAGE, np.uint8)
        gathered[inside] = data[addresses[inside]]
        return gathered.view(dtype).reshape(self.shape)

    def write_back(self, data: Bytes, values: Array) -> None:
        addresses, inside = self._addresses()
        data[addresses[inside]] = values.reshape(-1).view(np.uint8)[inside]

    @property
    def inside(self) -> Array:
        """For each element, whether it lies in the array."""
        return np.asarray(self._addresses()[1].reshape(*self.shape, -1).all(axis=-1))

    def _addresses(self) -> tuple[Array, Array]:
        addresses = np.add.outer(self.pattern.offsets, self.start + np.arange(self.dtype.size_bytes)).ravel()
        array = self.buffer.declaration
        return addresses, (array.start <= addresses) & (addresses < array.stop)


class Views(dict[Access, Array]):
    """Operands as arrays over each memory's bytes, or its marks. Tile after tile has the same ones on the chip."""

    __slots__ = ("data", "marks")

    def __init__(self, data: Mapping[Memory, Bytes], marks: bool = False) -> None:
        self.data = data
        self.marks = marks

    def __missing__(self, access: Access) -> Array:
        view = access.view(self.data[access.memory], access.dtype.bits if self.marks else access.dtype.numpy)
        if access.memory.on_chip and not access.is_gathered:
            self[access] = view
        return view
