"""The chip presets. Their figures are sourced: `course/reference/model.md` says from where."""

import re
from dataclasses import dataclass, field, replace
from typing import Any, Generic, TypeAlias, TypeVar

from vtlib.messages import tr

from .cube_rates import CUBE_RATES_2201, CUBE_RATES_3510, CubeRates
from .rates import RATES_40_CORES, RATES_2201, RATES_3510, Rates

T = TypeVar("T")

KIB = 1024
MIB = 1024 * KIB


@dataclass(frozen=True)
class Chip:
    """One part. Memory sizes are for one core, but for L2, which all cores share."""

    name: str
    arch: int  # 2201 or 3510
    cube_cores: int
    vector_cores: int
    clock_mhz: int
    ub_bytes: int  # physical
    ub_usable_bytes: int  # less what the toolkit reserves by default
    l1_bytes: int
    l0a_bytes: int
    l0b_bytes: int
    l0c_bytes: int
    l2_bytes: int
    rates: Rates = field(repr=False)
    cube_rates: CubeRates = field(repr=False)
    measured: bool = True  # False where no published run is of such a part
    bias_bytes: int = KIB

    @property
    def cycle_ns(self) -> float:
        return 1000 / self.clock_mhz

    def launch_ns(self, cores: Any, on_cube: bool = False, is_cold: bool = True) -> Any:
        """From the launch to the first instruction, on so many physical cores. They may be an array."""
        share = (cores - 1) / max((self.cube_cores if on_cube else self.vector_cores) - 1, 1)
        us = self.rates.launch_us.value + self.rates.launch_all_us.value * share
        if is_cold:
            us += self.rates.cold_us.value + (self.cube_rates.set_up_us.value if on_cube else 0)
        return 1000 * us

    def __repr__(self) -> str:
        return tr(
            "{chip.name} (dav-{chip.arch}): {chip.vector_cores} vector cores with {ub} KiB of UB each, "
            "{chip.cube_cores} Cube cores, {chip.clock_mhz} MHz",
            chip=self,
            ub=self.ub_bytes // KIB,
        )


@dataclass(frozen=True)
class PerChip(Generic[T]):
    """A fact in which the architectures differ. It stands beside the rule that it belongs to."""

    on_2201: T
    on_3510: T

    def on(self, chip: Chip) -> T:
        return self.on_3510 if chip.arch == 3510 else self.on_2201


ONLY_2201 = PerChip(True, False)
ONLY_3510 = PerChip(False, True)
ChipLike: TypeAlias = str | Chip

_910B1 = Chip(
    "910B1",
    arch=2201,
    cube_cores=24,
    vector_cores=48,
    clock_mhz=1850,
    ub_bytes=192 * KIB,
    ub_usable_bytes=188_160,
    l1_bytes=512 * KIB,
    l0a_bytes=64 * KIB,
    l0b_bytes=64 * KIB,
    l0c_bytes=128 * KIB,
    l2_bytes=192 * MIB,
    rates=RATES_2201,
    cube_rates=CUBE_RATES_2201,
)
_910B3 = replace(_910B1, name="910B3", cube_cores=20, vector_cores=40, clock_mhz=1800, rates=RATES_40_CORES)
_910B4 = replace(_910B3, name="910B4", clock_mhz=1500, l2_bytes=96 * MIB, measured=False)
_950PR = Chip(  # the 9589, which the vendor's benchmarks use
    "950PR",
    arch=3510,
    cube_cores=32,
    vector_cores=64,
    clock_mhz=1650,
    ub_bytes=256 * KIB,
    ub_usable_bytes=248 * KIB,
    l1_bytes=512 * KIB,
    l0a_bytes=64 * KIB,
    l0b_bytes=64 * KIB,
    l0c_bytes=256 * KIB,
    l2_bytes=128 * MIB,
    rates=RATES_3510,
    cube_rates=CUBE_RATES_3510,
    bias_bytes=4 * KIB,
)

CHIPS = {preset.name: preset for preset in (_910B1, _910B3, _910B4, _950PR)}
DEFAULT_CHIP = "910B1"
_BY_SPELLING = CHIPS | {"DAV2201": _910B1, "DAV3510": _950PR, "950PR9589": _950PR}


def chip(name: ChipLike = DEFAULT_CHIP) -> Chip:
    """The preset for `"910B1"`, `"Ascend910B1"`, `"dav-2201"` and their like. A Chip is returned as it is."""
    if isinstance(name, Chip):
        return name
    found = _BY_SPELLING.get(re.sub(r"[\s_-]", "", str(name)).upper().removeprefix("ASCEND"))
    if found is None:
        known = ", ".join(CHIPS)
        raise ValueError(
            tr("chip must be one of {known}, dav-2201 or dav-3510, not {name!r}", known=known, name=name)
        )
    return found
