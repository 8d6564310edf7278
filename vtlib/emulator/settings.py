"""What a launch is told, beside the kernel's own arguments; and the cores that follow from that."""

from collections.abc import Iterator
from dataclasses import dataclass

from vtlib.hardware import ONLY_3510, Chip

from .trace import CoreTrace

INSTRUCTION_LIMIT = 2_000_000
MOST_BLOCKS = 65535
_ORDERS_VECTOR_CALLS = ONLY_3510
_CUBE = True
_VECTOR = False
BLOCKS = {  # the cores of one block, by kernel type
    "": (None,),
    **dict.fromkeys(["AIV_ONLY", "MIX_AIV_1_0", "MIX_AIV_HARD_SYNC"], (_VECTOR,)),
    **dict.fromkeys(["AIC_ONLY", "MIX_AIC_1_0", "MIX_AIC_HARD_SYNC"], (_CUBE,)),
    "MIX_AIC_1_1": (_CUBE, _VECTOR),
    "MIX_AIC_1_2": (_CUBE, _VECTOR, _VECTOR),
}


@dataclass(frozen=True)
class Settings:
    cores: int
    chip: Chip
    values: bool = True
    instruction_limit: int = INSTRUCTION_LIMIT
    l2: str = "cold"
    auto_sync: bool = True
    kernel_type: str = ""  # a name of `asc.KernelType`; without one, what the kernel uses decides
    matmul_cube_only: bool = False
    has_system_workspace: bool = True

    def new_traces(self) -> Iterator[CoreTrace]:
        kinds = BLOCKS[self.kernel_type]
        for block in range(self.cores):
            for place, is_cube in enumerate(kinds):
                alike = kinds.count(is_cube)
                yield CoreTrace(
                    index=block * len(kinds) + place,
                    block=block,
                    block_idx=block * alike + kinds[:place].count(is_cube),
                    alike_in_block=alike,
                    is_cube=is_cube,
                    is_mixed=len(kinds) > 1,
                    auto_sync=self.auto_sync,
                    orders_v=self.auto_sync or _ORDERS_VECTOR_CALLS.on(self.chip),
                )
