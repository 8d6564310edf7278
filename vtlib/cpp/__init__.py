"""The kernel language in C++: headers that relay each call onto `vtlib.asc`, and a compiler to build them with."""

from vtlib.cpp.context import Tiling
from vtlib.cpp.errors import CompileError, CrashError, NoCompilerError
from vtlib.cpp.host import TilingFunction
from vtlib.cpp.kernel import CppKernel
from vtlib.cpp.loading import ascendc, load_ipython_extension
from vtlib.cpp.operators import Operator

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
