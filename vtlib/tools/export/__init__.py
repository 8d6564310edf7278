"""From a workbook kernel to a pyasc module, and through pyasc's translator to Ascend C."""

# ruff: noqa: F401
from vtlib.tools.export.finding import find_kernel
from vtlib.tools.export.module import pyasc_module
from vtlib.tools.export.parameters import specialise
from vtlib.tools.export.subset import unportable
