"""What lies under a tensor: declaring its bytes, and vetting each access to them."""

from collections.abc import Hashable

from vtlib.asc.enums import MEMORY_OF, TPosition
from vtlib.emulator.checks.bounds import explain_overrun
from vtlib.emulator.core import Core, Halt
from vtlib.emulator.findings import Region
from vtlib.emulator.memory import Access, Buffer, Declaration, Memory, Overrun, Strided


def memory_at(core: Core, position: TPosition) -> Memory:
    if position not in MEMORY_OF:
        core.fault(
            "unsupported",
            "a local tensor or a buffer ({here}) cannot be at TPosition.GM: use a GlobalTensor.",
        )
    return core.memories[MEMORY_OF[position]]


def declare(core: Core, memory: Memory, start: int, size_bytes: int) -> Declaration:
    declarations = core.trace.declarations
    if declarations and (memory.name == "UB") != (declarations[0].memory.name == "UB"):
        text = (
            f"this kernel uses both {declarations[0].memory.name} and {memory.name} ({{here}}). UB belongs to a vector "
            "core, L1 and L0 to a Cube core, and kernels that mix the two are not emulated: pass data through GM."
        )
        core.fault("unsupported", text)
    declarations.append(Declaration(memory, start, start + size_bytes, source=core.source))
    if not len(declarations) % 1024:
        core.tick()
    return declarations[-1]


def new_buffer(core: Core, declaration: Declaration, start: int, stop: int) -> Buffer:
    # Finding a name is slow, so buffers made by the same call, on any core or tile, share one search.
    if not declaration.owner:
        core.tensors_made += 1
    origin: Hashable = (
        core.source,
        start if declaration.owner else core.tensors_made,
    )
    return Buffer(declaration, declaration.memory, start, stop, origin, core.token)


def require_writable(access: Access) -> None:
    array = access.buffer.declaration
    if not array.writable:
        raise ValueError(f"the kernel writes to {array.name}, which is a read-only array: pass a copy of it")


def vet(core: Core, access: Access, alignment: int, filler_bytes: int = 0) -> Access:
    """Report what is wrong with an access, and return what the chip would then touch."""
    buffer, memory = access.buffer, access.memory
    if buffer.vetted_by is not core.token:
        if buffer.made_by is not core.token:
            raise RuntimeError(
                "this tensor was made on another core or in another launch: make it in the kernel"
            )
        if buffer.freed_at:
            text = (
                f"{access.name} is used at {{here}} after free_tensor ({buffer.freed_at}) gave its buffer back to "
                f"{buffer.declaration.owner}. Free it after its last use."
            )
            core.complain("queue-misuse", text, Region.of(access), buffer.freed_at)
        elif memory.on_chip and buffer.stop > memory.size_bytes:
            raise Halt  # the capacity check says why, with the whole budget
        else:
            buffer.vetted_by = core.token
    if access.start % alignment:
        text = (
            f"{access.name} is used at {{here}} from {memory.name} byte {access.start}, which is not a multiple of "
            f"{alignment}. Round addresses up to {alignment} B, and keep offsets to multiples of "
            f"{alignment // access.dtype.size_bytes} {access.dtype}."
        )
        core.complain("misaligned", text, Region.of(access))
        core.trace.strays.add(access)
    if buffer.start <= access.start and access.stop - filler_bytes <= buffer.stop:
        return access
    home = buffer.declaration
    declared_at = (home.source,) if home.source else ()
    cause = home.source if home.owner else None  # one init_buffer that is too small spoils every use
    core.complain("out-of-bounds", explain_overrun(access), Region.of(access), *declared_at, cause=cause)
    if memory.on_chip:
        if access.start < 0 or access.stop > memory.size_bytes:
            raise Halt
        core.trace.strays.add(access)
        return access
    strides = access.strides if isinstance(access, Strided) else (access.dtype.size_bytes,)
    return Overrun(access.name, buffer, access.dtype, access.start, access.shape, strides)
