"""The one loop that answers a C++ process."""

import struct
import subprocess
import tempfile
from collections.abc import Sequence
from typing import Any, NoReturn

from vtlib.cpp import process
from vtlib.cpp.build import Build
from vtlib.cpp.errors import CrashError
from vtlib.cpp.library_calls import LibraryCalls
from vtlib.cpp.process import Channel
from vtlib.cpp.sites import Site
from vtlib.emulator import InstructionLimitError
from vtlib.messages import N_, tr

ASKS = -1  # in place of a handle for the result
_SHOWN_BYTES = 1 << 16
_FAILURES = {  # by the word that vt::fail is given
    "signal": N_("{who} crashed {where}: {detail}. Look for a wild pointer, or an index past an array."),
    "division": N_("{who} divides by zero {where}."),
    "index": N_("{who} has an index past the end of a C++ array {where}."),
    "assertion": N_("{who} fails an assertion {where}. {detail}"),
    "argument count": N_("{who} launches a kernel with too many or too few arguments {where}."),
    "nested launch": N_(
        "{who} calls a kernel {where}. Only the host can: make that function a plain __aicore__ one."
    ),
    "idle": N_(
        "{who} was stopped {where}: it ran for {seconds} s without one call. Does a loop never end? {loop}"
    ),
}


class Server(LibraryCalls):
    """A message "!name" calls the method of that name, which answers with a number or with bytes."""

    channel: Channel
    most_idle_calls: float = 200_000

    def __init__(self, build: Build, who: str) -> None:
        super().__init__(build.chip)
        self.build = build
        self.who = who
        self.site = Site()
        self.is_done = False
        self.idle_calls = 0
        self.printed = ""
        self._longest_loop = ""

    def run(self) -> None:
        """Start the program and serve it. What it prints is kept, since a notebook does not show a child's output."""
        with tempfile.TemporaryFile() as output:
            try:
                self.run_with([self.who], stdin=subprocess.DEVNULL, stdout=output, stderr=output)
            finally:
                output.seek(0)
                self.printed = output.read(_SHOWN_BYTES).decode(errors="replace")

    def run_with(self, command: Sequence[str], **options: Any) -> int:
        program, *libraries = self.build.files()
        variables = {"VTLIB_CUBE_LIBRARY": "".join(map(str, libraries))}
        with process.running(command, variables, executable=program, **options) as (running, channel):
            self.serve(channel)
            return 0 if self.is_done else running.wait()

    def serve(self, channel: Channel) -> None:
        self.channel = channel
        sites: dict[str, Site] = {}
        try:
            for head, result, *sent in channel:
                if head not in sites:
                    sites[head] = Site(head, self.build.statements)
                site = self.site = sites[head]
                self.count()
                if site.python[0] != "!":
                    self.call(sent, result)
                    continue
                answer = getattr(self, site.python[1:], self.call)(*sent)
                if self.is_done:
                    return
                if result == ASKS:
                    data = answer if isinstance(answer, bytes) else b""
                    channel.send(struct.pack("Qd", len(data) or (answer or 0) % 2**64, 0) + data)
        except InstructionLimitError as error:
            raise InstructionLimitError(f"{error} {self._longest_loop}".strip()) from None
        except KeyboardInterrupt as interrupt:
            if self.site.source.line:
                note = tr("{who} was interrupted {where}.", who=self.who, where=self.where)
                interrupt.add_note(f"{note} {self._longest_loop}".strip())
            raise

    @property
    def where(self) -> str:
        source = self.site.source
        return tr("at {here}", here=source) if source.line else tr("before its first call")

    def count(self) -> None:
        """Called at each message. A core starts again from 0 at each instruction."""
        self.idle_calls += 1
        if self.idle_calls > self.most_idle_calls:
            raise InstructionLimitError(
                tr(
                    "{who} was stopped {where}: it made {limit:,} calls that issue nothing. Does a loop never end?",
                    who=self.who,
                    where=self.where,
                    limit=self.most_idle_calls,
                )
            )

    def call(self, *sent: Any) -> None:
        here = self.site.source
        raise CrashError(
            tr("{here}: the host calls {name}, which only a kernel can", here=here, name=self.site.cpp)
        )

    def name_struct(self, name: str) -> None:
        """Only an operator's host has a use for its tiling's name."""

    def loop(self, turns: int) -> None:
        here = self.site.source
        self._longest_loop = tr(
            "The loop at {here} has gone round over {turns:,} times.", here=here, turns=turns - 1
        )

    def fail(self, why: str, detail: str) -> NoReturn:
        facts = {"detail": detail.strip(), "seconds": process.IDLE_SECONDS, "loop": self._longest_loop}
        raise CrashError(tr(_FAILURES[why], who=self.who, where=self.where, **facts).strip())
