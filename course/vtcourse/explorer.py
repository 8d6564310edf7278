"""Controls over a figure."""

import textwrap
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

import ipywidgets as widgets

from vtlib.views import style
from vtlib.views.canvas import WIDTH_PX, Canvas
from vtlib.views.picture import Picture, caption, publish

View: TypeAlias = Callable[..., str]  # (canvas, **settings): draws a frame, and returns its summary


def slider(label: str, value: float, least: float, most: float, step: float = 1) -> Any:
    """A slider over evenly spaced numbers. Its readout can be clicked and typed into."""
    if not least <= value <= most:
        raise ValueError(f"{label} must be from {least} to {most} here, not {value}")
    kind = widgets.IntSlider if isinstance(step, int) else widgets.FloatSlider
    return kind(value=value, min=least, max=most, step=step, **_look(label, handle_color=style.BLUE))


def steps(label: str, value: object, options: Iterable[object] | Mapping[str, object]) -> Any:
    """A slider over a list of values, or over values by name."""
    return widgets.SelectionSlider(value=value, options=options, **_look(label, handle_color=style.BLUE))


def choice(label: str, value: object, options: Iterable[object] | Mapping[str, object]) -> Any:
    return widgets.Dropdown(value=value, options=options, **_look(label))


def dtype_choice() -> Any:
    """One dtype of each size."""
    return choice("dtype", "float16", ("int8", "float16", "float32"))


def chip_choice() -> Any:
    """One chip of each architecture."""
    return choice("chip", "910B1", ("910B1", "950PR"))


def switch(label: str, value: bool) -> Any:
    return widgets.Checkbox(value=value, **_look(label))


def _look(label: str, **more: str) -> dict[str, Any]:
    return {
        "description": label,
        "style": {"description_width": "120px", **more},
        "layout": {"width": "400px"},
    }


class Explorer(widgets.VBox):  # type: ignore[misc]
    """Calls `view(canvas, **settings)` whenever a control moves, and shows its picture and summary.

    A ValueError from `view` means an illegal setting, and is shown as a sentence. A preset is the settings
    that differ from the first ones. An action is another view, too slow for a slider, drawn on request.
    """

    def __init__(
        self,
        view: View,
        controls: Mapping[str, Any],
        presets: Mapping[str, Mapping[str, object]],
        actions: Mapping[str, View] | None = None,
    ) -> None:
        self.view, self.controls, self.actions = view, dict(controls), dict(actions or {})
        self.presets = {name: self.settings | dict(changes) for name, changes in presets.items()}
        self.canvas = Canvas()
        self.summary = ""
        self.refusal: ValueError | None = None
        self._setting_many = False
        self.image = widgets.Image(format="png", layout={"width": "100%", "margin": "6px 0"})
        self._caption = widgets.HTML()
        buttons = [self._button(name) for name in (*self.presets, *self.actions)]
        rows = [widgets.Box(row, layout={"flex_flow": "row wrap"}) for row in (buttons, [*controls.values()])]
        super().__init__([*rows, self.image, self._caption], layout={"max_width": f"{WIDTH_PX}px"})
        for control in self.controls.values():
            control.observe(self._moved, "value")
        self._draw(view)

    @property
    def settings(self) -> dict[str, Any]:
        return {name: control.value for name, control in self.controls.items()}

    def set(self, **settings: object) -> None:
        """Move several controls, and draw once."""
        self._setting_many = True
        try:
            for name, value in settings.items():
                self.controls[name].value = value
        finally:
            self._setting_many = False
        self._draw(self.view)

    def press(self, name: str) -> None:
        """Do what the button of this name does."""
        if name in self.actions:
            self._caption.value = caption(f"{name}: working…")
            self._draw(self.actions[name])
        else:
            self.set(**self.presets[name])

    def _button(self, name: str) -> Any:
        look = "primary" if name in self.actions else ""
        button = widgets.Button(description=name, button_style=look, layout={"width": "auto"})
        button.on_click(lambda _: self.press(name))
        return button

    def _moved(self, _: object) -> None:
        if not self._setting_many:
            self._draw(self.view)

    def _draw(self, view: View) -> None:
        canvas = self.canvas
        try:
            self.summary, self.refusal = view(canvas, **self.settings), None
        except ValueError as refusal:
            self.summary, self.refusal = f"This setting is not legal: {str(refusal).rstrip('.')}.", refusal
            canvas.start(canvas.height_px)  # the same height, so that the page does not jump
            canvas.sheet.text(WIDTH_PX / 2, canvas.height_px / 2, textwrap.fill(self.summary, 90), size=14)
        self.image.value = canvas.png()
        self._caption.value = caption(self.summary)

    def __repr__(self) -> str:
        return self.summary

    def _repr_mimebundle_(self, **options: object) -> tuple[dict[str, Any], dict[str, Any]]:
        """The widget, with the picture and the text that stand in for it until the notebook is run."""
        data, metadata = Picture(self.canvas.png(small=True), self.summary, self.summary)._repr_mimebundle_()
        return super()._repr_mimebundle_(**options) | data, metadata

    def _ipython_display_(self) -> None:
        publish(*self._repr_mimebundle_())
        # An empty widget while a kernel runs, and the stored picture's caption until then.
        stored = f"{self.summary}\n(Run the notebook, and this picture gets its sliders and buttons.)"
        publish(widgets.Box()._repr_mimebundle_() | {"text/plain": stored})
