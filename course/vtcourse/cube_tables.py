"""The searches side by side, and the model beside the published runs."""

from collections.abc import Mapping
from dataclasses import dataclass

from vtlib.hardware import DEFAULT_CHIP, ChipLike, DTypeLike
from vtlib.hardware.measured import published_runs
from vtlib.messages import N_, table, tr
from vtlib.tiling.cube.best import best_cube
from vtlib.tiling.cube.greedy import greedy_cube, repaired_cube
from vtlib.tiling.cube.tiling import CubeTiling

REAL_SHAPES = {
    N_("square"): (4096, 4096, 4096),
    N_("LLM prefill"): (2048, 11008, 4096),  # 2048 tokens through a 7B model's up projection
    N_("LLM decode"): (16, 11008, 4096),  # the same weights, one token for each of 16 users
    N_("skinny"): (8192, 32, 4096),
    N_("ragged"): (100, 1000, 999),
}


@dataclass(frozen=True)
class CubeComparison:
    """For each shape, the greedy, the repaired and the best tiling."""

    rows: tuple[tuple[str, CubeTiling, CubeTiling, CubeTiling], ...]

    def __repr__(self) -> str:
        lines = [
            [tr("shape"), "M x N x K", tr("greedy"), "us", tr("repaired"), "us", tr("best"), "us", tr("gain")]
        ]
        for name, greedy, repaired, best in self.rows:
            cells = [tr(name), f"{best.m}x{best.n}x{best.k}"]
            for tiling in greedy, repaired, best:
                cells.append(f"{tiling.base_m}x{tiling.base_n}x{tiling.base_k}")
                cells.append(tr("illegal") if tiling.violations else f"{tiling.duration_us:.1f}")
            gain = "-" if greedy.violations else f"{greedy.duration_us / best.duration_us:.1f}x"
            lines.append([*cells, gain])
        return table(lines, "<" + ">" * 8)


def compare_cube(
    shapes: Mapping[str, tuple[int, int, int]] = REAL_SHAPES,
    dtype: DTypeLike = "float16",
    chip: ChipLike = DEFAULT_CHIP,
) -> CubeComparison:
    """The base sizes that each search finds, and their modelled times on all cores."""
    rows = []
    for name, shape in shapes.items():
        greedy = greedy_cube(*shape, dtype=dtype, chip=chip).tiling.on_all_cores()
        repaired = repaired_cube(*shape, dtype=dtype, chip=chip).tiling
        rows.append((name, greedy, repaired, best_cube(*shape, dtype, chip)))
    return CubeComparison(tuple(rows))


def published_tilings() -> dict[str, tuple[CubeTiling, float]]:
    """The vendor's tuning steps by name: each one's tiling, and the microseconds measured on the chip."""
    return {
        row["id"]: (
            CubeTiling(
                m=int(row["M"]),
                n=int(row["N"]),
                k=int(row["K"]),
                base_m=int(row["base_m"]),
                base_n=int(row["base_n"]),
                base_k=int(row["base_k"]),
                dtype=row["dtype_in"],
                chip=f"dav-{row['arch']}",
                b_transposed=row["b_transposed"] == "1",
                cores=int(row["cores"]),
                single_core_m=int(row["single_m"]),
                single_core_n=int(row["single_n"]),
                step_ka=int(row["step_ka"]),
                step_kb=int(row["step_kb"] or row["step_ka"]),
                l1_buffers=int(row["l1_buffers"]),
                l0_buffers=2,
            ),
            float(row["duration_us"]),
        )
        for row in published_runs("matmul")
    }
