"""`vtlib plan`: a vector or a Cube plan for any shape."""

import json
import re
import sys
from argparse import Namespace
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from vtlib import hardware
from vtlib.messages import Message, rjust, tr
from vtlib.messages.tools import Plans
from vtlib.tiling.cube import CubeTiling, best_cube, greedy_cube, repaired_cube
from vtlib.tiling.vector import VectorPlan, tile_vector
from vtlib.tools.cli.arguments import Commands, command, given_sizes, shape, size

_CORES_SHOWN = 64
_CORES_IN_JSON = 65536


def add_commands(commands: Commands) -> None:
    parser = command(commands, plan)
    parser.epilog = tr(
        "Examples: vtlib plan 258,112; vtlib plan 999x999 --cores 40; vtlib plan cube 16x4096x4096"
    )
    parser.add_argument(
        "shape", nargs="+", metavar="SHAPE", help=tr("a length or a shape; or `cube` and M, N, K")
    )
    parser.add_argument("--cube", action="store_true", help=tr("the same as the word `cube`"))
    parser.add_argument("--dtype", default="float16", help=tr("default: float16"))
    parser.add_argument(
        "--chip", default=hardware.DEFAULT_CHIP, help=tr("default: {chip}", chip=hardware.DEFAULT_CHIP)
    )
    parser.add_argument("--cores", help=tr("default: 8 for a vector; for the Cube, at most all"))
    parser.add_argument("--json", action="store_true", help=tr("print JSON"))
    parser.add_argument(
        "--cpp", action="store_true", help=tr("print only the C++ struct and its initialiser")
    )
    parser.add_argument("--bin", metavar="FILE", help=tr("also write the struct's bytes to FILE"))
    vector = parser.add_argument_group(tr("vector plans"))
    vector.add_argument("--tile", help=tr("the main tile, in elements (default: 3200)"))
    cube = parser.add_argument_group(tr("Cube plans"))
    cube.add_argument("--search", choices=["best", "repaired", "greedy"], help=tr("default: best"))
    cube.add_argument("--b-transposed", action="store_true", help=tr("B is stored as N x K"))


def plan(options: Namespace) -> int:
    """Print the tiling of a vector, or of a matmul on the Cube."""
    words = re.sub(r"(?<=\d)\s*([xX×*])\s*(?=\d)", r"\1", " ".join(options.shape)).split() or [""]  # 8 x 2048
    kind = words.pop(0).lower() if words[0].lower() in ("vector", "cube") else None
    kind = "cube" if options.cube else kind or ("cube" if len(words) == 3 else "vector")
    for name in ("tile",) if kind == "cube" else ("search", "b_transposed"):
        if getattr(options, name):
            code = Plans.NOT_FOR_THE_CUBE if kind == "cube" else Plans.NOT_FOR_A_VECTOR
            raise ValueError(code(option=f"--{name.replace('_', '-')}"))
    if options.json and options.cpp:
        raise ValueError(Plans.ONE_FORMAT())
    chip = hardware.chip(options.chip)
    tiling = _cube(words, options) if kind == "cube" else _vector(words, options)
    if isinstance(tiling, VectorPlan) and (reading := _reading(words[0], tiling.length)):
        print(reading, file=sys.stderr if options.json or options.cpp else sys.stdout)
    if options.bin:
        Path(options.bin).expanduser().write_bytes(tiling.pack())
    if options.json:
        data = _cube_data(tiling) if isinstance(tiling, CubeTiling) else _vector_data(tiling)
        struct = {name: getattr(tiling, name) for name in ("struct", "fields", "cpp")}
        print(json.dumps(data | struct | {"bytes": tiling.pack().hex()}, indent=2))
    elif options.cpp:
        print(tiling.cpp)
    else:
        print(_cube_text(tiling) if isinstance(tiling, CubeTiling) else _vector_text(tiling, chip))
    return 0


def _reading(text: str, length: int) -> Message | None:
    """How a length was read, where someone may have meant another."""
    if (sides := len(shape("length", text))) > 1:
        return (Plans.OR_A_MATMUL if sides == 3 else Plans.READ_AS_A_SHAPE)(text=text, length=length)
    return (
        Plans.READ_AS_A_NUMBER(text=text, length=length, shape=text.replace(",", "x"))
        if "," in text
        else None
    )


def _vector(words: list[str], options: Namespace) -> VectorPlan:
    if len(words) != 1:
        raise ValueError(Plans.ONE_LENGTH())
    return tile_vector(size("length", words[0]), dtype=options.dtype, **given_sizes(options, "cores", "tile"))


def _vector_text(plan: VectorPlan, chip: hardware.Chip) -> str:
    lines = [repr(plan), "", *map(repr, plan.steps), ""]
    headings = tr("core"), tr("offset"), tr("length"), tr("main tiles"), tr("tail tile")
    lines.append("".join(map(rjust, headings, (4, 14, 12, 12, 12))))
    for core in range(min(plan.cores, _CORES_SHOWN)):
        span = plan.span(core)
        lines.append(
            f"{core:>4}{span.offset:>14}{span.length:>12}{span.tile_num:>12}{span.last_tile_length:>12}"
        )
    if plan.cores > _CORES_SHOWN:
        lines.append(" " + tr("... and {n} more cores", n=plan.cores - _CORES_SHOWN))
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
    return "\n".join([*lines, "", plan.cpp])


def _vector_data(plan: VectorPlan) -> dict[str, Any]:
    names = ["length", "aligned_length", "cores", "tile", "dtype", "scenario"]
    return {name: getattr(plan, name) for name in names} | {
        "steps": [asdict(step) for step in plan.steps],
        "spans": [asdict(span) for span in plan.spans] if plan.cores <= _CORES_IN_JSON else None,
    }


def _cube(words: list[str], options: Namespace) -> CubeTiling:
    sides = [side for word in words for side in shape(tr("each of M, N and K"), word)]
    if len(sides) != 3:
        raise ValueError(Plans.THREE_SIZES(n=len(sides)))
    m, n, k = sides
    cores = given_sizes(options, "cores").get("cores")
    if options.search == "greedy":
        if cores or options.b_transposed:
            raise ValueError(Plans.GREEDY_OPTIONS())
        return greedy_cube(m, n, k, dtype=options.dtype, chip=options.chip).tiling
    if options.search == "repaired":
        return repaired_cube(m, n, k, options.dtype, options.chip, options.b_transposed, cores).tiling
    return best_cube(m, n, k, options.dtype, options.chip, options.b_transposed, cores)


def _cube_text(tiling: CubeTiling) -> str:
    rows = (f"  {name} = {value}" for name, value in tiling.fields.items())
    return "\n".join([repr(tiling), tr("Under the names of the vendor's TCubeTiling:"), *rows])


def _cube_data(tiling: CubeTiling) -> dict[str, Any]:
    names = [field.name for field in fields(tiling)]
    names += ["used_bytes", "gm_read_bytes", "duration_us", "bottleneck", "caveat"]
    data = {name: getattr(tiling, name) for name in names}
    return data | {"chip": tiling.chip.name, "violations": [str(each) for each in tiling.violations]}
