"""A kernel's own printing. It is no instruction here, so it neither takes time nor hides a race."""

import re
from typing import NoReturn

from vtlib.asc.calls import enter, integer
from vtlib.asc.tensors import Tensor, expect_tensor
from vtlib.messages.findings import Unsupported


def printf(desc: str, *params: object) -> None:
    """Print as C does."""
    enter("asc.printf")
    for_python = re.sub(
        r"(%[-+ #\d.]*)(?:hh?|ll?|z)?([a-zA-Z%])", lambda it: it[1] + it[2].replace("p", "#x"), desc
    )
    print(for_python % params, end="")


def dump_tensor(tensor: Tensor, desc: int, dump_size: int, shape_info: object = None) -> None:
    """Print a tensor's first `dump_size` elements, under the number `desc`."""
    core = enter("asc.dump_tensor")
    expect_tensor("dump_tensor", "tensor", tensor, "dump_tensor(tensor, desc, dump_size)")
    access = tensor._flat(core, integer("dump_size", dump_size), alignment=1)
    if (values := core.peek(access)) is not None:
        print(
            f"DumpTensor: desc={desc}, {core.trace.label}, {access.name}, {tensor.dtype}, {access.memory.name}"
        )
        print(f"[{', '.join(map(str, values))}]")


def trap() -> NoReturn:
    """Stop the kernel, as a failed assertion does."""
    enter("asc.trap").fault(Unsupported.TRAP())
