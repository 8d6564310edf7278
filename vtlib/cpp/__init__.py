"""The kernel language in C++: headers that relay each call onto `vtlib.asc`, and a compiler to build them with."""

from .context import Tiling
from .errors import CompileError, CrashError, NoCompilerError
from .host import TilingFunction
from .kernel import CppKernel
from .loading import ascendc, load_ipython_extension
from .operators import Operator

__all__ = [
    "CompileError",
    "CppKernel",
    "CrashError",
    "NoCompilerError",
    "Operator",
    "Tiling",
    "TilingFunction",
    "ascendc",
    "load_ipython_extension",
]
