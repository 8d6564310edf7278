"""The explorers: sliders over the figures."""

from vtlib.views.explore.cube import *  # noqa: F403
from vtlib.views.explore.export import *  # noqa: F403
from vtlib.views.explore.operators import *  # noqa: F403
from vtlib.views.explore.pipes import *  # noqa: F403
from vtlib.views.explore.tiling import *  # noqa: F403
