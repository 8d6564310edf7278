"""One piece of advice on speed."""

from typing import NamedTuple

from vtlib.emulator.findings import Region
from vtlib.emulator.instruction import Instruction
from vtlib.messages import Message


class Advice(NamedTuple):
    kind: str
    said: Message
    stake_ns: float  # the modelled time that a mend could win
    shown: tuple[Instruction, ...]
    region: Region | None = None
