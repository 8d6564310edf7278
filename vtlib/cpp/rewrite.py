"""Turns a preprocessed source into the text that is compiled, with every line where it was."""

from collections.abc import Container, Iterator

from clang.cindex import Cursor, CursorKind

from .marks import Insertion, Statement, marks
from .unit import Function, Unit, body, braces_around

_PROLOGUE = """
static constexpr const char* vt_id = __PRETTY_FUNCTION__;
struct vt_kernel {{
    static const char* id() {{ return vt_id; }}
    static auto function() {{ return static_cast<void (*)({types})>({function}); }}
}};
if (vt::launched<vt_kernel>({arguments})) return;
""".replace("\n", " ")
_LAUNCHER = """
extern "C" void vt_launch_{0.name}(const vt::Argument* all, size_t count) {{
    vt::call_kernel(&{0.qualified}, all, count);
}}
""".replace("\n", " ")


def rewritten(unit: Unit, statements: list[Statement], launched: Container[str], only_device: bool) -> bytes:
    """`launched` are the kernels that a host reaches through `aclrtlaunch_NAME`.

    With `only_device`, host code that follows the last of the device's is left out: it may need PyTorch.
    """
    insertions = [Insertion(unit.first_offset, _template_names(unit))]
    insertions += [each for kernel in unit.kernels for each in _prologue(kernel)]
    insertions += marks(unit, statements)
    for end, configuration in unit.launches.items():
        configure = f"vt::configure({' '.join(configuration.decode().split())}) ? void() : "
        if (call := launch_at(unit, end)).kind.is_expression():  # else libclang could not read that function
            insertions.append(Insertion(call.extent.start.offset, configure))
    insertions += [
        Insertion(kernel.node.extent.end.offset, _LAUNCHER.format(kernel))
        for kernel in unit.kernels
        if kernel.name in launched
    ]
    end = len(unit.text)
    if only_device:
        last = unit.last_for_device
        end = last.extent.end.offset
        insertions.append(Insertion(end, ";" + "}" * braces_around(last)))
    pieces = []
    done = 0
    for offset, text in sorted(insertions, key=lambda insertion: insertion.offset):
        if offset <= end:
            pieces += [unit.text[done:offset], text.encode()]
            done = offset
    return b"".join([*pieces, unit.text[done:end]])


def launch_at(unit: Unit, end: int) -> Cursor:
    """The call whose `<<<>>>` ends there: the innermost node that holds its bracket."""
    bracket = unit.text.index(b"(", end)
    node = unit.tree.cursor
    while inner := [
        part for part in node.get_children() if part.extent.start.offset <= bracket < part.extent.end.offset
    ]:
        node = inner[0]
    return node


def _template_names(unit: Unit) -> str:
    """g++ finds a bare `ReduceSum<float>(...)` by its arguments only if it knows some template of that name."""
    if any(
        unit.text_of(node) == b"using namespace AscendC" and not braces_around(node) for node in unit.declared
    ):
        return ""
    own = {node.spelling for node in unit.declared}
    code = b"".join(unit.text_of(node) for node in unit.declared)
    names = [
        name for name, kind in unit.ours.items() if kind == CursorKind.FUNCTION_TEMPLATE and name not in own
    ]
    return "".join(
        f"template <class> void {name}(struct vt_nothing*); " for name in names if f"{name}<".encode() in code
    )


def _prologue(kernel: Function) -> Iterator[Insertion]:
    for name, parameter in kernel.parameters.items():
        if not parameter.spelling:
            yield Insertion(parameter.location.offset, f" {name}")
    function = kernel.qualified
    if kernel.node.kind == CursorKind.FUNCTION_TEMPLATE:
        function += f"<{', '.join(parameter.spelling for parameter in kernel.template_parameters)}>"
    prologue = _PROLOGUE.format(
        types=", ".join(f"decltype({name})" for name in kernel.parameters),
        function=function,
        arguments=", ".join([f'"{kernel.name}"', *kernel.parameters]),
    )
    yield Insertion(body(kernel.node).extent.start.offset + 1, prologue)  # type: ignore[union-attr]
