"""A Matmul's buffers in one of the Cube core's memories, with the flags that guard them."""

from collections import Counter, deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import NamedTuple

from vtlib.emulator import Flag, this_core
from vtlib.hardware import DType, Pipe, align_up

from ... import events
from ...vocabulary import AnyView, View, declare, new_buffer


class Buffers(NamedTuple):
    """What a ring is to have."""

    memory: str
    writer: Pipe
    reader: Pipe
    number: int
    length: int
    dtype: DType


@dataclass(eq=False)
class _Slot:
    tensor: AnyView
    holds: Hashable = None
    free: Flag | None = None  # set once its reader has moved on


class Ring:
    """Buffers that are used in turn. What one still holds is not loaded again."""

    def __init__(self, name: str, buffers: Buffers, used_bytes: Counter[str]) -> None:
        """They lie after the `used_bytes` of their memory, and add to those."""
        self._buffers = buffers
        self._slots: deque[_Slot] = deque()
        self._current: _Slot | None = None
        memory = this_core().context.memories[buffers.memory]
        size_bytes = align_up(buffers.length * buffers.dtype.size_bytes, memory.alignment_bytes)
        for _ in range(buffers.number):
            home = declare(memory, used_bytes[memory.name], size_bytes)
            used_bytes[memory.name] = home.stop
            home.dtype = buffers.dtype
            home.owner = f"Matmul {name}"
            buffer = new_buffer(home, home.start, home.stop)
            buffer.name = home.owner
            self._slots.append(_Slot(View.of(buffer, buffers.dtype, home.start, home.owner)))

    def get(self, what: Hashable, fill: Callable[[AnyView], None]) -> AnyView:
        """A buffer that holds `what`, ready for its reader."""
        if self._current and self._current.holds == what:
            return self._current.tensor
        self._leave()
        slot = self._current = next((slot for slot in self._slots if slot.holds == what), self._slots[0])
        if slot.free:
            events.wait(slot.free)
            slot.free = None
        if slot.holds != what:
            slot.holds = what
            self._slots.rotate(-1)
            fill(slot.tensor)
            events.order(self._buffers.writer, self._buffers.reader, "Matmul")
        return slot.tensor

    def retire(self) -> None:
        self._leave()
        for slot in self._slots:
            slot.tensor.buffer.declaration.is_retired = True
            if slot.free:
                events.wait(slot.free)

    def _leave(self) -> None:
        if self._current:
            self._current.free = events.set_free(
                self._buffers.reader, self._buffers.writer, "Matmul", is_pooled=False
            )
