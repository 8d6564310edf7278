"""A tiling's roofline, and its busy time beside a measured duration."""

from vtlib.hardware import Pipe, cube
from vtlib.messages import tr, trn
from vtlib.tiling.cube import CubeTiling
from vtlib.views import style
from vtlib.views.canvas import Canvas
from vtlib.views.figures.cube import draw_busy
from vtlib.views.panel import Axis

_MEASURED = style.tint(style.GREEN, 0.6)


def draw_times(tiling: CubeTiling, canvas: Canvas, top: int, bottom: int, measured_us: float) -> None:
    panel, unit_us = draw_busy(tiling, canvas, top, bottom, measured_us)
    keys = {tr("whole kernel"): f"{style.INK} dash"}
    if measured_us:
        panel.verticals(measured_us / unit_us, _MEASURED, width_px=6)
        keys[tr("measured")] = _MEASURED
    canvas.legend(top - 18, keys)


def draw_roofline(tiling: CubeTiling, canvas: Canvas, top: int, bottom: int) -> None:
    """On the left half: the speed reached, under what the loads and the Cube of these cores allow."""
    chip, cores = tiling.chip, min(tiling.used_cores, tiling.chip.cube_cores)
    peak = cores * 2 * 4096**3 / cube.mmad_ns(chip, 4096, 4096, 4096, tiling.dtype) / 1000
    load_tb_s = cores * 4096 / cube.l1_load_ns(chip, 1, 4096, cores) / 1000  # in long rows
    intensity, speed = tiling.arithmetic_intensity, tiling.flops / tiling.duration_us / 1e6
    x = Axis(
        min(8, intensity / 2), 512, tr("operations for each byte of GM traffic"), (8, 32, 128, 512), log=True
    )
    y = Axis(min(1, speed / 2), 2000, "TFLOP/s", log=True, grid=True)
    title = trn("Roofline of {n} core", "Roofline of {n} cores", cores)
    panel = canvas.panel(top, bottom, x, y, right=384, title=title)
    ridge = peak / load_tb_s
    panel.line([x.start, ridge], [x.start * load_tb_s, peak], style.PIPES[Pipe.MTE2])
    panel.line([ridge, x.end], [peak, peak], style.PIPES[Pipe.M])
    panel.dots(intensity, speed, style.ORANGE, size_px=12)
    keys = {tr("loads"): f"{style.PIPES[Pipe.MTE2]} line", "Cube": f"{style.PIPES[Pipe.M]} line"}
    canvas.legend(top + 10, keys | {tr("this tiling"): f"{style.ORANGE} dot"}, left=84)
