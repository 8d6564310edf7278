"""The records of a run: memories, accesses, instructions, and all that each core did."""

# ruff: noqa: F401
from vtlib.emulator.trace.access import Access, Overrun, Pattern, Views, flat, listed, strided
from vtlib.emulator.trace.core_trace import CoreTrace, Learnt
from vtlib.emulator.trace.instruction import (
    ALLOCATE,
    BARRIER,
    FLAGGED,
    SET_FLAG,
    SIGNAL,
    WAIT_FLAG,
    Clock,
    Flag,
    Instruction,
    Operation,
    join,
    mark,
)
from vtlib.emulator.trace.memory import (
    GARBAGE,
    Array,
    Buffer,
    Bytes,
    Contents,
    Declaration,
    Memory,
    on_chip_memories,
)
from vtlib.emulator.trace.source import FrontEnd, Source
