"""An explorer's controls. Each has a `value`, a `description` and the `positions` that it can be moved to."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from pathlib import Path
from typing import Any, TypeAlias

import anywidget
import ipywidgets as widgets
import traitlets

from vtlib.messages import tr
from vtlib.messages.numbers import parse_number
from vtlib.views import style

Options: TypeAlias = Iterable[Any] | Mapping[str, Any]

_LABEL = {"description_width": "124px"}
_ROW = {"width": "400px", "height": "28px", "margin": "0 4px 1px 0"}


class Box(anywidget.AnyWidget):
    """Its value is what was last entered. It sends a message at each edit."""

    _esm = Path(__file__).with_name("number_box.js").read_text("utf-8")

    label = traitlets.Unicode().tag(sync=True)
    value = traitlets.Unicode().tag(sync=True)


class Slider(widgets.HBox):  # type: ignore[misc]
    """A handle that moves over `positions`, and a box that takes any number within `limits`, exactly."""

    value = traitlets.Any()
    complaint = traitlets.Unicode()  # about what was last typed

    def __init__(
        self,
        label: str,
        value: Any,
        positions: Sequence[Any],
        limits: tuple[float, float] | None,
        names: Mapping[str, Any] | None = None,
    ) -> None:
        self.description, self.positions, self.limits, self.names = label, positions, limits, names or {}
        self.handle = widgets.IntSlider(
            max=len(positions) - 1,
            description=label,
            readout=False,
            style={**_LABEL, "handle_color": style.BLUE},
            layout={"flex": "1", "margin": "0"},
        )
        wide = any(len(name) > 8 for name in self.names)
        look = {"width": "108px" if wide else "80px", "margin": "0 0 0 6px"}
        self.box = Box(label=label, layout=look)
        super().__init__([self.handle, self.box], layout=_ROW | {"overflow": "visible"})
        self.add_class("vt-slider")
        self.value = value
        self.handle.observe(self._dragged, "value")
        self.box.observe(self._typed, "value")
        self.box.on_msg(self._typing)

    @traitlets.validate("value")
    def _legal(self, proposal: Any) -> Any:
        value, label = proposal.value, self.description
        if value in self.names.values():
            return value
        if self.limits is None:
            raise ValueError(not_among(label, value, self.names))
        least, most = self.limits
        whole = isinstance(least, int)
        if isinstance(value, Real) and least <= float(value) <= most and not (whole and value % 1):
            return int(float(value)) if whole else value
        given = {"label": label, "least": f"{least:,}", "most": f"{most:,}", "value": value}
        if whole:
            raise ValueError(
                tr("{label} must be a whole number from {least} to {most}, not {value!r}", **given)
            )
        raise ValueError(tr("{label} must be a number from {least} to {most}, not {value!r}", **given))

    @property
    def text(self) -> str:
        named = (name for name, value in self.names.items() if value == self.value)
        return next(named, None) or f"{self.value:.12g}"

    @property
    def _place(self) -> int:
        """Of the position nearest to the value."""
        if self.value in self.positions:
            return self.positions.index(self.value)
        return min(range(len(self.positions)), key=lambda place: abs(self.positions[place] - self.value))

    @traitlets.observe("value")
    def _show(self, _: object = None) -> None:
        self.handle.value, self.box.value = self._place, self.text

    def _dragged(self, change: Any) -> None:
        if change.new != self._place:  # or else the handle only followed the value
            self.value = self.positions[change.new]

    def _typing(self, *_: object) -> None:
        self.complaint = ""

    def _typed(self, change: Any) -> None:
        if change.new == self.text:
            return
        self.complaint = ""
        try:
            self.value = self.names.get(change.new.strip(), read_number(change.new))
        except ValueError as refusal:
            self.complaint = tr("{refusal}. It stays at {value}.", refusal=refusal, value=self.text)
        self._show()


def read_number(text: str) -> float | str:
    """The number in `100,000`, `100_000`, `1e5` or `0x100`, in any keyboard's digits; or else the text."""
    plain = unicodedata.normalize("NFKC", text).strip().replace("−", "-")
    try:
        return int(plain, 16) if plain.lower().startswith("0x") else parse_number(plain.replace(" ", ","))
    except (ValueError, ArithmeticError):
        return text


def not_among(label: str, value: object, options: Iterable[object]) -> str:
    listed = ", ".join(map(str, options))
    return tr("{label} must be one of {options}, not {value!r}", label=label, options=listed, value=value)


def slider(
    label: str, value: float, least: float, most: float, step: float = 1, *, up_to: float | None = None
) -> Slider:
    """Evenly spaced numbers. Any between can be typed, and any `up_to` a greater limit."""
    if isinstance(step, int):
        limits = 1 if least == step else int(least), int(up_to or most)
        return Slider(label, value, range(int(least), int(most) + 1, step), limits)
    positions = [round(least + step * place, 12) for place in range(round((most - least) / step) + 1)]
    return Slider(label, value, positions, (float(least), up_to or most))


def steps(
    label: str, value: object, options: Options, *, limits: tuple[float, float] | None = None
) -> Slider:
    """A list of values, or values by name. Numbers can be typed: within `limits`, or else within the list."""
    if isinstance(options, Mapping):
        return Slider(label, value, list(options.values()), limits, options)
    values: list[Any] = list(options)
    if not all(isinstance(it, Real) for it in values):
        return Slider(label, value, values, None, {str(it): it for it in values})
    kind = int if all(isinstance(it, int) for it in values) else float
    return Slider(label, value, values, limits or (kind(min(values)), max(values)))


def choice(label: str, value: object, options: Options) -> Any:
    named = options if isinstance(options, Mapping) else {str(it): it for it in options}
    if value not in named.values():
        raise ValueError(not_among(label, value, named.values()))
    menu = widgets.Dropdown(value=value, options=named, description=label, style=_LABEL, layout=_ROW)
    menu.positions = list(named.values())
    return menu


def dtype_choice() -> Any:
    """One dtype of each size."""
    return choice(tr("dtype"), "float16", ("int8", "float16", "float32"))


def chip_choice() -> Any:
    """One chip of each architecture."""
    return choice(tr("chip"), "910B1", ("910B1", "950PR"))


def switch(label: str, value: bool) -> Any:
    box = widgets.Checkbox(value=value, description=label, style=_LABEL, layout=_ROW)
    box.positions = [False, True]
    return box
