"""vtlib: Ascend C tiling on any laptop. Plans, an emulator that explains bugs, and a timing model."""

from vtlib import asc
from vtlib.asc.kernel import Kernel, emulate
from vtlib.emulator.findings import Finding
from vtlib.emulator.launch import InstructionLimitError
from vtlib.emulator.run import KernelError, Run
from vtlib.hardware import Chip, DType, chip
from vtlib.tiling.cube import *  # noqa: F403
from vtlib.tiling.pipeline import Pipeline, ideal_pipeline
from vtlib.tiling.ub import UBLayout, layout_ub, max_tile
from vtlib.tiling.vector import VectorPlan, tile_vector
from vtlib.workbook import *  # noqa: F403

__all__ = [
    "Chip",
    "DType",
    "Finding",
    "InstructionLimitError",
    "Kernel",
    "KernelError",
    "Pipeline",
    "Run",
    "UBLayout",
    "VectorPlan",
    "asc",
    "chip",
    "emulate",
    "ideal_pipeline",
    "layout_ub",
    "max_tile",
    "tile_vector",
]
