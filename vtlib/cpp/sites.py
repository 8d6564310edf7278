"""Where in the learner's C++ a call stands."""

from collections.abc import Sequence

from vtlib.cpp.marks import Statement
from vtlib.cpp.names import Written
from vtlib.cpp.spelling import CppSource
from vtlib.emulator import Source


class Site:
    """One call in the learner's code, under one chain of callers. `head` is as include/vt/runtime.cpp writes it."""

    def __init__(self, head: str = "||", statements: Sequence[Statement] = ()) -> None:
        self.python, _, rest = head.partition("|")
        cpp, _, numbers = rest.rpartition("|")
        self.cpp = cpp.partition("<")[0]
        self._stack = [statements[int(number) - 1] for number in numbers.split()]
        self.source: Source = CppSource("", 0)
        for statement in self._stack:
            self.source = statement.source._replace(caller=self.source if self.source.line else None)
        self.visits = 0

    def written(self, visit: int) -> Written:
        """Calls of one name in one statement share a site, and take turns."""
        calls = self._stack[-1].calls(self.cpp) if self._stack else []
        return calls[(visit - 1) % len(calls)] if calls else Written()
