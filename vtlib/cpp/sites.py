"""Where in the learner's C++ a call stands."""

from collections.abc import Callable
from typing import Any

from vtlib.cpp.names import Written, calls_at
from vtlib.emulator.source import Source

FileOf = Callable[[str], str | None]  # the learner's file, for the compiler's label of it


class Site:
    """One call in the learner's code."""

    __slots__ = ("cpp", "python", "source", "visits")

    def __init__(self, spelled: list[Any], file_of: FileOf, kernel: str = "") -> None:
        self.python, cpp, label, line, function = spelled
        self.cpp, helper = cpp.partition("<")[0], function.partition("<")[0]
        self.source = Source(file_of(label) or label, line, "" if helper == kernel else helper)
        self.visits = 0

    def written(self, visit: int) -> Written:
        """Calls of one name on one line share a site, and take turns."""
        calls = calls_at(self.source, self.cpp)
        return calls[(visit - 1) % len(calls)] if calls else Written("", "", [])


def site_of(message: list[Any], sites: list[Site], file_of: FileOf, kernel: str = "") -> Site:
    if type(message[0]) is int:
        return sites[message[0]]
    sites.append(Site(message[0], file_of, kernel))
    return sites[-1]
