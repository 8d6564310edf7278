"""Garbage that does harm, in an output or in a decision; and where it came from."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from vtlib.hardware import FIX
from vtlib.messages import N_, Message

from ..findings import Evidence, Region, Report, mention
from ..moves import GET_VALUE
from ..trace import Access, Array, Contents, CoreTrace, Instruction


@dataclass(frozen=True)
class Origin:
    """The first read of bytes that nothing had written."""

    reader: Instruction
    trace: CoreTrace  # the reader's
    access: Access
    region: Region
    was_scratch: bool


class Stored(NamedTuple):
    marks: Array  # nonzero for each of a store's elements that is garbage
    origin: Origin


def check_stored(trace: CoreTrace, stored: Mapping[Instruction, Stored], report: Report) -> None:
    """It does no harm where a later store covers it before anything reads it."""
    if not stored:
        return
    exposed = Contents()  # a byte is 0 where what is stored there now would be covered
    counts = {}
    for instruction in reversed(trace.executed):
        if not (access := instruction.gm_access):
            continue
        if instruction in stored:
            marks = stored[instruction].marks
            counts[instruction] = np.count_nonzero(marks & access.view(exposed[access.memory], marks.dtype))
        is_read = bool(instruction.op.atomic) or access in instruction.reads
        for start, stop in access.ranges():
            exposed[access.memory][start:stop] = is_read
    for store, (_, origin) in stored.items():
        if count := int(counts[store]):
            key = (store.source.place, origin.reader.source.place)
            report.add("uninitialized", key, trace, partial(_explain_store, trace, store, count, origin))


def check_scalars(
    trace: CoreTrace, taken: Mapping[Instruction, Origin], handed_on: Iterable[Origin], report: Report
) -> None:
    """A number that some call is given is followed further. One that none is given can only have steered."""
    followed = {origin.reader.source.place for origin in handed_on}
    for read, origin in taken.items():
        if origin.reader.source.place not in followed:
            report.add(
                "uninitialized", read.source.place, trace, partial(_explain_scalar, trace, read, origin)
            )


def _explain_store(trace: CoreTrace, store: Instruction, count: int, origin: Origin) -> Evidence:
    result = store.writes[-1]
    said = Message(
        "{store} sends garbage to {array}, in {count} of its {total} elements. {why}",
        store=mention(trace, store),
        array=result.buffer.declaration.name,
        count=count,
        total=result.size_bytes // result.dtype.size_bytes,
        why=_why(store, origin),
    )
    return Evidence(said, tuple(dict.fromkeys((origin.reader, store))), origin.region)


def _explain_scalar(trace: CoreTrace, read: Instruction, origin: Origin) -> Evidence:
    said = Message(
        "{read} gives garbage. On a chip that is any number, and may win a comparison or lead anywhere. {why}",
        read=mention(trace, read),
        why=_why(read, origin),
    )
    return Evidence(said, tuple(dict.fromkeys((origin.reader, read))), origin.region)


def _why(user: Instruction, origin: Origin) -> list[Message]:
    facts = {
        "name": origin.access.name,
        "region": origin.region,
        "reader": mention(origin.trace, origin.reader),
    }
    if origin.was_scratch:
        words = N_(
            "It comes from {name} ({region}), which a call has used as its scratch, and so spoiled. "
            "Give it a tensor of its own for that."
        )
        return [Message(words, **facts)]
    words = N_("It comes from {name} ({region}), which {reader} read when nothing had written there.")
    if origin.reader is user:
        words = N_("It comes from {name} ({region}), which nothing has written.")
    return [Message(words, **facts), *_mend(origin)]


def _mend(origin: Origin) -> list[Message]:
    access = origin.access
    declaration = access.buffer.declaration
    if not access.memory.on_chip and origin.region.start >= declaration.size_bytes:
        mend = Message("What lies past the end of an array is anything: leave it out of the result.")
    elif not access.memory.on_chip:
        mend = Message(
            "Nothing clears a workspace or an output before the kernel starts. Write it first, "
            "and put {api[sync_all]} before other cores use it."
        )
    elif origin.reader.pipe is FIX:
        mend = Message("Give {api[fixpipe]} the m and n of the {api[mmad]}.")
    elif access.memory.name == "L0C":
        mend = Message("The first K step needs {api[cmatrix_init_val=True]}.")
    elif access.memory.on_cube:
        mend = Message("Give {api[load_data]} and {api[mmad]} the sizes that were loaded: a tail is shorter.")
    elif origin.region.stop - origin.region.start < access.size_bytes:
        mend = Message(
            "Use the same count to write, compute and store, or fill the rest first with {api[duplicate]}."
        )
    elif origin.reader.op is GET_VALUE:
        mend = Message(
            "Read only the elements that were loaded or computed: a tail is shorter than its buffer."
        )
    else:
        mend = Message(
            "Load or compute {name} first, and check for swapped operands: dst comes first.", name=access.name
        )
    if not declaration.owner:
        return [mend]
    return [mend, Message("A buffer starts unwritten, and so does each tensor from a queue of several.")]
