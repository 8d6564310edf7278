"""The tensors that a kernel makes, with the vendor's methods."""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Any, NoReturn, Self, TypeAlias

from vtlib.emulator import GET_VALUE, SET_VALUE, Access, Buffer, fault, this_core
from vtlib.hardware import DType, DTypeLike, S, align_up, as_dtype
from vtlib.messages import tr

from .enums import CacheMode, CacheRwMode, Hardware, TPosition, memory_at
from .vocabulary import (
    NO_ARRAY,
    Alias,
    GlobalAddress,
    PyascClass,
    View,
    as_element,
    call,
    declare,
    new_buffer,
    note_scalar,
    offset_bytes,
    require_writable,
    scalar,
)

_Index: TypeAlias = Annotated[int, Alias("offset")]


def _no_operator(sign: str, with_tensor: str, with_number: str = "") -> Callable[..., NoReturn]:
    def refuse(*operands: object) -> NoReturn:
        has_number = not all(isinstance(operand, Tensor) for operand in operands)
        raise TypeError(
            tr(
                "a tensor has no {operator}: a vector call writes into a tensor that you give it, as in {example}",
                operator=sign,
                example=with_number if has_number and with_number else with_tensor,
            )
        )

    return refuse


class Tensor(View[Any], PyascClass):
    __slots__ = ()

    def __getitem__(self, index: int | slice) -> Self:
        if type(index) is slice:
            if index.stop is not None or index.step is not None:
                raise ValueError(
                    tr("a tensor's slice has no stop and no step: write t[i:], and give the call a count")
                )
            index = index.start or 0
        return self.of(self.buffer, self.dtype, self.start + offset_bytes(index, self.dtype))

    def __setitem__(self, index: object, value: object) -> NoReturn:
        raise TypeError(
            tr("a tensor takes no assignment: use set_value(i, value), asc.duplicate or asc.data_copy")
        )

    def __iter__(self) -> NoReturn:
        raise TypeError(tr("a tensor cannot be iterated: t[i] is a view, and t.get_value(i) an element"))

    def __array__(self, *args: object, **kwargs: object) -> NoReturn:
        raise TypeError(
            tr(
                "NumPy cannot work on a tensor, whose elements are on the chip. "
                "Use the vector calls, such as asc.exp(dst, src, count)"
            )
        )

    __add__ = __radd__ = _no_operator(
        "+", "asc.add(dst, src0, src1, count)", "asc.adds(dst, src, scalar, count)"
    )
    __sub__ = __rsub__ = _no_operator(
        "-", "asc.sub(dst, src0, src1, count)", "asc.adds(dst, src, -scalar, count)"
    )
    __mul__ = __rmul__ = _no_operator(
        "*", "asc.mul(dst, src0, src1, count)", "asc.muls(dst, src, scalar, count)"
    )
    __truediv__ = __rtruediv__ = _no_operator("/", "asc.div(dst, src0, src1, count)")
    __pow__ = __rpow__ = _no_operator("**", "asc.mul(dst, src, src, count)")
    __neg__ = _no_operator("-", "asc.muls(dst, src, -1, count)")
    __abs__ = _no_operator("abs", "asc.abs(dst, src, count)")
    __lt__ = __le__ = __gt__ = __ge__ = _no_operator("<", "asc.compare(...)", "asc.compare_scalar(...)")

    def __repr__(self) -> str:
        place = self.memory.name if self.memory.on_chip else self.buffer.declaration.name
        return f"{type(self).__name__}({self.get_size()} {self.dtype} from {place} byte {self.start})"

    def reinterpret_cast(self, dtype: DTypeLike) -> Self:
        """The same bytes, read as another dtype."""
        return self.of(self.buffer, as_dtype(dtype), self.start)

    @call()
    def get_value(self, index: _Index) -> Any:
        """One element. On a vector core it waits for what writes that element, by the compiler's own sync."""
        core = this_core()
        element = self._element(index, writing=False)
        instruction = core.issue(GET_VALUE, S, None, (), (element,))
        values = core.peek(element)
        return scalar(
            0 if values is None else values[0], self.dtype, core.unwritten.origin_of_scalar(instruction)
        )

    @call()
    def set_value(self, index: _Index, value: float) -> None:
        element = self._element(index, writing=True)
        require_writable(element)
        note_scalar(this_core().issue(SET_VALUE, S, as_element(value, self.dtype), (element,)), value)

    def _element(self, index: int, writing: bool) -> Access:
        core = this_core()
        element = self.skip(index * self.dtype.size_bytes).flat(1, alignment=1)
        if self.memory.on_cube:
            fault(
                "unsupported",
                "{name} ({here}) is in {memory}, and scalars reach only UB and GM.",
                name=self.name,
                memory=self.memory.name,
            )
        if core.trace.auto_sync and not core.trace.is_cube and (self.memory.on_chip or not writing):
            core.sync_scalar(element, writing)
        return element


class GlobalTensor(Tensor):
    """A tensor in GM. It has no bytes until `set_global_buffer`."""

    __slots__ = ()

    @call()
    def __init__(self) -> None:
        self.point_to(Buffer(NO_ARRAY, NO_ARRAY.memory, 0, 0, None, None), DType.FLOAT16, 0)

    @call()
    def set_global_buffer(self, buffer: GlobalAddress, buffer_size: int | None = None) -> None:
        """Start at an address. With `buffer_size`, in elements, going further is out of bounds."""
        array = buffer.array
        start = array.start
        stop = array.stop
        if buffer_size is not None:
            start = max(start, buffer.start)
            stop = min(stop, (buffer + buffer_size).start)
        self.point_to(new_buffer(array, start, stop), buffer.dtype, buffer.start)

    @call()
    def set_l2_cache_hint(
        self, mode: CacheMode = CacheMode.CACHE_MODE_NORMAL, rw_mode: CacheRwMode = CacheRwMode.RW
    ) -> None:
        """`CACHE_MODE_DISABLE` makes this tensor's copies from here on bypass L2."""
        hinted = replace(self.buffer, name=self.name, bypass_l2=mode is CacheMode.CACHE_MODE_DISABLE)
        self.point_to(hinted, self.dtype, self.start)

    def get_phy_addr(self, offset: int = 0) -> GlobalAddress:
        return GlobalAddress(self.buffer.declaration, self.start, self.dtype) + offset


class LocalTensor(Tensor):
    """A tensor on chip, placed by hand: `addr` is in bytes, `tile_size` in elements."""

    __slots__ = ()

    @call()
    def __init__(
        self, dtype: DType, pos: TPosition = TPosition.VECIN, addr: int = 0, tile_size: int = 0
    ) -> None:
        self.point_to(_placed(dtype, pos, addr, tile_size), dtype, addr)

    def get_phy_addr(self, offset: int = 0) -> int:
        """Its byte in its memory."""
        return self[offset].start

    def get_length(self) -> int:
        """Its size in bytes."""
        return self.get_size() * self.dtype.size_bytes

    def get_position(self) -> TPosition:
        return self.buffer.declaration.position  # type: ignore[return-value]

    def set_size(self, size: int = 0) -> None:
        """The chip ignores it, and only the vendor's debugger checks it."""

    def set_buffer_len(self, data_len: int = 0) -> None:
        """As `set_size`, in bytes."""

    def set_addr_with_offset(self, src: "LocalTensor", offset: int) -> None:
        self.point_to(src.buffer, self.dtype, src.start + offset_bytes(offset, self.dtype))

    def set_user_tag(self, tag: int = 0) -> None:
        self.buffer.tag = tag

    def get_user_tag(self) -> int:
        return self.buffer.tag


def _placed(dtype: DType, position: TPosition, start: int, length: int) -> Buffer:
    if start < 0 or length < 0:
        fault(
            "out-of-bounds",
            "the tensor at {here} has addr {addr} and {api[tile_size]} {length}: neither may be negative.",
            addr=start,
            length=length,
        )
    declaration = declare(memory_at(position), start, length * dtype.size_bytes)
    declaration.dtype = dtype
    declaration.position = position
    return new_buffer(declaration, start, declaration.stop)


class LocalMemAllocator(PyascClass):
    """Places tensors one after another in one memory, with no flags."""

    @call()
    def __init__(self, hard: Hardware = Hardware.UB) -> None:
        self._memory = hard.value
        self._next = 0

    @call()
    def alloc(self, pos: TPosition, data_type: DType, tile_size: int) -> LocalTensor:
        buffer = _placed(data_type, pos, self._next, tile_size)
        if buffer.memory.name != self._memory:
            fault(
                "unsupported",
                "{call} ({here}) takes its {role} in {place}, and {name} is in {memory}. Check its position, "
                "and the order.",
                role="pos",
                place=self._memory,
                name=pos.name,
                memory=buffer.memory.name,
            )
        self._next = align_up(buffer.stop, buffer.memory.alignment_bytes)
        return LocalTensor.of(buffer, data_type, buffer.start)

    def get_cur_addr(self) -> int:
        return self._next
