"""Every published run, beside what the emulator gives for a kernel of our own that does the same.

A long run is emulated in part, with L2 shrunk in proportion, and its working time is scaled back up.
Its trace is kept, so that a fit can time it again with other constants.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

import vtlib
from tests.calibration import kernels
from vtcourse.kernels.tuned import AddSettings, time_add
from vtlib.hardware import as_dtype, ceil_div
from vtlib.hardware.measured import published_runs
from vtlib.kernels.matmul import run_matmul

ORDER_ONLY = ("sum30000_repeat", "sum30000_halving")  # their timer holds some 2.7 us of something else
COST_TABLE = "A vendor's cost table, perhaps not from a chip"
OWN_HBM = "Data of L2's size, and twice it"  # the runs that show the HBM of a 40-core part
REGIMES = {  # those that the manual names otherwise than the data
    "small streaming, warm L2": "Small kernels, warm L2",
    "about L2's size": OWN_HBM,
    "empty kernel": "Empty kernels, in waves",
    "short vector ops, 2201": "Short calls, row by row",
    "reductions, 2201": "Short calls, row by row",
    "vector-heavy, 3510": "Vector-heavy kernels",
    "rows with reductions": "Softmax and LayerNorm, row by row",
    "copies of 128 B rows": "Copies of 128 B rows",
    "copies, aligned": "Large copies",
    "copies, L2 reuse": "Copies that L2 serves",
    "copies, misaligned": "Misaligned copies",
    "copies, shared addresses": "Reads of shared addresses",
    "matmul over 100 us": "Other matmuls",
    "matmul under 100 us": "Other matmuls",
    "vendor cost table (NOT known to be a chip)": COST_TABLE,
}
MOST_TILES = {"rowdiv": 5, "gelu": 32, "add": 32, "recurrence": 10}  # of a core's share, that are emulated


@dataclass(eq=False)
class Case:
    name: str
    regime: str
    chip: vtlib.Chip
    measured_us: float
    launch: Callable  # takes the chip, and gives a Run; or else a CubeTiling, which is priced in closed form
    scale: float = 1  # how many times longer the published run is
    pipe: str = ""  # the pipe whose busy time was measured, if not the duration
    vector_us: float = 0  # its vector pipe's time, where that was published too

    @cached_property
    def run(self):
        return self.launch(self._shrunk(self.chip))

    def _shrunk(self, chip):
        return replace(chip, l2_bytes=int(chip.l2_bytes / self.scale))

    def timed(self, rates=None, with_own_hbm=True):
        """The run, with the constants of the chip `rates`."""
        if rates is None:
            return self.run
        chip = self._shrunk(replace(self.chip, rates=rates.rates, cube_rates=rates.cube_rates))
        if self.chip.name != rates.name and with_own_hbm:
            chip = replace(chip, rates=replace(chip.rates, hbm_gb_s=self.chip.rates.hbm_gb_s))
        return replace(self.run, chip=chip)

    def modelled_us(self, run=None):
        run = run or self.run
        if self.pipe:
            return run.busy_us[self.pipe] * self.scale
        if self.scale == 1:
            return run.duration_us
        launch_us = run.timing.launch_ns / 1000
        return launch_us + (run.duration_us - launch_us) * self.scale

    def error(self, run=None):
        return self.modelled_us(run) / self.measured_us - 1

    def vector_error(self, run=None):
        return (run or self.run).busy_us["V"] * self.scale / self.vector_us - 1


def _launcher(kernel, *arguments, **options):
    return lambda chip: vtlib.emulate(kernel, *arguments, chip=chip, values=False, **options)


def _tuned_add(settings, in_full):
    """Its launch and its scale."""
    tiles = settings.length / settings.tile / settings.cores
    scale = tiles if settings.scalar else 1 if in_full else max(1, tiles // 40)
    short = replace(settings, length=int(settings.length / scale) // 16 * 16)
    return lambda chip: time_add(replace(short, chip=chip)), scale


def _add(row, in_full):
    settings = AddSettings.from_published(row)
    return Case(
        row["id"],
        "Scalar loops" if settings.scalar else "Large Adds",
        vtlib.chip(settings.chip),
        float(row["duration_us"]),
        *_tuned_add(settings, in_full),
        vector_us=0 if settings.scalar else float(row["vec_us"]),
    )


def _banks(row):
    addresses = (int(row[key], 0) for key in ("dst", "src0", "src1"))
    count, scale = int(row["bytes_per_operand"]) // 4, 10
    arguments = np.empty(count, "float32"), *addresses, count, int(row["executions"]) // scale
    launch = _launcher(kernels.repeated_add, *arguments, cores=1)
    measured_us = int(row["ticks"]) / int(row["tick_mhz"])
    return Case(row["id"], "Bank placements", vtlib.chip("910B1"), measured_us, launch, scale, "V")


def _square(name, tiling, measured_us):
    return Case(name, "8192-cubed matmuls", tiling.chip, measured_us, lambda chip: replace(tiling, chip=chip))


class Published:
    """A row of `other-runs` or `held-back`. The method that is named after its kernel makes its case."""

    def __init__(self, row, in_full=False):
        self.row = row
        self.in_full = in_full
        self.kernel = row["kernel"]
        self.params = dict(pair.split("=") for pair in row["params"].split(";") if pair)
        self.shape = [int(side) for side in row["shape"].split("x") if side]
        self.tile = [int(side) for side in row["tile"].split("x") if side]
        self.cores = int(row["cores"])
        self.dtype = as_dtype(row["dtype"] or "half").numpy
        chip = vtlib.chip(row["model_chip"])
        self.chip = replace(chip, clock_mhz=int(row["clock_mhz"] or chip.clock_mhz))

    def case(self):
        if not self.row["duration_us"]:
            return self.vector_time()
        family = "copy" if self.kernel.startswith("copy") else self.kernel
        return getattr(self, family, self.stream)()

    def _case(self, launch, scale=1, measured_us=None, pipe=""):
        regime = REGIMES.get(self.row["regime"], self.row["regime"])
        measured_us = measured_us or float(self.row["duration_us"])
        return Case(self.row["id"], regime, self.chip, measured_us, launch, scale, pipe)

    def _emulated(self, kernel, *arguments, scale=1, **options):
        options = {"cores": self.cores, "l2": self.row["l2"] or "cold"} | options
        return self._case(_launcher(kernel, *arguments, **options), scale)

    def _array(self, *shape):
        return np.empty(shape, self.dtype)

    def _cut_short(self, tiles, most):
        """How many tiles to emulate, so that no core has more than `most`; and the scale."""
        share = ceil_div(tiles, self.cores)
        if self.in_full or share <= most:
            return tiles, 1
        return most * self.cores, share / most

    def vector_time(self):
        row = self.row
        measured_us = float(row["vec_us"] or int(row["cycles"]) / self.chip.clock_mhz)
        if self.kernel == "softmax_spread":
            return self._case(_launcher(kernels.softmax_spread, *self.shape, cores=1), 1, measured_us, "V")
        summing = "sum_by_halving" if "halving" in self.kernel else "sum_by_repeats"
        times = 100 if "for 100" in row["method"] else 1
        arguments = self._array(32768), self.shape[0], times, self.kernel if row["cycles"] else summing
        return self._case(_launcher(kernels.vector_alone, *arguments, cores=1), 1, measured_us * times, "V")

    def empty(self):
        return self._emulated(kernels.empty)

    def stream(self):
        (tile,) = self.tile
        tiles, scale = self._cut_short(ceil_div(self.shape[0], tile), MOST_TILES.get(self.kernel, 64))
        x = self._array(max(kernels.INPUTS.get(self.kernel, 1), 1) * tiles * tile)
        choices = self.kernel, int(self.row["buffers"]), int(self.params.get("steps", 0))
        return self._emulated(
            kernels.stream, x, self._array(tiles * tile), tiles, tile, *choices, scale=scale
        )

    def tuned_add(self):
        settings = AddSettings(
            length=self.shape[0],
            cores=self.cores,
            tile=self.tile[0],
            buffers=int(self.row["buffers"]),
            sync=self.params["sync"],
            bypass_l2="bypass" in self.params,
            chip=self.chip,
        )
        return self._case(*_tuned_add(settings, self.in_full))

    def accumulate(self):
        (length,), (tile,) = self.shape, self.tile
        arrays = self._array(length), self._array(self.cores)
        return self._emulated(kernels.accumulate, *arrays, length // tile, tile)

    def dealt_relu(self):
        (tile,) = self.tile
        shares = int(self.params["shares"])
        arguments = self._array(*self.shape), shares, self.shape[0] // tile // shares, tile
        return self._emulated(kernels.dealt_relu, *arguments)

    def row_by_row(self):
        rows, loaded = self.shape
        stored = int(self.params["stored"])
        arrays = self._array(rows * loaded), self._array(rows * stored)
        return self._emulated(kernels.row_by_row, *arrays, rows, loaded, stored)

    def layernorm(self):
        rows, width = self.shape
        arrays = self._array(rows * width), self._array(rows * width)
        return self._emulated(kernels.layernorm, *arrays, self.tile[0], width)

    def rmsnorm(self):
        rows, scale = self._cut_short(self.shape[0], 16)
        width = self.shape[1]
        arrays = self._array(rows * width), self._array(width), np.empty(rows * width, "int8")
        return self._emulated(kernels.rmsnorm, *arrays, rows, width, int(self.params["reload"]), scale=scale)

    def weighted_rmsnorm(self):
        rows, width = self.shape
        arrays = self._array(rows * width), self._array(width), self._array(rows * width)
        return self._emulated(kernels.weighted_rmsnorm, *arrays, rows, width)

    def softmax(self):
        (rows, width), (tile,) = self.shape, self.tile
        tiles, scale = self._cut_short(rows * width // tile, 13)
        arrays = self._array(tiles * tile), self._array(tiles * tile)
        return self._emulated(
            kernels.softmax, *arrays, tiles, tile, width, "barriers" in self.params, scale=scale
        )

    def scalar_loop(self):
        """Its shape counts the turns of all cores. They do not meet, so one stands for them all."""
        turns = 128
        gets, sets = int(self.params["gets"]), int(self.params["sets"])
        arguments = np.empty(1 << 16, "float32"), turns, gets, sets, "gm" in self.params
        return self._emulated(
            kernels.scalar_loop, *arguments, cores=1, scale=self.shape[0] / self.cores / turns
        )

    def to_fractals(self):
        height, width = self.shape
        tiles = ceil_div(height, 144) * width // 128
        tiles, scale = self._cut_short(tiles, 16)
        rows = 144 * tiles * 128 // width
        arrays = self._array(rows * width), self._array(rows * width)
        return self._emulated(
            kernels.to_fractals, *arrays, tiles, rows, width, int(self.params["pitch"]), scale=scale
        )

    def copy(self):
        height, width = self.shape
        pattern = self.params["pattern"]
        band = height // self.cores
        bands = self.cores
        scale = 1
        if not self.in_full and pattern in ("same", "rotated"):
            scale = 4
            bands //= scale
        elif not self.in_full and pattern != "quarter4":  # there, a short run overstates how far cores drift
            scale = band // self.tile[0]
            band = self.tile[0]
        x = self._array(band * self.cores * width)
        arguments = x, band, width, *self.tile, bands, pattern, self.kernel == "copy_l1"
        return self._emulated(kernels.read, *arguments, scale=scale, instruction_limit=10**7)

    def tile_a_block(self):
        side = self.shape[0]
        arrays = self._array(side * side), self._array(side * side), np.empty(side * side, "float32")
        return self._emulated(kernels.tile_a_block, *arrays, side, int(self.row["buffers"]))

    def tiling(self, chip):
        share_m, share_n = map(int, self.params["share"].split("x"))
        steps = [int(step) for step in self.params["steps"].split("x")]
        return vtlib.CubeTiling(
            *self.shape,
            *self.tile,
            dtype=self.row["dtype"],
            chip=chip,
            cores=self.cores,
            single_core_m=share_m,
            single_core_n=share_n,
            step_ka=steps[0],
            step_kb=steps[-1],
            l1_buffers=int(self.row["buffers"]),
            l0_buffers=int(self.params["l0"]),
            b_transposed=self.params["bt"] == "1",
        )

    def matmul(self):
        m, n, k = self.shape
        if m * n * k > 4096**3:
            return self._case(self.tiling)
        a = self._array(m, k)
        b = self._array(n, k) if self.params["bt"] == "1" else self._array(k, n)
        if "staggered" in self.row["id"]:
            return self._emulated(kernels.staggered_matmul, a, b, self._array(m, n), n, k)
        out = None if self.params["out"] == "same" else self.params["out"]
        return self._case(lambda chip: run_matmul(a, b, self.tiling(chip), out, values=False)[1])


@cache
def cases(in_full=False):
    """Those that the constants are fitted to, by name. Nothing is emulated until it is asked for."""
    made = [
        *(_add(row, in_full) for row in published_runs("add")),
        *map(_banks, published_runs("banks")),
        *(_square(name, *run) for name, run in vtlib.published_tilings().items()),
        *(Published(row, in_full).case() for row in published_runs("other-runs")),
    ]
    return {case.name: case for case in made}


@cache
def held_back():
    """Those that no constant is fitted to, by name."""
    return {row["id"]: Published(row).case() for row in published_runs("held-back")}
