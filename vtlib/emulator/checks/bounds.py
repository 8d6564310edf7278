"""Why an access is outside its buffer, and what is most likely to mend it."""

from vtlib.emulator.access import Access
from vtlib.emulator.findings import Region
from vtlib.messages import Message
from vtlib.messages.findings import OutOfBounds as Say


def explain_overrun(access: Access, hint: Message | None) -> Message:
    """`hint` is the call's own word on what else could be wrong."""
    buffer, home, size = access.buffer, access.buffer.declaration, access.dtype.size_bytes
    leaves_array = not access.memory.on_chip and not (home.start <= access.start and access.stop <= home.stop)
    start, stop = (home.start, home.stop) if leaves_array else (buffer.start, max(buffer.start, buffer.stop))
    first, last = (access.start - start) // size, (access.stop - start - 1) // size
    if leaves_array:
        limit, mend = Say.OF_ARRAY, [Say.SHORTEN()]
    elif not access.memory.on_chip:
        limit, mend = Say.OF_DECLARED, [Say.DECLARE()]
    elif stop < home.stop:
        limit, mend = Say.OF_BUFFER, [Say.LARGER_LEN()]
    elif home.owner:
        limit, mend = Say.OF_BUFFER, [Say.TAKES_BYTES(source=home.source, needed=access.stop - start)]
    else:
        limit, mend = Say.OF_BUFFER, [Say.LARGER_TILE(source=home.source)]
    if access.start < start:
        mend = [Say.NEGATIVE_OFFSET()]
    elif access.start >= stop > start and first != last:
        mend = [Say.PAST_END()]
    elif first == last:
        mend = [Say.INDEX(), *mend * access.memory.on_chip]
    elif hint:
        mend.append(hint)
    elif len(access.shape) == 2 and access.size_bytes > stop - start:
        mend.append(Say.LENGTH_UNITS())
    elif len(access.shape) == 2 and access.shape[0] > 1:
        mend.append(Say.STRIDE_UNITS())
    return limit(
        name=access.name,
        elements=(Say.ELEMENT if first == last else Say.ELEMENTS)(first=first, last=last),
        array=home.name,
        length=(stop - start) // size,
        region=Region.of(access),
        dtype=access.dtype,
        size=stop - start,
        mend=mend,
    )
