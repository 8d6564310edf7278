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

from vtlib.emulator import Run
from vtlib.messages import tr
from vtlib.tracebacks import shell

from .canvas import WIDTH_PX, Canvas
from .timeline.scene import Scene
from .timeline.widget import LiveTimeline

Bundle = dict[str, Any]  # by MIME type
publish: Any = publish_display_data


@dataclass(frozen=True)
class Picture:
    """A PNG, what it shows in words, and the stable text that stands for it outside a notebook."""

    png: bytes
    alt: str
    text: str
    scene: Scene | None = field(default=None, compare=False)  # in a live notebook, it takes the PNG's place
    _drawn_in_cells: set[int] = field(default_factory=set, compare=False)

    def __repr__(self) -> str:
        return self.text

    def _repr_mimebundle_(self, **_: object) -> tuple[Bundle, Bundle]:
        # A notebook stores many, and 64 colours take a third of the bytes.
        file = io.BytesIO()
        Image.open(io.BytesIO(self.png)).convert("RGB").quantize(64).save(file, "png", optimize=True)
        data = {"image/png": b64encode(file.getvalue()).decode(), "text/plain": self.text}
        return data, {"image/png": {"width": WIDTH_PX, "alt": self.alt}}

    def _ipython_display_(self) -> None:
        """Once in each cell: `show` has drawn it already, if it then ends the cell or is passed to `display`."""
        cell = shell().execution_count
        if cell in self._drawn_in_cells:
            return
        self._drawn_in_cells.add(cell)
        data, metadata = self._repr_mimebundle_()
        if self.scene:
            live, _ = LiveTimeline(self.scene)._repr_mimebundle_() or ({}, {})
            publish(live | data, metadata)
            wake = tr(
                "(Choose Run > Run All Cells, and you can point at the bars, zoom in, and watch the buffers.)"
            )
            publish_for_storing(f"{self.alt}\n{wake}")
        else:
            publish(data, metadata)
            publish(_captioned(self.alt))  # JupyterLab gives an image no alt text, for a screen reader


class Runs(dict[str, Run]):
    """Several runs by name, to be drawn on one axis."""

    def __repr__(self) -> str:
        return "\n\n".join(map(repr, self.values()))


def publish_for_storing(text: str) -> None:
    """An empty widget while a kernel runs, and the stored picture's caption until then."""
    publish(widgets.Box()._repr_mimebundle_() | _captioned(text))


def caption(text: str) -> str:
    look = f"white-space: pre-wrap; line-height: 1.4; max-width: {WIDTH_PX}px"
    return f'<div role="status" style="{look}">{escape(text)}</div>'


def _captioned(text: str) -> Bundle:
    """JupyterLab breaks the lines of plain text anywhere, even inside a number."""
    return {"text/html": caption(text), "text/plain": text}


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
    picture = Picture(canvas.png(), alt, repr(thing), canvas.scene)
    if shell():
        picture._ipython_display_()
    return picture


def _as_runs(things: object) -> Runs | None:
    if isinstance(things, Mapping) and all(isinstance(run, Run) for run in things.values()):
        return Runs({str(name): run for name, run in things.items()})
    if isinstance(things, list | tuple) and all(isinstance(run, Run) for run in things):
        alike = len({run.name for run in things}) < len(things)
        return Runs({f"{run.name} ({n})" if alike else run.name: run for n, run in enumerate(things, 1)})
    return None
