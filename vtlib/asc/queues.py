"""The queues, which are two flags for each buffer."""

from collections import deque
from dataclasses import dataclass
from typing import NamedTuple, NoReturn

from vtlib.emulator import (
    ALLOCATE,
    BARRIER,
    Buffer,
    Declaration,
    Flag,
    Source,
    complain,
    fault,
    on_this_chip,
    this_core,
)
from vtlib.hardware import FIX, MTE1, MTE2, MTE3, ONLY_2201, DType, M, Pipe, V
from vtlib.messages import Message, tr

from . import events
from .enums import TPosition, memory_at
from .tensors import LocalTensor
from .vocabulary import PyascClass, Unemulated, call, form_of, new_buffer, not_emulated


class Binding(NamedTuple):
    position: TPosition  # where the buffers lie
    producer: Pipe
    consumer: Pipe


_BINDINGS = {  # by the positions that the data come from and go to
    ("GM", "VECIN"): Binding(TPosition.VECIN, MTE2, V),
    ("VECOUT", "GM"): Binding(TPosition.VECOUT, V, MTE3),
    ("VECCALC", "VECCALC"): Binding(TPosition.VECCALC, V, V),
    **{("GM", f"{side}1"): Binding(TPosition[f"{side}1"], MTE2, MTE1) for side in "ABC"},
    **{(f"{side}1", f"{side}2"): Binding(TPosition[f"{side}2"], MTE1, M) for side in "ABC"},
    ("CO1", "GM"): Binding(TPosition.CO1, M, FIX),
}
_PLAIN = {binding.position: binding for binding in _BINDINGS.values()}
_BINDINGS["VECIN", "VECOUT"] = _BINDINGS["VECOUT", "VECIN"] = Binding(TPosition.VECIN, MTE2, MTE3)
_VECTOR_QUEUES_USE_FLAGS = ONLY_2201  # or else mutexes, which take no event id


def _between(src: TPosition, dst: TPosition) -> Binding:
    return _BINDINGS.get((src.name, dst.name)) or not_emulated(f"TQueBind({src.name}, {dst.name})")


@dataclass(eq=False, slots=True)
class Slot:
    declaration: Declaration
    name: str
    lease: Buffer | None = None  # from alloc_tensor to free_tensor
    allocated_at: Source | None = None
    flag: Flag | None = None  # set by enque or free_tensor, and not yet waited for

    def wait(self) -> None:
        if self.flag:
            events.wait(self.flag)
            self.flag = None

    def signal(self, source: Pipe, target: Pipe) -> None:
        core = this_core()
        if source is not target:
            is_pooled = self.declaration.memory.on_cube or on_this_chip(_VECTOR_QUEUES_USE_FLAGS)
            self.flag = events.set_free(source, target, self.name, is_pooled)
        elif not core.trace.orders_v:
            core.issue(BARRIER, V, V)


class BufferOwner(PyascClass):
    """What `init_buffer` gives buffers to."""

    def __init__(self, binding: Binding) -> None:
        self.binding = binding
        self.name = tr("the queue")
        self.slots: list[Slot] = []
        self.turns = 0  # of the slots, at being allocated
        self.holds_ids = True  # until free_all_event

    @property
    def buffer_count(self) -> int:
        """Of those that no reset has taken back."""
        return sum(not slot.declaration.is_retired for slot in self.slots)

    def drain(self) -> None:
        for slot in self.slots:
            if not slot.lease:
                slot.wait()


class TQueBind(BufferOwner):
    """A queue between two positions. `depth` is how many tensors may be enqueued at once."""

    @call()
    def __init__(
        self,
        src: TPosition = TPosition.VECIN,
        dst: TPosition = TPosition.VECIN,
        depth: int = 0,
        mask: Unemulated[int] = 0,
    ) -> None:
        self._bind(_between(src, dst), depth)

    def _bind(self, binding: Binding, depth: int) -> None:
        super().__init__(binding)
        self._depth = depth  # 0 is for the in-place forms, which need no depth
        self._queued: deque[Slot] = deque()
        self._has_freed = False

    @call()
    def alloc_tensor(self, dtype: DType) -> LocalTensor:
        """The next free buffer, once its last reader is done with it. Of several, its contents are arbitrary."""
        for _ in self.slots:
            slot = self.slots[self.turns % len(self.slots)]
            self.turns += 1
            if not slot.lease:
                break
        else:
            self._no_free_buffer()
        core = this_core()
        slot.wait()
        declaration = slot.declaration
        slot.lease = new_buffer(declaration, declaration.start, declaration.stop)
        slot.lease.keeps_bytes = len(self.slots) == 1 and self.turns > 1
        slot.allocated_at = core.source
        core.issue(ALLOCATE, self.binding.producer, slot.lease)
        return tensor_on(slot.lease, dtype)

    @form_of(alloc_tensor)
    def _alloc_in_place(self, tensor: LocalTensor) -> LocalTensor:
        fresh = self.alloc_tensor(tensor.dtype)
        return tensor.point_to(fresh.buffer, tensor.dtype, fresh.start)

    @call(cpp="EnQue")
    def enque(
        self,
        tensor: LocalTensor,
        src_user_pos: TPosition | None = None,
        dst_user_pos: TPosition | None = None,
    ) -> None:
        """Hand a filled tensor on: it sets the flag that `deque` waits for. With positions, that is their flag."""
        if not (slot := self._slot_of(tensor)):
            return
        if slot in self._queued:
            return complain(
                "queue-misuse",
                "{name} is enqueued at {here} while it is still in {queue}.",
                name=tensor.name,
                queue=self.name,
            )
        if not self.vacant_in_que():
            complain(
                "queue-misuse",
                "{name} is full at the {call} at {here}: its depth is {depth}. Depth is how many tensors wait between "
                "{api[enque]} and {api[deque]}, not the number of buffers. Deque first, or raise the depth.",
                name=self.name,
                depth=self._depth,
            )
        self._queued.append(slot)
        slot.signal(*self._pipes(src_user_pos, dst_user_pos))

    @call(cpp="DeQue")
    def deque(
        self, dtype: DType, src_user_pos: TPosition | None = None, dst_user_pos: TPosition | None = None
    ) -> LocalTensor:
        """The tensor that was enqueued first, once it is filled."""
        return tensor_on(self._next_filled(self._pipes(src_user_pos, dst_user_pos)), dtype)

    @form_of(deque)
    def _deque_in_place(self, tensor: LocalTensor) -> LocalTensor:
        lease = self._next_filled(self._pipes(), tensor.buffer)
        return tensor.point_to(lease, tensor.dtype, lease.start)

    @call()
    def free_tensor(self, tensor: LocalTensor) -> None:
        """Give the buffer back: it sets the flag that the buffer's next `alloc_tensor` waits for."""
        if not (slot := self._slot_of(tensor)):
            return
        if slot in self._queued:
            fault(
                "queue-misuse",
                "{name} is freed at {here} while it is still in {queue}. Deque it first.",
                name=tensor.name,
                queue=self.name,
            )
        tensor.buffer.freed_at = this_core().source
        slot.lease = None
        self._has_freed = True
        slot.signal(self.binding.consumer, self.binding.producer)

    @call()
    def free_all_event(self) -> None:
        """Wait for the flags of the freed buffers, which gives their event ids back."""
        self.drain()
        self.holds_ids = False

    def get_tensor_count_in_que(self) -> int:
        return len(self._queued)

    def has_tensor_in_que(self) -> bool:
        return bool(self._queued)

    def vacant_in_que(self) -> bool:
        return len(self._queued) < (self._depth or len(self.slots))

    def has_idle_buffer(self) -> bool:
        return any(not slot.lease for slot in self.slots)

    def _pipes(self, src: TPosition | None = None, dst: TPosition | None = None) -> tuple[Pipe, Pipe]:
        binding = _between(src, dst) if src and dst else self.binding
        return binding.producer, binding.consumer

    def _next_filled(self, pipes: tuple[Pipe, Pipe], wanted: Buffer | None = None) -> Buffer:
        if bool(wanted) == bool(self._depth):
            complain(
                "queue-misuse",
                "{name} has depth {depth}, and the vendor's compiler rejects this {call} ({here}). The forms that "
                "work in place on a tensor need depth 0, and those that return one need more.",
                name=self.name,
                depth=self._depth,
            )
        if not self._queued:
            fault(
                "queue-misuse",
                "{name} is empty at the {call} at {here}, and {call} does not wait. Call {api[enque]} first.",
                name=self.name,
            )
        slot = next((slot for slot in self._queued if slot.lease is wanted), self._queued[0])
        if slot.flag and slot.flag.pipes != pipes:
            fault(
                "deadlock",
                "{call} ({here}) waits for another event than the {event} that its {api[enque]} set. "
                "Give the two the same positions.",
                event=slot.flag.event,
            )
        self._queued.remove(slot)
        slot.wait()
        assert slot.lease
        return slot.lease

    def _slot_of(self, tensor: LocalTensor) -> Slot | None:
        for slot in self.slots:
            if slot.lease is tensor.buffer:
                return slot
        if not tensor.buffer.freed_at:
            fault(
                "queue-misuse",
                "{name} is given to {queue}'s {call} at {here}, and it belongs to {owner}.",
                name=tensor.name,
                queue=self.name,
                owner=tensor.buffer.declaration.owner or tr("no queue"),
            )
        complain(
            "queue-misuse",
            "{name} is given to {call} at {here}, and was freed already ({freed_at}). Free each tensor once, "
            "last of all.",
            name=tensor.name,
            freed_at=tensor.buffer.freed_at,
        )
        return None

    def _no_free_buffer(self) -> NoReturn:
        if not self.slots:
            fault(
                "queue-misuse",
                "the queue has no buffers at the {call} at {here}: call {api[pipe.init_buffer]} for it first.",
            )
        holders = [*dict.fromkeys(slot.allocated_at for slot in self.slots)]
        # More buffers would only put that off.
        is_forgotten = this_core().source in holders and not self._has_freed
        fault(
            "queue-misuse",
            "{name} has no free buffer for the {call} at {here}: it has {count}, and what was allocated at {holders} "
            "is never freed, so the chip would spin for ever. {mend}",
            name=self.name,
            count=len(self.slots),
            holders=", ".join(map(str, holders)),
            lines=holders,
            mend=Message(
                "Call {api[free_tensor]} after a tensor's last use."
                if is_forgotten
                else "Call {api[free_tensor]} after a tensor's last use, or give the queue more buffers."
            ),
        )


def tensor_on(lease: Buffer, dtype: DType) -> LocalTensor:
    lease.declaration.dtype = dtype
    return LocalTensor.of(lease, dtype, lease.start)


class TQue(TQueBind):
    """A queue at one position, which decides the two pipes that its flags join."""

    @call()
    def __init__(self, pos: TPosition = TPosition.VECIN, depth: int = 1) -> None:
        memory_at(pos)
        self._bind(_PLAIN[pos], depth)
