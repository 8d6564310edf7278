"""Cube tilings: their limits and cost, and the searches for a good one."""

from .best import best_cube
from .greedy import CubeSearch, greedy_cube, repaired_cube
from .tiling import CubeTiling

__all__ = ["CubeSearch", "CubeTiling", "best_cube", "greedy_cube", "repaired_cube"]
