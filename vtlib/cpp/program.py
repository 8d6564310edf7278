"""A whole program, host and kernels, as `vtlib run` runs it."""

import signal
import struct
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from vtlib.cpp.compiler import build
from vtlib.cpp.errors import CrashError
from vtlib.cpp.process import Channel, SharedBytes, running
from vtlib.cpp.relay import Relay, crash
from vtlib.cpp.rewrite import Unit
from vtlib.cpp.sites import Site, site_of
from vtlib.cpp.sources import LAUNCHER_HEADER, File, Sources, checked_defines
from vtlib.emulator.arrays import GlobalMemory
from vtlib.emulator.launch import Settings
from vtlib.emulator.memory import Array
from vtlib.emulator.run import Run
from vtlib.messages.cpp import Running


class Program:
    def __init__(
        self,
        paths: Iterable[Path],
        defines: Mapping[str, object],
        includes: Sequence[Path],
        settings: Settings,
    ) -> None:
        self._settings = settings
        self._units: list[Sources] = []
        for path in paths:
            first = self._units[-1].first + len(self._units[-1].files) if self._units else 0
            self._units.append(Sources(File.read(path), includes, first=first))
        self._name = Path(self._units[0].name).stem
        macros = checked_defines(defines)
        launched = {name for it in self._units for name in LAUNCHER_HEADER.findall(it.text)}
        self._path = build(
            [(it, Unit(it, macros, settings.chip).rewritten(launched=launched)) for it in self._units]
        )
        self._allocations: dict[int, Array] = {}  # by their addresses in the program

    def run(self, arguments: Sequence[str], report: Callable[[Run], None]) -> None:
        """Run it in the working directory, and report each launch. Raises CrashError unless it ends with status 0."""
        sites: list[Site] = []
        sys.stdout.flush()
        with running(self._path, arguments, name=self._name) as (process, channel):
            for message in channel:
                site, sent = site_of(message, sites, self._file_of), message[2:]
                if site.python == "!allocate":
                    latest = self._allocate(channel, sent[0])
                elif site.python == "!mapped":
                    self._allocations[sent[0]] = latest
                elif site.python == "!release":
                    del self._allocations[sent[0]]
                elif site.python == "!launch":
                    relay = self._relay(site.cpp, channel, sent[2]["value"].split(), sent[3:])
                    report(relay.run(replace(self._settings, cores=sent[0], kernel_type=sent[1]["value"])))
                    sys.stdout.flush()
                    relay.dismiss_host()
                elif site.python == "!fail":
                    raise crash(Running.PROGRAM(), site, sent[0]["value"], sent[1]["value"].strip())
                else:
                    raise CrashError(Running.ON_HOST(here=site.source.worded(cpp=True), name=site.cpp))
            status = process.wait()
        if status < 0:
            raise CrashError(Running.PROGRAM_CRASHED(detail=signal.strsignal(-status)))
        if status:
            raise CrashError(Running.PROGRAM_FAILED(status=status))

    def _file_of(self, label: str) -> str | None:
        return next(filter(None, (it.file_of(label) for it in self._units)), None)

    def _allocate(self, channel: Channel, size_bytes: int) -> Any:
        if size_bytes > _MOST_BYTES:
            return channel.send(bytes(16))
        shared = SharedBytes(size_bytes)
        with shared.file:
            channel.send(struct.pack("QQ", shared.size_bytes, 0), shared.file.fileno())
        return shared.bytes

    def _relay(self, name: str, channel: Channel, parameters: list[str], pointers: list[int]) -> Relay:
        """An array is called by the first parameter that points into it. A pointer in GM may reach the others."""
        names: dict[int, str] = {}
        for parameter, pointer in zip(parameters, pointers, strict=True):
            for start, array in self._allocations.items():
                if start <= pointer < start + len(array):
                    names.setdefault(start, parameter)
        for number, start in enumerate(self._allocations, 1):
            names.setdefault(start, f"aclrtMalloc#{number}")
        gm = GlobalMemory({name: self._allocations[start] for start, name in names.items()}, values=True)
        return Relay(name, channel, self._file_of, {name: start for start, name in names.items()}, gm)


_MOST_BYTES = 64 << 30  # a 910B's HBM
