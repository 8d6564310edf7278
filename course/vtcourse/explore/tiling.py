"""Explorers of DataBlocks, the four scenarios and the Unified Buffer."""

from itertools import combinations

from vtcourse.explorer import Explorer, chip_choice, dtype_choice, slider, steps
from vtcourse.figures.blocks import draw_blocks, draw_scenario_map
from vtlib import asc, hardware
from vtlib.asc.kernel import emulate
from vtlib.hardware import as_dtype
from vtlib.hardware.chips import KIB
from vtlib.tiling.ub import UBLayout, layout_ub, max_tile
from vtlib.tiling.vector import SAMPLE_LENGTHS, tile_vector
from vtlib.views.canvas import Canvas
from vtlib.views.figures.plan import STAGES, describe, draw_plan
from vtlib.views.figures.ub import draw_layout


def datablocks() -> Explorer:
    """Length and dtype against 32-byte blocks."""

    def view(canvas: Canvas, length: int, dtype: str) -> str:
        return draw_blocks(canvas, length, as_dtype(dtype))

    controls = {"length": slider("length", 20, 1, 96), "dtype": dtype_choice()}
    presets: dict[str, dict[str, object]] = {
        "20 halves": {},
        "15 halves": {"length": 15},
        "48 halves": {"length": 48},
        "48 int8": {"length": 48, "dtype": "int8"},
        "12 floats": {"length": 12, "dtype": "float32"},
    }
    return Explorer(view, controls, presets)


def scenarios(length: int = SAMPLE_LENGTHS[3]) -> Explorer:
    """The stages of a plan, each core's tiles and the struct."""

    def view(canvas: Canvas, length: int, cores: int, tile: int, dtype: str, stage: int) -> str:
        plan = tile_vector(length, cores, tile, dtype)
        fields = ", ".join(f"{name} = {value}" for name, value in plan.fields.items())
        return f"{draw_plan(plan, canvas, stage)}\n{plan.struct}: {fields}"

    length = tile_vector(length).aligned_length  # a browser snaps a slider to its step
    controls = {
        "length": slider("length", length, 16, max(length, 320_000), 16),
        "cores": slider("cores", 8, 1, 48),
        "tile": slider("main tile", 3200, 16, 16_384, 16),
        "dtype": dtype_choice(),
        "stage": slider("up to stage", len(STAGES), 1, len(STAGES)),
    }
    lengths = {f"Scenario {number}": length for number, length in enumerate(SAMPLE_LENGTHS)}
    lengths |= {"No main tile": 128, "One block": 16, "Promoted tail": 25_488}
    return Explorer(view, controls, {name: {"length": length} for name, length in lengths.items()})


def scenario_map() -> Explorer:
    """Scenario against length."""

    def view(canvas: Canvas, length: int, cores: int, tile: int) -> str:
        plan = tile_vector(length, cores, tile)
        return f"{describe(plan)}\n{draw_scenario_map(canvas, plan)}"

    controls = {
        "length": slider("length", 768, 16, 262_144, 16),
        "cores": slider("cores", 4, 1, 48),
        "tile": slider("main tile", 128, 16, 4096, 16),
    }
    presets = {
        "A small map": {},
        "Promoted tail": {"length": 976},
        "One core": {"cores": 1},
        "The sample": {"length": SAMPLE_LENGTHS[3], "cores": 8, "tile": 3200},
    }
    return Explorer(view, controls, presets)


def ub_map() -> Explorer:
    """The map of UB by tile, tensors, buffers, dtype and chip."""

    def view(canvas: Canvas, tile: int, tensors: int, buffers: int, dtype: str, chip: str) -> str:
        names = [*"xyabcde"[: tensors - 1], "z"]
        layout = layout_ub(dict.fromkeys(names, tile * as_dtype(dtype).size_bytes), buffers, chip)
        largest = max_tile(layout.chip.ub_bytes, tensors, buffers, dtype)
        return f"{draw_layout(layout, canvas)} The largest tile that fits is {largest}."

    controls = {
        "tile": slider("tile", 3200, 32, 49_152, 32),
        "tensors": slider("tensors", 3, 1, 6),
        "buffers": slider("buffers each", 1, 1, 4),
        "dtype": dtype_choice(),
        "chip": chip_choice(),
    }
    presets: dict[str, dict[str, object]] = {
        "The sample": {},
        "Two buffers": {"buffers": 2},
        "Full to the byte": {"tile": 16_384, "buffers": 2},
        "The same in float": {"tile": 16_384, "buffers": 2, "dtype": "float32"},
        "A 950PR": {"tile": 16_384, "buffers": 2, "chip": "950PR"},
    }
    return Explorer(view, controls, presets)


@asc.jit
def _add_at(y_addr: int, z_addr: int, length: int) -> None:
    x, y, z = (asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, at, length) for at in (0, y_addr, z_addr))
    asc.add(z, x, y, length)


def banks() -> Explorer:
    """The vendor's bank experiment: one Add of 16 KiB, with x at 0, and y and z wherever you put them."""
    size = 16 * KIB

    def view(canvas: Canvas, y_kib: int, y_gap: int, z_kib: int, z_gap: int, chip: str) -> str:
        starts = {"x": 0, "y": y_kib * KIB + y_gap, "z": z_kib * KIB + z_gap}
        for (one, first), (other, second) in combinations(starts.items(), 2):
            if 0 < abs(first - second) < size:
                raise ValueError(f"{one} at {first} and {other} at {second} overlap, as each takes {size} B")
        addresses = {name: (start,) for name, start in starts.items()}
        layout = UBLayout(hardware.chip(chip), 1, (("z", "x", "y"),), dict.fromkeys(starts, size), addresses)
        run = emulate(_add_at, starts["y"], starts["z"], size // 4, cores=1, chip=chip, values=False)
        cost = f"The add takes {run.busy_us['V'] * 1000:.0f} ns in the model."
        return f"{draw_layout(layout, canvas, banks=True)} {cost}"

    places = {f"{kib} KiB": kib for kib in range(16, 176, 16)}
    controls = {
        "y_kib": steps("y starts at", 16, places),
        "y_gap": slider("y: plus bytes", 0, 0, 512, 32),
        "z_kib": steps("z starts at", 64, places),
        "z_gap": slider("z: plus bytes", 0, 0, 512, 32),
        "chip": chip_choice(),
    }
    presets: dict[str, dict[str, object]] = {
        "y right after x": {},
        "y far away": {"y_kib": 64, "z_kib": 80, "z_gap": 256},
        "y moved by 256 B": {"y_kib": 64, "y_gap": 256, "z_kib": 128},
        "z beside x": {"y_kib": 64, "y_gap": 256, "z_kib": 16},
        "z moved by 32 B": {"y_kib": 64, "y_gap": 256, "z_kib": 16, "z_gap": 32},
        "A 950PR": {"y_kib": 64, "y_gap": 256, "z_kib": 128, "chip": "950PR"},
    }
    return Explorer(view, controls, presets)
