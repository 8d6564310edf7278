"""vtlib: Ascend C tiling on any laptop. Plans, an emulator that explains bugs, and a timing model."""

from importlib import import_module
from typing import TYPE_CHECKING

from vtlib import asc, host
from vtlib.asc.kernel import Kernel, emulate
from vtlib.emulator import Finding, InstructionLimitError, KernelError, Run
from vtlib.emulator.sweep import Sweep, sweep
from vtlib.hardware import Chip, DType, chip
from vtlib.messages import set_language
from vtlib.tiling.cube import CubeSearch, CubeTiling, best_cube, greedy_cube, repaired_cube
from vtlib.tiling.pipeline import Pipeline, ideal_pipeline
from vtlib.tiling.rows import RowPlan, tile_rows
from vtlib.tiling.ub import UBLayout, layout_ub, max_tile
from vtlib.tiling.vector import VectorPlan, tile_vector
from vtlib.tracebacks import shell, shorten_tracebacks

if TYPE_CHECKING:
    from vtcourse import Verdict, check, compare_cube, hint, my_progress, published_tilings, solution
    from vtlib.cpp import ascendc
    from vtlib.examination.examine import examine
else:
    _LEAVES = {"ascendc": "vtlib.cpp", "examine": "vtlib.examination.examine"}

    def __getattr__(name: str) -> object:
        """The C++ front end and the course load when they are first used."""
        if name not in __all__:
            raise AttributeError(f"module 'vtlib' has no attribute {name!r}")
        return getattr(import_module(_LEAVES.get(name, "vtcourse")), name)


__version__ = "0.1.0"
__all__ = [
    "Chip",
    "CubeSearch",
    "CubeTiling",
    "DType",
    "Finding",
    "InstructionLimitError",
    "Kernel",
    "KernelError",
    "Pipeline",
    "RowPlan",
    "Run",
    "Sweep",
    "UBLayout",
    "VectorPlan",
    "Verdict",
    "asc",
    "ascendc",
    "best_cube",
    "check",
    "chip",
    "compare_cube",
    "emulate",
    "examine",
    "greedy_cube",
    "hint",
    "host",
    "ideal_pipeline",
    "layout_ub",
    "max_tile",
    "my_progress",
    "published_tilings",
    "repaired_cube",
    "set_language",
    "solution",
    "sweep",
    "tile_rows",
    "tile_vector",
]

if _ipython := shell():
    _ipython.magics_manager.register_lazy("ascendc", "vtlib.cpp")
shorten_tracebacks()
