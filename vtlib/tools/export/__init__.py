"""From a workbook kernel to a pyasc module, and through pyasc's translator to Ascend C."""

# ruff: noqa: F401
from .finding import find_kernel
from .module import pyasc_module
from .parameters import specialise
from .subset import unportable
