"""Lesson 14: onto hardware."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vtcourse.grading import (
    Edit,
    Function,
    KernelExercise,
    Launch,
    Output,
    Predict,
    Wrong,
    edge_cases,
    random_array,
)
from vtcourse.grading.words import Line
from vtlib import asc
from vtlib.asc.kernel import Kernel
from vtlib.hardware import DType, align_up, ceil_div
from vtlib.messages import Message, tr
from vtlib.tiling.vector import tile_vector
from vtlib.tools.export import pyasc_module, unportable


@asc.jit
def twice_all(
    x: asc.GlobalAddress, z: asc.GlobalAddress, length: int, share: int, tile: asc.ConstExpr[int]
) -> None:
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    z_gm.set_global_buffer(z)
    local = asc.LocalTensor(x.dtype, asc.TPosition.VECCALC, 0, tile)

    first = asc.get_block_idx() * share
    full = first + share
    end = full if full < length else length
    for start in range(first, end, tile):
        left = end - start
        count = left if left < tile else tile
        asc.data_copy(local, x_gm[start:], count)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.add(local, local, local, count)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.data_copy(z_gm[start:], local, count)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)


def launch_twice(rng: np.random.Generator, length: int, cores: int, tile: int, dtype: DType) -> Launch:
    x = random_array(rng, length, dtype)
    share = align_up(ceil_div(length, cores), dtype.block_length)
    return Launch(x, Output(x + x), length, share, tile, cores=cores)


@dataclass(frozen=True, kw_only=True)
class PortableKernel(KernelExercise):
    def source_faults(self, kernel: Kernel) -> list[Line]:
        faults: list[Line]
        try:
            faults = [*unportable(pyasc_module(kernel))]
        except ValueError as error:
            faults = [str(error)]
            if isinstance(error.__cause__, OSError):  # typed at a prompt, so only its names can be read
                names = {"min", "max", "print", "np"}.intersection(kernel.function.__code__.co_names)
                faults = [tr("pyasc has no `{name}`.", name=name) for name in sorted(names)]
        return faults and [Message("It runs right, but cannot be exported yet."), *faults]


def trace(index: int, shares: Sequence[int], tile: int) -> tuple[int, int, bool]:
    core = 0
    while index >= shares[core]:
        index -= shares[core]
        core += 1
    return core, index // tile, index // tile == shares[core] // tile


def trace_even_shares(index: int, shares: Sequence[int], tile: int) -> tuple[int, int, bool]:
    core, inside = divmod(index, shares[0])
    return core, inside // tile, inside // tile == shares[0] // tile


def trace_cases() -> list[tuple[int, list[int], int]]:
    """Each side of every tile's edge."""
    cases = []
    plans = [
        (16, 2, 32),
        (64, 2, 32),
        (80, 2, 32),
        (112, 2, 32),
        (304, 4, 32),
        (400, 3, 48),
        (258_112, 8, 3200),
    ]
    for length, cores, tile in plans:
        spans = tile_vector(length, cores, tile).spans
        edges = {edge for span in spans for edge in range(span.offset, span.offset + span.length, tile)}
        indices = sorted((edges | {edge - 1 for edge in edges | {length}}) - {-1})
        cases += [(index, [span.length for span in spans], tile) for index in indices]
    return cases


EXERCISES = [
    Predict(
        name="wrong-struct",
        solution=(4, 32016, 10),
        wrong=[
            Wrong(
                (32016, 10, 16),
                misconception="Those fields mean the right things, but the bytes carry no names: only position counts.",
            ),
            Wrong(
                (32512, 10, 512),
                misconception="That is the sample's scenario 1. This host has packed the plan of another length.",
            ),
            Wrong(
                (4, 32272, 10),
                misconception="Right idea, but that is the plan for 258,112. The host sent the one for 256,064.",
            ),
        ],
        hints=[
            "Which scenario is 256,064? Set the explorer to it, or print vtlib.tile_vector(256_064).",
            "The kernel reads three fields of four bytes each, from offset 0. What did the host put there?",
        ],
        explanation="""
            256,064 is scenario 2, whose struct begins with formerNum, formerLength and formerTileNum. The
            kernel takes those as its own three fields, so each core sets out to do 32016 tiles and runs far
            past the end of the data. Define the struct once, in a header that both sides include.
        """,
    ),
    PortableKernel(
        name="portable-kernel",
        solution=twice_all,
        launch=launch_twice,
        cases=edge_cases(cores=4, tile=64),
        wrong=[
            Wrong(
                Edit("left if left < tile else tile", "min(left, tile)"),
                says="has no `min`",
            ),
            Wrong(
                Edit("left if left < tile else tile", "left\n        if count > tile: count = tile"),
                says="choose in one expression",
            ),
            Wrong(
                Edit("    for start in range(first,", "    start = first\n    for start in range(start,"),
                says="a name of its own",
            ),
            Wrong(
                Edit(
                    "left if left < tile else tile",
                    "int(np.minimum(left, tile))",
                    Edit("@asc.jit", "import numpy as np\n@asc.jit"),
                ),
                says="cannot be exported",
            ),
            Wrong(
                Edit("left if left < tile else tile", "tile"),
                says="out-of-bounds",
                misconception="The `min` had a job: a share's last tile may be shorter than the others.",
            ),
            Wrong(
                Edit(" if full < length else length", ""),
                says="out-of-bounds",
                misconception="The last cores get less than `share`, or nothing: a share must stop at `length`.",
            ),
        ],
        hints=[
            "Three things must go: the `while` with its `break`, and each `min`.",
            "`for start in range(first, end, tile)` visits each tile, and none if `end` is not past `first`.",
            "`min(a, b)` is `a if a < b else b`.",
        ],
        explanation="""
            A `for` over a range says in advance how many turns there are, so it needs no `break`. Each `min`
            becomes a choice between two named values. The instructions are the same as before: only the
            Python around them has changed.
        """,
    ),
    Function(
        name="trace-element",
        solution=trace,
        cases=trace_cases(),
        wrong=[
            Wrong(
                trace_even_shares,
                says="shares=[64, 48]",
                misconception="Shares differ: a former core's is a block longer. Walk through them in turn.",
            ),
            Wrong(
                Edit("== shares[core] // tile", "== (shares[core] - 1) // tile"),
                says="should be False",
                misconception="A core's last tile is a tail only if it is short. An exact fit has no tail.",
            ),
            Wrong(
                Edit("index >= shares[core]", "index > shares[core]"),
                says="index=32,",
                misconception="A share of n elements holds the indices 0 to n - 1. Index n is the next core's.",
            ),
        ],
        hints=[
            "Find the core first: take each share off the index, until what is left falls inside a share.",
            "What is left, divided by `tile`, is the tile's number. A core has `share // tile` main tiles.",
        ],
        explanation="""
            This is tiling run backwards. Taking off the earlier shares leaves a position within one core, and
            dividing by the tile gives its tile. Main tiles are numbered below `share // tile`, so a tile with
            that very number can only be the tail. `plan.locate(index)` does this for `vtlib verify`.
        """,
    ),
]
