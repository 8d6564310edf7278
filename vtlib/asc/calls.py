"""What every call in a kernel needs: its core, the learner's names, and plain errors for wrong arguments."""

import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from numbers import Real
from typing import Any, NoReturn, TypeVar

import numpy as np

from vtlib.emulator.core import Core
from vtlib.emulator.launch import running_core
from vtlib.hardware import DType

T = TypeVar("T")
_NOT_EMULATED = "is not emulated; course/reference/language.md lists what is"
_VALUE_METHODS = {
    *("cast", "ceildiv", "dtype", "logical_and", "logical_or", "unwrap"),
    *("bitwidth", "is_int", "is_numeric", "is_signed", "is_unsigned", "is_void", "kind"),
}


class NotEmulatedError(NotImplementedError, AttributeError):
    """A part of pyasc that vtlib lacks. An AttributeError too, so that `hasattr` tells the truth."""


def not_emulated(what: str) -> NoReturn:
    raise NotEmulatedError(f"{what} {_NOT_EMULATED}")


def lacking(names: str) -> Callable[[type[T]], type[T]]:
    """Make pyasc's other methods of a class say that they are not emulated. `__getattr__` would slow the rest."""

    def refuse(name: str, instance: object) -> NoReturn:
        not_emulated(f"{type(instance).__name__}.{name}")

    def decorate(cls: type[T]) -> type[T]:
        for name in names.split():
            setattr(cls, name, property(partial(refuse, name)))
        return cls

    return decorate


@contextmanager
def lacking_on_values() -> Iterator[None]:
    """pyasc's scalars and dtypes have methods of their own. Ours are plain values, with nowhere to hang those."""
    try:
        yield
    except AttributeError as error:
        is_plain = isinstance(error.obj, Real | np.generic | DType)
        if is_plain and error.name in _VALUE_METHODS:
            refusal = NotEmulatedError(f"`.{error.name}` on {describe(error.obj)} {_NOT_EMULATED}")
            raise refusal.with_traceback(error.__traceback__) from None
        raise


def enter(call: str) -> Core:
    """The running core, pointed at the learner's line. Call it directly from the function that they call."""
    core = running_core.get()
    if core is None:
        raise RuntimeError(
            f"{call} was called outside a kernel. Put it in an @asc.jit function, and launch that with "
            "kernel[cores](...) or vtlib.emulate(kernel, ...)"
        )
    core.source = core.front.here()
    return core


def integer(name: str, value: Any) -> int:
    if type(value) is int:
        return value
    try:
        return operator.index(value)
    except TypeError:
        hint = (
            ": divide with //, not /, or check the order"
            if isinstance(value, float)
            else ". Check the order of the arguments"
        )
        raise TypeError(f"{name} must be an int, not {describe(value)}{hint}") from None


def expect(name: str, value: object, kind: type[T], signature: str = "") -> T:
    if not isinstance(value, kind):
        order = f". Check the order: {signature}" if signature else ""
        raise TypeError(f"{name} must be an asc.{kind.__name__}, not {describe(value)}{order}")
    return value


def describe(value: object) -> str:
    kind = type(value).__name__
    return f"the {kind} {value!r}" if isinstance(value, int | float | str) else f"a {kind}"


def only_count_form(call: str, more: tuple[object, ...], options: dict[str, object]) -> None:
    """pyasc's masked and repeated forms take more arguments. Its defaults, spelled out, change nothing."""
    defaults = {"is_set_mask": True, "cal_index": False}
    unknown = [name for name, value in options.items() if defaults.get(name, ...) is not value]
    if unknown or more not in ((), (defaults["cal_index" if call == "reduce_max" else "is_set_mask"],)):
        form = (
            f"with {', '.join(unknown)}" if unknown else "with arguments after the count (a mask and repeats)"
        )
        not_emulated(f"asc.{call} {form}")
