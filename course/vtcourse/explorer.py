"""Controls over a figure."""

from collections.abc import Callable, Mapping
from html import escape
from typing import Any, TypeAlias

import ipywidgets as widgets
from traitlets import TraitError

from vtcourse.controls import Slider, chip_choice, choice, dtype_choice, not_among, slider, steps, switch
from vtlib.emulator.trace import collector_paused
from vtlib.messages import fill, tr
from vtlib.tracebacks import is_deliberate
from vtlib.views.canvas import WIDTH_PX, Canvas
from vtlib.views.picture import Picture, caption, publish, publish_for_storing
from vtlib.views.timeline.widget import LiveTimeline

__all__ = [
    "CannotDraw",
    "Explorer",
    "Presets",
    "View",
    "chip_choice",
    "choice",
    "dtype_choice",
    "slider",
    "steps",
    "switch",
]

View: TypeAlias = Callable[..., str]  # (canvas, **settings): draws a frame, and returns its summary
Presets: TypeAlias = dict[str, dict[str, object]]

_WINDOW = "max(420px, 100vh - 136px)"  # what JupyterLab's own bars leave of it. The picture shrinks to fit.
_ALERT = "color: var(--jp-error-color1); font-weight: bold; line-height: 1.4"


class CannotDraw(ValueError):
    """There is no picture, through no fault of the setting. Its message is whole sentences."""


class Explorer(widgets.VBox):  # type: ignore[misc]
    """Calls `view(canvas, **settings)` whenever a control moves, and shows its picture and summary.

    A ValueError that `view` raises means an illegal setting, and is shown as a sentence. A preset is the
    settings that differ from the first ones. An action is another view, too slow for a slider, drawn on request.
    A view that calls `draw_run` or `draw_runs` gets the live timeline.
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
        self.refusal: BaseException | None = None
        self.timeline: LiveTimeline | None = None
        self._setting_many = False
        shrinking = {
            "flex": "0 1 auto",
            "min_height": "0",
            "object_fit": "contain",
            "object_position": "left",
        }
        self.image = widgets.Image(format="svg+xml", layout={"width": "100%", "margin": "4px 0", **shrinking})
        self._caption = widgets.HTML(layout={"flex": "none"})
        buttons = [self._button(name) for name in (*self.presets, *self.actions)]
        wrapping = {"flex_flow": "row wrap", "flex": "none", "overflow": "visible"}
        self._rows = [widgets.Box(row, layout=wrapping) for row in (buttons, [*controls.values()])]
        super().__init__(
            [*self._rows, self.image, self._caption],
            layout={"max_width": f"{WIDTH_PX}px", "max_height": _WINDOW},
        )
        self.add_class("vt-explorer")
        for control in self.controls.values():
            control.observe(self._moved, "value")
            if isinstance(control, Slider):
                control.observe(self._mistyped, "complaint")
        self._draw(view)

    @property
    def settings(self) -> dict[str, Any]:
        return {name: control.value for name, control in self.controls.items()}

    def set(self, **settings: object) -> None:
        """Move several controls, and draw once."""
        self._setting_many = True
        try:
            for name, value in settings.items():
                self._move(name, value)
        finally:
            self._setting_many = False
            self._draw(self.view)

    def press(self, name: str) -> None:
        """Do what the button of this name does."""
        if name in self.actions:
            self._caption.value = caption(tr("{name}: working…", name=name))
            self._draw(self.actions[name])
        else:
            self.set(**self.presets[name])

    def _move(self, name: str, value: object) -> None:
        if name not in self.controls:
            raise ValueError(not_among(tr("a control's name"), name, self.controls))
        try:
            self.controls[name].value = value
        except TraitError:
            raise ValueError(not_among(name, value, self.controls[name].positions)) from None

    def _button(self, name: str) -> Any:
        look = "primary" if name in self.actions else ""
        button = widgets.Button(description=name, button_style=look, layout={"width": "auto"})
        button.on_click(lambda _: self.press(name))
        return button

    def _moved(self, _: object) -> None:
        if not self._setting_many:
            self._draw(self.view)

    def _mistyped(self, change: Any) -> None:
        alert = f'<div role="alert" style="{_ALERT}">{escape(change.new)}</div>'
        self._caption.value = (alert if change.new else "") + caption(self.summary)

    @collector_paused()  # until the picture is on its way
    def _draw(self, view: View) -> None:
        canvas = self.canvas
        try:
            self.summary, self.refusal = view(canvas, **self.settings), None
        except (Exception, KeyboardInterrupt) as refusal:  # Jupyter would hide it in a log
            self.summary, self.refusal = _excuse(refusal), refusal
            canvas.start(canvas.height_px)  # the same height, so that the page does not jump
            canvas.sheet.text(WIDTH_PX / 2, canvas.height_px / 2, fill(self.summary, 90), size=14)
        self._show(canvas)

    def _show(self, canvas: Canvas) -> None:
        """A timeline is live, and only what is drawn below it stays a picture."""
        self._caption.value = caption(self.summary)  # first, so that the browser lays it out meanwhile
        parts = []
        if scene := canvas.scene:
            if self.timeline:
                self.timeline.show(scene)
            else:
                self.timeline = LiveTimeline(scene, layout={"flex": "0 0.01 auto", "overflow": "hidden auto"})
            parts.append(self.timeline)
        if canvas.scene_px < canvas.height_px:
            self.image.value = canvas.svg(canvas.scene_px).encode()
            parts.append(self.image)
        self.children = [*self._rows, *parts, self._caption]

    def __repr__(self) -> str:
        return self.summary

    def _repr_mimebundle_(self, **options: object) -> tuple[dict[str, Any], dict[str, Any]]:
        """The widget, with the picture and the text that stand in for it until the notebook is run."""
        data, metadata = Picture(self.canvas.png(), self.summary, self.summary)._repr_mimebundle_()
        return super()._repr_mimebundle_(**options) | data, metadata

    def _ipython_display_(self) -> None:
        publish(*self._repr_mimebundle_())
        wake = tr("(Choose Run > Run All Cells, and this picture gets its sliders and buttons.)")
        publish_for_storing(f"{self.summary}\n{wake}")


def _excuse(refusal: BaseException) -> str:
    if isinstance(refusal, KeyboardInterrupt):
        return tr("Interrupted. Move a control or press a button to draw again.")
    if isinstance(refusal, CannotDraw):
        return str(refusal)
    if isinstance(refusal, ValueError) and is_deliberate(refusal):
        return tr("This setting is not legal: {reason}.", reason=str(refusal).rstrip(".。"))
    return tr("This could not be drawn. {kind}: {reason}", kind=type(refusal).__name__, reason=refusal)
