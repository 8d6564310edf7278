"""How C++ writes the names of `vtlib.asc`, and its lines."""

from collections.abc import Iterator
from functools import cache, reduce
from itertools import pairwise
from pathlib import PurePath
from typing import Any

from vtlib import asc
from vtlib.asc.adv.params import Tiling
from vtlib.asc.calls import CALLS, Call
from vtlib.asc.enums import Enumeration, KernelType, PipeID
from vtlib.asc.parameters import parameters_of
from vtlib.asc.params import Params
from vtlib.emulator import Source
from vtlib.emulator.checks.race_mends import ADD_FLAG
from vtlib.messages import N_, tr
from vtlib.messages.spelling import Spelling


def call_names(call: Call) -> list[str]:
    return call.cpp.split() or [call.name.title().replace("_", "") if call.name.islower() else call.name]


def field_name(name: str) -> str:
    """`dstNzC0Stride` for `dst_nz_c0_stride`."""
    first, *others = name.split("_")
    return first + "".join(word.capitalize() for word in others)


def enum_name(kind: Any) -> str:
    return str(kind.__cpp__.format(name=kind.__name__).split()[-1])


def structs() -> list[type[Params]]:
    """A dataclass with slots replaces its class, and the first stays a subclass until it is collected."""
    by_name = {kind.__name__: kind for kind in Params.__subclasses__() + Tiling.__subclasses__()}
    return [kind for kind in by_name.values() if kind is not Tiling]


@cache
def named(path: str) -> Any:
    """What C++ means by a name that it sends."""
    first, *others = path.split(".")
    kinds = {kind.__name__: kind for kind in (*structs(), *Enumeration.__subclasses__())}
    return reduce(getattr, others, kinds.get(first) or getattr(asc, first))


def _described() -> Iterator[tuple[str, str]]:
    forms = [form.parameters for call in CALLS.values() for form in call.forms]
    for parameters in (*forms, *map(parameters_of, structs())):
        for parameter in parameters:
            name = field_name(parameter.name)
            yield parameter.name, name
            yield f"{parameter.name}=True", f"{name} = true"
            yield f"{parameter.name}=False", f"{name} = false"
    for call in reversed(CALLS.values()):
        yield call.name, call_names(call)[0]
    for kind in Enumeration.__subclasses__():
        for name in kind.__members__:
            member = name.lstrip("_")
            yield f"{kind.__name__}.{member}", f"{enum_name(kind)}::{member}"


CPP = Spelling((prefix + python, cpp) for python, cpp in _described() for prefix in ("", "asc."))
CPP.update({f"pipe_barrier({pipe.name})": f"PipeBarrier<{pipe.name}>()" for pipe in PipeID})
CPP.update(
    {f"kernel_type=asc.KernelType.{kind.name}": f"KERNEL_TYPE_{kind.name} / __mix__" for kind in KernelType}
)
CPP.update(
    {
        ADD_FLAG: N_(
            "Put SetFlag<HardEvent::{event}> after {after} and WaitFlag<HardEvent::{event}> before {before}."
        ),
        "@asc.jit(kernel_type=asc.KernelType.MIX_AIC_1_2)": "__mix__(1, 2)",
        ".cast(asc.float32)": "static_cast<float>",
        "asc.TPipe()": "TPipe",
        "asc.DataCopyPadExtParams(dtype, ...)": "DataCopyPadExtParams<T>",
        "reinterpret_cast": "ReinterpretCast",
        "iterate": "Iterate",
        "get_tiling": "GetTiling",
        "set_dim": "SetDim",
        "matmul_cube_only=True": "#define ASCENDC_CUBE_ONLY",
        "asc.int4": "int4b_t",
        "language.md": "cpp.md",
        "pipe.init_buffer": "pipe.InitBuffer",
    }
)


class CppSource(Source):
    __slots__ = ()

    @property
    def spelling(self) -> Spelling:
        return CPP

    def __str__(self) -> str:
        """A caller in the same file goes by its line alone."""
        text = f"{PurePath(self.file).name}:{self.line}"
        for callee, caller in pairwise(self.chain()):
            call = f"{PurePath(caller.file).name}:{caller.line}"
            if caller.file == callee.file:
                call = tr("line {line}", line=caller.line)
            text = tr("{place} from {call}", place=text, call=call)
        return text
