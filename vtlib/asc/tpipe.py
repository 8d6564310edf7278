"""TPipe: the bump allocator that gives queues and TBufs their buffers. A TBufPool does so within a part."""

from collections import Counter
from typing import Annotated

from vtlib.emulator import Flag, complain, fault, on_this_chip, this_core
from vtlib.hardware import BLOCK_BYTES, EVENT_IDS, MTE1, M, PerChip, align_up
from vtlib.hardware.sizes import MOST_BUFFERS

from . import events
from .enums import HardEvent, TPosition, memory_at
from .queues import BufferOwner, Slot, TQueBind
from .sync import FRESH_STATE
from .tbuf import TBuf
from .vocabulary import Alias, PyascClass, Whole, call, declare, form_of, in_range

_OWN_CUBE_FLAGS = PerChip(3, 0)  # it holds them for the vendor's matmul, from its start to its end


class _Allocator(PyascClass):
    def __init__(self, room_bytes: int, most_buffers: int, position: TPosition | None = None) -> None:
        self.position = position
        self._most_buffers = most_buffers
        self._start = 0
        self._room_bytes = room_bytes
        self.used_bytes: Counter[str] = Counter()  # by memory
        self._owners: dict[BufferOwner, None] = {}  # a set, in order
        self._pools: list[TBufPool] = []

    @call()
    def init_buffer(self, que: TQueBind, num: int, len: int) -> None:
        """`(que, num, len)` gives a queue `num` buffers of `len` bytes; `(buf, num)` gives a TBuf `num` bytes."""
        self._give(que, num, len)
        for slot in que.slots:
            slot.declaration.pipes = (que.binding.producer, que.binding.consumer)

    @form_of(init_buffer)
    def _init_scratch(self, buf: TBuf, num: Annotated[int, Alias("len")]) -> None:
        self._give(buf, 1, num)

    @call()
    def init_buf_pool(self, buf_pool: "TBufPool", len: int = 0, share_buf: "TBufPool | None" = None) -> None:
        """Give a pool `len` bytes: its own, or those of `share_buf`."""
        assert buf_pool.position
        if share_buf:
            in_range("init_buf_pool", "len", range(share_buf._room_bytes + 1), len)
            share_buf._take("TBufPool", buf_pool.position, 0)  # they must be of one memory
            buf_pool._start = share_buf._start
            buf_pool._room_bytes = share_buf._room_bytes
        else:
            buf_pool._room_bytes = align_up(len, BLOCK_BYTES)
            buf_pool._start = self._take("TBufPool", buf_pool.position, buf_pool._room_bytes)
        self._pools.append(buf_pool)

    def _reset(self) -> None:
        for pool in self._pools:
            pool._reset()
        for owner in self._owners:
            owner.drain()
            for slot in owner.slots:
                slot.declaration.is_retired = True
        self.used_bytes.clear()

    def _give(self, owner: BufferOwner, count: int, size_bytes: int) -> None:
        name = this_core().context.front.variable(lambda value: value is owner) or type(owner).__name__
        least_bytes = 0 if isinstance(owner, TBuf) else 1  # shipped operators leave a TBuf empty
        if count < 1 or size_bytes < least_bytes:
            fault(
                "queue-misuse",
                "{name} is given {count} buffers of {size} B at {here}, and both must be positive.",
                name=name,
                count=count,
                size=size_bytes,
            )
        if owner.buffer_count:
            fault(
                "queue-misuse",
                "{name} is given buffers a second time at {here}. Call {call} once, before the loop.",
                name=name,
            )
        owner.name = name
        self._check_count(owner, count)
        self._owners[owner] = None
        owner.slots = []
        owner.turns = 0
        position = owner.binding.position
        size_bytes = align_up(size_bytes, BLOCK_BYTES)
        for index in range(count):
            declaration = declare(memory_at(position), self._take(name, position, size_bytes), size_bytes)
            declaration.owner = name
            declaration.position = position
            owner.slots.append(Slot(declaration, f"{name}[{index}]"))

    def _take(self, name: str, position: TPosition, size_bytes: int) -> int:
        memory = memory_at(position).name
        if self.position and memory_at(self.position).name != memory:
            fault(
                "queue-misuse",
                "{name} ({here}) lies in {memory}, and is given bytes of a TBufPool in another memory.",
                name=name,
                memory=memory,
            )
        used_bytes = self.used_bytes[memory]
        if size_bytes > self._room_bytes - used_bytes:
            fault(
                "queue-misuse",
                "{name} ({here}) needs {size} B of a TBufPool that has {room} B left. Give the pool more, or "
                "reset it first.",
                name=name,
                size=size_bytes,
                room=self._room_bytes - used_bytes,
            )
        self.used_bytes[memory] += size_bytes
        return self._start + used_bytes

    def _check_count(self, owner: BufferOwner, count: int) -> None:
        total = count + sum(other.buffer_count for other in self._owners)
        if total > self._most_buffers:
            fault(
                "queue-misuse",
                "{name} ({here}) makes {count} buffers in a TBufPool whose {api[buf_id_size]} is {most}. "
                "Raise that, to 16 at most."
                if self.position
                else "{name} ({here}) makes {count} buffers, and a kernel may have {most}. "
                "Their number comes before their size.",
                name=owner.name,
                count=total,
                most=self._most_buffers,
            )
        position, producer, consumer = owner.binding
        alike = count + sum(
            other.buffer_count for other in self._owners if other.holds_ids and other.binding == owner.binding
        )
        if producer is not consumer and alike > EVENT_IDS:
            complain(
                "queue-misuse",
                "{name} ({here}) makes {count} buffers at {position}. Each holds one of the {ids} {event} event ids, "
                "so the chip hangs however empty its memory is. Put several tensors in one buffer, or use "
                "fewer buffers.",
                cause=(consumer, producer),
                name=owner.name,
                count=alike,
                position=position.name,
                ids=EVENT_IDS,
                event=f"{producer}_{consumer}",
            )


class TBufPool(_Allocator):
    """A stretch of one memory that stages of a kernel can take turns to use."""

    @call()
    def __init__(
        self, pos: TPosition = TPosition.VECCALC, buf_id_size: Annotated[int, Whole("uint32_t", 16)] = 4
    ) -> None:
        super().__init__(0, buf_id_size, pos)

    @call()
    def reset(self) -> None:
        """End a stage, once the flags of its freed buffers have come. They may be used again, or given anew."""
        self._reset()


class TPipe(_Allocator):
    """Hands out each memory from byte 0 up, in the order of the calls; and the event ids."""

    @call(leaves=FRESH_STATE)
    def __init__(self) -> None:
        super().__init__(2**62, MOST_BUFFERS)
        self._own_flags: list[Flag] = []
        self._open()

    @call(leaves=FRESH_STATE)
    def reset(self) -> None:
        """Take back all buffers, once the flags of the freed ones have come."""
        self._reset()

    @call()
    def init(self) -> None:
        """Use it again after `destroy`."""
        if this_core().registers.tpipe is not self:
            self._open()

    @call()
    def destroy(self) -> None:
        """Wait for all work, and make way for another TPipe."""
        self._close()
        this_core().barrier_all()

    @call(cpp="FetchEventID")
    def fetch_event_id(self, event: HardEvent = HardEvent.V_S) -> int:
        """The lowest free id, without taking it: two fetches collide."""
        return events.lowest_free(*event.value)

    @call(cpp="AllocEventID")
    def alloc_event_id(self, event: HardEvent = HardEvent.V_S) -> int:
        """The lowest free id, which queues then leave alone until it is released."""
        source, target = event.value
        return events.take(source, target, this_core().source.spelling["alloc_event_id"]).id

    @call(cpp="ReleaseEventID")
    def release_event_id(self, id: int, event: HardEvent = HardEvent.V_S) -> None:
        this_core().registers.event_ids[event.value].pop(id, None)

    def _reset(self) -> None:
        super()._reset()
        for owner in self._owners:
            owner.slots = []

    def _open(self) -> None:
        core = this_core()
        if core.registers.tpipe:
            fault(
                "queue-misuse",
                "a kernel has one TPipe, and {here} makes a second. Pass it on, or call {api[asc.get_tpipe_ptr]}().",
            )
        core.registers.tpipe = self
        core.on_finish.append(self._close)
        if core.trace.is_cube:
            self._set_own_flags()
        else:
            core.on_cube.append(self._set_own_flags)

    def _set_own_flags(self) -> None:
        core = this_core()
        if core.registers.tpipe is self:
            self._own_flags = [
                events.set_free(M, MTE1, "TPipe") for _ in range(on_this_chip(_OWN_CUBE_FLAGS))
            ]

    def _close(self) -> None:
        registers = this_core().registers
        if registers.tpipe is self:
            self._reset()
            while self._own_flags:
                events.wait(self._own_flags.pop())
            registers.tpipe = None


@call(cpp="GetTPipePtr", is_declared=False)
def get_tpipe_ptr() -> TPipe:
    """The kernel's TPipe."""
    tpipe: TPipe | None = this_core().registers.tpipe
    return tpipe or fault(
        "queue-misuse", "{call} ({here}) finds no TPipe: make one first, with {api[asc.TPipe()]}."
    )
