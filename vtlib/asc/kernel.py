"""`@asc.jit`, and the two ways to launch: `kernel[cores](...)` and `vtlib.emulate`."""

from __future__ import annotations

import functools
import inspect
import warnings
from collections.abc import Callable
from numbers import Integral, Real
from types import MethodType
from typing import TYPE_CHECKING, Annotated, Any, Generic, TypeAlias, TypeVar, overload

import numpy as np

from vtlib import hardware
from vtlib.asc.calls import describe, lacking_on_values, not_emulated
from vtlib.asc.frames import PythonFrames
from vtlib.asc.tensors import GlobalAddress
from vtlib.emulator.arrays import GlobalMemory
from vtlib.emulator.launch import INSTRUCTION_LIMIT, Launch, Settings, running_core
from vtlib.emulator.run import KernelError, Run
from vtlib.hardware import DEFAULT_CHIP, ChipLike, whole_number

T = TypeVar("T")

MOST_BLOCKS = 65535
_BUILD_OPTIONS = {
    "always_compile",
    "debug",
    "opt_level",
    "strip_loc",
}  # they change nothing that a kernel does


if TYPE_CHECKING:
    ConstExpr: TypeAlias = Annotated[T, "fixed when compiled"]
else:

    class ConstExpr(Generic[T]):
        """`asc.ConstExpr[int]` marks a parameter that pyasc fixes when it compiles. Here it is a plain value."""

        def __new__(cls, value: T) -> T:
            return value


class Kernel:
    """A function under `@asc.jit`. Index it with a core count to launch it; call it as a helper."""

    def __init__(self, function: Callable[..., Any]) -> None:
        if not inspect.isfunction(function) or inspect.isgeneratorfunction(function):
            raise TypeError(f"@asc.jit goes on a plain function, not {describe(function)}")
        self.function = function
        self.signature = inspect.signature(function)
        functools.update_wrapper(self, function)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if running_core.get() is None and any(
            isinstance(arg, np.ndarray) for arg in (*args, *kwargs.values())
        ):
            name = self.function.__name__
            raise RuntimeError(
                f"{name} was called outside a kernel launch: write {name}[cores](...), or use vtlib.emulate"
            )
        return self.function(*args, **kwargs)

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else MethodType(self, instance)

    def __getitem__(self, launch: int | tuple[int, object]) -> Callable[..., None]:
        cores = (
            launch[0] if isinstance(launch, tuple) and len(launch) in (1, 2) else launch
        )  # then comes the stream

        def launcher(*args: Any, **kwargs: Any) -> None:
            run = self.launch(
                args, kwargs, Settings(whole_number("cores", cores, most=MOST_BLOCKS), hardware.chip())
            )
            if not run.ok:
                raise KernelError(run)
            for finding in run.findings:
                if finding.severity == "warning":
                    warnings.warn(repr(finding), RuntimeWarning, stacklevel=2)

        return launcher

    def launch(self, args: tuple[Any, ...], kwargs: dict[str, Any], settings: Settings) -> Run:
        """Bind the arguments, and run the body on each core."""
        try:
            bound = self.signature.bind(*args, **kwargs)
        except TypeError as error:
            raise TypeError(f"{self!r}: {error}") from None
        arguments = bound.arguments
        for parameter, value in arguments.items():
            arguments[parameter] = _argument(
                parameter, self.signature.parameters[parameter].annotation, value
            )
        gm = GlobalMemory(
            {key: it for key, it in arguments.items() if isinstance(it, np.ndarray)}, settings.values
        )
        arguments.update({key: GlobalAddress(array, array.start) for key, array in gm.declarations.items()})
        body = functools.partial(self.function, *bound.args, **bound.kwargs)
        with lacking_on_values():
            return Launch(self.function.__name__, PythonFrames(self.function.__code__), gm, settings).run(
                body
            )

    def __repr__(self) -> str:
        return f"kernel {self.function.__name__}({', '.join(self.signature.parameters)})"


@overload
def jit(fn: Callable[..., Any]) -> Kernel: ...
@overload
def jit(fn: None = None, **options: object) -> Callable[[Callable[..., Any]], Kernel]: ...
def jit(fn: Callable[..., Any] | None = None, **options: object) -> Any:
    """Mark a kernel, or a helper that a kernel calls."""
    if unknown := sorted(options.keys() - _BUILD_OPTIONS):
        not_emulated(f"asc.jit with {', '.join(unknown)}")
    return Kernel if fn is None else Kernel(fn)


def emulate(
    kernel: Kernel,
    /,
    *args: Any,
    cores: int = 8,
    chip: ChipLike = DEFAULT_CHIP,
    values: bool = True,
    instruction_limit: int = INSTRUCTION_LIMIT,
    **kwargs: Any,
) -> Run:
    """Run a kernel, writing its outputs in place. A finding never raises: it is in the result.

    `values=False` never touches the arrays, and keeps the timing and every check.
    """
    if not isinstance(kernel, Kernel):
        raise TypeError(f"emulate takes a kernel first, not {describe(kernel)}: put @asc.jit above its def")
    if not isinstance(values, bool | np.bool_):
        raise TypeError(f"values must be True or False, not {describe(values)}")
    cores = whole_number("cores", cores, most=MOST_BLOCKS)
    limit = whole_number("instruction_limit", instruction_limit)
    return kernel.launch(args, kwargs, Settings(cores, hardware.chip(chip), bool(values), limit))


def _argument(name: str, annotation: object, value: Any) -> Any:
    """A launch argument as the kernel sees it. Annotations may be strings, so they are read as text."""
    kind = getattr(annotation, "__name__", str(annotation)).partition("[")[0].rpartition(".")[2]
    if kind == "GlobalAddress" or (kind == "_empty" and isinstance(value, list)):
        if not isinstance(value, np.ndarray):
            raise TypeError(f"{name} lies in GM, so it must be a NumPy array, not {describe(value)}")
    elif (kind in ("int", "float") and not isinstance(value, Real | np.generic)) or (
        kind == "ConstExpr" and isinstance(value, np.ndarray)
    ):
        raise TypeError(f"{name} must be a number, not {describe(value)}. Check the order of the arguments")
    elif kind == "float":
        return float(value)
    elif isinstance(value, Integral) and not isinstance(value, bool):
        if kind != "ConstExpr":
            why = "an int argument has 32 bits, and would wrap"
            whole_number(name, value, least=-(2**31), most=2**31 - 1, why=why)
        return int(value)
    elif not isinstance(value, bool) and (kind == "int" or str(annotation).endswith("ConstExpr[int]")):
        whole_number(name, value, least=-(2**31))
    return value
