"""Explorers of what the host does: the struct that it sends, and its steps around a launch."""

from vtcourse.explorer import Explorer, Presets, choice, slider
from vtlib.messages import N_, tr
from vtlib.tiling.vector import SAMPLE_LENGTHS, tile_vector
from vtlib.views import style
from vtlib.views.canvas import MARGIN_PX, Canvas

_ROW_PX = 34
_STEPS = {
    N_("start"): N_("The host program starts the ACL runtime."),
    N_("pick a device"): N_("It picks the device that it will use."),
    N_("make a stream"): N_("It makes a stream: a queue of work that the device takes in order."),
    N_("allocate"): N_("It allocates x, y and z on both sides. Nothing is in them yet."),
    N_("copy in"): N_("It fills x and y from the input files, and copies them to GM."),
    N_("launch"): N_(
        "It puts the kernel and its tiling on the stream. The call returns at once: z is not ready."
    ),
    N_("wait"): N_("It waits for the stream to empty. Now z is in GM."),
    N_("copy out"): N_("It copies z back, and writes output.bin."),
}
_MODES = {"npu": N_("an NPU"), "cpu": N_("the CPU, standing in for an NPU"), "sim": N_("a simulated NPU")}
_TOOLKITS = {
    "dav-2201": (N_("Atlas A2 and A3"), "9.0.0"),
    "dav-3510": (N_("Ascend 950PR and 950DT"), "9.1.0"),
}


def struct_bytes() -> Explorer:
    """A plan beside its C++ struct, and that struct's bytes."""

    def view(canvas: Canvas, length: int, cores: int, tile: int) -> str:
        plan = tile_vector(length, cores, tile)
        packed = plan.pack()
        canvas.start(112 + 7 * _ROW_PX)
        for x, title in (
            (MARGIN_PX, tr("The struct")),
            (330, tr("The plan's value")),
            (520, tr("In memory, lowest byte first")),
        ):
            canvas.text(x, 22, title, size=13, bold=True)
        canvas.text(MARGIN_PX, 54, f"struct {plan.struct} {{")
        canvas.text(520, 54, tr("offset"), size=11, colour=style.MUTED)
        corners = []
        for row, (name, value) in enumerate(plan.fields.items()):
            y = 86 + row * _ROW_PX
            canvas.text(MARGIN_PX + 24, y, f"uint32_t {name};")
            canvas.text(390, y, str(value), align="right", bold=True)
            canvas.text(402, y, f"= 0x{value:X}", colour=style.MUTED)
            canvas.text(550, y, str(4 * row), align="right", colour=style.MUTED)
            for place, byte in enumerate(packed[4 * row : 4 * row + 4]):
                x = 570 + 52 * place
                corners.append((x, y - 14, style.BLUE if byte else style.FAINT))
                canvas.text(x + 24, y, f"{byte:02X}", align="center", colour=style.ink_on(corners[-1][2]))
        xs, ys, colours = zip(*corners, strict=True)
        canvas.sheet.bars(xs, ys, 48, 28, colours)
        canvas.text(MARGIN_PX, 86 + len(plan.fields) * _ROW_PX - 4, "};")
        canvas.legend(
            canvas.height_px - 16,
            {tr("a byte, in hex"): style.BLUE, tr("a zero byte"): style.FAINT},
            left=570,
        )
        values = ", ".join(map(str, plan.fields.values()))
        given = {"number": plan.scenario, "struct": f"{plan.struct} {{{values}}}", "hex": packed.hex(" ", 4)}
        return tr("Scenario {number}: {struct} is {n} bytes: {hex}", n=len(packed), **given)

    controls = {
        "length": slider(tr("length"), SAMPLE_LENGTHS[3], 16, 320_000, 16, up_to=2**32 - 1),
        "cores": slider(tr("cores"), 8, 1, 48, up_to=65_535),
        "tile": slider(tr("main tile"), 3200, 16, 16_384, 16, up_to=2**20),
    }
    presets = {
        tr("Scenario {number}", number=number): {"length": length}
        for number, length in enumerate(SAMPLE_LENGTHS)
    }
    return Explorer(view, controls, presets)


def host_steps() -> Explorer:
    """The host's steps around a launch, in each build mode and for each architecture."""

    def view(canvas: Canvas, step: int, mode: str, arch: str) -> str:
        canvas.start(330)
        _draw_steps(canvas, step)
        products, toolkit = _TOOLKITS[arch]
        _draw_memory(canvas, MARGIN_PX, tr("Host memory"), step, ready={"x": 5, "y": 5, "z": 8})
        if step >= 2:
            _draw_memory(
                canvas,
                524,
                tr("GM of {device}", device=tr(_MODES[mode])),
                step,
                ready={"x": 5, "y": 5, "z": 7},
            )
        if step >= 3:
            canvas.sheet.bars(336, 96, 168, 34, style.GREEN if step == 6 else style.FAINT)
            words = tr("stream: kernel + tiling") if step == 6 else tr("stream: empty")
            canvas.text(420, 113, words, align="center", colour=style.PAPER if step == 6 else style.INK)
        for name, y in {5: {"x": 150, "y": 186}, 8: {"z": 222}}.get(step, {}).items():
            left, right = (322, y), (518, y)
            canvas.sheet.arrows([(right, left) if name == "z" else (left, right)])
        canvas.legend(
            270,
            {tr("allocated, holds anything"): style.FAINT, tr("holds its data"): style.BLUE},
            left=MARGIN_PX,
        )
        options = f"-DCMAKE_ASC_RUN_MODE={mode} -DCMAKE_ASC_ARCHITECTURES={arch}"
        canvas.text(MARGIN_PX, 304, f"cmake .. {options}", colour=style.MUTED)
        return tr(
            "Step {step}. {what}\nThis build runs on {device}. {arch} means {products}, and needs CANN "
            "{toolkit} or later.",
            step=step,
            what=tr(list(_STEPS.values())[step - 1]),
            device=tr(_MODES[mode]),
            arch=arch,
            products=tr(products),
            toolkit=toolkit,
        )

    controls = {
        "step": slider(tr("step"), 5, 1, len(_STEPS)),
        "mode": choice(tr("build mode"), "npu", list(_MODES)),
        "arch": choice(tr("architecture"), "dav-2201", list(_TOOLKITS)),
    }
    presets: Presets = {
        tr("From the start"): {"step": 1},
        tr("Just launched"): {"step": 6},
        tr("Debug on the CPU"): {"mode": "cpu"},
        tr("Simulate a 950"): {"mode": "sim", "arch": "dav-3510"},
    }
    return Explorer(view, controls, presets)


def _draw_steps(canvas: Canvas, step: int) -> None:
    numbers = range(1, len(_STEPS) + 1)
    fills = [style.INK if n == step else style.tint(style.GREY) if n < step else style.FAINT for n in numbers]
    lefts = [MARGIN_PX + 101.5 * (n - 1) for n in numbers]
    canvas.sheet.bars(lefts, 16, 97, 52, fills)
    for number, name, left, fill in zip(numbers, _STEPS, lefts, fills, strict=True):
        canvas.text(left + 48, 32, str(number), align="center", bold=True, colour=style.ink_on(fill))
        canvas.text(left + 48, 52, tr(name), align="center", size=11, colour=style.ink_on(fill))


def _draw_memory(canvas: Canvas, left: float, title: str, step: int, ready: dict[str, int]) -> None:
    """`ready` is the step at which each array gets its data."""
    canvas.sheet.bars(left, 96, 300, 152, "none", edge=style.RULE)
    canvas.text(left + 12, 113, title, bold=True)
    if step >= 4:
        fills = [style.BLUE if step >= when else style.FAINT for when in ready.values()]
        canvas.sheet.bars(left + 12, [136, 172, 208], 276, 28, fills)
        for row, (name, fill) in enumerate(zip(ready, fills, strict=True)):
            canvas.text(left + 150, 150 + 36 * row, name, align="center", colour=style.ink_on(fill))
