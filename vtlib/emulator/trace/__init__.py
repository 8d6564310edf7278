"""The records of a run: memories, accesses, instructions, and all that each core did."""

# ruff: noqa: F401
from .access import Access, Overrun, Pattern, Views, flat, listed, strided
from .collector import collector_paused
from .core_trace import CoreTrace, Learnt
from .instruction import (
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
from .memory import (
    GARBAGE,
    Array,
    Buffer,
    Bytes,
    Contents,
    Declaration,
    Memory,
    on_chip_memories,
)
from .source import FrontEnd, Source
