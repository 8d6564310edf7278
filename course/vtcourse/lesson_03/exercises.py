"""Scenarios 2 and 3."""

from collections.abc import Sequence

import numpy as np

import vtlib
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
from vtlib import asc


def split_cores(length: int, cores: int, block: int) -> list[tuple[int, int]]:
    blocks = (length + block - 1) // block
    blocks_each, former_num = divmod(blocks, cores)
    spans, offset = [], 0
    for core in range(cores):
        share = (blocks_each + (core < former_num)) * block
        spans.append((offset, share))
        offset += share
    return spans


def draw_split(spans: Sequence[Sequence[int]], length: int, cores: int, block: int) -> object:
    from vtcourse.figures.split import Split

    return Split(spans, length, split_cores(length, cores, block))


@asc.jit
def twice(
    x: asc.GlobalAddress, z: asc.GlobalAddress, former_num: int, former_length: int, tail_length: int
) -> None:
    core = asc.get_block_idx()
    length = former_length
    offset = core * former_length
    if core >= former_num:
        length = tail_length
        offset = former_num * former_length + (core - former_num) * tail_length

    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    z_gm.set_global_buffer(z)
    local = asc.LocalTensor(x.dtype, asc.TPosition.VECIN, 0, 1024)
    if length > 0:
        asc.data_copy(local, x_gm[offset:], length)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.add(local, local, local, length)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.data_copy(z_gm[offset:], local, length)


def launch_twice(rng: np.random.Generator, length: int, cores: int, dtype: str) -> Launch:
    plan = vtlib.tile_vector(length, cores, dtype=dtype)
    x = random_array(rng, length, dtype)
    return Launch(x, Output(x + x), plan.former_num, plan.former_length, plan.tail_length, cores=cores)


def tiler(length: int, cores: int, tile: int, block: int) -> tuple[int, list[int]]:
    blocks = (length + block - 1) // block
    blocks_each, former_num = divmod(blocks, cores)
    share = blocks_each * block
    tile_num, last = divmod(share, tile)

    scenario, values = 0, [share, tile_num]
    if former_num > 0:
        former = [former_num, share + block, *divmod(share + block, tile)]
        scenario, values = 2, former + values
    if last > 0:
        scenario, values = scenario + 1, [*values, last]
    return scenario, values


_TAIL_OFFSET = "former_num * former_length + (core - former_num) * tail_length"

EXERCISES = [
    Function(
        name="split-cores",
        solution=split_cores,
        cases=[
            *(
                (blocks * block - short, cores, block)
                for block in (8, 16, 32)
                for cores in (1, 2, 3, 4, 8)
                for blocks in range(1, 3 * cores + 2)
                for short in (0, 1, block - 1)
            ),
            *(
                (length, cores, block)
                for length in (113, 25_488, 256_000, 256_064, 258_112, 260_096, 998_001, 2**22 + 1)
                for cores, block in ((8, 16), (7, 24), (40, 8), (48, 32), (64, 1))
            ),
        ],
        picture=draw_split,
        hints=[
            "Count in blocks, and turn them back into elements at the end. Round the length up first.",
            "`divmod(blocks, cores)` gives the blocks that every core gets, and the number of former cores.",
            "Go through all the cores with a running offset. An idle core needs no special case.",
        ],
        explanation="""
            One divmod does the dealing: the quotient goes to every core, and the remainder is the number of
            cores that take one block more. The running offset makes each core start where the last one ended,
            which also puts the idle cores at the end of the data.
        """,
        wrong=[
            Wrong(
                Edit("(length + block - 1) // block", "length // block"),
                "length=1,",
                "Round the length up to whole blocks, or its last elements belong to nobody.",
            ),
            Wrong(
                lambda length, cores, block: split_cores(length, cores, 1),
                "length=1,",
                "That deals single elements. Every share must be whole blocks.",
            ),
            Wrong(
                Edit("(offset, share)", "(core * blocks_each * block, share)"),
                "cores=2",
                "Each former core before this one pushes its offset on by a block.",
            ),
            Wrong(
                Edit("(core < former_num)", "former_num * (core == cores - 1)"),
                "cores=2",
                "The last core gets all that is left, and the others wait for it. The first cores take one each.",
            ),
            Wrong(
                Edit("core < former_num", "core >= cores - former_num"),
                "cores=2",
                "The extra blocks go to the first cores, not the last.",
            ),
            Wrong(
                Edit("(offset, share)", "(core * share, share)"),
                "cores=2",
                "`core * share` is right only if all the cores before it have the same share.",
            ),
            Wrong(
                Edit("return spans", "return [span for span in spans if span[1]]"),
                "cores=2",
                "Idle cores are listed too, with length 0.",
            ),
            Wrong(
                Edit("(offset, share)", "(offset if share else 0, share)"),
                "cores=2",
                "An idle core also starts where the one before it ends.",
            ),
            Wrong(
                Edit("(offset, share)", "(offset, max(0, min(share, length - offset)))"),
                "length=1,",
                "The last share is whole blocks too, even if it reaches into the padding.",
            ),
        ],
    ),
    KernelExercise(
        name="core-offset",
        solution=twice,
        launch=launch_twice,
        cases=[
            {name: case[name] for name in ("length", "cores", "dtype")}
            for cores in (4, 7)
            for case in edge_cases(cores=cores)
        ],
        hints=[
            "A former core has only former cores before it, so its offset is right. What is before a tail core?",
            "Before tail core number `core` come all `former_num` former cores, and `core - former_num` tail cores.",
        ],
        explanation="""
            An offset is the sum of the shares before it. For a tail core that is all the former cores, and
            then the tail cores before this one. `core * tail_length` starts too early, so two cores write the
            same elements, and nobody writes the last ones.
        """,
        wrong=[
            Wrong(
                Edit(_TAIL_OFFSET, "core * former_length"),
                "out-of-bounds",
                "That counts the tail cores before this one as former cores, and leaves gaps.",
            ),
            Wrong(
                Edit("(core - former_num) * tail_length", "core * tail_length"),
                "out-of-bounds",
                "The former cores are counted twice. Only `core - former_num` tail cores come before this one.",
            ),
            Wrong(
                Edit(_TAIL_OFFSET, "core * tail_length + former_num * 16"),
                "float32",
                "A former core's extra block is 16 elements only in half.",
            ),
        ],
    ),
    Function(
        name="whole-tiler",
        solution=tiler,
        cases=[
            *(
                (blocks * block - short, cores, tile_blocks * block, block)
                for block in (8, 16, 32)
                for cores, tile_blocks in ((1, 2), (2, 1), (3, 3), (4, 2))
                for blocks in range(1, 30)
                for short in (0, block - 1)
            ),
            *((length, 8, 3200, 16) for length in (1, 113, 25_488, 256_000, 256_064, 258_112, 260_096)),
            (998_001, 48, 4096, 8),
        ],
        hints=[
            "Start as in split_cores: the blocks for every core, and the number of former cores.",
            "Cut each kind of share with `divmod(share, tile)`. That also promotes a full tail.",
            "Former cores add 2 to the scenario. A tail tile on the *tail* cores adds 1, and one more field.",
        ],
        explanation="""
            There are only two shares, one a block longer than the other, and each is cut by one divmod. The
            scenario is two yes-or-no answers: are there former cores, and does the shorter share have a tail
            tile? Each yes adds its own fields to the struct.
        """,
        wrong=[
            Wrong(
                Edit("*divmod(share + block, tile)", "tile_num, last + block"),
                "cores=2",
                "A former core's tail that has grown to a whole tile counts as a main tile, and its tail is 0.",
            ),
            Wrong(
                Edit("(length + block - 1) // block", "length // block"),
                "length=1,",
                "Round the length up to whole blocks, or its last elements belong to nobody.",
            ),
            Wrong(
                Edit("if last > 0", "if last > 0 or (former_num > 0 and former[3] > 0)"),
                "expected (2,",
                "In scenario 2 the former cores have a tail tile too. It is scenario 3 only if the tail cores do.",
            ),
        ],
    ),
    Predict(
        name="other-dialect",
        solution=(3, 3, 16, 2, 3200),
        hints=[
            "First make the plan in this lesson's terms: how many former cores, and the two shares?",
            "51,248 is 3203 blocks, so three cores have 6416 elements and five have 6400.",
            "Count every tile, full or not. The last one's length is never 0.",
        ],
        explanation="""
            3203 blocks on 8 cores make three big cores, with 6416 elements, and five small ones, with 6400.
            A big core has three tiles, the last of 16. A small core has two, and since they fit exactly, its
            "tail" is the second of them: a full 3200.
        """,
        wrong=[
            Wrong(
                (3, 2, 16, 2, 0),
                misconception="That is the first dialect. This one counts the last tile too.",
            ),
            Wrong(
                (3, 3, 16, 2, 0), misconception="When the tiles fit exactly, the last is a full tile, not 0."
            ),
            Wrong((5, 3, 16, 2, 3200), misconception="Despite its name, tailBlockNum counts the big cores."),
            Wrong((3, 3, 16, 3, 0), misconception="An exact fit needs no extra tile: its last tile is full."),
        ],
    ),
]
