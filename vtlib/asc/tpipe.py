"""TPipe: the bump allocator that gives queues and TBufs their buffers. A TBufPool does so within a part."""

from __future__ import annotations

from collections import Counter
from typing import Any

from vtlib.asc.buffers import declare, memory_at
from vtlib.asc.calls import describe, enter, expect, integer, state
from vtlib.asc.enums import HardEvent, TPosition
from vtlib.asc.events import EventIds
from vtlib.asc.lacking import PyascClass
from vtlib.asc.queues import Slot, TBuf, TQueBind
from vtlib.emulator.core import Core
from vtlib.emulator.instruction import Flag
from vtlib.hardware import BLOCK_BYTES, align_up
from vtlib.hardware.pipes import EVENT_IDS, MTE1, M
from vtlib.hardware.sizes import MOST_BUFFERS
from vtlib.messages.findings import QueueMisuse
from vtlib.messages.refusals import Calling


class _Allocator(PyascClass):
    def __init__(self) -> None:
        self._start, self._room_bytes = 0, 2**62
        self._used_bytes: Counter[str] = Counter()
        self._owners: list[TQueBind | TBuf] = []
        self._pools: list[TBufPool] = []

    def init_buffer(
        self,
        que: TQueBind | TBuf | None = None,
        num: int = 0,
        len: int | None = None,
        *,
        buf: TBuf | None = None,
    ) -> None:
        """`(que, num, len)` gives a queue `num` buffers of `len` bytes; `(buf, num)` gives a TBuf `num` bytes."""
        core, owner = enter("init_buffer"), buf or que
        if not isinstance(owner, TQueBind | TBuf):
            raise TypeError(Calling.NOT_AN_OWNER(given=describe(owner)))
        if isinstance(owner, TBuf) and not (num and len):
            num, len = 1, num or len or 0  # other releases of pyasc call a TBuf's size `len`
        elif isinstance(owner, TBuf) or len is None:
            raise TypeError(Calling.INIT_BUFFER())
        count, size_bytes = integer("num", num), integer("the size in bytes", len)
        name = core.front.variable(lambda it: it is owner) or type(owner).__name__
        if count < 1 or size_bytes < 1:
            core.fault(QueueMisuse.NOT_POSITIVE(name=name, count=count, size=size_bytes))
        if owner._slots:
            core.fault(QueueMisuse.GIVEN_TWICE(name=name))
        self._count(core, name, owner, count)
        self._owners.append(owner)
        memory, size_bytes = memory_at(core, owner._position), align_up(size_bytes, BLOCK_BYTES)
        for index in range(count):
            home = declare(core, memory, self._take(core, name, memory.name, size_bytes), size_bytes)
            home.owner, home.position = name, owner._position
            owner._slots.append(Slot(home, f"{name}[{index}]"))
            if isinstance(owner, TQueBind):
                owner._name, home.pipes = name, (owner._producer, owner._consumer)

    def init_buf_pool(self, buf_pool: TBufPool, len: int = 0, share_buf: TBufPool | None = None) -> None:
        """Give a pool `len` bytes: its own, or those of `share_buf`."""
        core, pool = enter("init_buf_pool"), expect("buf_pool", buf_pool, TBufPool)
        pool._room_bytes, memory = align_up(integer("len", len), BLOCK_BYTES), memory_at(core, pool._position)
        pool._start = (
            share_buf._start if share_buf else self._take(core, "TBufPool", memory.name, pool._room_bytes)
        )
        self._pools.append(pool)

    def reset(self) -> None:
        """Take back all buffers, once the flags of the freed ones have come."""
        self._reset(enter("reset"))

    def _reset(self, core: Core) -> None:
        for pool in self._pools:
            pool._reset(core)
        for owner in self._owners:
            if isinstance(owner, TQueBind):
                owner._drain(core)
                owner._turn = 0
            for slot in owner._slots:
                slot.declaration.is_retired = True
            owner._slots = []
        self._used_bytes, self._owners, self._pools = Counter(), [], []

    def _take(self, core: Core, name: str, memory: str, size_bytes: int) -> int:
        if size_bytes > (room := self._room_bytes - self._used_bytes[memory]):
            core.fault(QueueMisuse.POOL_FULL(name=name, size=size_bytes, room=room))
        self._used_bytes[memory] += size_bytes
        return self._start + self._used_bytes[memory] - size_bytes

    def _count(self, core: Core, name: str, owner: TQueBind | TBuf, count: int) -> None:
        if (total := count + sum(len(it._slots) for it in self._owners)) > MOST_BUFFERS:
            core.fault(QueueMisuse.TOO_MANY(name=name, count=total, most=MOST_BUFFERS))
        if isinstance(owner, TQueBind) and owner._producer is not owner._consumer:
            queues = (
                it for it in self._owners if isinstance(it, TQueBind) and it._consumer is owner._consumer
            )
            total = count + sum(len(it._slots) for it in queues if it._position is owner._position)
            if total > EVENT_IDS:
                event, position = f"{owner._producer}_{owner._consumer}", owner._position.name
                said = QueueMisuse.TOO_MANY_AT(
                    name=name, count=total, position=position, ids=EVENT_IDS, event=event
                )
                core.complain(said, cause=(owner._consumer, owner._producer))


class TBufPool(_Allocator):
    """A stretch of one memory that stages of a kernel can take turns to use."""

    def __init__(self, pos: TPosition = TPosition.VECCALC, buf_id_size: int = 4) -> None:
        memory_at(enter("asc.TBufPool"), expect("pos", pos, TPosition))
        super().__init__()
        self._position, self._room_bytes = pos, 0


class TPipe(_Allocator):
    """Hands out each memory from byte 0 up, in the order of the calls; and the event ids."""

    def __init__(self) -> None:
        super().__init__()
        self._own_flags: list[Flag] = []
        self._open(enter("asc.TPipe"))

    def init(self) -> None:
        """Use it again after `destroy`."""
        if (core := enter("init")).state.get(TPipe) is not self:
            self._open(core)

    def destroy(self) -> None:
        """Wait for all work, and make way for another TPipe."""
        self._close(core := enter("destroy"))
        core.barrier_all()

    def fetch_event_id(self, event: Any = HardEvent.V_S) -> int:
        """The lowest free id, without taking it: two fetches collide."""
        return state(enter("fetch_event_id"), EventIds).lowest_free(*expect("event", event, HardEvent).value)

    def alloc_event_id(self, event: Any = HardEvent.V_S) -> int:
        """The lowest free id, which queues then leave alone until it is released."""
        core, (source, target) = enter("alloc_event_id"), expect("event", event, HardEvent).value
        return state(core, EventIds).take(core, source, target, "alloc_event_id").id

    def release_event_id(self, id: int, event: Any = HardEvent.V_S) -> None:
        source, target = expect("event", event, HardEvent).value
        state(enter("release_event_id"), EventIds).release(source, target, id)

    def _open(self, core: Core) -> None:
        if TPipe in core.state:
            core.fault(QueueMisuse.SECOND_TPIPE())
        core.state[TPipe] = self
        core.on_finish.append(self._close)
        if core.trace.is_cube:
            self._set_own_flags(core)
        else:
            core.on_cube.append(self._set_own_flags)

    def _set_own_flags(self, core: Core) -> None:
        """On a 2201 Cube core it holds three ids for the vendor's matmul, from its start to its end."""
        if core.chip.arch == 2201 and core.state.get(TPipe) is self:
            self._own_flags = [state(core, EventIds).set(core, M, MTE1, "TPipe") for _ in range(3)]

    def _close(self, core: Core) -> None:
        if core.state.get(TPipe) is self:
            self._reset(core)
            while self._own_flags:
                state(core, EventIds).wait(core, self._own_flags.pop())
            del core.state[TPipe]


def get_tpipe_ptr() -> TPipe:
    """The kernel's TPipe."""
    core = enter("asc.get_tpipe_ptr")
    if TPipe not in core.state:
        core.fault(QueueMisuse.NO_TPIPE())
    return state(core, TPipe)
