"""Figures, and the sliders over them."""

from vtlib.tracebacks import shorten_tracebacks

from .figures import cube, examination, pipeline, plan, rows, run, sweep, ub  # noqa: F401  (importing them registers their figures)
from .picture import Picture, show

__all__ = ["Picture", "explore", "show"]

shorten_tracebacks()
