"""The learner's code runs in a process of its own. This starts it, talks to it, and sees that it ends."""

import json
import socket
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from .compiler import started

IDLE_SECONDS = 5  # of its own processor time that a core may spend between two calls


class Channel:
    """One end of a socket. include/vt/runtime.cpp has the other, and the format."""

    def __init__(self, end: socket.socket) -> None:
        self._socket = end

    def __iter__(self) -> Iterator[list[Any]]:
        with (
            suppress(ConnectionError),
            self._socket.makefile("r", encoding="utf-8", errors="replace") as lines,
        ):
            for line in lines:
                if line.endswith("\n"):  # else the process died as it wrote
                    yield from json.loads(line)

    def send(self, data: bytes, descriptor: int | None = None) -> None:
        with suppress(ConnectionError):  # the reader finds out, and says why
            if descriptor is None:
                self._socket.sendall(data)
            else:
                socket.send_fds(self._socket, [data], [descriptor])


@contextmanager
def running(
    files: Sequence[object], command: Sequence[str], **options: Any
) -> Iterator[tuple[subprocess.Popen[bytes], Channel]]:
    """The files are a program, and any library that its Cube cores run."""
    ours, theirs = socket.socketpair()
    variables = {
        "VTLIB_CHANNEL": str(theirs.fileno()),
        "VTLIB_IDLE_SECONDS": str(IDLE_SECONDS),
        "VTLIB_CUBE_LIBRARY": "".join(map(str, files[1:])),
    }
    options |= {"executable": files[0], "pass_fds": [theirs.fileno()]}
    with ours, theirs, started(command, variables, **options) as process:
        theirs.close()
        try:
            yield process, Channel(ours)
        finally:
            with suppress(OSError):
                ours.shutdown(socket.SHUT_WR)  # at which it ends its cores, collects them, and exits
                ours.settimeout(0.5)
                ours.recv(1)
