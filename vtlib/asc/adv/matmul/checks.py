"""The usual mistakes with a Matmul."""

from typing import NoReturn

from vtlib.asc.adv.matmul.params import MatmulType, TCubeTiling
from vtlib.asc.adv.matmul.product import Operand, Product
from vtlib.asc.arguments import require_offered
from vtlib.asc.cube import NARROW_BIASES
from vtlib.asc.enums import TPosition
from vtlib.asc.lacking import not_emulated
from vtlib.asc.operands import GlobalAddress
from vtlib.emulator.serving import complain, fault, this_core
from vtlib.hardware import DType, as_dtype
from vtlib.hardware.cube import CUBE_DTYPES, FRACTAL_ROWS
from vtlib.hardware.sizes import SYSTEM_WORKSPACE_BYTES
from vtlib.messages import Message, Name

IN_UB = (TPosition.VECIN, TPosition.VECOUT, TPosition.VECCALC)


def misuse(what: Message) -> NoReturn:
    fault("matmul-misuse", "{call} ({here}) {what}", what=what)


def check_types(a: MatmulType, b: MatmulType, c: MatmulType, bias: MatmulType) -> None:
    for name, kind in {"A": a, "B": b, "C": c, "bias": bias}.items():
        if kind.position is not TPosition.GM and (name in "AB" or kind.position not in IN_UB):
            not_emulated(Message("a Matmul with {name} at {position}", name=name, position=kind.position))
    dtype = as_dtype(a.dtype)
    require_offered(dtype, CUBE_DTYPES)
    results = {DType.INT32} if dtype is DType.INT8 else {DType.FLOAT32, DType.FLOAT16, DType.BFLOAT16}
    if as_dtype(b.dtype) is not dtype or as_dtype(c.dtype) not in results:
        not_emulated(Message("a Matmul of {a} and {b} into {c}", a=a.dtype, b=b.dtype, c=c.dtype))


def check_bias(bias: DType, of_a: DType) -> None:
    offered = [DType.INT32] if of_a is DType.INT8 else [DType.FLOAT32, *NARROW_BIASES.on(this_core().chip)]
    require_offered(bias, offered)


def check_tiling(tiling: TCubeTiling, dtype: DType, has_k_down: bool) -> None:
    k_unit = max(dtype.block_length, FRACTAL_ROWS * has_k_down)
    units = {"base_m": FRACTAL_ROWS, "base_n": FRACTAL_ROWS, "base_k": k_unit}
    for name in (*units, "single_core_m", "single_core_n", "single_core_k"):
        value = getattr(tiling, name)
        if value < 1 or value % units.get(name, 1):
            fault(
                "matmul-misuse",
                "the tiling's {name} is {value} at {call} ({here}), and must be a positive multiple of {unit}. "
                "Where {api[get_tiling]} finds no tiling, it gives -1 and leaves zeros.",
                name=Name(name),
                value=value,
                unit=units.get(name, 1),
            )


def check_served(workspace: object) -> None:
    core = this_core()
    if not core.trace.is_mixed:
        misuse(
            Message(
                "has the vector cores ask the Cube core, and this launch has one kind. Write "
                "{api[@asc.jit(kernel_type=asc.KernelType.MIX_AIC_1_2)]}; or, for the Cube core alone, "
                "{api[matmul_cube_only=True]}."
            )
        )
    given = workspace.array.stop - workspace.start if isinstance(workspace, GlobalAddress) else 0
    if not (
        core.context.settings.has_system_workspace and (workspace is True or given >= SYSTEM_WORKSPACE_BYTES)
    ):
        complain(
            "matmul-misuse",
            "{call} ({here}) has no system workspace, through which the two kinds of core talk. The host must set "
            "{size:,} B aside for it, which is what GetLibApiWorkSpaceSize gives.",
            size=SYSTEM_WORKSPACE_BYTES,
        )


def check_ended(starting: object) -> None:
    """One Matmul has the Cube core at a time."""
    registers = this_core().registers
    if registers.busy_matmul not in (None, starting):
        complain(
            "matmul-misuse",
            "{call} ({here}) starts a Matmul while the one of {source} has the Cube core. Call its {api[end]} first.",
            source=registers.set_at["busy_matmul"],
        )
    registers.busy_matmul = starting
    registers.set_at["busy_matmul"] = this_core().source


def check_launch(tiling: TCubeTiling) -> None:
    core = this_core()
    if tiling.used_core_num > core.context.settings.cores * core.trace.alike_in_block:
        _at_odds(tiling, Message("Part of C is never computed."))


def check_share(product: Product, m: int, n: int, tails: tuple[bool, bool]) -> None:
    """`m` and `n` are those of the whole matrices."""
    tiling = product.tiling
    core = this_core()
    for operand, share, whole, has_tail in (
        (product.a, product.m, m, tails[0]),
        (product.b, product.n, n, tails[1]),
    ):
        if core.trace.block_idx >= tiling.used_core_num > 0 and _ends_outside(operand, product, share):
            _at_odds(tiling, Message("This core has no share, and multiplies what lies past the matrices."))
        first = _first_line(operand) % max(whole, 1)
        if not has_tail and not first % share and 0 < whole - first < share:
            complain(
                "matmul-misuse",
                "{call} ({here}) takes a whole share of {share} from {name}, and only {left} of its {whole} are left "
                "for this core. Give {api[set_tail]} the last share's real size first.",
                name=operand.tensor.name,
                share=share,
                left=whole - first,
                whole=whole,
            )


def _first_line(operand: Operand) -> int:
    tensor = operand.tensor
    row, column = divmod(
        (tensor.start - tensor.buffer.declaration.start) // tensor.dtype.size_bytes, operand.pitch
    )
    return column if operand.has_k_down else row


def _ends_outside(operand: Operand, product: Product, share: int) -> bool:
    return operand.part(share - 1, product.k - 1).start >= operand.tensor.buffer.declaration.stop


def _at_odds(tiling: TCubeTiling, effect: Message) -> None:
    core = this_core()
    complain(
        "matmul-misuse",
        "the tiling is for {used} cores, and the launch has {cores} that call the Matmul, in {blocks} blocks. {effect} "
        "{api[set_dim]} counts the cores that call it, and in a mixed launch a block has two.",
        cause="cores",
        used=tiling.used_core_num,
        cores=core.context.settings.cores * core.trace.alike_in_block,
        blocks=core.context.settings.cores,
        effect=effect,
    )
