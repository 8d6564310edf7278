"""Addresses and tensors: views of a buffer, which check every access that is made through them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NoReturn, Self

from vtlib.asc.buffers import declare, memory_at, new_buffer, require_writable, vet
from vtlib.asc.calls import describe, enter, expect, integer, part
from vtlib.asc.enums import CacheMode, CacheRwMode, Hardware, TPosition
from vtlib.asc.lacking import PyascClass
from vtlib.asc.scalars import as_element, note_scalar, scalar
from vtlib.emulator.access import Access, Pattern, flat, strided
from vtlib.emulator.core import Core
from vtlib.emulator.memory import Buffer, Declaration, Memory
from vtlib.emulator.moves import GET_VALUE, SET_VALUE
from vtlib.hardware import DType, DTypeLike, align_up, as_dtype
from vtlib.hardware.pipes import S
from vtlib.messages import Message, tr
from vtlib.messages.findings import OutOfBounds, Unsupported
from vtlib.messages.refusals import Calling

_NO_ARRAY = Declaration(Memory("GM", 0, on_chip=False), 0, 0)
_NOWHERE = Buffer(_NO_ARRAY, _NO_ARRAY.memory, 0, 0, None, None)


class GlobalAddress:
    """Where an array starts in GM. `x + n` is n elements further on."""

    __slots__ = ("_array", "_start", "dtype")

    def __init__(self, array: Declaration, start: int, dtype: DTypeLike | None = None) -> None:
        self._array, self._start, self.dtype = array, start, as_dtype(dtype or array.dtype)

    def __add__(self, elements: int) -> GlobalAddress:
        offset = integer("offset", elements, self._array.name)
        return GlobalAddress(self._array, self._start + offset * self.dtype.size_bytes, self.dtype)

    __radd__ = __add__

    def __getitem__(self, index: object) -> NoReturn:
        raise TypeError(Calling.ADDRESS_INDEXED(name=self._array.name))

    def __repr__(self) -> str:
        return f"{self._array.name} + {(self._start - self._array.start) // self.dtype.size_bytes}"


def _no_operator(sign: str, with_tensor: str, with_number: str) -> Callable[..., NoReturn]:
    def refuse(*operands: object) -> NoReturn:
        example = with_tensor if all(isinstance(it, Tensor) for it in operands) else with_number
        raise TypeError(Calling.NO_ARITHMETIC(operator=sign, example=example))

    return refuse


class Tensor(PyascClass):
    """The elements of a buffer from one byte on."""

    __slots__ = ("_buffer", "_last", "_name", "_start", "dtype")

    def _become(self, buffer: Buffer, dtype: DType, start: int) -> Self:
        self._buffer, self.dtype, self._start = buffer, dtype, start
        self._name = "" if buffer.memory.on_chip else buffer.name
        self._last: Access | None = None  # tile after tile makes the same access, so they share one record
        return self

    @classmethod
    def _view(cls, buffer: Buffer, dtype: DType, start: int) -> Self:
        return object.__new__(cls)._become(buffer, dtype, start)

    def __getitem__(self, index: int | slice) -> Self:
        if type(index) is slice:
            if index.stop is not None or index.step is not None:
                raise ValueError(Calling.NO_SLICE_STOP())
            index = 0 if index.start is None else index.start
        offset = index if type(index) is int else integer("offset", index, type(self).__name__)
        start = self._start + offset * self.dtype.size_bytes
        return object.__new__(type(self))._become(self._buffer, self.dtype, start)

    def __setitem__(self, index: object, value: object) -> NoReturn:
        raise TypeError(Calling.NO_ASSIGNMENT())

    def __iter__(self) -> NoReturn:
        raise TypeError(Calling.NO_ITERATION())

    def __array__(self, *args: object, **kwargs: object) -> NoReturn:
        raise TypeError(Calling.NO_NUMPY())

    __add__ = __radd__ = _no_operator(
        "+", "asc.add(dst, src0, src1, count)", "asc.adds(dst, src, scalar, count)"
    )
    __sub__ = __rsub__ = _no_operator(
        "-", "asc.sub(dst, src0, src1, count)", "asc.adds(dst, src, -scalar, count)"
    )
    __mul__ = __rmul__ = _no_operator(
        "*", "asc.mul(dst, src0, src1, count)", "asc.muls(dst, src, scalar, count)"
    )
    __truediv__ = __rtruediv__ = _no_operator("/", *["asc.div(dst, src0, src1, count)"] * 2)
    __pow__ = __rpow__ = _no_operator("**", *["asc.mul(dst, src, src, count)"] * 2)
    __neg__ = _no_operator("-", *["asc.muls(dst, src, -1, count)"] * 2)
    __abs__ = _no_operator("abs", *["asc.abs(dst, src, count)"] * 2)
    __lt__ = __le__ = __gt__ = __ge__ = _no_operator("<", "asc.compare(...)", "asc.compare_scalar(...)")

    def get_size(self) -> int:
        """The elements from here to the end of the buffer."""
        return max(0, self._buffer.stop - self._start) // self.dtype.size_bytes

    def reinterpret_cast(self, dtype: DTypeLike) -> Self:
        """The same bytes, read as another dtype."""
        return self._view(self._buffer, as_dtype(dtype), self._start)

    def __repr__(self) -> str:
        buffer = self._buffer
        place = buffer.memory.name if buffer.memory.on_chip else buffer.declaration.name
        return f"{type(self).__name__}({self.get_size()} {self.dtype} from {place} byte {self._start})"

    def _find_name(self, core: Core) -> str:
        """The variable that holds this very view, or else the name of its buffer."""
        buffer, names = self._buffer, core.launch.names
        self._name = name_of(core, buffer)
        if buffer.memory.on_chip:
            key = (core.source, buffer.origin, self._start)
            if key not in names:
                names[key] = core.front.variable(lambda it: it is self, in_parameters=False)
            self._name = names[key] or self._name
        return self._name

    def _access(
        self,
        core: Core,
        pattern: Pattern,
        alignment: int = 0,
        filler_bytes: int = 0,
        hint: Message | None = None,
    ) -> Access:
        buffer, access = self._buffer, self._last
        if access is None or access.pattern is not pattern:
            name = self._name or self._find_name(core)
            access = self._last = Access(name, buffer, self.dtype, self._start, pattern)
        return vet(core, access, alignment or buffer.memory.alignment_bytes, filler_bytes, hint)

    def _flat(self, core: Core, count: int, alignment: int = 0, hint: Message | None = None) -> Access:
        return self._access(core, flat(self.dtype.size_bytes, count), alignment, 0, hint)

    def _strided(
        self,
        core: Core,
        shape: tuple[int, ...],
        strides: tuple[int, ...],
        alignment: int = 0,
        filler_bytes: int = 0,
    ) -> Access:
        return self._access(core, strided(self.dtype.size_bytes, shape, strides), alignment, filler_bytes)

    def _from(self, core: Core, index: int) -> Self:
        """A view that goes by this one's name."""
        view = self[index]
        view._name = self._name or self._find_name(core)
        return view

    def _element(self, core: Core, index: int, writing: bool) -> Access:
        access = self._from(core, integer("the index", index))._flat(core, 1, alignment=1)
        if access.memory.on_cube:
            core.fault(Unsupported.SCALAR_REACH(name=access.name, memory=access.memory.name))
        if core.trace.auto_sync and not core.trace.is_cube and (access.memory.on_chip or not writing):
            core.sync_scalar(access, writing)
        return access

    def get_value(self, index: int | None = None, *, offset: int | None = None) -> Any:
        """One element. On a vector core it waits for what writes that element, by the compiler's own sync."""
        core = enter("get_value")
        access = self._element(core, index if offset is None else offset, writing=False)  # type: ignore[arg-type]
        instruction, values = core.issue(GET_VALUE, S, None, (), (access,)), core.peek(access)
        core.unwritten.follow()
        return scalar(
            0 if values is None else values[0], self.dtype, core.unwritten.scalars.pop(instruction, None)
        )

    def set_value(self, index: int | None = None, value: Any = None, *, offset: int | None = None) -> None:
        core = enter("set_value")
        access = self._element(core, index if offset is None else offset, writing=True)  # type: ignore[arg-type]
        require_writable(access)
        note_scalar(
            core, core.issue(SET_VALUE, S, as_element("the value", value, self.dtype), (access,)), value
        )


class GlobalTensor(Tensor):
    """A tensor in GM. It has no bytes until `set_global_buffer`."""

    __slots__ = ()

    def __init__(self) -> None:
        enter("asc.GlobalTensor")
        self._become(_NOWHERE, DType.FLOAT16, 0)

    def set_global_buffer(self, buffer: GlobalAddress, buffer_size: int | None = None) -> None:
        """Start at an address. With `buffer_size`, in elements, going further is out of bounds."""
        core = enter("set_global_buffer")
        array = expect("buffer", buffer, GlobalAddress, owner="set_global_buffer")._array
        start, low, high = buffer._start, array.start, array.stop
        if buffer_size is not None:
            declared_bytes = integer("buffer_size", buffer_size) * buffer.dtype.size_bytes
            low, high = max(low, start), min(high, start + declared_bytes)
        self._become(new_buffer(core, array, low, high), buffer.dtype, start)

    def set_l2_cache_hint(
        self, mode: CacheMode = CacheMode.CACHE_MODE_NORMAL, rw_mode: CacheRwMode = CacheRwMode.RW
    ) -> None:
        """`CACHE_MODE_DISABLE` makes this tensor's copies from here on bypass L2."""
        name_of(enter("set_l2_cache_hint"), self._buffer)
        bypass_l2 = expect("the mode", mode, CacheMode) is CacheMode.CACHE_MODE_DISABLE
        self._become(replace(self._buffer, bypass_l2=bypass_l2), self.dtype, self._start)

    def get_phy_addr(self, offset: int = 0) -> GlobalAddress:
        name_of(enter("get_phy_addr"), self._buffer)
        return GlobalAddress(self._buffer.declaration, self._start, self.dtype) + offset


class LocalTensor(Tensor):
    """A tensor on chip, placed by hand: `addr` is in bytes, `tile_size` in elements."""

    __slots__ = ()

    def __init__(
        self, dtype: DTypeLike, pos: TPosition = TPosition.VECIN, addr: int = 0, tile_size: int = 0
    ) -> None:
        core = enter("asc.LocalTensor")
        expect("pos", pos, TPosition, "LocalTensor(dtype, pos, addr, tile_size)")
        self._place(core, as_dtype(dtype), pos, integer("addr", addr), integer("tile_size", tile_size))

    def _place(self, core: Core, dtype: DType, position: TPosition, start: int, length: int) -> Self:
        memory = memory_at(core, position)
        if start < 0 or length < 0:
            core.fault(OutOfBounds.NEGATIVE(addr=start, length=length))
        home = declare(core, memory, start, length * dtype.size_bytes)
        home.dtype, home.position = dtype, position
        return self._become(new_buffer(core, home, start, home.stop), dtype, start)

    def get_phy_addr(self, offset: int = 0) -> int:
        """Its byte in its memory."""
        return self[offset]._start

    def get_length(self) -> int:
        """Its size in bytes."""
        return self.get_size() * self.dtype.size_bytes

    def get_position(self) -> TPosition:
        return self._buffer.declaration.position  # type: ignore[return-value]

    def set_size(self, size: int = 0) -> None:
        """The chip ignores it, and only the vendor's debugger checks it."""

    def set_buffer_len(self, data_len: int = 0) -> None:
        """As `set_size`, in bytes."""

    def set_addr_with_offset(self, src: LocalTensor, offset: int) -> None:
        self._become(src._buffer, self.dtype, src._start + integer("offset", offset) * self.dtype.size_bytes)

    def set_user_tag(self, tag: int = 0) -> None:
        self._buffer.tag = tag

    def get_user_tag(self) -> int:
        return self._buffer.tag


class LocalMemAllocator(PyascClass):
    """Places tensors one after another in one memory, with no flags."""

    def __init__(self, hard: Hardware = Hardware.UB) -> None:
        enter("asc.LocalMemAllocator")
        self._hardware, self._next = expect("hard", hard, Hardware), 0

    def alloc(self, pos: TPosition, data_type: DTypeLike, tile_size: int) -> LocalTensor:
        core = enter("alloc")
        memory = memory_at(core, expect("pos", pos, TPosition, "alloc(pos, data_type, tile_size)"))
        if memory.name != self._hardware.value:
            place = {"place": self._hardware.value, "name": pos.name, "memory": memory.name}
            core.fault(
                Unsupported.WRONG_PLACE(call="alloc", role="pos", **place, order="pos, data_type, tile_size")
            )
        length = integer("tile_size", tile_size)
        tensor = object.__new__(LocalTensor)._place(core, as_dtype(data_type), pos, self._next, length)
        self._next = align_up(tensor._buffer.stop, memory.alignment_bytes)
        return tensor

    def get_cur_addr(self) -> int:
        return self._next


def expect_tensor(call: str, role: str, value: object, signature: str) -> Tensor:
    if isinstance(value, Tensor):
        return value
    words = Calling.ADDRESS_FOR_TENSOR if isinstance(value, GlobalAddress) else Calling.NOT_A_TENSOR
    raise TypeError(words(name=part(call, role), given=describe(value), signature=signature))


def name_of(core: Core, buffer: Buffer) -> str:
    if buffer is _NOWHERE:
        raise RuntimeError(Calling.POINTS_NOWHERE())
    if not buffer.name:
        names, home = core.launch.names, buffer.declaration
        if buffer.origin not in names:
            found = core.front.variable(lambda it: isinstance(it, Tensor) and it._buffer is buffer)
            names[buffer.origin] = found or home.name or home.owner or tr("a tensor")
        buffer.name = names[buffer.origin]
        home.name = home.name or buffer.name
    return buffer.name
