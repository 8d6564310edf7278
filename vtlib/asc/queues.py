"""The queues, which are two flags for each buffer; and TBuf, which has none."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass
from typing import Any

from vtlib.asc.buffers import memory_at, new_buffer
from vtlib.asc.calls import enter, expect, integer, lacking, not_emulated
from vtlib.asc.enums import TPosition
from vtlib.asc.tensors import LocalTensor, name_of
from vtlib.emulator.core import Core
from vtlib.emulator.memory import Buffer, Declaration
from vtlib.emulator.source import Source
from vtlib.emulator.trace import ALLOCATE, SET_FLAG, WAIT_FLAG, Flag
from vtlib.hardware import DTypeLike, Pipe, as_dtype
from vtlib.hardware.pipes import FIX, MTE1, MTE2, MTE3, M, V

_GM, _VECIN, _VECOUT, _VECCALC, _A1, _B1, _A2, _B2, _CO1 = TPosition
# By (src, dst): where the buffers lie, the pipe that fills one, and the pipe that empties it.
_BINDINGS: dict[tuple[TPosition, TPosition], tuple[TPosition, Pipe, Pipe]] = {
    (_GM, _VECIN): (_VECIN, MTE2, V),
    (_VECOUT, _GM): (_VECOUT, V, MTE3),
    (_VECCALC, _VECCALC): (_VECCALC, V, V),
    (_GM, _A1): (_A1, MTE2, MTE1),
    (_GM, _B1): (_B1, MTE2, MTE1),
    (_A1, _A2): (_A2, MTE1, M),
    (_B1, _B2): (_B2, MTE1, M),
    (_CO1, _GM): (_CO1, M, FIX),
}
_PLAIN = {binding[0]: binding for binding in _BINDINGS.values()}
_BINDINGS |= dict.fromkeys([(_VECIN, _VECOUT), (_VECOUT, _VECIN)], (_VECIN, MTE2, MTE3))


@dataclass(eq=False, slots=True)
class Slot:
    declaration: Declaration
    filled: Flag
    emptied: Flag
    lease: Buffer | None = None  # from alloc_tensor to free_tensor
    allocated_at: Source | None = None
    was_freed: bool = False


@lacking("free_all_event get_tensor_count_in_que has_idle_buffer has_tensor_in_que vacant_in_que")
@lacking("init_buf_handle init_start_buf_handle")
class TQueBind:
    """A queue between two positions. `depth` is how many tensors may be enqueued at once."""

    def __init__(
        self, src: TPosition = _VECIN, dst: TPosition = _VECIN, depth: int = 0, mask: int = 0
    ) -> None:
        binding = _BINDINGS.get((expect("src", src, TPosition), expect("dst", dst, TPosition)))
        if binding is None or mask:
            not_emulated(f"TQueBind from {src.name} to {dst.name}{' with a mask' * bool(mask)}")
        enter("asc.TQueBind")
        self._bind(binding, depth)

    def _bind(self, binding: tuple[TPosition, Pipe, Pipe], depth: int) -> None:
        self._position, self._producer, self._consumer = binding
        self._depth = integer("depth", depth)
        if self._depth < 1:
            not_emulated(f"a queue of depth {depth} (depth 0 selects the in-place API; 1 is usual)")
        self._name = "the queue"
        self._slots: list[Slot] = []
        self._turn = 0
        self._queued: deque[Slot] = deque()

    def alloc_tensor(self, dtype: DTypeLike) -> LocalTensor:
        """The next free buffer, once its last reader is done with it. Its contents are arbitrary."""
        core, slots, dtype = enter("alloc_tensor"), self._slots, as_dtype(dtype)
        for _ in slots:
            slot = slots[self._turn]
            self._turn = (self._turn + 1) % len(slots)
            if not slot.lease:
                break
        else:
            self._no_free_buffer(core)
        if slot.was_freed and self._producer is not self._consumer:
            core.issue(WAIT_FLAG, self._producer, slot.emptied)
        home = slot.declaration
        home.dtype = dtype
        slot.lease, slot.allocated_at = (
            new_buffer(core, home, home.start, home.stop),
            core.source,
        )
        core.issue(ALLOCATE, self._producer, slot.lease)
        return LocalTensor._view(slot.lease, dtype, home.start)

    def enque(self, tensor: LocalTensor, *more: object) -> None:
        """Hand a filled tensor on: it sets the flag that `deque` waits for."""
        core = enter("enque")
        if more:
            not_emulated("enque with positions")
        if not (slot := self._slot_of(core, "enque", tensor)):
            return
        if slot in self._queued:
            core.complain(
                "queue-misuse",
                f"{name_of(core, tensor._buffer)} is enqueued at {{here}} while it is still in {self._name}.",
            )
            return
        if len(self._queued) >= self._depth:
            text = (
                f"{self._name} is full at the enque at {{here}}: its depth is {self._depth}. Depth is how "
                "many tensors wait between enque and deque, not the number of buffers. Deque first, or raise "
                "the depth."
            )
            core.complain("queue-misuse", text)
        self._queued.append(slot)
        if self._producer is not self._consumer:
            core.issue(SET_FLAG, self._producer, slot.filled)

    def deque(self, dtype: DTypeLike, *more: object) -> LocalTensor:
        """The tensor that was enqueued first, once it is filled."""
        core, dtype = enter("deque"), as_dtype(dtype)
        if more:
            not_emulated("deque with positions")
        if not self._queued:
            core.fault(
                "queue-misuse",
                f"{self._name} is empty at the deque at {{here}}, and deque does not wait. Enque a tensor first.",
            )
        slot = self._queued.popleft()
        if self._producer is not self._consumer:
            core.issue(WAIT_FLAG, self._consumer, slot.filled)
        assert slot.lease
        return LocalTensor._view(slot.lease, dtype, slot.lease.start)

    def free_tensor(self, tensor: LocalTensor) -> None:
        """Give the buffer back: it sets the flag that the buffer's next `alloc_tensor` waits for."""
        core = enter("free_tensor")
        if not (slot := self._slot_of(core, "free_tensor", tensor)):
            return
        if slot in self._queued:
            core.fault(
                "queue-misuse",
                f"{name_of(core, tensor._buffer)} is freed at {{here}} while it is still in {self._name}. "
                "Deque it first.",
            )
        tensor._buffer.freed_at, tensor._buffer.vetted_by = core.source, None
        slot.lease, slot.was_freed = None, True
        if self._producer is not self._consumer:
            core.issue(SET_FLAG, self._consumer, slot.emptied)

    def _slot_of(self, core: Core, call: str, tensor: LocalTensor) -> Slot | None:
        buffer = expect(f"{call}'s tensor", tensor, LocalTensor)._buffer
        for slot in self._slots:
            if slot.lease is buffer:
                return slot
        name = name_of(core, buffer)
        if not buffer.freed_at:
            owner = buffer.declaration.owner or "no queue"
            core.fault(
                "queue-misuse",
                f"{name} is given to {self._name}'s {call} at {{here}}, and it belongs to {owner}.",
            )
        text = (
            f"{name} is given to {call} at {{here}}, and was freed already ({buffer.freed_at}). Free each "
            "tensor once, last of all."
        )
        core.complain("queue-misuse", text, None, buffer.freed_at)
        return None

    def _no_free_buffer(self, core: Core) -> Any:
        if not self._slots:
            core.fault(
                "queue-misuse",
                "the queue has no buffers at the alloc_tensor at {here}: call pipe.init_buffer for it first.",
            )
        holders = {slot.allocated_at: None for slot in self._slots if slot.allocated_at}
        text = (
            f"{self._name} has no free buffer for the alloc_tensor at {{here}}: it has {len(self._slots)}, and what "
            f"was allocated at {', '.join(map(str, holders))} is never freed, so the chip would spin for ever. Call "
            "free_tensor after a tensor's last use, or give the queue more buffers."
        )
        core.fault("queue-misuse", text, None, *holders)


class TQue(TQueBind):
    """A queue at one position, which decides the two pipes that its flags join."""

    def __init__(self, pos: TPosition = _VECIN, depth: int = 1) -> None:
        memory_at(enter("asc.TQue"), expect("pos", pos, TPosition, "TQue(pos, depth)"))
        self._bind(_PLAIN[pos], depth)


@lacking("get_with_offset alloc_tensor free_tensor enque deque")
class TBuf:
    """One buffer of scratch, with no flags."""

    def __init__(self, pos: TPosition) -> None:
        memory_at(enter("asc.TBuf"), expect("pos", pos, TPosition))
        self._position = pos
        self._home: Declaration | None = None

    def get(self, dtype: DTypeLike, len: int | None = None) -> LocalTensor:
        """The buffer as a tensor, or its first `len` elements. Every call gives the same bytes."""
        core, dtype, home = enter("get"), as_dtype(dtype), self._home
        if home is None:
            core.fault(
                "queue-misuse",
                "the TBuf has no buffer at the get at {here}: call pipe.init_buffer for it first.",
            )
        home.dtype = dtype
        stop = home.stop if len is None else home.start + integer("len", len) * dtype.size_bytes
        if stop > home.stop:
            text = (
                f"get ({{here}}) asks {home.owner} for {len} {dtype}, and it has {home.stop - home.start} B. "
                f"init_buffer ({home.source}) takes bytes, and get elements."
            )
            core.fault("out-of-bounds", text)
        return LocalTensor._view(new_buffer(core, home, home.start, stop), dtype, home.start)
