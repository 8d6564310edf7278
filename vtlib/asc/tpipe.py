"""TPipe: the bump allocator that gives queues and TBufs their buffers."""

from __future__ import annotations

from collections import Counter
from typing import Any

from vtlib.asc.buffers import declare, memory_at
from vtlib.asc.calls import describe, enter, expect, integer, lacking
from vtlib.asc.enums import HardEvent, TPosition
from vtlib.asc.queues import Slot, TBuf, TQueBind
from vtlib.emulator.core import Core
from vtlib.emulator.trace import Flag, QueueFlagId
from vtlib.hardware import BLOCK_BYTES, Pipe, align_up
from vtlib.hardware.pipes import EVENT_IDS
from vtlib.hardware.sizes import MOST_BUFFERS


@lacking("alloc_event_id destroy get_base_addr init init_buf_pool release_event_id reset")
class TPipe:
    """Hands out each memory from byte 0 up, in the order of the calls."""

    def __init__(self) -> None:
        core = enter("asc.TPipe")
        if core.tpipe:
            core.fault(
                "queue-misuse",
                "a kernel has one TPipe, and {here} makes a second. Pass it on, or call asc.get_tpipe_ptr().",
            )
        core.tpipe = self
        self._used_bytes: Counter[str] = Counter()
        self._buffers: Counter[tuple[TPosition, Pipe, Pipe] | None] = Counter()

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
            raise TypeError(f"init_buffer takes a queue or a TBuf first, not {describe(owner)}")
        if isinstance(owner, TBuf) and not (num and len):
            num, len = 1, num or len or 0  # other releases of pyasc call a TBuf's size `len`
        elif isinstance(owner, TBuf) or len is None:
            raise TypeError(
                "init_buffer takes (que, num, len) for a queue and (buf, num) for a TBuf, with sizes in bytes"
            )
        count, size_bytes = integer("num", num), integer("the size in bytes", len)
        name = core.front.variable(lambda it: it is owner) or f"the {type(owner).__name__}"
        if count < 1 or size_bytes < 1:
            core.fault(
                "queue-misuse",
                f"{name} is given {count} buffers of {size_bytes} B at {{here}}, and both must be positive.",
            )
        if owner._home if isinstance(owner, TBuf) else owner._slots:
            core.fault(
                "queue-misuse",
                f"{name} is given buffers a second time at {{here}}. Call init_buffer once, before the loop.",
            )
        self._count(core, name, owner, count)
        memory, size_bytes = memory_at(core, owner._position), align_up(size_bytes, BLOCK_BYTES)
        for index in range(count):
            home = declare(core, memory, self._used_bytes[memory.name], size_bytes)
            home.owner = name
            self._used_bytes[memory.name] += size_bytes
            if isinstance(owner, TBuf):
                owner._home = home
            else:
                owner._name, home.pipes = name, (owner._producer, owner._consumer)
                filled = Flag(
                    owner._producer, owner._consumer, QueueFlagId(f"{name}[{index}]", may_stay_up=False)
                )
                emptied = Flag(
                    owner._consumer, owner._producer, QueueFlagId(f"{name}[{index}]", may_stay_up=True)
                )
                owner._slots.append(Slot(home, filled, emptied))

    def fetch_event_id(self, event: Any = HardEvent.V_S) -> int:
        """The lowest free id, without taking it. Here queues hold no ids, so it is 0, and two fetches collide."""
        enter("fetch_event_id")
        expect("event", event, HardEvent)
        return 0

    def _count(self, core: Core, name: str, owner: TQueBind | TBuf, count: int) -> None:
        group = None  # the buffers that draw on one event's ids
        if isinstance(owner, TQueBind) and owner._producer is not owner._consumer:
            group = (owner._position, owner._producer, owner._consumer)
        self._buffers[group] += count
        if self._buffers.total() > MOST_BUFFERS:
            core.fault(
                "queue-misuse",
                f"{name} ({{here}}) makes {self._buffers.total()} buffers, and a kernel may have {MOST_BUFFERS}.",
            )
        if group and self._buffers[group] > EVENT_IDS:
            text = (
                f"{name} ({{here}}) makes {self._buffers[group]} buffers at {group[0].name}. Each holds one of the "
                f"{EVENT_IDS} {group[1]}_{group[2]} event ids, so the chip hangs however empty its memory is. "
                "Put several tensors in one buffer, or use fewer buffers."
            )
            core.complain("queue-misuse", text, cause=group)


def get_tpipe_ptr() -> TPipe:
    """The kernel's TPipe."""
    core = enter("asc.get_tpipe_ptr")
    if core.tpipe is None:
        core.fault("queue-misuse", "get_tpipe_ptr ({here}) finds no TPipe: make one first, with asc.TPipe().")
    pipe: TPipe = core.tpipe
    return pipe
