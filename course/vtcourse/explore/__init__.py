"""The explorers: sliders over the figures."""

from vtcourse.explore.cube import cube_memories, cube_search, fractals, matmul_pipes, matmul_tuning
from vtcourse.explore.export import host_steps, struct_bytes
from vtcourse.explore.operators import add_tuning, evidence, precision, ragged_tile, waves
from vtcourse.explore.pipes import double_buffering, flags, machine, pipeline, queues
from vtcourse.explore.tiling import banks, datablocks, scenario_map, scenarios, ub_map

__all__ = [
    "add_tuning",
    "banks",
    "cube_memories",
    "cube_search",
    "datablocks",
    "double_buffering",
    "evidence",
    "flags",
    "fractals",
    "host_steps",
    "machine",
    "matmul_pipes",
    "matmul_tuning",
    "pipeline",
    "precision",
    "queues",
    "ragged_tile",
    "scenario_map",
    "scenarios",
    "struct_bytes",
    "ub_map",
    "waves",
]
