"""Explorers of the Unified Buffer and its banks."""

from itertools import combinations

from vtcourse.explorer import Explorer, Presets, chip_choice, dtype_choice, slider, steps
from vtcourse.lesson_04.kernels import add_at
from vtlib import hardware
from vtlib.asc.kernel import emulate
from vtlib.hardware import BLOCK_BYTES, as_dtype
from vtlib.hardware.chips import KIB
from vtlib.messages import sentences, tr
from vtlib.tiling.ub import UBLayout, layout_ub, max_tile
from vtlib.views.canvas import Canvas
from vtlib.views.figures.ub import draw_layout


def ub_map() -> Explorer:
    """The map of UB by tile, tensors, buffers, dtype and chip."""

    def view(canvas: Canvas, tile: int, tensors: int, buffers: int, dtype: str, chip: str) -> str:
        names = [*"xyabcde"[: tensors - 1], "z"]
        layout = layout_ub(dict.fromkeys(names, tile * as_dtype(dtype).size_bytes), buffers, chip)
        largest = max_tile(layout.chip.ub_bytes, tensors, buffers, dtype)
        return sentences(
            [
                draw_layout(layout, canvas, banks=False),
                tr("The largest tile that fits is {tile}.", tile=largest),
            ]
        )

    controls = {
        "tile": slider(tr("tile"), 3200, 32, 49_152, 32, up_to=2**20),
        "tensors": slider(tr("tensors"), 3, 1, 6, up_to=8),
        "buffers": slider(tr("buffers each"), 1, 1, 4, up_to=8),
        "dtype": dtype_choice(),
        "chip": chip_choice(),
    }
    presets: Presets = {
        tr("The sample"): {},
        tr("Two buffers"): {"buffers": 2},
        tr("Full to the byte"): {"tile": 16_384, "buffers": 2},
        tr("The same in float"): {"tile": 16_384, "buffers": 2, "dtype": "float32"},
        tr("A 950PR"): {"tile": 16_384, "buffers": 2, "chip": "950PR"},
    }
    return Explorer(view, controls, presets)


def banks() -> Explorer:
    """The vendor's bank experiment: one Add of 16 KiB, with x at 0, and y and z wherever you put them."""
    size = 16 * KIB

    def view(canvas: Canvas, y_kib: int, y_gap: int, z_kib: int, z_gap: int, chip: str) -> str:
        starts = {"x": 0, "y": y_kib * KIB + y_gap, "z": z_kib * KIB + z_gap}
        for name, start in starts.items():
            if start % BLOCK_BYTES:
                raise ValueError(
                    tr("{name} starts at byte {start}, which is no multiple of 32", name=name, start=start)
                )
        for (one, first), (other, second) in combinations(starts.items(), 2):
            if 0 < abs(first - second) < size:
                raise ValueError(
                    tr(
                        "{one} at {first} and {other} at {second} overlap, as each takes {size} B",
                        one=one,
                        first=first,
                        other=other,
                        second=second,
                        size=size,
                    )
                )
        addresses = {name: (start,) for name, start in starts.items()}
        layout = UBLayout(hardware.chip(chip), 1, (("z", "x", "y"),), dict.fromkeys(starts, size), addresses)
        run = emulate(add_at, starts["y"], starts["z"], size // 4, cores=1, chip=chip, values=False)
        cost = tr("The add takes {ns:.0f} ns in the model.", ns=run.busy_us["V"] * 1000)
        return f"{draw_layout(layout, canvas, banks=True)} {cost}"

    places = range(16, 176, 16)
    controls = {
        "y_kib": steps(tr("y starts at (KiB)"), 16, places, limits=(0, 256)),
        "y_gap": slider(tr("y: plus bytes"), 0, 0, 512, 32, up_to=size),
        "z_kib": steps(tr("z starts at (KiB)"), 64, places, limits=(0, 256)),
        "z_gap": slider(tr("z: plus bytes"), 0, 0, 512, 32, up_to=size),
        "chip": chip_choice(),
    }
    presets: Presets = {
        tr("y right after x"): {},
        tr("y far away"): {"y_kib": 64, "z_kib": 80, "z_gap": 256},
        tr("y moved by 256 B"): {"y_kib": 64, "y_gap": 256, "z_kib": 128},
        tr("z beside x"): {"y_kib": 64, "y_gap": 256, "z_kib": 16},
        tr("z moved by 32 B"): {"y_kib": 64, "y_gap": 256, "z_kib": 16, "z_gap": 32},
        tr("A 950PR"): {"y_kib": 64, "y_gap": 256, "z_kib": 128, "chip": "950PR"},
    }
    return Explorer(view, controls, presets)
