"""Every published run, beside what the emulator gives for a kernel of our own that does the same.

A long run is emulated in part, with L2 shrunk in proportion, and its working time is scaled back up.
Its trace is kept, so that a fit can time it again with other constants.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial

import numpy as np

import vtlib
from tests.calibration import kernels
from vtcourse.kernels.tuned import AddSettings, time_add
from vtlib.hardware.measured import published_runs
from vtlib.kernels.matmul import run_matmul

ORDER_ONLY = ("sum30000_repeat", "sum30000_halving")  # their timer holds some 2.7 us of something else
COST_TABLE = "A vendor's cost table, perhaps not from a chip"
OWN_HBM = "Data of L2's size, and twice it"  # the only runs that show the HBM of a 40-core part
REGIMES = {
    "small streaming, warm L2": "Small kernels, warm L2",
    "about L2's size": OWN_HBM,
    "empty kernel": "Empty kernels, in waves",
    "short vector ops, 2201": "Short calls, row by row",
    "reductions, 2201": "Short calls, row by row",
    "vector-heavy, 3510": "Vector-heavy kernels",
    "rows with reductions": "Softmax, row by row",
    "copies of 128 B rows": "Copies of 128 B rows",
    "copies, aligned": "Large copies",
    "copies, L2 reuse": "Copies that L2 serves",
    "copies, misaligned": "Misaligned copies",
    "copies, shared addresses": "Reads of shared addresses",
    "matmul over 100 us": "Other matmuls",
    "matmul under 100 us": "Other matmuls",
    "vendor cost table (NOT known to be a chip)": COST_TABLE,
}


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


def _add(row, in_full):
    settings = AddSettings.from_published(row)
    tiles = settings.length / settings.tile / settings.cores
    scale = tiles if settings.scalar else 1 if in_full else max(1, tiles // 40)
    short = replace(settings, length=int(settings.length / scale))
    return Case(
        row["id"],
        "Scalar Adds" if settings.scalar else "Large Adds",
        vtlib.chip(settings.chip),
        float(row["duration_us"]),
        lambda chip: time_add(replace(short, chip=chip)),
        scale,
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


def _other(row, in_full):
    chip = vtlib.chip(row["model_chip"])
    chip = replace(chip, clock_mhz=int(row["clock_mhz"] or chip.clock_mhz))
    params = dict(pair.split("=") for pair in row["params"].split(";") if pair)
    shape, tile = ([int(it) for it in row[key].split("x") if it] for key in ("shape", "tile"))
    case = partial(Case, row["id"], REGIMES[row["regime"]], chip)
    cores, kernel, dtype = (
        int(row["cores"]),
        row["kernel"],
        vtlib.hardware.as_dtype(row["dtype"] or "half").numpy,
    )
    options = {"cores": cores, "l2": row["l2"] or "cold"}

    if kernel == "softmax_spread":
        launch = _launcher(kernels.softmax_spread, *shape, cores=1)
        return case(int(row["cycles"]) / chip.clock_mhz, launch, pipe="V")
    if not row["duration_us"]:
        work = kernel if row["cycles"] else "sum_by_halving" if "halving" in kernel else "sum_by_repeats"
        times = 100 if "for 100" in row["method"] else 1
        launch = _launcher(kernels.vector_alone, np.empty(32768, dtype), shape[0], times, work, cores=1)
        return case(float(row["vec_us"] or int(row["cycles"]) / chip.clock_mhz) * times, launch, pipe="V")
    case = partial(case, float(row["duration_us"]))
    if kernel == "empty":
        return case(_launcher(kernels.empty, **options))
    if kernel == "matmul":
        return case(partial(_matmul, row, shape, tile, params, dtype))
    if kernel.startswith("copy"):
        (height, width), pattern = shape, params["pattern"]
        band, bands, scale = height // cores, cores, 1
        if not in_full and pattern in ("same", "rotated"):
            scale, bands = 4, cores // 4
        elif (
            not in_full and pattern != "quarter4"
        ):  # cores drift by whole tiles, which a short run overstates
            scale, band = band // tile[0], tile[0]
        x = np.empty(band * cores * width, dtype)
        arguments = x, band, width, *tile, bands, pattern, kernel == "copy_l1"
        return case(_launcher(kernels.read, *arguments, **options, instruction_limit=10**7), scale)
    if kernel == "softmax":
        tiles = shape[0] * shape[1] // tile[0]
        share = -(-tiles // cores)
        turns = share if in_full else min(share, 13)
        x = np.empty(min(tiles, turns * cores) * tile[0], dtype)
        arguments = x, np.empty_like(x), x.size // tile[0], tile[0], shape[1], "barriers" in params
        return case(_launcher(kernels.softmax, *arguments, **options), share / turns)
    # Rows and tiles: the busiest core's share is cut short.
    share = -(-(shape[0] if kernel == "rmsnorm" else shape[0] // tile[0]) // cores)
    most = {"rowdiv": 5, "rmsnorm": 16, "gelu": 32, "add": 32}.get(kernel, share)
    turns = share if in_full else min(share, most)
    tiles = turns * cores if turns < share or kernel == "rmsnorm" else shape[0] // tile[0]
    x, y = np.empty(tiles * tile[0], dtype), np.empty(tiles * tile[0], dtype)
    if kernel == "rmsnorm":
        arguments = x, y[: tile[0]], np.empty(x.size, "int8"), tiles, tile[0], int(params["reload"])
        return case(_launcher(kernels.rmsnorm, *arguments, **options), share / turns)
    arguments = x, y, np.empty_like(x), tiles, tile[0], kernel
    return case(_launcher(kernels.stream, *arguments, **options), share / turns)


def matmul_tiling(row, chip):
    params = dict(pair.split("=") for pair in row["params"].split(";"))
    sizes = (int(it) for key in ("shape", "tile") for it in row[key].split("x"))
    share_m, share_n = map(int, params["share"].split("x"))
    return vtlib.CubeTiling(
        *sizes,
        dtype=row["dtype"],
        chip=chip,
        cores=int(row["cores"]),
        single_core_m=share_m,
        single_core_n=share_n,
        step_ka=int(params["steps"]),
        step_kb=int(params["steps"]),
        l1_buffers=int(row["buffers"]),
        l0_buffers=int(params["l0"]),
        b_transposed=params["bt"] == "1",
    )


def _matmul(row, shape, tile, params, dtype, chip):
    (m, n, k), tiling = shape, matmul_tiling(row, chip)
    a, b = np.empty((m, k), dtype), np.empty((n, k) if tiling.b_transposed else (k, n), dtype)
    if "staggered" in row["id"]:
        c = np.empty((m, n), dtype)
        return _launcher(kernels.staggered_matmul, a, b, c, n, k, cores=tiling.cores)(chip)
    return run_matmul(a, b, tiling, None if params["out"] == "same" else params["out"], values=False)[1]


@cache
def cases(in_full=False):
    """By name. Nothing is emulated until it is asked for."""
    made = [
        *(_add(row, in_full) for row in published_runs("add")),
        *map(_banks, published_runs("banks")),
        *(_square(name, *run) for name, run in vtlib.published_tilings().items()),
        *(_other(row, in_full) for row in published_runs("other-runs")),
    ]
    return {case.name: case for case in made}
