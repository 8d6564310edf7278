"""Cube tilings: their limits and cost, and the searches for a good one."""

from vtlib.tiling.cube.best import best_cube
from vtlib.tiling.cube.greedy import CubeSearch, greedy_cube, repaired_cube
from vtlib.tiling.cube.tiling import CubeTiling

__all__ = ["CubeSearch", "CubeTiling", "best_cube", "greedy_cube", "repaired_cube"]
