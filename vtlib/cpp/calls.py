"""Makes a core's calls on `vtlib.asc`, and its loads and stores through pointers as scalar accesses.

include/vt/relay.h has the forms of their arguments.
"""

import struct
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from vtlib import asc
from vtlib.asc.lacking import NotEmulatedError
from vtlib.asc.scalars import Scalar
from vtlib.hardware import DType, as_dtype
from vtlib.messages import Message, tr

from .addresses import ON_CHIP, Addresses, slot_of
from .build import Build
from .errors import CrashError
from .server import Server
from .sites import Site
from .spelling import CPP, named

_WORDS = (DType.UINT64, DType.UINT32, DType.UINT16, DType.UINT8)


class _Made(NamedTuple):
    """What a handle stands for. A tensor whose address is in no array is None."""

    value: Any
    site: Site
    visit: int


class _Origin(NamedTuple):
    """A tensor that gave out a pointer, and the addresses that the pointer may be used for."""

    handle: int
    dtype: DType
    base: int  # the handle's own address
    span: range


class Calls(Server):
    """One core's calls, and the objects that they have made.

    A pointer that was taken from a tensor is checked against that tensor, and any other against its array.
    """

    def __init__(self, build: Build, who: str, addresses: Addresses) -> None:
        super().__init__(build, who)
        self.addresses = addresses
        self._made = [_Made(None, self.site, 0)]  # by handle
        self._is_method = False
        self._sent: tuple[Any, ...] = ()
        self._arguments: list[Any] = []
        self._unwritten: Any = None  # the latest number that was read from unwritten bytes
        self._elements: deque[_Origin] = deque(maxlen=8)  # of `tensor(i)`
        self._tensors: dict[int, _Origin] = {}  # of GetPhyAddr, by where each starts, the latest last

    def call(self, sent: list[Any], has_handle: bool) -> Any:
        result = self.make(self.site.python, *sent, keywords=self.site.keywords)
        if has_handle:
            self._made.append(_Made(result, self.site, self.visits[self.site]))
        return result

    def make(self, python: str, *sent: Any, keywords: Sequence[str] = ()) -> Any:
        """The keywords name the last of the arguments."""
        self._is_method = python[0] == "."
        self._sent = sent
        arguments = self._arguments = []  # one by one, so that a fault in one can name it
        count = len(sent) - len(keywords)
        try:
            arguments += map(self._decoded, sent)
            if python == ".set_global_buffer" and arguments[1] is None:
                # Harmless until it is used, as with an optional input.
                self._made[sent[0][0]] = self._made[0]
                return None
            function = getattr(arguments[0], python[1:]) if self._is_method else named(python)
            by_name = dict(zip(keywords, arguments[count:], strict=True)) if keywords else {}
            result = function(*arguments[self._is_method : count], **by_name)
        except (AttributeError, TypeError, ValueError) as error:
            raise self._at_its_line(error) from None
        if isinstance(result, Scalar) and result.origin:
            self._unwritten = result
        return result

    def variable(self, holds: Callable[[object], bool], in_parameters: bool) -> str:
        for position, (sent, argument) in enumerate(zip(self._sent, self._arguments, strict=False)):
            match sent:
                case [int(handle), *view] if holds(argument):
                    made = self._made[handle]
                    written = made.site.written(made.visit)
                    is_whole = in_parameters or not any(view[:1])
                    return (is_whole and (written.result or written.owner)) or self._name_at(position)
        return ""

    def _decoded(self, sent: Any) -> Any:
        if type(sent) is str:
            return named(sent)
        if type(sent) is not list:
            return sent if self._unwritten is None else self._traced(sent)
        if type(sent[0]) is int:
            return self._object(*sent)
        kind, *fields = sent[0].split()
        if kind == "address":
            place = self.addresses.locate(sent[1])
            return place and asc.GlobalAddress(*place, named(sent[2]))
        values = [*map(self._decoded, sent[1:])]
        return values if kind == "list" else named(kind)(**dict(zip(fields, values, strict=True)))

    def _name_at(self, position: int) -> str:
        call = self.site.written(self.visits[self.site])
        texts = (call.owner, *call.arguments) if self._is_method else call.arguments
        return "".join(texts[position : position + 1])

    def _object(self, handle: int, offset_bytes: int = 0, dtype: str = "") -> Any:
        whole = self._made[handle].value
        if whole is None:
            raise CrashError(
                self.said(
                    "{here}: {name} points to no array in GM. Its address is null, or the host's and not from aclrtMalloc, or its offset is wild."  # noqa: E501
                    if handle
                    else "{here}: {name} is used before it has a buffer. Call SetGlobalBuffer, AllocTensor or "
                    "Get first.",
                    name=self._name_at(len(self._arguments)) or tr("a tensor"),
                )
            )
        if dtype and (offset_bytes or dtype != whole.dtype):
            return whole.of(whole.buffer, named(dtype), whole.start + offset_bytes)
        return whole

    def _traced(self, number: Any) -> Any:
        """C++ cannot say where a number came from. Unwritten floats are NaN, though, and arithmetic keeps them so."""
        if type(number) not in (int, float):
            return number
        last = float(self._unwritten)
        are_nan = number != number and last != last
        return self._unwritten if are_nan or 0 != number == last else number

    def _at_its_line(self, error: Exception) -> Exception:
        said = error.args[0]
        if isinstance(said, Message) or isinstance(error, ValueError):
            why = said.worded(CPP) if isinstance(said, Message) else said
            return type(error)(self.said("{here}: {why}", why=why))
        return NotEmulatedError(
            self.said(
                "{here}: {name} is not emulated in this form. course/reference/cpp.md lists what is.",
                name=self.site.cpp,
            )
        )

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
