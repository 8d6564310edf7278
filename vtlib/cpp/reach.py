"""All that a kernel can run, through its templates: what that says of its launch, and what the chip refuses of it."""

from clang.cindex import Cursor, CursorKind, StorageClass, TypeKind

from vtlib.emulator import BLOCKS, Source
from vtlib.hardware import Chip
from vtlib.messages import N_, tr

from .numbers import refusal_of
from .unit import Unit, constant, notes

_CUBE_CALLS = {"Mmad", "Fixpipe", "Iterate", "IterateAll"}
_KERNEL_TYPES = {"MIX_AIC_0_1": "MIX_AIV_1_0"}  # as `__mix__` spells them
_USES = (CursorKind.CALL_EXPR, CursorKind.DECL_REF_EXPR)
_NEVER_RUN = (CursorKind.STRUCT_DECL, CursorKind.CLASS_DECL, CursorKind.CXX_UNARY_EXPR)  # the last is sizeof
_STACK_BYTES = 32768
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
        elif kind == CursorKind.VAR_DECL:
            self._check_size(node)
        elif kind.is_expression():
            self._check_numbers(node)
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

    def _check_numbers(self, expression: Cursor) -> None:
        refusal = refusal_of(expression, self._unit)
        if not refusal:
            return
        if not refusal.chips:
            self._refuse(expression, tr(refusal.words))
        elif refusal.chips.on(self._chip) and (source := self._unit.source(expression)):
            self.chip_refusals[source] = tr(refusal.words, chip=self._chip.name)

    def _check_size(self, variable: Cursor) -> None:
        size_bytes = variable.type.get_size()
        if size_bytes > _STACK_BYTES and variable.storage_class != StorageClass.STATIC:
            words = N_(
                "{name} takes {size} B, and the chip's stack has {most}. Keep its arrays in UB, in a TBuf."
            )
            self._refuse(variable, tr(words, name=variable.spelling, size=size_bytes, most=_STACK_BYTES))

    def _refuse(self, node: Cursor, why: str) -> None:
        if source := self._unit.source(node):
            self.refusals.setdefault(source, why)


def library_refusal(name: str) -> str:
    return tr(
        "{name} is in the host's library, which a kernel cannot call. "
        "Write it out, use a vector call, or compute it in the tiling function.",
        name=name,
    )
