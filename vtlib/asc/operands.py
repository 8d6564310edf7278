"""What a call is given to work on: an address in GM, or a view of a buffer, through which it makes accesses."""

from numbers import Integral
from typing import Any, Generic, NoReturn, Self, TypeVar

from vtlib.emulator import Access, Buffer, Declaration, Memory, Pattern, fault, flat, strided, this_core
from vtlib.emulator.checks.bounds import vetted
from vtlib.hardware import DType, DTypeLike, as_dtype
from vtlib.messages import Message, tr

Element = TypeVar("Element")


class GlobalAddress:
    """Where an array starts in GM. `x + n` is n elements further on."""

    __slots__ = ("array", "dtype", "start")

    def __init__(self, array: Declaration, start: int, dtype: DTypeLike | None = None) -> None:
        self.array = array
        self.start = start
        self.dtype = as_dtype(dtype or array.dtype)

    def __add__(self, elements: int) -> "GlobalAddress":
        return GlobalAddress(self.array, self.start + offset_bytes(elements, self.dtype), self.dtype)

    __radd__ = __add__

    def __getitem__(self, index: object) -> NoReturn:
        raise TypeError(
            tr(
                "{name} is an address, not a tensor: give it to a GlobalTensor's set_global_buffer first",
                name=self.array.name,
            )
        )

    def __repr__(self) -> str:
        return f"{self.array.name} + {(self.start - self.array.start) // self.dtype.size_bytes}"


class View(Generic[Element]):
    """The elements of a buffer from one byte on. Each access that is made through it is checked."""

    __slots__ = ("_name", "buffer", "dtype", "memory", "start")

    @classmethod
    def of(cls, buffer: Buffer, dtype: DType, start: int, name: str = "") -> Self:
        return object.__new__(cls).point_to(buffer, dtype, start, name)

    def point_to(self, buffer: Buffer, dtype: DType, start: int, name: str = "") -> Self:
        self.buffer = buffer
        self.memory = buffer.memory
        self.dtype = dtype
        self.start = start
        self._name = name if buffer.memory.on_chip else buffer.name
        return self

    @property
    def name(self) -> str:
        """The learner's variable that holds this very view, or else one that holds its buffer."""
        if not self._name:
            core = this_core()
            self._name = _name_of(self.buffer)
            if self.memory.on_chip:
                names = core.context.names
                key = (core.source, self.buffer.origin, self.start)
                if key not in names:
                    names[key] = core.context.front.variable(lambda value: value is self, in_parameters=False)
                self._name = names[key] or self._name
        return self._name

    def get_size(self) -> int:
        """The elements from here to the end of the buffer."""
        return max(0, self.buffer.stop - self.start) // self.dtype.size_bytes

    def skip(self, size_bytes: int) -> "View[Any]":
        """A later part of it, under the same name."""
        return View.of(self.buffer, self.dtype, self.start + size_bytes, self.name) if size_bytes else self

    def as_bytes(self) -> "View[Any]":
        return View.of(self.buffer, DType.UINT8, self.start, self.name)

    def access(
        self,
        pattern: Pattern,
        alignment: int = 0,
        filler_bytes: int = 0,
        hint: Message | None = None,
        skip_bytes: int = 0,
    ) -> Access:
        """Tile after tile makes the same access on the chip. Once it is found sound, they share its record."""
        core = this_core()
        buffer = self.buffer
        start = self.start + skip_bytes
        key = None
        if self.memory.on_chip and not buffer.freed_at:
            key = (core.source, buffer.declaration, buffer.stop, start, self.dtype, pattern, alignment)
            if access := core.sound_accesses.get(key):
                return access
        found = core.report.occurrences
        access = Access(self._name or self.name, buffer, self.dtype, start, pattern)
        access = vetted(access, alignment or self.memory.alignment_bytes, filler_bytes, hint)
        if key and core.report.occurrences == found:
            core.sound_accesses[key] = access
        return access

    def flat(self, count: int, alignment: int = 0, hint: Message | None = None) -> Access:
        return self.access(flat(self.dtype.size_bytes, count), alignment, 0, hint)

    def strided(
        self,
        shape: tuple[int, ...],
        pitches: tuple[int, ...],
        alignment: int = 0,
        filler_bytes: int = 0,
        hint: Message | None = None,
    ) -> Access:
        """`pitches` are in bytes, for all but the last axis, along which the elements touch."""
        size = self.dtype.size_bytes
        return self.access(strided(size, shape, (*pitches, size)), alignment, filler_bytes, hint)


NO_ARRAY = Declaration(Memory("GM", 0, on_chip=False), 0, 0)


def declare(memory: Memory, start: int, size_bytes: int) -> Declaration:
    core = this_core()
    trace = core.trace
    declaration = Declaration(memory, start, start + size_bytes, source=core.source)
    if not size_bytes:  # such as a tensor for a queue to point somewhere, on either kind of core
        return declaration
    if trace.is_cube is None:
        trace.is_cube = memory.on_cube
        while trace.is_cube and core.on_cube:
            core.on_cube.pop()()
    if memory.on_cube == trace.is_cube:
        trace.declarations.append(declaration)
    elif not trace.is_mixed:  # a mixed kernel declares the tensors of both kinds, and each core uses its own
        fault(
            "unsupported",
            "this kernel uses {memory} ({here}), and runs on a core that has none: UB belongs to a vector core, L1 and "
            "L0 to a Cube core. To launch both kinds, write {api[@asc.jit(kernel_type=asc.KernelType.MIX_AIC_1_2)]}, "
            "and pass data through GM.",
            memory=memory.name,
        )
    if not len(trace.declarations) % 1024:
        core.count(4 * 1024)  # each weighs four instructions
    return declaration


AnyView = View[Any]


def new_buffer(declaration: Declaration, start: int, stop: int) -> Buffer:
    # Finding a name is slow, so buffers made by the same call, on any core or tile, share one search.
    core = this_core()
    if not declaration.owner:
        core.tensors_made += 1
    origin = (core.source, declaration.memory.name, start if declaration.owner else core.tensors_made)
    return Buffer(declaration, declaration.memory, start, stop, origin, core.token)


def register_view(name: str, size_bytes: int, dtype: DType) -> View[Any]:
    """A register that instructions read and write, as they do a tensor."""
    declaration = Declaration(this_core().context.memories[name], 0, size_bytes, name)
    return View.of(new_buffer(declaration, 0, size_bytes), dtype, 0, name)


def _name_of(buffer: Buffer) -> str:
    declaration = buffer.declaration
    if declaration is NO_ARRAY:
        raise RuntimeError(
            tr("this GlobalTensor points nowhere yet: call its set_global_buffer(address) first")
        )
    if not buffer.name:
        context = this_core().context
        if buffer.origin not in context.names:
            found = context.front.variable(lambda value: isinstance(value, View) and value.buffer is buffer)
            context.names[buffer.origin] = found or declaration.name or declaration.owner or tr("a tensor")
        buffer.name = context.names[buffer.origin]
        declaration.name = declaration.name or buffer.name
    return buffer.name


def require_writable(access: Access) -> None:
    array = access.buffer.declaration
    if not array.writable:
        raise ValueError(
            tr("the kernel writes to {name}, which is a read-only array: pass a copy of it", name=array.name)
        )


def offset_bytes(elements: object, dtype: DType) -> int:
    if type(elements) is int or isinstance(elements, Integral):
        return int(elements) * dtype.size_bytes
    raise not_an_int(tr("an offset"), elements)


def not_an_int(name: str, value: object) -> TypeError:
    return TypeError(
        tr(
            "{name} must be an int, not {given}: divide with //, not /, or check the order"
            if isinstance(value, float)
            else "{name} must be an int, not {given}. Check the order of the arguments",
            name=name,
            given=describe(value),
        )
    )


def describe(value: object) -> str:
    kind = next((kind for kind in (bool, int, float, str) if isinstance(value, kind)), None)
    if kind:
        return tr("the {kind} {value!r}", kind=kind.__name__, value=value)
    return tr("a {kind}", kind=type(value).__name__)
