"""What a Matmul asks of the Cube core: a share of a product, and where to store its base blocks."""

from dataclasses import dataclass
from typing import NamedTuple

from vtlib.emulator import Source

from ...vocabulary import AnyView
from .params import TCubeTiling


class Block(NamedTuple):
    """A base block of C, within one core's share."""

    top: int
    left: int
    rows: int
    columns: int


@dataclass(frozen=True, eq=False)
class Operand:
    """A or B in GM, with what the tiling says of it. A line is a row of A, or a column of B."""

    side: str  # "A" or "B"
    tensor: AnyView
    has_k_down: bool  # as A has when it is transposed, and B when it is not
    whole_lines: int
    whole_k: int
    share_lines: int
    base_lines: int
    blocks_in_l1: int
    blocks_per_load: int
    l0_buffers: int

    @property
    def pitch(self) -> int:
        return self.whole_lines if self.has_k_down else self.whole_k

    def part(self, line: int, k: int) -> AnyView:
        row, column = (k, line) if self.has_k_down else (line, k)
        return self.tensor.skip((row * self.pitch + column) * self.tensor.dtype.size_bytes)


class Product:
    """A core's share, as the Matmul was told of it."""

    def __init__(
        self, tiling: TCubeTiling, tensors: dict[str, AnyView], is_transposed: dict[str, bool]
    ) -> None:
        self.tiling = tiling
        self.share = (tiling.single_core_m, tiling.single_core_n)
        self.bias = tensors.get("bias")
        self.a = Operand(
            side="A",
            tensor=tensors["a"],
            has_k_down=is_transposed["a"],
            whole_lines=tiling.m,
            whole_k=tiling.k_a,
            share_lines=tiling.single_core_m,
            base_lines=tiling.base_m,
            blocks_in_l1=tiling.depth_a1,
            blocks_per_load=tiling.step_k_a,
            l0_buffers=tiling.db_l0a,
        )
        self.b = Operand(
            side="B",
            tensor=tensors["b"],
            has_k_down=not is_transposed["b"],
            whole_lines=tiling.n,
            whole_k=tiling.k_b,
            share_lines=tiling.single_core_n,
            base_lines=tiling.base_n,
            blocks_in_l1=tiling.depth_b1,
            blocks_per_load=tiling.step_k_b,
            l0_buffers=tiling.db_l0b,
        )

    def blocks(self) -> list[Block]:
        """Order 0 goes down M, `step_n` blocks wide; order 1 goes along N, `step_m` blocks high."""
        tiling = self.tiling
        m, n = self.share
        blocks = (
            Block(top, left, min(tiling.base_m, m - top), min(tiling.base_n, n - left))
            for top in range(0, m, tiling.base_m)
            for left in range(0, n, tiling.base_n)
        )
        if tiling.iterate_order:
            return sorted(
                blocks, key=lambda block: (block.top // (tiling.base_m * tiling.step_m), block.left)
            )
        return sorted(blocks, key=lambda block: block.left // (tiling.base_n * tiling.step_n))


class Request(NamedTuple):
    product: Product
    places: dict[Block, AnyView]  # in GM
    pitch: int
    atomic: str  # how its stores combine with C, if they do
    is_answered: bool
    source: Source  # the line that asked for it
