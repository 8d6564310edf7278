"""Answers what a host asks of the high-level calls: vt/host_sizes.h and vt/matmul_tiling.h."""

import math
from dataclasses import astuple
from functools import cached_property
from typing import Any

import numpy as np

from vtlib.asc.adv.matmul.params import TCubeTiling
from vtlib.asc.adv.routines import ROUTINES
from vtlib.host import MultiCoreMatmulTiling

from .dtypes import DATA_TYPES
from .server import Server
from .spelling import named


class LibraryCalls(Server):
    struct_name = ""  # of the tiling, once the host has saved one

    @cached_property
    def _tilers(self) -> dict[int, MultiCoreMatmulTiling]:
        """By their addresses in C++."""
        return {}

    def name_struct(self, name: str) -> None:
        self.struct_name = name

    def size_of(self, number: int) -> int:
        kind = DATA_TYPES.get(number)
        return np.dtype(kind.numpy).itemsize if kind and kind.numpy else -1

    def scratch(self, call: str, what: str, shape: list[int], numbers: list[int]) -> int:
        """The last number that can be is an element's size. With no shape, the first is a row's length."""
        routine = ROUTINES[call]
        element_bytes = next((number for number in reversed(numbers) if number in (1, 2, 4)), 4)
        if what == "times":
            return math.ceil(routine.scratch[element_bytes > 2])
        sides = (shape[:3] if call == "layernorm" else shape) or numbers[:1]
        return getattr(routine.scratch_bytes(sides, element_bytes), what) if what else 0

    def matmul(self, address: int, method: str, *sent: Any) -> None:
        if method == "__init__":
            self._tilers[address] = MultiCoreMatmulTiling(self.build.chip)
        else:
            getattr(self._tilers[address], method)(*map(_decoded, sent))

    def matmul_tiling(self, address: int) -> bytes:
        tiling = TCubeTiling()
        return (
            b"" if self._tilers[address].get_tiling(tiling) else np.array(astuple(tiling), np.int32).tobytes()
        )


def _decoded(sent: Any) -> Any:
    if isinstance(sent, list):
        return DATA_TYPES[sent[0]].numpy
    return named(sent) if isinstance(sent, str) else sent
