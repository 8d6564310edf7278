"""`@asc.jit`, and the two ways to launch: `kernel[cores](...)` and `vtlib.emulate`."""

from __future__ import annotations

import functools
import inspect
import sys
import warnings
from collections.abc import Callable, Mapping
from dataclasses import replace
from types import MethodType
from typing import TYPE_CHECKING, Annotated, Any, Generic, SupportsIndex, TypeAlias, TypeVar, overload

import numpy as np

from vtlib import hardware
from vtlib.emulator import (
    INSTRUCTION_LIMIT,
    MOST_BLOCKS,
    GlobalMemory,
    KernelError,
    Run,
    Settings,
    running_core,
)
from vtlib.emulator.launch import launch
from vtlib.hardware import DEFAULT_CHIP, ChipLike, whole_number
from vtlib.messages import tr

from .enums import KernelType
from .frames import PythonFrames
from .lacking import not_emulated
from .launch_arguments import as_kernel_sees, as_switch, own_copy
from .loops import make_loops, registers_matmul
from .operands import GlobalAddress, describe
from .scalars import lacking_on_values
from .watchdog import watched

T = TypeVar("T")

_BUILD_OPTIONS = {"always_compile", "debug", "opt_level", "strip_loc"}  # they change nothing here


if TYPE_CHECKING:
    ConstExpr: TypeAlias = Annotated[T, "fixed when compiled"]
else:

    class ConstExpr(Generic[T]):
        """`asc.ConstExpr[int]` marks a parameter that pyasc fixes when it compiles. Here it is a plain value."""

        def __new__(cls, value: T) -> T:
            return value


class Kernel:
    """A function under `@asc.jit`. Index it with a core count to launch it; call it as a helper."""

    options: Mapping[str, Any] = {}  # of `asc.jit`

    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        if not inspect.isfunction(function) or inspect.isgeneratorfunction(function):
            raise TypeError(tr("@asc.jit goes on a plain function, not {given}", given=describe(function)))
        make_loops(function)
        self.function: Callable[..., Any] = function
        self.options = options
        self.signature = inspect.signature(function)
        functools.update_wrapper(self, function)

    @property
    def __call__(self) -> Callable[..., Any]:
        """In a launch it is a helper, and a call goes straight to its function."""
        return self.function if running_core.get() else self._call_on_host

    def _call_on_host(self, *args: Any, **kwargs: Any) -> Any:
        """A helper that only computes with numbers works here too."""
        is_given_arrays = any(isinstance(value, np.ndarray) for value in (*args, *kwargs.values()))
        if is_given_arrays or "GlobalAddress" in str(self.signature):
            raise RuntimeError(
                tr(
                    "{name} was called outside a kernel launch: write {name}[cores](...), or use vtlib.emulate",
                    name=self.function.__name__,
                )
            )
        return self.function(*args, **kwargs)

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        """By name, as a function is, where another process can import it."""
        name = getattr(self, "__qualname__", "")
        is_importable = (
            self.__module__ != "__main__" and getattr(sys.modules.get(self.__module__), name, None) is self
        )
        return name if is_importable else super().__reduce_ex__(protocol)

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else MethodType(self, instance)

    def __getitem__(self, blocks: int | tuple[int, object]) -> Callable[..., None]:
        """`kernel[cores]`, or `kernel[cores, stream]`."""
        cores = blocks[0] if isinstance(blocks, tuple) and len(blocks) in (1, 2) else blocks

        def launcher(*args: Any, **kwargs: Any) -> None:
            settings = Settings(whole_number("cores", cores, most=MOST_BLOCKS), hardware.chip())
            run = self.launch(args, kwargs, settings)
            if not run.ok:
                raise KernelError(run)
            for finding in run.checked:
                if finding.severity == "warning" and not finding.is_waived:
                    warnings.warn(repr(finding), RuntimeWarning, stacklevel=2)

        return launcher

    def launch(self, args: tuple[Any, ...], kwargs: dict[str, Any], settings: Settings) -> Run:
        """Bind the arguments, and run the body on each core."""
        bound = self.bind(self.signature, args, kwargs)
        arguments = bound.arguments
        for name, value in arguments.items():
            arguments[name] = as_kernel_sees(name, self.signature.parameters[name].annotation, value)
        gm = GlobalMemory(
            {name: value for name, value in arguments.items() if isinstance(value, np.ndarray)},
            settings.values,
        )
        arguments.update({name: GlobalAddress(array, array.start) for name, array in gm.declarations.items()})
        settings = replace(
            settings,
            auto_sync=self.options.get("auto_sync", True),
            kernel_type=self._kernel_type(),
            matmul_cube_only=self.options.get("matmul_cube_only", False),
        )

        positional = bound.args
        keywords = bound.kwargs

        def body() -> None:
            self.function(
                *map(own_copy, positional), **{name: own_copy(value) for name, value in keywords.items()}
            )

        with lacking_on_values(), watched(self.function.__name__, body) as watched_body:
            return launch(self.function.__name__, PythonFrames(self.function), gm, settings, watched_body)

    def bind(
        self, signature: inspect.Signature, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> inspect.BoundArguments:
        try:
            return signature.bind(*args, **kwargs)
        except TypeError as error:
            raise TypeError(f"{self!r}: {error}") from None

    def _kernel_type(self) -> str:
        if kind := self.options.get("kernel_type"):
            return str(kind.name)
        if self.options.get("matmul_cube_only"):
            return "AIC_ONLY"
        return "MIX_AIC_1_2" if registers_matmul(self.function) else ""

    def __repr__(self) -> str:
        return f"kernel {self.function.__name__}({', '.join(self.signature.parameters)})"


@overload
def jit(fn: Callable[..., Any]) -> Kernel: ...
@overload
def jit(fn: None = None, **options: object) -> Callable[[Callable[..., Any]], Kernel]: ...
def jit(fn: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Mark a kernel, or a helper that a kernel calls.

    `auto_sync=False` turns off the compiler's own flags; `kernel_type=` says which cores a block has.
    """
    if unknown := sorted(options.keys() - _BUILD_OPTIONS - {"auto_sync", "kernel_type", "matmul_cube_only"}):
        not_emulated(tr("{call} with {options}", call="asc.jit", options=", ".join(unknown)))
    as_switch("auto_sync", options.get("auto_sync", True))
    if not isinstance(kind := options.get("kernel_type"), KernelType | None):
        raise TypeError(
            tr(
                "{name} must be an asc.{kind}, not {given}",
                name="kernel_type",
                kind="KernelType",
                given=describe(kind),
            )
        )
    return functools.partial(Kernel, **options) if fn is None else Kernel(fn, **options)


def emulate(
    kernel: Kernel,
    /,
    *args: Any,
    cores: int = 8,
    chip: ChipLike = DEFAULT_CHIP,
    values: bool = True,
    instruction_limit: int = INSTRUCTION_LIMIT,
    l2: str = "cold",
    **kwargs: Any,
) -> Run:
    """Run a kernel, writing its outputs in place. A finding never raises: it is in the result.

    `values=False` never touches the arrays, and keeps the timing and the checks.
    `l2="warm"` starts with the arrays in L2, as far as they fit, as in a benchmark's loop.
    """
    if not isinstance(kernel, Kernel):
        raise TypeError(
            tr(
                "emulate takes a kernel first, not {given}: put @asc.jit above its def",
                given=describe(kernel),
            )
        )
    if l2 not in ("cold", "warm"):
        raise ValueError(
            tr(
                "{name} must be one of {choices}, not {given}",
                name="l2",
                choices='"cold", "warm"',
                given=describe(l2),
            )
        )
    cores = whole_number("cores", cores, most=MOST_BLOCKS)
    limit = whole_number("instruction_limit", instruction_limit)
    return kernel.launch(
        args, kwargs, Settings(cores, hardware.chip(chip), as_switch("values", values), limit, l2)
    )
