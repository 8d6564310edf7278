"""Finds the explorers, and the positions of their controls."""

import ipywidgets

from vtlib.views import explore

EXPLORERS = {
    name: make for name, make in vars(explore).items() if callable(make) and not name.startswith("_")
}


def positions(control):
    """Every value of a short range; of a long one, both ends, their neighbours and a spread between."""
    if isinstance(control, ipywidgets.Checkbox):
        return [False, True]
    if hasattr(control, "options"):
        values = control._options_values
        return [values[index] for index in _spread(len(values) - 1)]
    last = round((control.max - control.min) / control.step)
    return [min(control.min + index * control.step, control.max) for index in _spread(last)]


def _spread(last):
    return (
        range(last + 1) if last < 8 else sorted({0, 1, last // 4, last // 2, last * 3 // 4, last - 1, last})
    )
