"""The usual mistakes with a Matmul."""

from typing import NoReturn

from vtlib.emulator import complain, fault, this_core
from vtlib.hardware import CUBE_DTYPES, FRACTAL_ROWS, SYSTEM_WORKSPACE_BYTES, DType, as_dtype
from vtlib.messages import Message, Name

from ...cube_loads import NARROW_BIASES
from ...enums import TPosition
from ...vocabulary import GlobalAddress, not_emulated, require_offered
from .params import MatmulType, TCubeTiling
from .product import Operand, Product

IN_UB = (TPosition.VECIN, TPosition.VECOUT, TPosition.VECCALC)


def misuse(what: Message) -> NoReturn:
    fault("matmul-misuse", "{call} ({here}) {what}", what=what)


def dtypes_of(**types: MatmulType) -> dict[str, DType]:
    """Those of "a", "b", "c" and "bias", if such a Matmul is emulated."""
    for name, kind in types.items():
        if kind.position is not TPosition.GM and (name in "ab" or kind.position not in IN_UB):
            shown = name if name == "bias" else name.upper()
            not_emulated(Message("a Matmul with {name} at {position}", name=shown, position=kind.position))
    dtypes = {name: as_dtype(kind.dtype) for name, kind in types.items()}
    a, b, c, _ = dtypes.values()
    require_offered(a, CUBE_DTYPES)
    results = {DType.INT32} if a is DType.INT8 else {DType.FLOAT32, DType.FLOAT16, DType.BFLOAT16}
    if b is not a or c not in results:
        not_emulated(Message("a Matmul of {a} and {b} into {c}", a=a, b=b, c=c))
    return dtypes


def check_bias(bias: DType, of_a: DType) -> None:
    offered = [DType.INT32] if of_a is DType.INT8 else [DType.FLOAT32, *NARROW_BIASES.on(this_core().chip)]
    require_offered(bias, offered)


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


def check_product(product: Product, tails: set[str]) -> None:
    """`tails` are the sides of the share that the kernel has set."""
    tiling = product.tiling
    has_k_down = product.a.has_k_down or product.b.has_k_down
    k_unit = max(product.a.tensor.dtype.block_length, FRACTAL_ROWS * has_k_down)
    for name, unit in ("base_m", FRACTAL_ROWS), ("base_n", FRACTAL_ROWS), ("base_k", k_unit):
        value = getattr(tiling, name)
        if value < 1 or value % unit:
            fault(
                "matmul-misuse",
                "the tiling's {name} is {value} at {call} ({here}), and must be a positive multiple of {unit}. "
                "Where {api[get_tiling]} finds no tiling, it gives -1 and leaves zeros.",
                name=Name(name),
                value=value,
                unit=unit,
            )
    share = (*product.share, tiling.single_core_k)
    if min(share) < 1:
        misuse(Message("is given a share of {share}. A core with no share must not call it.", share=share))
    _check_share(tiling, product.a, "single_core_m" in tails)
    _check_share(tiling, product.b, "single_core_n" in tails)


def _check_share(tiling: TCubeTiling, operand: Operand, has_tail: bool) -> None:
    tensor = operand.tensor
    array = tensor.buffer.declaration
    share = operand.share_lines
    whole = operand.whole_lines
    ends_outside = operand.part(share - 1, tiling.single_core_k - 1).start >= array.stop
    if this_core().trace.block_idx >= tiling.used_core_num > 0 and ends_outside:
        _at_odds(tiling, Message("This core has no share, and multiplies what lies past the matrices."))
    row, column = divmod((tensor.start - array.start) // tensor.dtype.size_bytes, operand.pitch)
    first = (column if operand.has_k_down else row) % max(whole, 1)
    if not has_tail and not first % share and 0 < whole - first < share:
        complain(
            "matmul-misuse",
            "{call} ({here}) takes a whole share of {share} from {name}, and only {left} of its {whole} are left "
            "for this core. Give {api[set_tail]} the last share's real size first.",
            name=tensor.name,
            share=share,
            left=whole - first,
            whole=whole,
        )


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
