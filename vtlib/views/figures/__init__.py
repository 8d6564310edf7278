"""A module for each thing that `show` draws. Here is what they all draw with."""

# ruff: noqa: F401
from .. import style
from ..canvas import MARGIN_PX, Canvas
from ..lettering import text_width_px
from ..panel import Axis, Panel
from ..picture import Runs, draw
