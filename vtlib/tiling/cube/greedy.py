"""The popular greedy search for a Cube tile, flaws and all, and a repair of it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from vtlib.hardware import DEFAULT_CHIP, FRACTAL_ROWS, ChipLike, DTypeLike, align_up, ceil_div, whole_number
from vtlib.messages import N_, tr, trn

from .problem import Problem
from .tiling import CubeTiling


@dataclass(frozen=True)
class Round:
    """The tile after one round, and what stopped each side from growing: a memory, a side, a share or nothing."""

    step_m: int
    step_n: int
    m_stopped_by: str = ""
    n_stopped_by: str = ""

    def __repr__(self) -> str:
        stops = (("step_m", self.m_stopped_by), ("step_n", self.n_stopped_by))
        reasons = tr(", ").join(
            tr("{limit} stops {side}", limit=tr(limit), side=side) for side, limit in stops if limit
        )
        size = f"{self.step_m} x {self.step_n}"
        return tr("{size} ({reasons})", size=size, reasons=reasons) if reasons else size


@dataclass(frozen=True)
class CubeSearch:
    """A search's rounds, from its 16 x 16 start, and its answer. Its steps are the vendor's base sizes."""

    name: str
    steps: tuple[Round, ...]  # one for each round
    stop: str  # why it ended
    tiling: CubeTiling
    cores: int  # that it was free to use
    growing: CubeTiling | None = field(default=None, compare=False)  # before it spent what was left on K

    @property
    def step_m(self) -> int:
        return self.tiling.base_m

    @property
    def step_n(self) -> int:
        return self.tiling.base_n

    @property
    def step_k(self) -> int:
        return self.tiling.base_k

    def __repr__(self) -> str:
        head = trn(
            "{name}: {size} after {n} round, as {stop}",
            "{name}: {size} after {n} rounds, as {stop}",
            len(self.steps),
            name=tr(self.name),
            size=f"{self.step_m} x {self.step_n} x {self.step_k}",
            stop=tr(self.stop),
        )
        return "\n  ".join([head, *self.tiling.violation_lines])


def greedy_cube(
    m: int, n: int, k: int, step_k: int = 32, dtype: DTypeLike = "float16", chip: ChipLike = DEFAULT_CHIP
) -> CubeSearch:
    """Grow the tile's sides in turn, within half of L1 and half of L0C. The answer may be illegal."""
    problem = Problem.checked(m, n, k, dtype, chip, b_transposed=False)
    step_k = whole_number("step_k", step_k)

    def over_budget(step_m: int, step_n: int) -> str:
        room = problem.room(step_m, step_n, step_k)
        return next((memory for memory in ("L1", "L0C") if room[memory] < 2), "")

    if limit := over_budget(FRACTAL_ROWS, FRACTAL_ROWS):
        raise ValueError(
            tr(
                "no tile fits on {chip}: 16 x 16 with step_k {step_k} needs {n} B of {memory}, "
                "and the search allows itself half of {capacity}",
                chip=problem.chip.name,
                step_k=step_k,
                n=problem.buffer_bytes(FRACTAL_ROWS, FRACTAL_ROWS, step_k)[limit],
                memory=limit,
                capacity=problem.capacity_bytes[limit],
            )
        )
    rounds = []
    stop = N_("nothing grew")
    for last in _grow(over_budget):
        rounds.append(last)
        if last.step_m >= m or last.step_n >= n:
            stop = N_("M is covered") if last.step_m >= m else N_("N is covered")
            break
    tiling = CubeTiling(
        m, n, k, min(last.step_m, m), min(last.step_n, n), step_k, dtype, chip, l1_buffers=2, l0c_buffers=2
    )
    return CubeSearch(N_("greedy"), tuple(rounds), stop, tiling, problem.chip.cube_cores)


def repaired_cube(
    m: int,
    n: int,
    k: int,
    dtype: DTypeLike = "float16",
    chip: ChipLike = DEFAULT_CHIP,
    b_transposed: bool = False,
    cores: int | None = None,
    step_k: int = 32,
) -> CubeSearch:
    """The greedy search with its flaws mended. Its answer is always legal.

    It splits C among the cores first, checks all four memories, lets one side grow on when the other is
    covered, never cuts a side to an unaligned size, and spends the room that is left on K.
    """
    problem = Problem.checked(m, n, k, dtype, chip, b_transposed)
    problem.require_room()
    m, n, k = problem.m, problem.n, problem.k
    cores = problem.usable_cores(cores)
    unit = problem.k_multiple
    shares = [
        (align_up(ceil_div(m, down), 16), align_up(ceil_div(n, cores // down), 16))
        for down in range(1, cores + 1)
    ]
    share_m, share_n = min(shares, key=sum)  # the least to load
    tiling = CubeTiling(m, n, k, 16, 16, unit, dtype, chip, b_transposed, cores, share_m, share_n)

    def improve(name: str, by: int = 1, most: int = 2) -> None:
        nonlocal tiling
        while (size := getattr(tiling, name) + by) <= most:
            larger = replace(tiling, **{name: size})
            if larger.violations:
                return
            tiling = larger

    def over_limit(base_m: int, base_n: int) -> str:
        if base_m > share_m:
            return "M" if share_m >= m else N_("a core's share")
        if base_n > share_n:
            return "N" if share_n >= n else N_("a core's share")
        return next((broken.limit for broken in replace(tiling, base_m=base_m, base_n=base_n).violations), "")

    improve("l1_buffers")
    improve("l0_buffers")
    improve("base_k", unit, most=align_up(min(whole_number("step_k", step_k), k), unit))
    rounds = tuple(_grow(over_limit))
    tiling = replace(tiling, base_m=rounds[-1].step_m, base_n=rounds[-1].step_n, cores=tiling.used_cores)
    growing = tiling
    improve("l0c_buffers")
    slab = min(512 // problem.dtype.size_bytes, align_up(k, unit))  # rows of 512 B load at the full rate
    improve("base_k", unit, most=slab)
    for steps in range(2, ceil_div(slab, tiling.base_k) + 1):
        if not (deeper := replace(tiling, step_ka=steps, step_kb=steps)).violations:
            tiling = deeper
    return CubeSearch(N_("repaired"), rounds, N_("nothing grew"), tiling, cores, growing)


def _grow(refusal: Callable[[int, int], str]) -> Iterator[Round]:
    """Try 16 more on each side in turn, until nothing grows."""
    step_m = step_n = FRACTAL_ROWS
    while True:
        if not (m_stopped_by := refusal(step_m + FRACTAL_ROWS, step_n)):
            step_m += FRACTAL_ROWS
        if not (n_stopped_by := refusal(step_m, step_n + FRACTAL_ROWS)):
            step_n += FRACTAL_ROWS
        yield Round(step_m, step_n, m_stopped_by, n_stopped_by)
        if m_stopped_by and n_stopped_by:
            return
