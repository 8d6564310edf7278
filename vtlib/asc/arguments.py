"""Checks each argument against its parameter: its type once, and its value at every call."""

import operator
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import is_dataclass
from functools import partial
from numbers import Integral, Real
from types import NoneType
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from vtlib.emulator import Halt, complain, fault
from vtlib.hardware import Chip, DType, as_dtype
from vtlib.messages import Message, Name, tr

from .lacking import lacks_option, not_emulated
from .marks import SIZE, UNEMULATED, In, OnlyOn
from .operands import GlobalAddress, View, describe, not_an_int
from .parameters import NO_DEFAULT, Parameter, parameters_of

Check: TypeAlias = Callable[[Any], Any]  # gives the value that the call then works with

_PYTHON_TYPES: dict[object, Any] = {
    Any: object,
    int: Integral,
    bool: int | np.bool_,
    DType: str | type | np.dtype,
}


class _FieldCheck(NamedTuple):
    name: str
    is_size: bool  # the chip skips a call in which it is 0
    legal: Container[int]
    check: Check


class NothingToDo(Exception):
    """Ends a call that the chip skips."""


def accepts(parameter: Parameter, value: object) -> bool:
    kind = parameter.kind
    if value is None is parameter.default:
        return True
    if isinstance(kind, TypeVar) or kind is float:
        return isinstance(value, Real | np.generic)
    if kind is bool and parameter.default is not NO_DEFAULT:  # or a longer form's number would pass for it
        return isinstance(value, bool | np.bool_)
    return isinstance(value, _PYTHON_TYPES.get(kind, kind))


def wrong_types(
    call: str, wrong: Mapping[Parameter, object], signature: str, calls: Container[str]
) -> TypeError:
    """Of the arguments that a form does not accept. Where only one is wrong, another call may be meant."""
    parameter, value = next(iter(wrong.items()))
    name = tr("{owner}'s {name}", owner=call, name=parameter.name)
    facts = {"call": call, "name": name, "given": describe(value), "signature": signature}
    is_number = isinstance(parameter.kind, TypeVar) or parameter.kind is float
    with_number = next((other for other in (f"{call}s", f"{call}_scalar") if other in calls), "")
    with_tensor = call.removesuffix("_scalar").removesuffix("s")
    if parameter.kind is int and is_dataclass(value):
        words = tr("{call} cannot take {given}: that is for another call, such as data_copy_pad", **facts)
    elif parameter.kind is int:
        return not_an_int(name, value)
    elif (
        is_number
        and len(wrong) == 1
        and isinstance(value, View)
        and with_tensor != call
        and with_tensor in calls
    ):
        words = tr(
            "{call} takes a tensor and a number, and is given two tensors. For those, use {other}",
            other=with_tensor,
            **facts,
        )
    elif is_number:
        words = tr("{name} must be a number, not {given}. Check the order of the arguments", **facts)
    elif parameter.kind is not View:
        words = tr(
            "{name} must be an asc.{kind}, not {given}. Check the order: {signature}",
            kind=parameter.kind.__name__,
            **facts,
        )
    elif isinstance(value, GlobalAddress):
        words = tr(
            "{name} must be a tensor, not {given}; give it to a GlobalTensor's set_global_buffer", **facts
        )
    elif len(wrong) > 1 or not isinstance(value, Real) or not parameter.name.startswith("src"):
        words = tr("{name} must be a tensor, not {given}; check the order: {signature}", **facts)
    elif with_number:
        words = tr(
            "{call} takes two tensors, and is given {given}. For a tensor and a number, use {other}",
            other=with_number,
            **facts,
        )
    else:
        words = tr(
            "{call} takes tensors, and is given {given}. Fill a tensor with that number first, with duplicate",
            **facts,
        )
    return TypeError(words)


def checker(parameter: Parameter, chip: Chip, owner: str, given: type = object) -> Check | None:
    """None where any value of the type given will do."""
    if parameter.default is None and given is NoneType:
        return None
    only = parameter.mark(OnlyOn)
    if only and not only.chips.on(chip):
        return partial(_refuse_form, parameter)
    if UNEMULATED in parameter.marks:
        return partial(_default_only, owner, parameter)
    if limits := parameter.limits(chip):
        return partial(in_range, owner, parameter.name, limits)
    if parameter.kind is View and (place := parameter.mark(In, chip)):
        return partial(_placed, parameter, place.memories.split(), place.unemulated)
    if is_dataclass(parameter.kind):
        struct = parameter.kind.__name__  # type: ignore[union-attr]
        fields = parameters_of(parameter.kind)  # type: ignore[arg-type]
        checks = [
            _FieldCheck(field.name, SIZE in field.marks, _legal(field, chip), check)
            for field in sorted(fields, key=lambda field: SIZE not in field.marks)
            if (check := checker(field, chip, struct))
        ]
        return partial(_checked_fields, checks)
    conversions: dict[object, Check] = {int: operator.index, DType: as_dtype}
    return None if given is parameter.kind else conversions.get(parameter.kind)


def _legal(field: Parameter, chip: Chip) -> Container[int]:
    """Whole numbers that its check is sure to pass."""
    if field.mark(OnlyOn):
        return ()
    return [field.default] if UNEMULATED in field.marks else field.limits(chip) or ()


def in_range(owner: str, name: str, limits: range, value: Any) -> int:
    """A field of an instruction has only so many bits."""
    if type(value) is not int:
        if not isinstance(value, Integral):
            raise not_an_int(tr("{owner}'s {name}", owner=owner, name=name), value)
        value = int(value)
    if value not in limits:
        fault(
            "unsupported",
            "{owner}'s {name} ({here}) is {value}, and the chip takes {least} to {most}.",
            owner=Name(owner),
            name=Name(name),
            value=value,
            least=limits[0],
            most=limits[-1],
        )
    return value  # type: ignore[no-any-return]


def _checked_fields(checks: list[_FieldCheck], struct: object) -> object:
    for name, is_size, legal, check in checks:
        value = getattr(struct, name)
        if type(value) is not int or value not in legal:
            value = check(value)
            setattr(struct, name, value)
        if is_size and not value:
            raise NothingToDo
    return struct


def _refuse_form(parameter: Parameter, value: object) -> None:
    what = Name(parameter.kind.__name__ if is_dataclass(value) else parameter.name)
    fault("unsupported", "a {chip} has no {what} for {call} ({here}): use its other form.", what=what)


def _default_only(owner: str, parameter: Parameter, value: object) -> object:
    if value != parameter.default:
        name = Name(parameter.name)
        not_emulated(
            Message(
                "{struct} with {name} other than {default}",
                struct=Name(owner),
                name=name,
                default=parameter.default,
            )
        )
    return value


def _placed(parameter: Parameter, memories: list[str], unemulated: str, tensor: View[Any]) -> View[Any]:
    if tensor.buffer.memory.name not in memories:
        if tensor.memory.name in unemulated:
            lacks_option(f"{parameter.name}: {tensor.memory.name}")
        fault(
            "unsupported",
            "{call} ({here}) works in UB, and {name} is in {memory}: copy it to UB first."
            if memories == ["UB"]
            else "{call} ({here}) takes its {role} in {place}, and {name} is in {memory}. Check its position, "
            "and the order.",
            role=Name(parameter.name),
            place=" / ".join(memories),
            name=tensor.name,
            memory=tensor.buffer.memory.name,
        )
    if type(parameter.element) is type:
        require_dtype(parameter.name, tensor, as_dtype(parameter.element))
    return tensor


def require_dtype(role: str, tensor: View[Any], *wanted: DType) -> None:
    if tensor.dtype not in wanted:
        fault(
            "unsupported",
            "{call} ({here}) takes its {role} as {wanted}, and {name} is {dtype}.",
            role=Name(role),
            wanted=" / ".join(wanted),
            name=tensor.name,
            dtype=tensor.dtype,
        )


def check_dtypes(arguments: list[Any], alike: list[list[int]], offered: Sequence[DType] | None) -> None:
    """Tensors of one type variable must have one dtype, and those of the first one that the chip offers."""
    for places in alike:
        for place in places[1:]:
            if arguments[place].dtype is not arguments[places[0]].dtype:
                tensors = (arguments[place] for place in places)
                fault(
                    "unsupported",
                    "{call} ({here}) takes operands of one dtype, and {kinds}. Convert with {api[asc.cast]}.",
                    kinds=", ".join(
                        tr("{name} is {dtype}", name=tensor.name, dtype=tensor.dtype) for tensor in tensors
                    ),
                )
    if offered is not None:
        require_offered(arguments[alike[0][0]].dtype, offered)


def require_offered(dtype: DType, offered: Sequence[DType], **more: Name) -> None:
    if dtype not in offered:
        complain(
            "unsupported",
            "a {chip} has no {call} ({here}) for {dtype}, only for {offered}. Cast there and back.",
            dtype=dtype,
            offered=", ".join(offered),
            **more,
        )
        if dtype.is_float() and offered[0].is_int():
            raise Halt  # bits and shifts have no meaning for floats, so there is nothing to go on with


def require_conversion(src: View[Any], dst: View[Any], offered: Sequence[tuple[DType, DType]]) -> None:
    if (src.dtype, dst.dtype) not in offered:
        fault(
            "unsupported",
            "{call} ({here}) cannot turn {src} into {dst}, only {offered}.",
            src=src.dtype,
            dst=dst.dtype,
            offered=", ".join(f"{source} -> {target}" for source, target in offered),
        )
