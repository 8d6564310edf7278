"""In a mixed launch the kernel's code runs on the vector cores, and their Cube core does nothing but serve them."""

from dataclasses import replace
from functools import partial
from typing import NoReturn

from vtlib.emulator import LOAD, SIGNAL, Access, Return, this_core
from vtlib.emulator.context import STAGING_BYTES
from vtlib.emulator.signals import AWAIT_MATMUL, MATMUL, Channel
from vtlib.hardware import FIX, MTE2, MTE3, DType, S, V
from vtlib.hardware.pipes import CROSS_CORE_IDS
from vtlib.messages import Message

from ... import events
from ...vocabulary import AnyView, View, new_buffer
from .checks import misuse
from .loop import Cube
from .product import Request


def serve() -> NoReturn:
    """Take requests, from each vector core in turn, until all have ended."""
    core = this_core()
    cube = Cube()
    vectors = len(core.context.traces) // core.context.settings.cores - 1
    channels = [Channel(MATMUL, place * CROSS_CORE_IDS) for place in range(vectors)]
    while channels:
        (signal,) = core.issue(AWAIT_MATMUL, S, channels.copy()).after
        channels.remove(signal.params)
        if request := core.context.requests[signal.core].popleft():
            channels.append(signal.params)
            cube.ask(request)
            if request.is_answered:
                core.issue(SIGNAL, FIX, signal.params)
    raise Return


class Client:
    """A vector core's side. A request is written to GM, so it leaves after the core's earlier stores."""

    def __init__(self) -> None:
        core = this_core()
        self._channel = Channel(MATMUL, core.trace.block_idx % core.trace.alike_in_block * CROSS_CORE_IDS)
        self._answers_due = 0
        core.on_finish.append(partial(self.ask, None))

    def ask(self, request: Request | None) -> None:
        core = this_core()
        core.context.requests[core.trace.index].append(request)
        core.issue(SIGNAL, MTE3, self._channel)
        self._answers_due += bool(request and request.is_answered)

    def wait(self) -> None:
        if not self._answers_due:
            misuse(
                Message(
                    "waits for ever: no {api[iterate_all]} before it was given {api[wait_iterate_all=True]}."
                )
            )
        self._answers_due -= 1
        this_core().issue(AWAIT_MATMUL, S, [self._channel])


def lent(tensor: AnyView) -> AnyView:
    """A tensor in GM as it points now, for the Cube core to use."""
    return View.of(replace(tensor.buffer, made_by=None, name=tensor.name), tensor.dtype, tensor.start)


def staging(dtype: DType) -> AnyView:
    """This vector core's part of the system's workspace."""
    core = this_core()
    home = core.context.system_workspace
    start = core.trace.block_idx * STAGING_BYTES % home.stop
    buffer = new_buffer(home, start, start + STAGING_BYTES)
    buffer.name = home.name
    return View.of(buffer, dtype, start)


def fetch(dst: Access, src: Access) -> None:
    this_core().issue(LOAD, MTE2, None, (dst,), (src,))
    events.order(MTE2, V, "Matmul")
    events.order(MTE2, MTE3, "Matmul")
