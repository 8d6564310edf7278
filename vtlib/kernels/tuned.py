"""The vendor's Add benchmark. It is written beside the lessons that tune it, so importing this loads the course."""

from vtcourse.kernels.tuned import AddSettings, run_add, time_add

__all__ = ["AddSettings", "run_add", "time_add"]
