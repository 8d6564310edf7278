"""From a workbook kernel to a pyasc module, and through pyasc's translator to Ascend C."""

from vtlib.messages import N_
from vtlib.tools.export import pyasc
from vtlib.tools.export.finding import find_kernel
from vtlib.tools.export.module import pyasc_module
from vtlib.tools.export.parameters import specialise
from vtlib.tools.export.subset import unportable

NOT_RUN = N_("Translated is not the same as compiled or run: no compiler and no NPU has seen this code.")

__all__ = ["NOT_RUN", "find_kernel", "pyasc", "pyasc_module", "specialise", "unportable"]
