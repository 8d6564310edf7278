"""A core's loads and stores through pointers, as scalar accesses of the engine's."""

import struct
from collections import deque
from collections.abc import Iterator
from copy import copy
from typing import Any, NamedTuple

import numpy as np

from vtlib import asc
from vtlib.cpp.addresses import ON_CHIP, Addresses, slot_of
from vtlib.cpp.calls import Calls
from vtlib.cpp.errors import CrashError
from vtlib.cpp.sites import Site
from vtlib.hardware import DType, as_dtype
from vtlib.messages import tr

_WORDS = (DType.UINT64, DType.UINT32, DType.UINT16, DType.UINT8)


class _Origin(NamedTuple):
    """A tensor that gave out a pointer, as C++ sends it, and the addresses that the pointer may be used for."""

    handle: int
    offset: int
    dtype: str
    base: int  # the handle's own address
    span: range


class Pointers:
    """A pointer that was taken from a tensor is checked against that tensor, and any other against its array."""

    def __init__(self, calls: Calls, addresses: Addresses) -> None:
        self._calls = calls
        self._addresses = addresses
        self._elements: deque[_Origin] = deque(maxlen=8)  # of `tensor(i)`
        self._tensors: dict[int, _Origin] = {}  # of GetPhyAddr, by where each starts, the latest last

    def element(self, site: Site, tensor: list[Any], address_in_gm: int, offset_bytes: int) -> int:
        origin = self._origin(site, tensor, address_in_gm)
        pointer = origin.span.start + offset_bytes
        self._elements.appendleft(origin._replace(span=range(pointer, pointer + 1)))
        return pointer

    def address(self, site: Site, tensor: list[Any]) -> int:
        origin = self._origin(site, tensor, 0)
        self._elements.clear()
        self._tensors.pop(origin.span.start, None)
        self._tensors[origin.span.start] = origin
        return origin.span.start

    def tensor_at(self, site: Site, pointer: int) -> bytes:
        """A handle and an offset, for an intrinsic that takes a pointer."""
        if not (origin := self._origin_of(pointer)):
            raise _to_nothing(site)
        return struct.pack("qq", origin.handle, pointer - origin.base)

    def load(self, site: Site, pointer: int, size_bytes: int) -> bytes:
        data = b""
        for tensor, dtype in self._words(site, pointer, size_bytes):
            value = self._make(site, ".get_value", tensor, 0)
            self._calls.answer(value)  # so that an unwritten one is followed
            data += np.array(value, dtype.numpy).tobytes()
        return data

    def store(self, site: Site, pointer: int, data: bytes) -> None:
        for index, (tensor, dtype) in enumerate(self._words(site, pointer, len(data))):
            self._make(site, ".set_value", tensor, 0, np.frombuffer(data, dtype.numpy)[index].item())

    def _origin(self, site: Site, tensor: list[Any], address_in_gm: int) -> _Origin:
        handle, offset, dtype = tensor
        size_bytes = self._make(site, ".get_size", tensor) * as_dtype(dtype).size_bytes
        base = address_in_gm or ON_CHIP + self._make(site, ".get_phy_addr", [handle])
        return _Origin(handle, offset, dtype, base, range(base + offset, base + offset + size_bytes))

    def _origin_of(self, pointer: int) -> _Origin | None:
        """On chip, a pointer that has strayed belongs to the tensor that it is nearest to."""
        origins = [*self._elements, *reversed(self._tensors.values())]
        inside = next((origin for origin in origins if pointer in origin.span), None)
        if inside or slot_of(pointer) != ON_CHIP:
            return inside
        return min(origins, key=lambda origin: abs(pointer - origin.span.stop), default=None)

    def _words(self, site: Site, pointer: int, size_bytes: int) -> Iterator[tuple[Any, DType]]:
        """A tensor for each step of an access."""
        origin = self._origin_of(pointer)
        dtype = next(word for word in _WORDS if size_bytes % word.size_bytes == 0)
        if origin and as_dtype(origin.dtype).size_bytes == size_bytes:
            dtype = as_dtype(origin.dtype)
        for step in range(pointer, pointer + size_bytes, dtype.size_bytes):
            if origin:
                yield [origin.handle, step - origin.base, str(dtype)], dtype
            elif found := self._addresses.locate(step):
                self._calls.site = site
                tensor = asc.GlobalTensor()
                tensor.set_global_buffer(asc.GlobalAddress(*found, dtype))
                yield tensor, dtype
            else:
                raise _to_nothing(site)

    def _make(self, site: Site, python: str, *sent: Any) -> Any:
        call = copy(site)
        call.python = python
        return self._calls.make(call, list(sent))


def _to_nothing(site: Site) -> CrashError:
    return CrashError(tr("{here}: a pointer points to no array in GM, and to no tensor.", here=site.source))
