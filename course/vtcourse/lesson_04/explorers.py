"""Explorers of the Unified Buffer and its banks."""

from itertools import combinations

from vtcourse.explorer import Explorer, chip_choice, dtype_choice, slider, steps
from vtcourse.lesson_04.kernels import add_at
from vtlib import hardware
from vtlib.asc.kernel import emulate
from vtlib.hardware import as_dtype
from vtlib.hardware.chips import KIB
from vtlib.tiling.ub import UBLayout, layout_ub, max_tile
from vtlib.views.canvas import Canvas
from vtlib.views.figures.ub import draw_layout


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
        run = emulate(add_at, starts["y"], starts["z"], size // 4, cores=1, chip=chip, values=False)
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
