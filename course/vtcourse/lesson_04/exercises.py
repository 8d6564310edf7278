"""UB addresses."""

from itertools import combinations
from numbers import Integral

import numpy as np

import vtlib
from vtcourse.grading import (
    Design,
    Edit,
    Function,
    KernelExercise,
    Launch,
    Output,
    Predict,
    Wrong,
    random_array,
)
from vtcourse.grading.comparing import brief
from vtlib import asc
from vtlib.messages import Message

TENSOR_BYTES = 24 * 1024
ROOM_BYTES = 96 * 1024


def largest_tile(ub_bytes: int, tensors: int, buffers: int, element_bytes: int) -> int:
    buffer_bytes = ub_bytes // (tensors * buffers)
    return buffer_bytes // 32 * 32 // element_bytes


@asc.jit
def square_plus(x: asc.GlobalAddress, z: asc.GlobalAddress, tile: asc.ConstExpr[int]) -> None:
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    z_gm.set_global_buffer(z)
    tile_bytes = tile * x.dtype.sizeof()
    x_local = asc.LocalTensor(x.dtype, asc.TPosition.VECIN, 0, tile)
    square = asc.LocalTensor(x.dtype, asc.TPosition.VECCALC, tile_bytes, tile)
    z_local = asc.LocalTensor(x.dtype, asc.TPosition.VECOUT, 2 * tile_bytes, tile)

    asc.data_copy(x_local, x_gm, tile)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.mul(square, x_local, x_local, tile)
    asc.add(z_local, square, x_local, tile)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.data_copy(z_gm, z_local, tile)


def launch_square_plus(rng: np.random.Generator, tile: int, dtype: str) -> Launch:
    x = random_array(rng, tile, dtype, 1, 8)
    return Launch(x, Output(x * x + x, rtol=2e-3), tile)


def spread_out() -> dict[str, int]:
    return {"x": 0, "y": 24 * 1024 + 256, "z": 64 * 1024}


def layout_of(addresses: dict[str, int]) -> vtlib.UBLayout:
    starts = {name: (int(addresses[name]),) for name in "xyz"}
    return vtlib.UBLayout(vtlib.chip(), 1, (("z", "x", "y"),), dict.fromkeys("xyz", TENSOR_BYTES), starts)


def judge_layout(addresses: dict[str, int]) -> Message | None:
    if set(addresses) != set("xyz"):
        return Message('Give one address each for "x", "y" and "z".')
    for name, start in addresses.items():
        if not isinstance(start, Integral) or start < 0 or start % 32:
            return Message(
                "An address is a whole number of bytes, and a multiple of 32. That of {name} is {start}.",
                name=name,
                start=brief(start),
            )
        if start + TENSOR_BYTES > ROOM_BYTES:
            return Message(
                "{name} ends at byte {end}, past the first 96 KiB ({room}).",
                name=name,
                end=start + TENSOR_BYTES,
                room=ROOM_BYTES,
            )
    for one, other in combinations("xyz", 2):
        if abs(addresses[one] - addresses[other]) < TENSOR_BYTES:
            return Message(
                "{one} and {other} overlap: each takes {size} bytes.", one=one, other=other, size=TENSOR_BYTES
            )
    conflicts = layout_of(addresses).conflicts
    if "read-read" in conflicts:
        return Message("There is a read-read conflict: x and y are read from the same bank groups.")
    return (
        Message("There is a read-write conflict: z is written to a bank that is being read.")
        if conflicts
        else None
    )


EXERCISES = [
    Predict(
        name="ub-addresses",
        solution=(2048, 6080),
        hints=[
            "Turn each tensor into bytes, and round that up to a multiple of 32.",
            "One buffer of x takes 1024 bytes, not 1000. Both of them come before y.",
        ],
        explanation="""
            500 halves are 1000 bytes, which round up to 1024, so two buffers of x end at 2048. 500 floats are
            2000 bytes, which round up to 2016, so two buffers of y end at 2048 + 4032 = 6080.
        """,
        wrong=[
            Wrong((2000, 6000), misconception="Each buffer starts on a multiple of 32, so round sizes up."),
            Wrong(
                (2016, 6016), misconception="Round each buffer up by itself: the second must be aligned too."
            ),
            Wrong((1024, 3040), misconception="Each tensor has two buffers, side by side."),
            Wrong((1000, 2000), misconception="Addresses are in bytes, not in elements."),
            Wrong((2048, 4096), misconception="A float32 takes 4 bytes, so y is larger than x."),
        ],
    ),
    Function(
        name="largest-tile",
        solution=largest_tile,
        cases=[
            (ub_bytes, tensors, buffers, element_bytes)
            for ub_bytes in (1024, 4000, 188_160, 196_352, 196_608, 253_952)
            for tensors in (1, 2, 3, 5, 7)
            for buffers in (1, 2, 3)
            for element_bytes in (1, 2, 4)
        ],
        hints=[
            "There are `tensors * buffers` buffers of the same size. How many bytes can each have?",
            "Round those bytes to whole blocks. Up, or down? Then turn bytes into elements.",
        ],
        explanation="""
            Share the bytes among all the buffers, round down to whole blocks, and only then turn bytes into
            elements. A length is rounded up so that nothing is lost; a capacity is rounded down so that it
            fits. The library has this as vtlib.max_tile.
        """,
        wrong=[
            Wrong(Edit(" // 32 * 32", ""), "ub_bytes=1024", "A tile must be whole 32-byte blocks."),
            Wrong(
                Edit("buffer_bytes // 32", "(buffer_bytes + 31) // 32"),
                "ub_bytes=1024",
                "Rounded up, the buffers no longer fit. Round a capacity down.",
            ),
            Wrong(Edit(" // element_bytes", ""), "element_bytes=2", "That is bytes. A tile is in elements."),
            Wrong(Edit("(tensors * buffers)", "tensors"), "buffers=2", "Every buffer needs room of its own."),
            Wrong(
                Edit("// 32 * 32 // element_bytes", "// element_bytes // 16 * 16"),
                "ub_bytes=1024",
                "A block is 32 bytes. It is 16 elements only in half.",
            ),
        ],
    ),
    KernelExercise(
        name="ub-overlap",
        solution=square_plus,
        launch=launch_square_plus,
        cases=[
            *({"tile": tile, "dtype": "float16"} for tile in (16, 256, 272, 3200, 32_768)),
            *({"tile": tile, "dtype": "float32"} for tile in (8, 256, 3208, 16_384)),
        ],
        hints=[
            "512 is the size of one tile of 256 halves, in bytes. What is it for any tile and dtype?",
            "Let `tile_bytes = tile * x.dtype.sizeof()`, and put the three tensors that far apart.",
        ],
        explanation="""
            The addresses were right for one tile size and one dtype. With anything larger, `square` is
            written over the end of `x_local`, which the add has still to read. Work the addresses out from
            the tile and the dtype, and they cannot fall out of step.
        """,
        wrong=[
            Wrong(
                Edit("tile * x.dtype.sizeof()", "tile"),
                "misaligned",
                "An address is in bytes, and `tile` is in elements.",
            ),
            Wrong(Edit("x.dtype.sizeof()", "2"), "float32", "An element takes 2 bytes only in half."),
            Wrong(
                Edit("x.dtype.sizeof()", "4"),
                "capacity",
                "Leaving room for floats wastes half of UB in half, and a large tile no longer fits.",
            ),
            Wrong(
                Edit("2 * tile_bytes", "2 * tile_bytes + 32"),
                "tile=16384",
                "Three of the largest tiles fill UB to the last byte, so there is no room for a gap.",
            ),
        ],
    ),
    Design(
        name="conflict-free",
        solution=spread_out,
        judge=judge_layout,
        picture=layout_of,
        hints=[
            "Start with the two reads: `(y - x) % 512` must be 256. What is 24,576 % 512?",
            "x and y together read from all 16 groups of the first 64 KiB. Where can z have banks of its own?",
        ],
        explanation="""
            24 KiB is a multiple of 512, so a gap of 256 bytes puts y in the eight groups that x is not using.
            Both end before 64 KiB, so from there on z has banks that nothing reads. Many other layouts work.
        """,
        wrong=[
            Wrong(
                {"x": 0, "y": 24_576, "z": 49_152},
                "read-read",
                "The groups repeat every 512 bytes, so x and y must be 256 apart, modulo 512.",
            ),
            Wrong(
                {"x": 0, "y": 24_832, "z": 49_408},
                "read-write",
                "Two reads cover all 16 groups, so z must stay out of the 64 KiB that holds both x and y.",
            ),
            Wrong({"x": 0, "y": 256, "z": 65_536}, "overlap"),
            Wrong({"x": 0, "y": 65_792, "z": 131_072}, "past the first 96 KiB"),
        ],
    ),
]
