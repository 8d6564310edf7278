"""The queues, which are two flags for each buffer; and TBuf, which has none."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass
from typing import Any, NoReturn

from vtlib.asc.buffers import memory_at, new_buffer
from vtlib.asc.calls import enter, expect, integer, state
from vtlib.asc.enums import TPosition
from vtlib.asc.events import EventIds
from vtlib.asc.lacking import PyascClass, not_emulated
from vtlib.asc.tensors import LocalTensor, name_of
from vtlib.emulator.core import Core
from vtlib.emulator.instruction import ALLOCATE, BARRIER, Flag
from vtlib.emulator.memory import Buffer, Declaration
from vtlib.emulator.source import Source
from vtlib.hardware import DTypeLike, Pipe, as_dtype
from vtlib.hardware.pipes import FIX, MTE1, MTE2, MTE3, M, V
from vtlib.messages import tr
from vtlib.messages.findings import OutOfBounds, QueueMisuse
from vtlib.messages.message import Name

_GM, _VECIN, _VECOUT, _VECCALC, _A1, _B1, _A2, _B2, _CO1, _C1, _C2 = TPosition
# By (src, dst): where the buffers lie, the pipe that fills one, and the pipe that empties it.
_BINDINGS: dict[tuple[TPosition, TPosition], tuple[TPosition, Pipe, Pipe]] = {
    (_GM, _VECIN): (_VECIN, MTE2, V),
    (_VECOUT, _GM): (_VECOUT, V, MTE3),
    (_VECCALC, _VECCALC): (_VECCALC, V, V),
    **{(_GM, it): (it, MTE2, MTE1) for it in (_A1, _B1, _C1)},
    **{(src, dst): (dst, MTE1, M) for src, dst in ((_A1, _A2), (_B1, _B2), (_C1, _C2))},
    (_CO1, _GM): (_CO1, M, FIX),
}
_PLAIN = {binding[0]: binding for binding in _BINDINGS.values()}
_BINDINGS |= dict.fromkeys([(_VECIN, _VECOUT), (_VECOUT, _VECIN)], (_VECIN, MTE2, MTE3))


@dataclass(eq=False, slots=True)
class Slot:
    declaration: Declaration
    name: str
    lease: Buffer | None = None  # from alloc_tensor to free_tensor
    allocated_at: Source | None = None
    flag: Flag | None = None  # set by enque or free_tensor, and not yet waited for


class TQueBind(PyascClass):
    """A queue between two positions. `depth` is how many tensors may be enqueued at once."""

    def __init__(
        self, src: TPosition = _VECIN, dst: TPosition = _VECIN, depth: int = 0, mask: int = 0
    ) -> None:
        binding = _BINDINGS.get((expect("src", src, TPosition), expect("dst", dst, TPosition)))
        if binding is None or mask:
            not_emulated(f"TQueBind({src.name}, {dst.name}{', mask=...' * bool(mask)})")
        enter("asc.TQueBind")
        self._bind(binding, depth)

    def _bind(self, binding: tuple[TPosition, Pipe, Pipe], depth: int) -> None:
        self._position, self._producer, self._consumer = binding
        self._depth = integer("depth", depth)  # 0 is for the in-place forms, which need no depth
        self._name = tr("the queue")
        self._slots: list[Slot] = []
        self._turn = 0
        self._queued: deque[Slot] = deque()

    def alloc_tensor(self, dtype: DTypeLike | LocalTensor) -> LocalTensor:
        """The next free buffer, once its last reader is done with it. Its contents are arbitrary."""
        core, slots = enter("alloc_tensor"), self._slots
        for _ in slots:
            slot = slots[self._turn]
            self._turn = (self._turn + 1) % len(slots)
            if not slot.lease:
                break
        else:
            self._no_free_buffer(core)
        self._wait(core, slot)
        home = slot.declaration
        slot.lease, slot.allocated_at = new_buffer(core, home, home.start, home.stop), core.source
        core.issue(ALLOCATE, self._producer, slot.lease)
        return _tensor_on(slot.lease, dtype)

    def enque(self, tensor: LocalTensor, *positions: object) -> None:
        """Hand a filled tensor on: it sets the flag that `deque` waits for."""
        core = enter("enque")
        if positions:
            not_emulated("enque(tensor, src_user_pos, dst_user_pos)")
        if not (slot := self._slot_of(core, "enque", tensor)):
            return
        if slot in self._queued:
            core.complain(QueueMisuse.ENQUEUED_TWICE(name=name_of(core, tensor._buffer), queue=self._name))
            return
        if not self.vacant_in_que():
            core.complain(QueueMisuse.FULL(name=self._name, depth=self._depth))
        self._queued.append(slot)
        self._set(core, slot, self._producer, self._consumer)

    def deque(self, dtype: DTypeLike | LocalTensor, *positions: object) -> LocalTensor:
        """The tensor that was enqueued first, once it is filled."""
        core = enter("deque")
        if positions:
            not_emulated("deque(dtype, src_user_pos, dst_user_pos)")
        if not self._queued:
            core.fault(QueueMisuse.EMPTY(name=self._name))
        named = (it for it in self._queued if isinstance(dtype, LocalTensor) and it.lease is dtype._buffer)
        self._queued.remove(slot := next(named, self._queued[0]))
        self._wait(core, slot)
        assert slot.lease
        return _tensor_on(slot.lease, dtype)

    def free_tensor(self, tensor: LocalTensor) -> None:
        """Give the buffer back: it sets the flag that the buffer's next `alloc_tensor` waits for."""
        core = enter("free_tensor")
        if not (slot := self._slot_of(core, "free_tensor", tensor)):
            return
        if slot in self._queued:
            core.fault(QueueMisuse.FREED_IN_QUEUE(name=name_of(core, tensor._buffer), queue=self._name))
        tensor._buffer.freed_at, slot.lease = core.source, None
        self._set(core, slot, self._consumer, self._producer)

    def free_all_event(self) -> None:
        """Wait for the flags of the freed buffers, which gives their event ids back."""
        self._drain(enter("free_all_event"))

    def get_tensor_count_in_que(self) -> int:
        return len(self._queued)

    def has_tensor_in_que(self) -> bool:
        return bool(self._queued)

    def vacant_in_que(self) -> bool:
        return len(self._queued) < (self._depth or len(self._slots))

    def has_idle_buffer(self) -> bool:
        return any(not slot.lease for slot in self._slots)

    def _set(self, core: Core, slot: Slot, source: Pipe, target: Pipe) -> None:
        if source is not target:
            is_pooled = core.chip.arch == 2201 or slot.declaration.memory.on_cube  # the rest use mutexes
            slot.flag = state(core, EventIds).set(core, source, target, slot.name, is_pooled)
        elif not core.trace.orders_v:
            core.issue(BARRIER, V, V)

    def _wait(self, core: Core, slot: Slot) -> None:
        if slot.flag:
            state(core, EventIds).wait(core, slot.flag)
            slot.flag = None

    def _drain(self, core: Core) -> None:
        for slot in self._slots:
            if not slot.lease:
                self._wait(core, slot)

    def _slot_of(self, core: Core, call: str, tensor: LocalTensor) -> Slot | None:
        buffer = expect("tensor", tensor, LocalTensor, owner=call)._buffer
        for slot in self._slots:
            if slot.lease is buffer:
                return slot
        facts: dict[str, Any] = {"name": name_of(core, buffer), "call": Name(call)}
        if not buffer.freed_at:
            owner = buffer.declaration.owner or QueueMisuse.NO_QUEUE()
            core.fault(QueueMisuse.FOREIGN(**facts, queue=self._name, owner=owner))
        core.complain(QueueMisuse.FREED_TWICE(**facts, freed_at=buffer.freed_at), None, buffer.freed_at)
        return None

    def _no_free_buffer(self, core: Core) -> NoReturn:
        if not self._slots:
            core.fault(QueueMisuse.NO_BUFFERS())
        holders = {slot.allocated_at: None for slot in self._slots if slot.allocated_at}
        lines = ", ".join(it.worded(core.front.cpp) for it in holders)
        core.fault(
            QueueMisuse.NO_FREE_BUFFER(name=self._name, count=len(self._slots), holders=lines), None, *holders
        )


def _tensor_on(lease: Buffer, dtype: DTypeLike | LocalTensor) -> LocalTensor:
    """A new tensor of a dtype; or, in the in-place forms, the given one."""
    if isinstance(dtype, LocalTensor):
        tensor = dtype._become(lease, dtype.dtype, lease.start)
    else:
        tensor = LocalTensor._view(lease, as_dtype(dtype), lease.start)
    lease.declaration.dtype = tensor.dtype
    return tensor


class TQue(TQueBind):
    """A queue at one position, which decides the two pipes that its flags join."""

    def __init__(self, pos: TPosition = _VECIN, depth: int = 1) -> None:
        memory_at(enter("asc.TQue"), expect("pos", pos, TPosition, "TQue(pos, depth)"))
        self._bind(_PLAIN[pos], depth)


class TBuf(PyascClass):
    """One buffer of scratch, with no flags."""

    def __init__(self, pos: TPosition) -> None:
        memory_at(enter("asc.TBuf"), expect("pos", pos, TPosition))
        self._position = pos
        self._slots: list[Slot] = []

    def get(self, dtype: DTypeLike, len: int | None = None) -> LocalTensor:
        """The buffer as a tensor, or its first `len` elements. Every call gives the same bytes."""
        return self._part(enter("get"), dtype, len, 0)

    def get_with_offset(self, size: int, buf_offset: int, dtype: DTypeLike) -> LocalTensor:
        """`size` elements, from `buf_offset` bytes on."""
        return self._part(enter("get_with_offset"), dtype, size, integer("buf_offset", buf_offset))

    def _part(self, core: Core, spelling: DTypeLike, length: int | None, offset_bytes: int) -> LocalTensor:
        if not self._slots:
            core.fault(QueueMisuse.NO_TBUF())
        home = self._slots[0].declaration
        home.dtype, start = as_dtype(spelling), home.start + offset_bytes
        stop = home.stop if length is None else start + integer("len", length) * home.dtype.size_bytes
        if stop > home.stop:
            size = {"size": home.stop - start, "source": home.source}
            core.fault(OutOfBounds.GET_TOO_MUCH(name=home.owner, length=length, dtype=home.dtype, **size))
        return LocalTensor._view(new_buffer(core, home, start, stop), home.dtype, start)
