"""The high-level calls. The vendor builds each from many basic ones; here each is one instruction."""

# ruff: noqa: F401

from collections.abc import Callable as _Callable
from typing import Any as _Any

from vtlib.asc.adv import elementwise, filling, norms, reductions, softmaxes
from vtlib.asc.adv.matmul.matmul import Matmul, register_matmul
from vtlib.asc.adv.matmul.params import MatmulConfig, MatmulType, TCubeTiling
from vtlib.asc.adv.params import (
    CumSumConfig,
    CumSumInfo,
    LayerNormTiling,
    RmsNormTiling,
    SoftMaxShapeInfo,
    SumParams,
)
from vtlib.asc.adv.params import SoftMaxTiling as SoftmaxTiling
from vtlib.asc.adv.routines import ROUTINES as _ROUTINES
from vtlib.asc.adv.routines import pop_stack_buffer, scratch_bytes
from vtlib.asc.lacking import no_such_name as _no_such_name

globals().update({name: routine.entry() for name, routine in _ROUTINES.items()})


def __getattr__(name: str) -> _Callable[..., _Any]:
    _no_such_name("asc.adv", name, globals())
