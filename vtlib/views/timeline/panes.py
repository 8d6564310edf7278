"""The HTML around the live timeline's plot: its toolbar, the source, a bar's story and the map of memory."""

import linecache
from collections.abc import Iterator
from functools import partial

from vtlib.emulator import Access, Instruction, Region
from vtlib.messages import tr
from vtlib.tracebacks import file_name

from .. import style
from ..markup import tag
from .buffers import Slot
from .memory import Strip, state_of
from .plot import line_ids
from .scene import MOST_CORES, Core, Scene

_LINES_BEFORE = 30
_LINES_AFTER = 6
_MOST_LISTED_CORES = 512
_LEVEL_PX = 30

div = partial(tag, "div")


def page() -> str:
    """The empty panes."""
    plot = div(class_="vt-plot", tabindex=0, role="application", aria_label=f"{tr('The timeline')}. {hint()}")
    listing = div(class_="vt-source", tabindex=0, role="listbox", aria_label=tr("The kernel's source"))
    silence = tr("No answer from Python. If it is not busy, choose Run > Run All Cells.")
    return div(
        div(class_="vt-toolbar"),
        div(silence, class_="vt-silence", role="alert", hidden=""),
        div(plot, div(class_="vt-details", aria_live="polite"), listing, class_="vt-body"),
        div(class_="vt-memory"),
        class_="vt-timeline",
    )


def hint() -> str:
    return tr(
        "Point at a bar for its story, and along the time to watch the buffers. Click a line to light its "
        "bars. Dark bars are even tiles, and an arrow points to what must wait. "
        "A line's percentage is its share of the time.\n"
        "Drag to pan. Click, then use the wheel or + and - to zoom, the arrow keys to go from bar to bar, "
        "Shift and an arrow to pan, and 0 for the whole run."
    )


def toolbar(scene: Scene, chosen: int) -> Iterator[str]:
    """A button with `data-key` does what that key does."""
    yield div(" / ".join(scene.runs), class_="vt-title")
    yield _menu_of_cores(scene)
    for key, sign, words in ("+", "+", tr("Zoom in")), ("-", "−", tr("Zoom out")):
        yield tag("button", sign, title=words, aria_label=words, data_key=key)
    yield tag("button", tr("Whole run"), data_key=0)
    for number, finding in scene.findings.items():
        yield tag(
            "button",
            tag("b", number, style=f"background: {style.FINDINGS[finding.severity]}"),
            finding.kind,
            aria_pressed="true" if number == chosen else "false",
            data_finding=number,
            data_lines=line_ids(finding.sources),
        )


def _menu_of_cores(scene: Scene) -> str:
    """Its first choice is what is shown now."""
    traces = max((run.traces for run in scene.runs.values()), key=len)

    def label(cores: tuple[int, ...]) -> str:
        first = cores[0]
        last = cores[-1]
        if first == last:
            return traces[first].label
        if traces[0].is_mixed:  # each kind of core counts from 0
            return tr("{n} cores: {ends}", n=len(cores), ends=f"{traces[first].label} … {traces[last].label}")
        if cores == tuple(range(first, last + 1)):
            return tr("cores {first} to {last}", first=first, last=last)
        return tr("cores {numbers}", numbers=", ".join(map(str, cores)))

    listed = tuple(range(len(traces)))[:_MOST_LISTED_CORES]
    now = tuple(dict.fromkeys(core.trace.index for core in scene.cores))
    ones_and_fours = (listed[first : first + size] for size in (1, 4) for first in listed[::size])
    groups = dict.fromkeys([now, listed[:MOST_CORES], *ones_and_fours])
    options = (tag("option", label(cores), value=list(cores)) for cores in groups)
    words = tr("Cores to show")
    return tag("select", *options, title=words, aria_label=words, disabled=None if len(groups) > 1 else "")


def source(scene: Scene) -> Iterator[str]:
    """The stretch of each file that the scene's cores ran."""
    sources = {call.source for core in scene.cores for call in core.trace.program}
    sources.update(*(finding.sources for finding in scene.findings.values()))
    used = {link.place for each in sources for link in each.chain()}
    files = sorted(dict(used))
    # The first run's, where several ran a line.
    shares = {
        (cost.file, cost.line): cost.share for run in reversed([*scene.runs.values()]) for cost in run.by_line
    }
    for file in files:
        numbers = [number for name, number in used if name == file]
        texts = linecache.getlines(file)
        if len(files) > 1 or not texts:
            yield div(file_name(file) if texts else tr("The source is not at hand."), class_="vt-heading")
        for number, text in enumerate(texts, 1):
            if min(numbers) - _LINES_BEFORE <= number <= max(numbers) + _LINES_AFTER:
                place = file, number
                indent = len(text.expandtabs(4)) - len(text.expandtabs(4).lstrip())
                percent = f"{shares[place]:.0%}" if shares.get(place, 0) > 0.005 else None
                yield div(
                    tag("i", number),
                    tag("code", text.strip(), style=f"padding-left: {indent / 3}ch"),  # the pane is narrow
                    class_="vt-line vt-used" if place in used else "vt-line",
                    role="option",
                    title=percent and f"{percent} · {tr('critical path')}",
                    data_share=percent,
                    data_line=number,
                    data_id=hash(place),
                )


def story(core: Core, call: Instruction) -> Iterator[str]:
    """Its line, its time, its tensors and what it waited for."""
    _, start_ns, end_ns, tile = core.bars.of(call)
    yield tag("code", linecache.getline(*call.source.place).strip() or call.label)
    when = tr(
        "tile {tile}, {start:.3f} to {end:.3f} µs ({ns:,.0f} ns, modelled)",
        tile=tile,
        start=start_ns / 1000,
        end=end_ns / 1000,
        ns=end_ns - start_ns,
    )
    yield f"{call.pipe} · {call.label} · {when}"
    if call.reads:
        yield tr("Reads {tensors}", tensors="; ".join(dict.fromkeys(map(_operand, call.reads))))
    if call.writes:
        yield tr("Writes {tensors}", tensors="; ".join(map(_operand, call.writes)))
    causes = ", ".join(_cause(core, cause) for cause in core.awaited(call)[:3])
    waits = ", ".join(f"{wait.label} ({wait.source})" for wait in core.bars.waits(call)[-3:])
    idle_ns = core.bars.idle_ns(call)
    if not causes:
        yield tr("It waited for no other pipe.")
    elif not idle_ns:
        yield tr("It had to follow {causes}, which was done in time.", causes=causes)
    else:
        yield tr(
            "Waited {ns:,.0f} ns for {causes}, at {calls}" if waits else "Waited {ns:,.0f} ns for {causes}",
            ns=idle_ns,
            causes=causes,
            calls=waits,
        )


def _operand(access: Access) -> str:
    size = f"{access.size_bytes:,} B"
    place = f"{access.name}: {Region.of(access)}"
    if access.size_bytes < access.stop - access.start:
        return tr("{place}, with gaps ({size})", place=place, size=size)
    return f"{place} ({size})"


def _cause(core: Core, cause: Instruction) -> str:
    if cause.core != core.trace.index:
        return f"{cause.label} ({core.run.traces[cause.core].label})"
    return tr("{call} (tile {tile})", call=cause.label, tile=core.bars.of(cause).tile)


def memory(core: Core, strip: Strip, at_us: float) -> str:
    def across(span: Slot | Region) -> str:
        return "left: {:%}; width: {:%}".format(*strip.place(span))

    boxes = []
    for slot, level in strip.levels.items():
        state, fill = state_of(core, slot, at_us * 1000)
        box = div(
            div(tag("b", slot.name), f" {slot.start}"),
            div(state),
            class_="vt-buffer",
            title=f"{slot.name} {slot.start}-{slot.stop - 1}\n{state}",
            style=f"{across(slot)}; top: {level * _LEVEL_PX}px; background: {fill}; color: {style.ink_on(fill)}",
        )
        boxes.append(box)
    boxes += [div(div(region), class_="vt-bytes", style=across(region)) for region in strip.regions]
    return div(
        tag("b", strip.memory), div(*boxes, style=f"height: {strip.depth * _LEVEL_PX}px"), class_="vt-strip"
    )
