"""Answers the learner's process in one loop, and says how it failed."""

import struct
import subprocess
import tempfile
from collections import Counter
from collections.abc import Sequence
from typing import Any, NoReturn

from vtlib.emulator import InstructionLimitError
from vtlib.messages import N_, tr

from .build import Build
from .errors import CrashError
from .process import IDLE_SECONDS, Channel, running
from .sites import Site

_ASKS = -1  # in place of a handle for the result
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
    "pointer": N_("{here}: a pointer points to no array in GM, and to no tensor."),
    "exit": N_("{who} ended its process {where}. It must end with return."),
}


class Server:
    """A message "!name" calls the method of that name, which answers with a number or with bytes."""

    most_idle_calls: float = 200_000

    def __init__(self, build: Build, who: str) -> None:
        self.build = build
        self.who = who
        self.site = Site()
        self.visits = Counter[Site]()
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
        if not self.is_done:
            self.fail("exit")

    def run_with(self, command: Sequence[str], **options: Any) -> int:
        with running(self.build.files(), command, **options) as (process, channel):
            self.serve(channel)
            return 0 if self.is_done else process.wait()

    def serve(self, channel: Channel) -> None:
        self.channel = channel
        try:
            for head, result, *sent in channel:
                site = self.site = self.build.site(head)
                self.visits[site] += 1
                self.count()
                if site.python[0] == "!":
                    answer = getattr(self, site.python[1:], self.call)(*sent)
                else:
                    answer = self.call(sent, result > 0)
                if self.is_done:
                    return
                if result == _ASKS:
                    channel.send(_packed(answer))
        except InstructionLimitError as error:
            raise type(error)(f"{error} {self._longest_loop}".strip()) from None
        except KeyboardInterrupt as interrupt:
            if self.site.source.line:
                interrupt.add_note(self.said("{who} was interrupted {where}. {loop}"))
            raise

    def said(self, words: str, **facts: object) -> str:
        """The words may also name `{who}` it is, `{where}` it stands, and its longest `{loop}`."""
        source = self.site.source
        where = tr("at {here}", here=source) if source.line else tr("before its first call")
        return tr(words, who=self.who, here=source, where=where, loop=self._longest_loop, **facts).strip()

    def count(self) -> None:
        """Called at each message. A core starts again from 0 at each instruction."""
        self.idle_calls += 1
        if self.idle_calls > self.most_idle_calls:
            raise InstructionLimitError(
                self.said(
                    "{who} was stopped {where}: it made {limit:,} calls that issue nothing. Does a loop never end?",
                    limit=self.most_idle_calls,
                )
            )

    def call(self, *sent: Any) -> Any:
        raise CrashError(
            self.said("{here}: the host calls {name}, which only a kernel can", name=self.site.cpp)
        )

    def loop(self, turns: int) -> None:
        self._longest_loop = self.said(
            "The loop at {here} has gone round over {turns:,} times.", turns=turns - 1
        )

    def fail(self, why: str, detail: str = "") -> NoReturn:
        raise CrashError(self.said(_FAILURES[why], detail=detail.strip(), seconds=IDLE_SECONDS))


def _packed(answer: Any) -> bytes:
    """As vt::Answer. Bytes follow their count."""
    if isinstance(answer, bytes):
        return _packed(len(answer)) + answer
    number = 0 if answer is None else getattr(answer, "value", answer)  # of an enum's member
    return struct.pack("Qd", int(number) % 2**64 if isinstance(number, int) else 0, number)
