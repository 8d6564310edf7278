"""What can go wrong with C++ alone. Each holds a message that is whole without a traceback."""


class CppError(Exception):
    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of Python's frames, none of which is the learner's."""
        return f"{type(self).__name__}: {self}".splitlines()


class NoCompilerError(CppError, OSError):
    """The machine has none that vtlib can use."""


class CompileError(CppError, ValueError):
    """A compiler refuses the source: the machine's, or the chip's."""


class CrashError(CppError, RuntimeError):
    """The learner's code crashed, failed an assertion, or never ended."""


class DeclinedError(CrashError):
    """A tiling function returned a failure."""
