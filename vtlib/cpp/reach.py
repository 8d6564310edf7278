"""All that a kernel can run, through its templates: what that says of its launch, and what the chip refuses of it."""

from clang.cindex import Cursor, CursorKind, TypeKind

from vtlib.emulator import BLOCKS, Source
from vtlib.hardware import Chip
from vtlib.messages import tr

from .unit import VARIABLES, Unit, constant, notes, operands

_CUBE_CALLS = {"Mmad", "Fixpipe", "Iterate", "IterateAll"}
_KERNEL_TYPES = {"MIX_AIC_0_1": "MIX_AIV_1_0"}  # as `__mix__` spells them
_USES = (CursorKind.CALL_EXPR, CursorKind.DECL_REF_EXPR)
_NEVER_RUN = (CursorKind.STRUCT_DECL, CursorKind.CLASS_DECL, CursorKind.CXX_UNARY_EXPR)  # the last is sizeof
_CASTS = (CursorKind.CSTYLE_CAST_EXPR, CursorKind.CXX_STATIC_CAST_EXPR, CursorKind.CXX_FUNCTIONAL_CAST_EXPR)
_VALUES = (*_USES, *_CASTS, CursorKind.MEMBER_REF_EXPR, CursorKind.ARRAY_SUBSCRIPT_EXPR)
_ON_THE_CHIP_TOO = ("__builtin", "operator()", "abs", "sqrt", "move", "forward")


class Reach:
    """It leaves out the branches that constants decide against."""

    def __init__(self, unit: Unit, kernel: Cursor, chip: Chip) -> None:
        self._unit = unit
        self._chip = chip
        self.calls: set[str] = set()  # of our headers
        self.keys: set[int] = set()  # that TILING_KEY_IS tests
        self.refusals: dict[Source, str] = {}
        self.chip_refusals: dict[Source, str] = {}  # that another chip would take
        declared = [_KERNEL_TYPES.get(note, note) for note in notes(kernel) if note.isupper()]
        self.kernel_types = {-1: declared[-1]} if declared else {}  # by tiling key, and -1 for any other
        self._is_open: dict[int, bool] = {}  # for each function that was met
        self._enter(kernel)

    @property
    def uses_cube(self) -> bool:
        return bool(self.calls & _CUBE_CALLS)

    def _enter(self, function: Cursor) -> None:
        self._is_open[function.hash] = True
        for part in function.get_children():
            self._visit(part)
        self._is_open[function.hash] = False

    def _visit(self, node: Cursor) -> None:
        kind = node.kind
        parts = list(node.get_children())
        if kind == CursorKind.IF_STMT and parts[0].kind.is_expression():
            if (condition := constant(parts[0])) is not None:
                parts = parts[1:2] if condition else parts[2:]
        elif kind in _NEVER_RUN:
            return
        elif kind.is_expression():
            self._check_types(node)
            if kind in _USES and (used := node.referenced) and used.type.kind == TypeKind.FUNCTIONPROTO:
                self._follow(node, used)
        for part in parts:
            self._visit(part)

    def _follow(self, use: Cursor, function: Cursor) -> None:
        name = function.spelling
        definition = function.get_definition()
        if self._unit.is_ours(function):
            self.calls.add(name)
            self._read_our_call(use, function)
        elif function.is_virtual_method():
            self._refuse(
                use,
                tr("{name} is virtual, and the chip has no virtual functions. Use a template.", name=name),
            )
        elif "aicore" in notes(function) or "kernel" in notes(function) or function.is_default_method():
            if definition and definition.hash not in self._is_open:
                self._enter(definition)
            elif definition and self._is_open[definition.hash] and use.kind == CursorKind.CALL_EXPR:
                self._refuse(
                    use, tr("{name} calls itself, and the chip has no recursion. Use a loop.", name=name)
                )
        elif (
            use.kind == CursorKind.CALL_EXPR
            and not name.startswith(_ON_THE_CHIP_TOO)
            and constant(use) is None
        ):
            if self._unit.source(function):
                why = tr(
                    "{name} is a host function, which a kernel cannot call. Mark it __aicore__.", name=name
                )
            else:
                why = library_refusal(name)
            self._refuse(use, why)

    def _read_our_call(self, use: Cursor, function: Cursor) -> None:
        if use.kind != CursorKind.CALL_EXPR:
            return
        arguments = list(use.get_arguments())
        if function.spelling == "vt_key_is" and (key := constant(arguments[0])) is not None:
            self.keys.add(key % 2**64)
        elif function.spelling == "vt_task_type":
            name = self._unit.text_of(arguments[0]).decode().strip('"').rpartition("KERNEL_TYPE_")[2]
            if name in BLOCKS:  # the others are for older chips
                self.kernel_types[constant(arguments[1]) or 0] = name
        elif b"<" not in self._unit.text_of(use).partition(b"(")[0]:
            for argument, parameter in zip(arguments, function.get_arguments(), strict=False):
                if parameter.type.spelling.startswith("const vt::Scalar") and _is_converted(argument):
                    why = tr(
                        "the {chip}'s compiler takes this call's number only in its tensor's own type. "
                        "Cast it, as in static_cast<half>(2).",
                        chip=self._chip.name,
                    )
                    self._refuse(use, why, only_2201=True)

    def _check_types(self, node: Cursor) -> None:
        """Shipped operators show that a literal such as 0.5, and a conversion with no cast written, both pass."""
        kind = _number_kind(node)
        cast = operands(node)[-1:] if node.kind in _CASTS else []
        value = _written(cast[0]) if cast else node
        kinds = {kind, _number_kind(value)} if cast else {kind}
        is_double = kind == "double" and node.kind in _VALUES
        if not (is_double or len(kinds) == 2) or constant(value) is not None:
            return
        if is_double:
            self._refuse(node, tr("the chip's compiler refuses double in a kernel. Use float."))
        elif "unsigned" in kinds and kinds & {"float", "vt::Float16<5>"}:
            why = tr(
                "the chip's compiler refuses a cast between a float and an unsigned variable. "
                "Go through int32_t, as in static_cast<float>(static_cast<int32_t>(n))."
            )
            self._refuse(node, why)
        elif "vt::Float16<8>" in kinds:
            why = tr(
                "the {chip}'s compiler has no cast to or from a bfloat16_t scalar. Use ToFloat or ToBfloat16.",
                chip=self._chip.name,
            )
            self._refuse(node, why, only_2201=True)

    def _refuse(self, node: Cursor, why: str, only_2201: bool = False) -> None:
        if (source := self._unit.source(node)) and (self._chip.arch == 2201 or not only_2201):
            (self.chip_refusals if only_2201 else self.refusals).setdefault(source, why)


def library_refusal(name: str) -> str:
    return tr(
        "{name} is in the host's library, which a kernel cannot call. "
        "Write it out, use a vector call, or compute it in the tiling function.",
        name=name,
    )


def _written(node: Cursor) -> Cursor:
    """Without the conversions that the compiler has put round it."""
    inner = [operand for operand in operands(node) if operand.extent == node.extent]
    if node.kind == CursorKind.CALL_EXPR and node.spelling == "Float16":  # the constructor of half
        inner = operands(node)
    return _written(inner[0]) if inner and node.kind not in _CASTS else node


def _is_converted(argument: Cursor) -> bool:
    """Only a constant or a variable is judged: arithmetic on halves may have another type here."""
    value = _written(argument)
    is_plain = value.kind in VARIABLES or constant(value) is not None
    return is_plain and _number_kind(value) != _number_kind(argument)


def _number_kind(node: Cursor) -> str:
    spelling: str = node.type.get_canonical().spelling.removeprefix("const ").removeprefix("volatile ")
    return "unsigned" if spelling.startswith("unsigned") else spelling
