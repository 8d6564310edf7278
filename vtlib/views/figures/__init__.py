"""A module for each thing that `show` draws. Here is what they all draw with."""

# ruff: noqa: F401
from vtlib.views import style
from vtlib.views.canvas import MARGIN_PX, Canvas
from vtlib.views.lettering import text_width_px
from vtlib.views.panel import Axis, Panel
from vtlib.views.picture import Runs, draw
