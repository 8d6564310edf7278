"""What lies under a tensor: declaring its bytes, and vetting each access to them."""

from collections.abc import Hashable

from vtlib.asc.enums import MEMORY_OF, TPosition
from vtlib.emulator.access import Access, Overrun
from vtlib.emulator.checks.bounds import explain_overrun
from vtlib.emulator.core import Core, Halt
from vtlib.emulator.findings import Region
from vtlib.emulator.memory import Buffer, Declaration, Memory
from vtlib.messages import Message
from vtlib.messages.findings import Misaligned, QueueMisuse, Unsupported
from vtlib.messages.refusals import Calling, Launching


def memory_at(core: Core, position: TPosition) -> Memory:
    if position not in MEMORY_OF:
        core.fault(Unsupported.AT_GM())
    return core.launch.memories[MEMORY_OF[position]]


def declare(core: Core, memory: Memory, start: int, size_bytes: int) -> Declaration:
    trace, home = core.trace, Declaration(memory, start, start + size_bytes, source=core.source)
    if trace.is_cube is None:
        trace.is_cube = memory.on_cube
        while trace.is_cube and core.on_cube:
            core.on_cube.pop()(core)
    if memory.on_cube == trace.is_cube:
        trace.declarations.append(home)
    elif not trace.is_mixed:  # a mixed kernel declares the tensors of both kinds, and each core uses its own
        core.fault(Unsupported.MIXED(memory=memory.name))
    if not len(trace.declarations) % 1024:
        core.launch.issued += 4 * 1024  # each weighs four instructions
        core.launch.tick(trace)
    return home


def new_buffer(core: Core, declaration: Declaration, start: int, stop: int) -> Buffer:
    # Finding a name is slow, so buffers made by the same call, on any core or tile, share one search.
    core.tensors_made += not declaration.owner
    origin: Hashable = (
        core.source,
        declaration.memory.name,
        start if declaration.owner else core.tensors_made,
    )
    return Buffer(declaration, declaration.memory, start, stop, origin, core.token)


def require_writable(access: Access) -> None:
    if not access.buffer.declaration.writable:
        raise ValueError(Launching.READ_ONLY(name=access.buffer.declaration.name))


def vet(
    core: Core, access: Access, alignment: int, filler_bytes: int = 0, hint: Message | None = None
) -> Access:
    """Report what is wrong with an access, and return what the chip would then touch.

    The last `filler_bytes` only complete a block, and may lie past the end of the buffer.
    """
    buffer, memory = access.buffer, access.memory
    if buffer.made_by is not core.token:
        raise RuntimeError(Calling.OTHER_CORE())
    if buffer.freed_at:
        owner = buffer.declaration.owner
        said = QueueMisuse.USED_AFTER_FREE(name=access.name, freed_at=buffer.freed_at, owner=owner)
        core.complain(said, Region.of(access), buffer.freed_at)
    elif memory.on_chip and buffer.stop > memory.size_bytes and memory.on_cube == core.trace.is_cube:
        raise Halt  # the capacity check says why, with the whole budget
    if access.start % alignment:
        length = alignment // access.dtype.size_bytes
        where = {"memory": memory.name, "start": access.start, "alignment": alignment}
        core.complain(
            Misaligned.START(name=access.name, **where, length=length, dtype=access.dtype), Region.of(access)
        )
        core.trace.strays.add(access)
    if buffer.start <= access.start and access.stop - filler_bytes <= buffer.stop:
        return access
    home = buffer.declaration
    cause = home.source if home.owner else None  # one init_buffer that is too small spoils every use
    core.complain(explain_overrun(access, hint), Region.of(access), *filter(None, [home.source]), cause=cause)
    if not memory.on_chip:
        return Overrun(access.name, buffer, access.dtype, access.start, access.pattern)
    if access.start < 0 or access.stop > memory.size_bytes:
        raise Halt
    core.trace.strays.add(access)
    return access
