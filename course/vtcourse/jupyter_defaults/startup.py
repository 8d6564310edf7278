"""Each kernel of `vtlib lab` runs this as it starts, so that a slip is explained even before the first cell has run."""

import sys as _sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from IPython.core.interactiveshell import ExecutionResult


def _explain_slip(result: "ExecutionResult") -> None:
    if error := result.error_before_exec or result.error_in_exec:
        try:
            from vtcourse.slips import advice_for_cell
            from vtlib.messages import fill
        except ImportError:  # a kernel of another environment
            return
        if result.info and (advice := advice_for_cell(result.info.raw_cell or "", error)):
            print(fill(str(advice)))


if "IPython" in _sys.modules:  # plain Python in a terminal runs it too
    _sys.modules["IPython"].get_ipython().events.register("post_run_cell", _explain_slip)
