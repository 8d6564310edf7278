"""`vtlib plan`: a vector or a Cube plan for any shape."""

import json
import re
import sys
from argparse import Namespace
from dataclasses import asdict, astuple, fields
from typing import Any, NamedTuple

from vtlib import hardware
from vtlib.messages import table, tr
from vtlib.tiling.cube import best_cube, greedy_cube, repaired_cube
from vtlib.tiling.structs import Struct
from vtlib.tiling.vector import tile_vector

from .arguments import Commands, add_chip, command, given_sizes, path, shape, size

_CORES_SHOWN = 64
_CORES_IN_JSON = 65536


class _Answer(NamedTuple):
    tiling: Struct
    lines: list[object]
    data: dict[str, Any]


def add_commands(commands: Commands) -> None:
    parser = command(commands, plan)
    parser.epilog = tr(
        "Examples: vtlib plan 258,112; vtlib plan 999x999 --cores 40; vtlib plan cube 16x4096x4096"
    )
    add = parser.add_argument
    add("shape", nargs="+", metavar="SHAPE", help=tr("a length or a shape; or `cube` and M, N, K"))
    add("--cube", action="store_true", help=tr("the same as the word `cube`"))
    add("--dtype", default="float16", help=tr("default: float16"))
    add_chip(parser)
    add("--cores", help=tr("default: 8 for a vector; for the Cube, at most all"))
    add("--bin", type=path, metavar="FILE", help=tr("also write the struct's bytes to FILE"))
    add = parser.add_mutually_exclusive_group().add_argument
    add("--json", action="store_true", help=tr("print JSON"))
    add("--cpp", action="store_true", help=tr("print only the C++ struct and its initialiser"))
    add = parser.add_argument_group(tr("vector plans")).add_argument
    add("--tile", help=tr("the main tile, in elements (default: 3200)"))
    add = parser.add_argument_group(tr("Cube plans")).add_argument
    add("--search", choices=["best", "repaired", "greedy"], help=tr("default: best"))
    add("--b-transposed", action="store_true", help=tr("B is stored as N x K"))


def plan(options: Namespace) -> int:
    """Print the tiling of a vector, or of a matmul on the Cube."""
    words = re.sub(r"(?<=\d)\s*([xX×*])\s*(?=\d)", r"\1", " ".join(options.shape)).lower().split()  # 8 x 2048
    is_cube = len(words) == 3
    if words[:1] in (["vector"], ["cube"]):
        is_cube = words.pop(0) == "cube"
    tiling, lines, data = _cube(words, options) if is_cube or options.cube else _vector(words, options)
    if options.bin:
        options.bin.write_bytes(tiling.pack())
    if options.json:
        data |= _members(tiling, "struct", "fields", "cpp") | {"bytes": tiling.pack().hex()}
        print(json.dumps(data, indent=2, default=asdict))
    elif options.cpp:
        print(tiling.cpp)
    else:
        print(*lines, sep="\n")
    return 0


def _vector(words: list[str], options: Namespace) -> _Answer:
    if options.search or options.b_transposed:
        raise ValueError(
            tr(
                "{option} does not apply to a vector plan",
                option="--search" if options.search else "--b-transposed",
            )
        )
    if len(words) != 1:
        raise ValueError(tr("a vector takes one length or shape, such as 258112 or 999x999; a matmul, M N K"))
    (text,) = words
    chip = hardware.chip(options.chip)
    plan = tile_vector(size("length", text), dtype=options.dtype, **given_sizes(options, "cores", "tile"))
    if reading := _reading(text, plan.length):
        print(reading, file=sys.stderr if options.json or options.cpp else sys.stdout)

    headings = [tr("core"), tr("offset"), tr("length"), tr("main tiles"), tr("tail tile")]
    rows = [
        [str(number) for number in (core, *astuple(plan.span(core)))]
        for core in range(plan.cores)[:_CORES_SHOWN]
    ]
    lines = [plan, "", *plan.steps, "", table([headings, *rows], ">>>>>")]
    if plan.cores > _CORES_SHOWN:
        lines.append(tr("... and {n} more cores", n=plan.cores - _CORES_SHOWN))
    if plan.cores > chip.vector_cores:
        lines.append(
            tr("Note: a {chip.name} has {chip.vector_cores} vector cores, so these run in waves.", chip=chip)
        )
    if plan.tile * plan.dtype.size_bytes > chip.ub_bytes:
        lines.append(
            tr(
                "Note: one such tile is larger than the {chip.ub_bytes} bytes of a {chip.name}'s UB.",
                chip=chip,
            )
        )
    data = _members(plan, "length", "aligned_length", "cores", "tile", "dtype", "scenario", "steps")
    data["spans"] = plan.spans if plan.cores <= _CORES_IN_JSON else None
    return _Answer(plan, [*lines, "", plan.cpp], data)


def _reading(text: str, length: int) -> str:
    """How a length was read, where someone may have meant another."""
    sides = len(shape("length", text))
    if sides == 3:
        return tr(
            "Read {text} as a vector of {length} elements. For a matmul, put `cube` before it.",
            text=text,
            length=length,
        )
    if sides > 1:
        return tr("Read {text} as a vector of {length} elements.", text=text, length=length)
    if "," in text:
        return tr(
            "Read {text} as the one number {length}. For a shape, write {shape}.",
            text=text,
            length=length,
            shape=text.replace(",", "x"),
        )
    return ""


def _cube(words: list[str], options: Namespace) -> _Answer:
    if options.tile:
        raise ValueError(tr("{option} does not apply to a cube plan", option="--tile"))
    sides = [side for word in words for side in shape(tr("each of M, N and K"), word)]
    if len(sides) != 3:
        raise ValueError(tr("a Cube plan takes three sizes, M N K or MxNxK, not {n}", n=len(sides)))
    given: dict[str, Any] = _members(options, "dtype", "chip") | dict(zip("mnk", sides, strict=True))
    further: dict[str, Any] = given_sizes(options, "cores") | _members(options, "b_transposed")
    if options.search == "greedy":
        if any(further.values()):
            raise ValueError(tr("the greedy search knows nothing of --cores or --b-transposed"))
        tiling = greedy_cube(**given).tiling
    elif options.search == "repaired":
        tiling = repaired_cube(**given, **further).tiling
    else:
        tiling = best_cube(**given, **further)

    data = _members(
        tiling,
        *(field.name for field in fields(tiling)),
        "used_bytes",
        "gm_read_bytes",
        "duration_us",
        "bottleneck",
        "caveat",
    )
    data |= {"chip": tiling.chip.name, "violations": list(map(str, tiling.violations))}
    return _Answer(
        tiling, [tiling, tr("Under the names of the vendor's TCubeTiling:"), *tiling.field_lines], data
    )


def _members(owner: object, *names: str) -> dict[str, Any]:
    return {name: getattr(owner, name) for name in names}
