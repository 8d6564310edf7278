"""Accesses that are misaligned, outside their buffer or after its free; and what is most likely to mend them."""

from vtlib.messages import N_, Message, tr

from ..core import Halt
from ..findings import Region, Severity
from ..serving import complain, this_core
from ..trace import Access, Overrun

MOST_STRAYS = 20_000  # on one core. A loop that has left its array so far behind may never end


def vetted(access: Access, alignment: int, filler_bytes: int, hint: Message | None) -> Access:
    """Report what is wrong with an access, and return what the chip would then touch.

    The last `filler_bytes` only complete a block, and may lie past the end of the buffer.
    `hint` is the call's own word on what could make it too long.
    """
    core = this_core()
    buffer = access.buffer
    memory = access.memory
    if buffer.made_by is not core.token and buffer.made_by:
        raise RuntimeError(
            tr("this tensor was made on another core or in another launch: make it in the kernel")
        )
    if buffer.freed_at:
        _report_freed(access)
    elif memory.on_chip and buffer.stop > memory.size_bytes and memory.on_cube == core.trace.is_cube:
        raise Halt  # the capacity check says why, with the whole budget
    if skew := access.start % alignment:
        _report_misaligned(access, alignment)
        core.trace.strays.add(access)
    if buffer.start <= access.start and access.stop - filler_bytes <= buffer.stop:
        return access
    return _outside_its_buffer(access, filler_bytes + skew, hint)


def _outside_its_buffer(access: Access, excused_bytes: int, hint: Message | None) -> Access:
    buffer = access.buffer
    memory = access.memory
    declaration = buffer.declaration
    if not memory.on_chip:
        access = Overrun(access.name, buffer, access.dtype, access.start, access.pattern)
        if declaration.is_from_runtime and _is_in_its_array(access):
            if buffer.stop == declaration.stop and buffer.start <= access.start:
                _report_padding(access)
            else:  # the chip never reads the declared size
                _report_overrun(access, hint, "warning")
            return access
    if access.start < buffer.start or access.stop - excused_bytes > buffer.stop:
        _report_overrun(access, hint)
    if memory.on_chip and not 0 <= access.start <= access.stop <= memory.size_bytes:
        raise Halt
    strays = this_core().trace.strays
    strays.add(access)
    if len(strays) > MOST_STRAYS:
        raise Halt
    return access


def _is_in_its_array(access: Access) -> bool:
    array = access.buffer.declaration
    return array.start <= access.start and access.stop <= array.stop + array.padding_bytes


def _report_freed(access: Access) -> None:
    complain(
        "queue-misuse",
        "{name} is used at {here} after {api[free_tensor]} ({freed_at}) gave its buffer back to {owner}. "
        "Free it after its last use.",
        name=access.name,
        freed_at=access.buffer.freed_at,
        owner=access.buffer.declaration.owner,
        region=Region.of(access),
    )


def _report_misaligned(access: Access, alignment: int) -> None:
    complain(
        "misaligned",
        "{name} is used at {here} from {region.memory} byte {region.start}, which is not a multiple of {alignment}. "
        "Round addresses up to {alignment} B, and keep offsets to multiples of {length} {dtype}.",
        name=access.name,
        region=Region.of(access),
        alignment=alignment,
        length=alignment // access.dtype.size_bytes,
        dtype=access.dtype,
    )


def _report_padding(access: Access) -> None:
    array = access.buffer.declaration
    complain(
        "padding",
        "{name} is used at {here} for {excess} B past the end of {array}. The runtime pads what it allocates, so "
        "that works on a tensor of its own. On a view into a larger one, a store spoils the elements that follow. "
        "{api[data_copy_pad]} takes any length.",
        name=access.name,
        excess=access.stop - array.stop,
        array=array.name,
        region=Region.of(access),
    )


def _report_overrun(access: Access, hint: Message | None, severity: Severity | None = None) -> None:
    declaration = access.buffer.declaration
    start = access.buffer.start
    stop = max(start, access.buffer.stop)
    if access.memory.on_chip:
        code = N_(
            "{name} is used at {here} for {elements} ({region}) of its buffer, "
            "which holds {length} {dtype} ({size} B). {mend}"
        )
        enlarge = _enlarge_buffer(access)
    elif _is_in_its_array(access):
        code = N_(
            "{name} is used at {here} for {elements}, and {api[set_global_buffer]} declared {length}. {mend}"
        )
        enlarge = Message("Shorten the last tile, or declare all of it.")
    else:
        code = N_("{name} is used at {here} for {elements} of {array}, which has {length}. {mend}")
        enlarge = Message("Shorten the last tile to what is left; {api[data_copy_pad]} takes any length.")
        if declaration.is_workspace and declaration.is_unwritten:
            enlarge = Message(
                "Ask GetWorkspaceSizes for more: it takes bytes, with the system's share on top."
            )
        start = declaration.start
        stop = declaration.stop
    size = access.dtype.size_bytes
    first = (access.start - start) // size
    last = (access.stop - start - 1) // size
    complain(
        "out-of-bounds",
        code,
        # One init_buffer that is too small spoils every use.
        cause=declaration.source if declaration.owner else None,
        severity=severity,
        name=access.name,
        elements=Message(
            "element {first}" if first == last else "elements {first} to {last}", first=first, last=last
        ),
        array=declaration.name,
        length=(stop - start) // size,
        region=Region.of(access),
        dtype=access.dtype,
        size=stop - start,
        mend=_mends(access, range(start, stop), enlarge, hint),
    )


def _enlarge_buffer(access: Access) -> Message:
    declaration = access.buffer.declaration
    if access.buffer.stop < declaration.stop:
        return Message("Give {api[get]} a larger len, or none.")
    if declaration.owner:
        return Message(
            "{api[init_buffer]} ({source}) takes bytes, not elements, and this needs {needed}. "
            "If the buffer is right, check the count: that is in elements.",
            source=declaration.source,
            needed=access.stop - access.buffer.start,
        )
    return Message(
        "Declare a larger {api[tile_size]} ({source}), or lower the count.", source=declaration.source
    )


def _mends(access: Access, allowed: range, enlarge: Message, hint: Message | None) -> list[Message]:
    """The likeliest first."""
    if access.start < allowed.start:
        return [Message("The offset is negative.")]
    if access.buffer.made_by is None:  # a Matmul makes this access, and no call of the learner's
        return [
            Message(
                "Check this core's offset, its {api[set_tail]}, and the shapes that the tiling was given."
            )
        ]
    if access.stop - access.start <= access.dtype.size_bytes:
        index = Message("Check the index.")
        could_fit = access.memory.on_chip and access.stop <= access.memory.size_bytes
        return [index, enlarge] if could_fit else [index]
    if allowed and access.start >= allowed.stop:
        past = Message("It starts past the end: check the offset, which is in elements.")
        is_in_tbuf = access.memory.on_chip and access.stop <= access.buffer.declaration.stop
        return [past, enlarge] if is_in_tbuf else [past]
    would_fit_packed = access.start + access.size_bytes <= allowed.stop
    if hint:
        return [hint] if would_fit_packed and not access.pattern.is_whole else [enlarge, hint]
    if len(access.shape) == 2 and access.size_bytes > len(allowed):
        units = Message(
            "Check the params' units too: {api[data_copy]}'s {api[block_len]} counts blocks, "
            "and {api[data_copy_pad]}'s bytes."
        )
        return [enlarge, units]
    if len(access.shape) == 2 and access.shape[0] > 1:
        return [
            enlarge,
            Message(
                "Check the params' units too: a copy's stride is the gap between rows, and not their pitch."
            ),
        ]
    return [enlarge]
