"""A core's loads and stores through pointers, as scalar accesses of the engine's."""

import struct
from collections import deque
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from vtlib import asc
from vtlib.hardware import DType, as_dtype

from .addresses import ON_CHIP, Addresses, slot_of
from .build import Build
from .calls import Calls

_WORDS = (DType.UINT64, DType.UINT32, DType.UINT16, DType.UINT8)


class _Origin(NamedTuple):
    """A tensor that gave out a pointer, and the addresses that the pointer may be used for."""

    handle: int
    dtype: DType
    base: int  # the handle's own address
    span: range


class Pointers(Calls):
    """A pointer that was taken from a tensor is checked against that tensor, and any other against its array."""

    def __init__(self, build: Build, who: str, addresses: Addresses) -> None:
        super().__init__(build, who, addresses)
        self._elements: deque[_Origin] = deque(maxlen=8)  # of `tensor(i)`
        self._tensors: dict[int, _Origin] = {}  # of GetPhyAddr, by where each starts, the latest last

    def element(self, tensor: list[Any], address_in_gm: int, offset_bytes: int) -> int:
        origin = self._origin(tensor, address_in_gm)
        pointer = origin.span.start + offset_bytes
        self._elements.appendleft(origin._replace(span=range(pointer, pointer + 1)))
        return pointer

    def address(self, tensor: list[Any]) -> int:
        """Of a tensor that starts where its handle does."""
        origin = self._origin(tensor, 0)
        self._elements.clear()
        self._tensors.pop(origin.base, None)
        self._tensors[origin.base] = origin
        return origin.base

    def tensor_at(self, pointer: int) -> bytes:
        """A handle and an offset, for a call that takes an address. On the chip, that has only 32 bits."""
        pointer = ON_CHIP + pointer % 2**32
        origin = self._origin_of(pointer) or self.fail("pointer")
        return struct.pack("qq", origin.handle, pointer - origin.base)

    def load(self, pointer: int, size_bytes: int) -> bytes:
        if (known := self.addresses.view(pointer, size_bytes, only_known=True)) is not None:
            return known.tobytes()
        return b"".join(
            np.array(self.make(".get_value", tensor, 0), dtype.numpy).tobytes()
            for tensor, dtype in self._words(pointer, size_bytes)
        )

    def store(self, pointer: int, data: list[int]) -> None:
        for index, (tensor, dtype) in enumerate(self._words(pointer, len(data))):
            self.make(".set_value", tensor, 0, np.frombuffer(bytes(data), dtype.numpy)[index].item())

    def _origin(self, tensor: list[Any], address_in_gm: int) -> _Origin:
        handle, offset, name = tensor
        dtype = as_dtype(name)
        size_bytes = self.make(".get_size", tensor) * dtype.size_bytes
        base = address_in_gm or ON_CHIP + self.make(".get_phy_addr", [handle])
        return _Origin(handle, dtype, base, range(base + offset, base + offset + size_bytes))

    def _origin_of(self, pointer: int) -> _Origin | None:
        """On chip, a pointer that has strayed belongs to the tensor that it is nearest to."""
        origins = [*self._elements, *reversed(self._tensors.values())]
        inside = next((origin for origin in origins if pointer in origin.span), None)
        if inside or slot_of(pointer) != ON_CHIP:
            return inside
        return min(origins, key=lambda origin: abs(pointer - origin.span.stop), default=None)

    def _words(self, pointer: int, size_bytes: int) -> Iterator[tuple[Any, DType]]:
        """A tensor for each step of an access."""
        origin = self._origin_of(pointer)
        dtype = next(word for word in _WORDS if size_bytes % word.size_bytes == 0)
        if origin and origin.dtype.size_bytes == size_bytes:
            dtype = origin.dtype
        for step in range(pointer, pointer + size_bytes, dtype.size_bytes):
            if origin:
                yield [origin.handle, step - origin.base, str(dtype)], dtype
            else:
                place = self.addresses.locate(step) or self.fail("pointer")
                tensor = asc.GlobalTensor()
                tensor.set_global_buffer(asc.GlobalAddress(*place, dtype))
                yield tensor, dtype
