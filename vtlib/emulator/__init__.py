"""Runs instructions on memories and pipes into one trace; the checks and the timing read that trace."""

# ruff: noqa: F401
from vtlib.emulator.arrays import GlobalMemory
from vtlib.emulator.core import Halt, Return
from vtlib.emulator.findings import Finding, Region, first_few, mention
from vtlib.emulator.meter import InstructionLimitError, Meter
from vtlib.emulator.moves import (
    CLEAN_CACHE,
    COMPUTE,
    DRAIN_CACHE,
    GET_VALUE,
    LOAD,
    SET_VALUE,
    SPOIL,
    STORE,
    UB_COPY,
    atomically,
)
from vtlib.emulator.registers import ALL_LANES
from vtlib.emulator.run import KernelError, Run
from vtlib.emulator.serving import complain, fault, on_this_chip, running_core, this_core
from vtlib.emulator.settings import BLOCKS, INSTRUCTION_LIMIT, MOST_BLOCKS, Settings
from vtlib.emulator.trace import (
    ALLOCATE,
    BARRIER,
    GARBAGE,
    SET_FLAG,
    SIGNAL,
    WAIT_FLAG,
    Access,
    Array,
    Buffer,
    CoreTrace,
    Declaration,
    Flag,
    Instruction,
    Memory,
    Operation,
    Pattern,
    Source,
    flat,
    listed,
    strided,
)
from vtlib.emulator.vector.functions import Work
from vtlib.emulator.vector.lanes import Lanes, Steps, lay_out
