"""`show`, and the picture that it returns."""

import io
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import singledispatch
from html import escape
from typing import Any

import ipywidgets as widgets
from IPython.display import publish_display_data
from PIL import Image

from vtlib.emulator.run import Run
from vtlib.messages import tr
from vtlib.tracebacks import shell
from vtlib.views.canvas import WIDTH_PX, Canvas
from vtlib.views.timeline.scene import Scene
from vtlib.views.timeline.widget import LiveTimeline


@dataclass(frozen=True)
class Picture:
    """A PNG, what it shows in words, and the stable text that stands for it outside a notebook."""

    png: bytes
    alt: str
    text: str
    scene: Scene | None = field(default=None, compare=False)  # in a live notebook, it takes the PNG's place
    _drawn_in_cells: set[int] = field(default_factory=set, compare=False, init=False)

    def __repr__(self) -> str:
        return self.text

    def _repr_mimebundle_(self, **_: object) -> tuple[dict[str, Any], dict[str, Any]]:
        file = io.BytesIO()  # a notebook stores many, and 64 colours take a third of the bytes
        Image.open(io.BytesIO(self.png)).quantize(64, dither=Image.Dither.NONE).save(
            file, "png", optimize=True
        )
        data = {"image/png": b64encode(file.getvalue()).decode(), "text/plain": self.text}
        return data, {"image/png": {"width": WIDTH_PX, "alt": self.alt}}

    def _ipython_display_(self) -> None:
        """Once in each cell: `show` has drawn it already, if it then ends the cell or is passed to `display`."""
        if shell().execution_count in self._drawn_in_cells:
            return
        self._drawn_in_cells.add(shell().execution_count)
        data, metadata = self._repr_mimebundle_()
        if self.scene is None:
            publish(data, metadata)
            # JupyterLab gives an image no alt text, so a screen reader needs a caption.
            publish({"text/html": caption(self.alt), "text/plain": self.alt})
        else:
            live, _ = LiveTimeline(self.scene)._repr_mimebundle_() or ({}, {})
            publish(live | data, metadata)
            wake = tr("(Run this cell, and you can point at the bars, zoom in, and watch the buffers.)")
            publish_for_storing(f"{self.alt}\n{wake}")


class Runs(dict[str, Run]):
    """Several runs by name, to be drawn on one axis."""

    def __repr__(self) -> str:
        return "\n\n".join(map(repr, self.values()))


def publish(data: dict[str, Any], metadata: dict[str, Any] | None = None) -> None:
    publish_display_data(data, metadata)  # type: ignore[no-untyped-call]


def publish_for_storing(text: str) -> None:
    """An empty widget while a kernel runs, and the stored picture's caption until then."""
    publish(widgets.Box()._repr_mimebundle_() | {"text/plain": text})


def caption(text: str, warning: str = "") -> str:
    look = f"white-space: pre-wrap; line-height: 1.4; max-width: {WIDTH_PX}px"
    alert = (
        f'<b role="alert" style="color: var(--jp-error-color1)">{escape(warning)}</b>\n' if warning else ""
    )
    return f'<div role="status" style="{look}">{alert}{escape(text)}</div>'


@singledispatch
def draw(thing: object, canvas: Canvas, **options: Any) -> str:
    """Start `canvas`, draw `thing` on it and say in words what it shows. Figure modules register here."""
    known = ", ".join(sorted(kind.__name__ for kind in draw.registry if kind not in (object, Runs)))
    kind = type(thing).__name__
    raise TypeError(tr("show cannot draw a value of type {kind}; it draws {known}", kind=kind, known=known))


def show(thing: object, *more_runs: Run, **options: Any) -> Picture:
    """Draw a plan, a layout, a run, a search or a tiling; or several runs, perhaps by name, on one axis."""
    thing = _as_runs((thing, *more_runs) if more_runs else thing) or thing
    if more_runs and not isinstance(thing, Runs):
        raise TypeError(tr("only runs can be shown together; call show once for each other thing"))
    canvas = Canvas()
    alt = draw(thing, canvas, **options)
    whole = canvas.live and canvas.live[1] == canvas.height_px
    picture = Picture(
        canvas.png(small=True), alt, repr(thing), canvas.live[0] if canvas.live and whole else None
    )
    if shell():
        picture._ipython_display_()
    return picture


def _as_runs(things: object) -> Runs | None:
    if isinstance(things, Mapping) and all(isinstance(it, Run) for it in things.values()):
        return Runs({str(name): run for name, run in things.items()})
    if isinstance(things, list | tuple) and all(isinstance(it, Run) for it in things):
        alike = len({run.name for run in things}) < len(things)
        return Runs({f"{run.name} ({n})" if alike else run.name: run for n, run in enumerate(things, 1)})
    return None
