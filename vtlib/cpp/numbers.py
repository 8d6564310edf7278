"""What the chip's compiler refuses to do with numbers. It folds constants first, so those pass."""

from typing import NamedTuple

from clang.cindex import Cursor, CursorKind

from vtlib.hardware import ONLY_2201, PerChip
from vtlib.messages import N_

from .unit import VARIABLES, Unit, constant, operands

_HALF = "vt::Float16<5>"
_BFLOAT16 = "vt::Float16<8>"
_CASTS = (CursorKind.CSTYLE_CAST_EXPR, CursorKind.CXX_STATIC_CAST_EXPR, CursorKind.CXX_FUNCTIONAL_CAST_EXPR)
_OPERATORS = (CursorKind.BINARY_OPERATOR, CursorKind.COMPOUND_ASSIGNMENT_OPERATOR)
_VALUES = (*VARIABLES, CursorKind.CALL_EXPR, CursorKind.ARRAY_SUBSCRIPT_EXPR)


class Refusal(NamedTuple):
    words: str  # they may name the `{chip}`
    chips: PerChip[bool] | None = None  # where it is not every one


_DOUBLE = Refusal(N_("the chip's compiler refuses double in a kernel. Use float, and write 0.5 as 0.5f."))
_UNSIGNED_CAST = Refusal(
    N_(
        "the chip's compiler refuses a cast between a float and an unsigned variable. "
        "Go through int32_t, as in static_cast<float>(static_cast<int32_t>(n))."
    )
)
_BFLOAT16_CAST = Refusal(
    N_("the {chip}'s compiler has no cast to or from a bfloat16_t scalar. Use ToFloat or ToBfloat16."),
    ONLY_2201,
)
_HALF_OPERATION = Refusal(
    N_(
        "the {chip}'s compiler refuses to compute with a half scalar, or to compare one. Cast it to float first."
    ),
    ONLY_2201,
)
_OTHER_SCALAR = Refusal(
    N_("for a {chip}, this call's scalar must have the type of its tensors. Cast it, as in half(2) or 0.5f."),
    ONLY_2201,
)


def refusal_of(expression: Cursor, unit: Unit) -> Refusal | None:
    kind = expression.kind
    if kind in _CASTS:
        return _of_cast(expression)
    if kind in _OPERATORS:
        return _of_operation(operands(expression), unit)
    if kind in _VALUES and _type_of(expression) == "double" and constant(expression) is None:
        return _DOUBLE
    if kind == CursorKind.CALL_EXPR and expression.spelling.startswith("operator"):
        return _of_operation(list(expression.get_arguments()), unit)
    if kind == CursorKind.CALL_EXPR and _converts_its_scalar(expression, unit):
        return _OTHER_SCALAR
    return None


def _of_cast(cast: Cursor) -> Refusal | None:
    """Shipped operators show that a conversion with no cast written passes."""
    if all(map(_is_constant, operands(cast))):
        return None
    types = {_type_of(cast), _type_of(_as_written(operands(cast)[-1]))}
    if _type_of(cast) == "double":
        return _DOUBLE
    if "unsigned" in types and types & {"float", _HALF}:
        return _UNSIGNED_CAST
    return _BFLOAT16_CAST if _BFLOAT16 in types and len(types) == 2 else None


def _of_operation(sides: list[Cursor], unit: Unit) -> Refusal | None:
    types = {_type_of(_as_written(side)) for side in sides}
    if len(sides) != 2 or not types & {"double", _HALF}:
        return None
    left, right = sides
    sign = unit.text[left.extent.end.offset : right.extent.start.offset].strip()
    if sign in (b"=", b",", b"(", b"[") or all(map(_is_constant, sides)):
        return None
    if "double" in types:
        return _DOUBLE
    return None if "float" in types else _HALF_OPERATION


def _converts_its_scalar(call: Cursor, unit: Unit) -> bool:
    """The vendor's calls deduce their type from the scalar too, unless it is given in angle brackets."""
    function = call.referenced
    if not function or not unit.is_ours(function) or b"<" in unit.text_of(call).partition(b"(")[0]:
        return False
    return any(
        _type_of(argument) != _type_of(_as_written(argument))
        for parameter, argument in zip(function.get_arguments(), call.get_arguments(), strict=False)
        if unit.text_of(parameter).startswith(b"const vt::Scalar<")
    )


def _is_constant(expression: Cursor) -> bool:
    """libclang cannot evaluate a half, which is a class here, but it can the number that one is made of."""
    value = _as_written(expression)
    if value.kind in _CASTS or value.kind == CursorKind.PAREN_EXPR:
        return all(map(_is_constant, operands(value)))
    return constant(value) is not None


def _as_written(expression: Cursor) -> Cursor:
    """Without the conversions that the compiler has put round it."""
    if expression.kind in _CASTS:
        return expression
    inner = [operand for operand in operands(expression) if operand.extent == expression.extent]
    if (
        expression.kind == CursorKind.CALL_EXPR and expression.spelling == "Float16"
    ):  # the constructor of half
        inner = operands(expression)
    return _as_written(inner[0]) if inner else expression


def _type_of(expression: Cursor) -> str:
    spelling: str = expression.type.get_canonical().spelling.removeprefix("const ").removeprefix("volatile ")
    return "unsigned" if spelling.startswith("unsigned") else spelling
