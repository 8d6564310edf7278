"""Why a modelled time only ranks designs: something about the run that no published one has."""

from collections.abc import Iterator

from vtlib.messages import tr

from .chips import Chip
from .dtypes import DType


def caveat(gaps: Iterator[str]) -> str:
    """Of the first gap; empty where there is none."""
    return next((tr("ranks designs only: {reason}", reason=gap) for gap in gaps), "")


def chip_gaps(chip: Chip) -> Iterator[str]:
    if not chip.measured:
        yield tr("no {chip} was measured", chip=chip.name)


def matmul_gaps(
    chip: Chip, duration_us: float, cores: int, dtype: DType, block_bytes: int, slab_k: int
) -> Iterator[str]:
    """`block_bytes` is A's or B's, the smaller. `slab_k` is how much of K one copy of A brings into L1."""
    yield from chip_gaps(chip)
    if duration_us < 10:
        yield tr("under {us} us", us=10)
    if dtype.size_bytes != 2:
        yield tr("measured matmuls are 16-bit")
    if 1 < cores < chip.cube_cores / 2:
        yield tr("no measured matmul is on a few cores")
    if block_bytes < 8192:
        yield tr("no measured matmul has base blocks under 8 KiB")
    if slab_k < 128 and duration_us < 1000:
        yield tr("a short matmul that loads under 128 of K at once")
