"""The duration of a long Add, scaled up from short runs: quick enough for a slider."""

from dataclasses import dataclass, replace

from vtcourse.kernels.settings import BLOCK_LENGTH, AddSettings
from vtcourse.kernels.tuned import time_add
from vtlib import hardware
from vtlib.emulator.run import KernelError, Run
from vtlib.hardware import align_up, ceil_div
from vtlib.messages import N_, tr

SAMPLE_CORES = 8
FEW_TILES, MORE_TILES = 4, 8


@dataclass(frozen=True)
class Estimate:
    """Modelled times for the full length. `sample` is a short run behind them, with its findings."""

    duration_us: float
    busy_us: dict[str, float]  # averaged over the cores in use
    hbm_us: float  # the time for which HBM is busy
    sample: Run
    method: str = N_("scaled up from a short run")

    def __repr__(self) -> str:
        return f"{self.duration_us:.1f} us, {tr(self.method)}"


def estimate_add(settings: AddSettings) -> Estimate:
    """What `time_add(settings)` would give, without running it all. A faulty setting is a KernelError."""
    if settings.scalar:
        return _scalar(settings)
    if settings.cores > hardware.chip(settings.chip).vector_cores:
        return _waves(settings)
    return _one_wave(settings)


def add_in_full(settings: AddSettings) -> Estimate:
    """The same figures from the whole run, which takes seconds."""
    if settings.scalar:
        raise ValueError(
            tr("the scalar loop has {n:,} instructions, too many to run in full", n=3 * settings.length)
        )
    run = time_add(settings)
    return Estimate(run.duration_us, run.busy_us, run.timing.hbm.busy_ns / 1000, run, N_("run in full"))


def _one_wave(settings: AddSettings) -> Estimate:
    """A few cores, with their share of HBM and L2, run two lengths. The difference is the cost of a tile."""
    chip, cores = hardware.chip(settings.chip), min(settings.cores, SAMPLE_CORES)
    hbm, l2 = (
        replace(it, value=it.value * cores / settings.cores)
        for it in (chip.rates.hbm_gb_s, chip.rates.l2_gb_s)
    )
    rates = replace(chip.rates, hbm_gb_s=hbm, l2_gb_s=l2)
    share = align_up(ceil_div(settings.length, settings.cores), BLOCK_LENGTH)
    tiles, tail = divmod(share, settings.tile)

    def short_run(whole_tiles: int) -> Run:
        length = cores * (whole_tiles * settings.tile + tail)
        shrunk = replace(chip, rates=rates, l2_bytes=chip.l2_bytes * length // settings.length)
        return time_add(replace(settings, cores=cores, length=length, chip=shrunk))

    more = short_run(min(tiles, MORE_TILES))
    if not more.ok:
        raise KernelError(more)
    few = short_run(FEW_TILES) if tiles > MORE_TILES else more

    def scaled(short: float, longer: float) -> float:
        return longer + (longer - short) * (tiles - MORE_TILES) / (MORE_TILES - FEW_TILES)

    return Estimate(
        scaled(few.duration_us, more.duration_us)
        + (chip.launch_ns(settings.cores) - chip.launch_ns(cores)) / 1000,
        {pipe: scaled(few.busy_us[pipe], busy_us) for pipe, busy_us in more.busy_us.items()},
        scaled(few.timing.hbm.busy_ns, more.timing.hbm.busy_ns) / 1000,
        more,
    )


def _waves(settings: AddSettings) -> Estimate:
    """With more blocks than cores, one wave follows another, and the last may be part full."""
    chip = hardware.chip(settings.chip)
    share = align_up(ceil_div(settings.length, settings.cores), BLOCK_LENGTH)
    full_waves, left = divmod(settings.cores, chip.vector_cores)
    widths = [chip.vector_cores] * full_waves + [left] * (left > 0)
    by_width = {
        n: _one_wave(
            replace(
                settings,
                cores=n,
                length=n * share,
                chip=replace(chip, l2_bytes=chip.l2_bytes * n // settings.cores),
            )
        )
        for n in set(widths)
    }
    waves = [(n, by_width[n]) for n in widths]
    sample = waves[0][1].sample
    return Estimate(
        sum(wave.duration_us for _, wave in waves)
        + sum(chip.rates.wave_us.value - chip.launch_ns(n) / 1000 for n in widths[1:]),
        {pipe: sum(n * wave.busy_us[pipe] for n, wave in waves) / widths[0] for pipe in sample.busy_us},
        sum(wave.hbm_us for _, wave in waves),
        sample,
    )


def _scalar(settings: AddSettings) -> Estimate:
    """Every element costs the scalar unit the same. The copies are those of the vector kernel."""
    chip = hardware.chip(settings.chip)
    sample = time_add(replace(settings, cores=1, tile=2 * BLOCK_LENGTH, length=6 * BLOCK_LENGTH))
    work_us = sample.busy_us["S"] / (6 * BLOCK_LENGTH) * settings.length / settings.cores
    vector = estimate_add(replace(settings, scalar=False))
    waves = ceil_div(settings.cores, chip.vector_cores)
    hides_copies = settings.buffers > 1
    rest_us = chip.launch_ns(1) / 1000 if hides_copies else vector.duration_us - vector.busy_us["V"]
    busy_us = vector.busy_us | {"V": 0.0, "S": work_us * max(1, settings.cores / chip.vector_cores)}
    return Estimate(waves * work_us + rest_us, busy_us, vector.hbm_us, sample)
