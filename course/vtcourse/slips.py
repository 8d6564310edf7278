"""What to do about the slips of which Python says too little: a cell that was skipped, or a name that is misspelt."""

import json
import os
import re
import sys
import traceback
from contextlib import suppress
from difflib import get_close_matches
from itertools import takewhile
from pathlib import Path

from vtlib import asc
from vtlib.messages import Message
from vtlib.tools.sources import definitions
from vtlib.tracebacks import shell

_MAGIC = "%%ascendc"


def advice_for_cell(cell: str, error: BaseException) -> Message | None:
    if isinstance(error, SyntaxError) and re.search(rf"\S\s*\n\s*{_MAGIC}", cell):
        return Message("%%ascendc must be the very first line of its cell. Move what is above it down.")
    if f"`{_MAGIC}` not found" in str(error):
        return Message("%%ascendc comes with vtlib. Run this notebook's first cell, and then this one again.")
    if isinstance(error, NameError) and re.search(rf"vtlib\.(check|hint|solution)\({error.name}\b", cell):
        return Message('The name of an exercise goes in quotes, as in vtlib.hint("align-up").')
    return advice_for(error)


def advice_for(error: BaseException | None) -> Message | None:
    if not isinstance(error, NameError) or not (name := error.name):
        return None
    for cell in _cells_above():
        if cell.split()[:2] == [_MAGIC, name]:
            return Message(
                "{name} comes from the cell `%%ascendc {name}`, which has not run, or did not compile. "
                "Run that cell, and then this one again.",
                name=name,
            )
        if name in _bound_by(cell):
            return Message(
                "{name} comes from a cell above, which has not run since this notebook was started. "
                "Choose Run > Run All Above Selected Cell, and then run this one again.",
                name=name,
            )
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    if name in vars(asc):
        return Message("Did you mean {name}?", name=f"asc.{name}")
    for kind in (asc.HardEvent, asc.PipeID, asc.TPosition, asc.RoundMode, asc.CMPMODE):
        if name in kind.__members__:
            return Message("Did you mean {name}?", name=f"asc.{kind.__name__}.{name}")
    if name in sys.stdlib_module_names:
        return Message("Put `import {name}` at the top of the cell.", name=name)
    alike = get_close_matches(name, [*frame.f_locals, *frame.f_globals], n=1, cutoff=0.75)
    return Message("Did you mean {name}?", name=alike[0]) if alike else None


def _cells_above() -> list[str]:
    """The code above the cell that is running, as it was last saved. Outside JupyterLab there is none."""
    with suppress(AttributeError, KeyError, OSError, ValueError):
        running = shell().get_parent()["metadata"]["cellId"]
        cells = json.loads(Path(os.environ["JPY_SESSION_NAME"]).read_bytes())["cells"]
        above = takewhile(lambda cell: cell.get("id") != running, cells)
        return ["".join(cell["source"]) for cell in above if cell["cell_type"] == "code"]
    return []


def _bound_by(cell: str) -> set[str]:
    with suppress(SyntaxError):  # C++, or an answer that is half written
        return {name for definition in definitions(cell) for name in definition.binds}
    return set()
