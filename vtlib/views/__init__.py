"""Figures, and the sliders over them."""

from vtlib.views import explore
from vtlib.views.figures import cube, plan, run, ub  # noqa: F401  (importing them registers their figures)
from vtlib.views.picture import Picture, show

__all__ = ["Picture", "explore", "show"]
