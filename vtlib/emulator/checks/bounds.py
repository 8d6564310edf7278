"""Why an access is outside its buffer, and what is most likely to mend it."""

from vtlib.emulator.findings import Region
from vtlib.emulator.memory import Access


def explain_overrun(access: Access) -> str:
    """`{here}` stands for the line of the call."""
    buffer, home, size = access.buffer, access.buffer.declaration, access.dtype.size_bytes
    leaves_array = not access.memory.on_chip and not (home.start <= access.start and access.stop <= home.stop)
    start, stop = (home.start, home.stop) if leaves_array else (buffer.start, max(buffer.start, buffer.stop))
    first, last, length = (
        (access.start - start) // size,
        (access.stop - start - 1) // size,
        (stop - start) // size,
    )
    elements = f"element {first}" if first == last else f"elements {first} to {last}"
    if leaves_array:
        limit = f" of {home.name}, which has {length}"
        mend = "Shorten the last tile to what is left; data_copy_pad takes any length."
    elif not access.memory.on_chip:
        limit = f", and set_global_buffer declared {length}"
        mend = "Shorten the last tile, or declare all of it."
    else:
        limit = (
            f" of its buffer ({Region.of(access)}), which holds {length} {access.dtype} ({stop - start} B)"
        )
        if stop < home.stop:
            mend = "Give get a larger len, or none."
        elif home.owner:
            mend = (
                f"init_buffer ({home.source}) takes bytes, not elements, and this needs {access.stop - start}. "
                "If the buffer is right, check the count: that is in elements."
            )
        else:
            mend = f"Declare a larger tile_size ({home.source}), or lower the count."
    if access.start < start:
        mend = "The offset is negative."
    elif access.start >= stop > start and first != last:
        mend = "It starts past the end: check the offset, which is in elements."
    elif first == last:
        mend = "Check the index." if not access.memory.on_chip else f"Check the index. {mend}"
    elif len(access.shape) == 2 and access.size_bytes > stop - start:
        mend += (
            " Check the params' units too: data_copy's block_len counts blocks, and data_copy_pad's bytes."
        )
    elif len(access.shape) == 2 and access.shape[0] > 1:
        mend += " Check the params' units too: a copy's stride is the gap between rows, and not their pitch."
    return f"{access.name} is used at {{here}} for {elements}{limit}. {mend}"
