"""The kernel language in C++: headers that relay each call onto `vtlib.asc`, and a compiler to build them with."""

# ruff: noqa: F401
from .errors import CompileError, CrashError, NoCompilerError
from .host import TilingFunction
from .kernel import CppKernel
from .loading import ascendc, load_ipython_extension
from .operators import Operator
from .tiling_data import Tiling
