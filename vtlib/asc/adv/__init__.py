"""The high-level calls. The vendor builds each from many basic ones; here each is one instruction."""

# ruff: noqa: F401

from collections.abc import Callable as _Callable
from typing import Any as _Any

from ..lacking import no_such_name as _no_such_name
from ..vector.sorting import extract
from . import elementwise, filling, norms, reductions, softmaxes
from .matmul.matmul import Matmul, register_matmul
from .matmul.params import MatmulConfig, MatmulType, TCubeTiling
from .params import CumSumConfig, CumSumInfo, LayerNormTiling, RmsNormTiling, SoftMaxShapeInfo, SumParams
from .params import SoftMaxTiling as SoftmaxTiling
from .routines import ROUTINES as _ROUTINES
from .routines import pop_stack_buffer, scratch_bytes

globals().update({name: routine.entry() for name, routine in _ROUTINES.items()})


def __getattr__(name: str) -> _Any:
    _no_such_name("asc.adv", name, globals())
