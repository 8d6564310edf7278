"""vtlib: Ascend C tiling on any laptop. Plans, an emulator that explains bugs, and a timing model."""

from vtlib.hardware import Chip, DType, chip
from vtlib.tiling.cube import *  # noqa: F403
from vtlib.tiling.pipeline import Pipeline, ideal_pipeline
from vtlib.tiling.ub import UBLayout, layout_ub, max_tile
from vtlib.tiling.vector import VectorPlan, tile_vector
from vtlib.workbook import *  # noqa: F403

__all__ = [
    "Chip",
    "DType",
    "Pipeline",
    "UBLayout",
    "VectorPlan",
    "chip",
    "ideal_pipeline",
    "layout_ub",
    "max_tile",
    "tile_vector",
]
