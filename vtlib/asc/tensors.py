"""Addresses and tensors: views of a buffer, which check every access that is made through them."""

from __future__ import annotations

from typing import Any, NoReturn, Self

from vtlib.asc.buffers import declare, memory_at, new_buffer, require_writable, vet
from vtlib.asc.calls import describe, enter, expect, integer, lacking, not_emulated
from vtlib.asc.enums import CacheMode, TPosition
from vtlib.asc.scalars import as_element, note_scalar, unwritten
from vtlib.emulator.core import Core
from vtlib.emulator.memory import Access, Buffer, Declaration, Memory, Strided
from vtlib.emulator.moves import GET_VALUE, SET_VALUE
from vtlib.hardware import DType, DTypeLike, as_dtype
from vtlib.hardware.pipes import S

_NO_ARRAY = Declaration(Memory("GM", 0, on_chip=False), 0, 0)
_NOWHERE = Buffer(_NO_ARRAY, _NO_ARRAY.memory, 0, 0, None, None)


class GlobalAddress:
    """Where an array starts in GM. `x + n` is n elements further on."""

    __slots__ = ("_array", "_start", "dtype")

    def __init__(self, array: Declaration, start: int) -> None:
        self._array, self._start, self.dtype = array, start, as_dtype(array.dtype)

    def __add__(self, elements: int) -> GlobalAddress:
        offset = integer(f"the offset added to {self._array.name}", elements)
        return GlobalAddress(self._array, self._start + offset * self.dtype.size_bytes)

    __radd__ = __add__

    def __getitem__(self, index: object) -> NoReturn:
        name = self._array.name
        raise TypeError(
            f"{name} is an address, not a tensor: give it to a GlobalTensor's set_global_buffer first"
        )

    def __repr__(self) -> str:
        return f"{self._array.name} + {(self._start - self._array.start) // self.dtype.size_bytes}"


@lacking("get_phy_addr get_shape_info set_shape_info shape")
class Tensor:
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
                raise ValueError(
                    "a tensor's slice has no stop and no step: write t[i:], and give the call a count"
                )
            index = 0 if index.start is None else index.start
        if type(index) is not int:
            index = integer("a tensor's offset", index)
        start = self._start + index * self.dtype.size_bytes
        return object.__new__(type(self))._become(self._buffer, self.dtype, start)

    def __setitem__(self, index: object, value: object) -> NoReturn:
        raise TypeError(
            "a tensor takes no assignment: use set_value(i, value), asc.duplicate or asc.data_copy"
        )

    def __iter__(self) -> NoReturn:
        raise TypeError("a tensor cannot be iterated: t[i] is a view, and t.get_value(i) an element")

    def get_size(self) -> int:
        """The elements from here to the end of the buffer."""
        return max(0, self._buffer.stop - self._start) // self.dtype.size_bytes

    def __repr__(self) -> str:
        buffer = self._buffer
        place = buffer.memory.name if buffer.memory.on_chip else buffer.declaration.name
        return f"{type(self).__name__}({self.get_size()} {self.dtype} from {place} byte {self._start})"

    def _find_name(self, core: Core) -> str:
        """The variable that holds this very view, or else the name of its buffer."""
        buffer = self._buffer
        self._name = buffer.name or name_of(core, buffer)
        if buffer.memory.on_chip:
            key = (core.source, buffer.origin, self._start)
            if key not in core.names:
                core.names[key] = core.front.variable(lambda it: it is self, in_parameters=False)
            self._name = core.names[key] or self._name
        return self._name

    def _access(self, core: Core, size_bytes: int, alignment: int = 0) -> Access:
        buffer, start, access = self._buffer, self._start, self._last
        is_vetted = buffer.vetted_by is core.token
        if is_vetted and access and access.size_bytes == size_bytes:
            return access
        access = Access(self._name or self._find_name(core), buffer, self.dtype, start, start + size_bytes)
        is_aligned = not start % buffer.memory.alignment_bytes
        if is_vetted and is_aligned and buffer.start <= start <= buffer.stop - size_bytes:
            self._last = access
            return access
        return vet(core, access, alignment or buffer.memory.alignment_bytes)

    def _strided(
        self,
        core: Core,
        shape: tuple[int, ...],
        strides: tuple[int, ...],
        offset_bytes: int = 0,
        alignment: int = 0,
        filler_bytes: int = 0,
    ) -> Access:
        """The last `filler_bytes` only complete a block, and may lie past the end of the buffer."""
        access = Strided(
            self._name or self._find_name(core),
            self._buffer,
            self.dtype,
            self._start + offset_bytes,
            shape,
            strides,
        )
        return vet(core, access, alignment or access.memory.alignment_bytes, filler_bytes)

    def _element(self, core: Core, index: int) -> Access:
        element = self[integer("the index", index)]
        element._name = self._name or self._find_name(core)
        access = element._access(core, self.dtype.size_bytes, 1)
        if access.memory.name not in ("UB", "GM"):
            text = f"{access.name} ({{here}}) is in {access.memory.name}, and scalars reach only UB and GM."
            core.fault("unsupported", text)
        return access

    def _get(self, core: Core, index: int) -> Any:
        access = self._element(core, index)
        core.sync_scalar(access, writing=False)
        instruction = core.issue(GET_VALUE, S, None, (), (access,))
        dtype = self.dtype.numpy
        value = (
            dtype.type(0) if core.contents is None else access.view(core.contents[access.memory], dtype)[0]
        )
        core.unwritten.follow()
        if origin := core.unwritten.scalars.pop(instruction, None):
            return unwritten(value, origin)
        return value if self.dtype.is_float() else int(value)

    def _set(self, core: Core, index: int, value: float) -> None:
        access = self._element(core, index)
        if access.memory.on_chip:
            core.sync_scalar(access, writing=True)
        else:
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
        array, start = expect("set_global_buffer's buffer", buffer, GlobalAddress)._array, buffer._start
        low, high = array.start, array.stop
        if buffer_size is not None:
            declared_bytes = integer("buffer_size", buffer_size) * buffer.dtype.size_bytes
            low, high = max(low, start), min(high, start + declared_bytes)
        self._become(new_buffer(core, array, low, high), buffer.dtype, start)

    def set_l2_cache_hint(
        self, mode: CacheMode = CacheMode.CACHE_MODE_NORMAL, rw_mode: object = None
    ) -> None:
        """`CACHE_MODE_DISABLE` makes this tensor's copies from here on bypass L2."""
        core = enter("set_l2_cache_hint")
        if rw_mode is not None:
            not_emulated("set_l2_cache_hint with rw_mode")
        old = self._buffer
        if old is _NOWHERE:
            name_of(core, old)
        self._become(new_buffer(core, old.declaration, old.start, old.stop), self.dtype, self._start)
        self._buffer.bypass_l2 = expect("the mode", mode, CacheMode) is CacheMode.CACHE_MODE_DISABLE

    def get_value(self, offset: int) -> Any:
        return self._get(enter("get_value"), offset)

    def set_value(self, offset: int, value: float) -> None:
        self._set(enter("set_value"), offset, value)


@lacking(
    "get_length get_position get_user_tag print set_addr_with_offset set_buffer_len set_size set_user_tag to_file"
)
class LocalTensor(Tensor):
    """A tensor on chip, placed by hand: `addr` is in bytes, `tile_size` in elements."""

    __slots__ = ()

    def __init__(
        self, dtype: DTypeLike, pos: TPosition = TPosition.VECIN, addr: int = 0, tile_size: int = 0
    ) -> None:
        core = enter("asc.LocalTensor")
        memory = memory_at(core, expect("pos", pos, TPosition, "LocalTensor(dtype, pos, addr, tile_size)"))
        dtype, addr = as_dtype(dtype), integer("addr", addr)
        size_bytes = integer("tile_size", tile_size) * dtype.size_bytes
        if addr < 0 or size_bytes < 0:
            core.fault(
                "out-of-bounds",
                f"the tensor at {{here}} has addr {addr} and tile_size {tile_size}: neither may be negative.",
            )
        declaration = declare(core, memory, addr, size_bytes)
        declaration.dtype = dtype
        self._become(new_buffer(core, declaration, addr, declaration.stop), dtype, addr)

    def reinterpret_cast(self, dtype: DTypeLike) -> LocalTensor:
        """The same bytes, read as another dtype."""
        return self._view(self._buffer, as_dtype(dtype), self._start)

    def get_value(self, index: int) -> Any:
        """One element. It waits for whatever writes that element, as the compiler's own sync would."""
        return self._get(enter("get_value"), index)

    def set_value(self, index: int, value: float) -> None:
        self._set(enter("set_value"), index, value)


def expect_tensor(name: str, value: object, signature: str) -> Tensor:
    if isinstance(value, Tensor):
        return value
    hint = (
        "give it to a GlobalTensor's set_global_buffer"
        if isinstance(value, GlobalAddress)
        else f"check the order: {signature}"
    )
    raise TypeError(f"{name} must be a tensor, not {describe(value)}; {hint}")


def name_of(core: Core, buffer: Buffer) -> str:
    if buffer is _NOWHERE:
        raise RuntimeError("this GlobalTensor points nowhere yet: call its set_global_buffer(address) first")
    if not buffer.name:
        name = core.names.get(buffer.origin)
        if name is None:
            name = core.front.variable(lambda it: isinstance(it, Tensor) and it._buffer is buffer)
            name = core.names[buffer.origin] = (
                name or buffer.declaration.name or buffer.declaration.owner or "a tensor"
            )
        buffer.name = name
        buffer.declaration.name = buffer.declaration.name or name
    return buffer.name
