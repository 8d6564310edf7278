"""Runs instructions on memories and pipes into one trace; the checks and the timing read that trace."""

# ruff: noqa: F401
from .arrays import GlobalMemory
from .core import Halt, Return
from .findings import Finding, Region, first_few, mention
from .meter import InstructionLimitError, Meter
from .moves import (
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
from .registers import ALL_LANES
from .run import KernelError, Run
from .serving import complain, fault, on_this_chip, running_core, this_core
from .settings import BLOCKS, INSTRUCTION_LIMIT, MOST_BLOCKS, Settings
from .trace import (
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
from .vector.functions import Work
from .vector.lanes import Lanes, Steps, lay_out
