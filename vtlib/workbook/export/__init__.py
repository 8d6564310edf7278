"""From a workbook kernel to a pyasc module, and through pyasc's translator to Ascend C."""

from vtlib.workbook.export import pyasc
from vtlib.workbook.export.finding import find_kernel
from vtlib.workbook.export.module import pyasc_module
from vtlib.workbook.export.parameters import specialise
from vtlib.workbook.export.subset import unportable

NOT_RUN = "Translated is not the same as compiled or run: no compiler and no NPU has seen this code."

__all__ = ["NOT_RUN", "find_kernel", "pyasc", "pyasc_module", "specialise", "unportable"]
