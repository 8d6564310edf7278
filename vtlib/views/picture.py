"""`show`, and the picture that it returns."""

from base64 import b64encode
from dataclasses import dataclass
from functools import singledispatch
from html import escape
from typing import Any

from IPython.display import publish_display_data

from vtlib.views.canvas import WIDTH_PX, Canvas


@dataclass(frozen=True)
class Picture:
    """A PNG, what it shows in words, and the stable text that stands for it outside a notebook."""

    png: bytes
    alt: str
    text: str

    def __repr__(self) -> str:
        return self.text

    def _repr_mimebundle_(self, **_: object) -> tuple[dict[str, Any], dict[str, Any]]:
        data = {"image/png": b64encode(self.png).decode(), "text/plain": self.text}
        return data, {"image/png": {"width": WIDTH_PX, "alt": self.alt}}

    def _ipython_display_(self) -> None:
        publish(*self._repr_mimebundle_())
        # JupyterLab gives an image no alt text, so a screen reader needs a caption.
        publish({"text/html": caption(self.alt), "text/plain": self.alt})


def publish(data: dict[str, Any], metadata: dict[str, Any] | None = None) -> None:
    publish_display_data(data, metadata)  # type: ignore[no-untyped-call]


def caption(text: str, warning: str = "") -> str:
    look = f"white-space: pre-wrap; line-height: 1.4; max-width: {WIDTH_PX}px"
    alert = (
        f'<b role="alert" style="color: var(--jp-error-color1)">{escape(warning)}</b>\n' if warning else ""
    )
    return f'<div role="status" style="{look}">{alert}{escape(text)}</div>'


@singledispatch
def draw(thing: object, canvas: Canvas, **options: Any) -> str:
    """Start `canvas`, draw `thing` on it and say in words what it shows. Figure modules register here."""
    known = ", ".join(sorted(kind.__name__ for kind in draw.registry if kind is not object))
    raise TypeError(f"show cannot draw a value of type {type(thing).__name__}; it draws {known}")


def show(thing: object, **options: Any) -> Picture:
    """The picture of a plan, a layout, a run, a search or a tiling.

    A notebook displays it when it ends a cell; elsewhere in a cell, pass it to `display`.
    """
    canvas = Canvas()
    alt = draw(thing, canvas, **options)
    return Picture(canvas.png(small=True), alt, repr(thing))
