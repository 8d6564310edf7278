"""A kernel's own printing. It is no instruction here, so it neither takes time nor hides a race."""

import re
from typing import Any, NoReturn

from vtlib.emulator import fault, this_core

from .vocabulary import U32, T, View, call

_C_CONVERSION = re.compile(r"(%[-+ #\d.]*)(?:hh?|ll?|z)?([a-zA-Z%])")


def printf(desc: str, *params: object) -> None:
    """Print as C does."""
    _print(_C_CONVERSION.sub(lambda found: found[1] + found[2].replace("p", "#x"), desc) % params)


@call(is_declared=False)
def dump_tensor(tensor: View[T], desc: int, dump_size: U32, shape_info: Any = None) -> None:
    """Print a tensor's first `dump_size` elements, under the number `desc`."""
    core = this_core()
    values = core.peek(tensor.flat(dump_size, alignment=1))
    if values is not None:
        _print(
            f"DumpTensor: desc={desc}, {core.trace.label}, {tensor.name}, {tensor.dtype}, {tensor.memory.name}\n"
        )
        _print(f"[{', '.join(map(str, values))}]\n")


@call(is_declared=False)
def trap() -> NoReturn:
    """Stop the kernel, as a failed assertion does."""
    fault("unsupported", "the kernel calls {call} ({here}), which stops it.")


def _print(text: str) -> None:
    if core := this_core():
        core.context.meter.print(text)
    else:
        print(text, end="")
