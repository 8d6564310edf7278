"""A whole program, host and kernels, as `vtlib run` runs it."""

import math
import mmap
import signal
import struct
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vtlib.emulator import GARBAGE, MOST_BLOCKS, Array, Run, Settings
from vtlib.messages import tr

from .addresses import ARRAY_ADDRESSES, MOST_ARRAY_BYTES, Addresses, padding_bytes, slot_of
from .build import built
from .errors import CrashError
from .library_calls import LibraryCalls
from .relay import dismiss, run_cores, written_arrays
from .sources import Macros, Sources


class _Unawaited(NamedTuple):
    """An output of a launch that the host has not waited for."""

    kernel: str
    stream: int
    output: str


class Program(LibraryCalls):
    most_idle_calls = math.inf  # a host may run for as long as it likes

    def __init__(
        self, paths: Sequence[Path], defines: Macros, includes: Iterable[Path], settings: Settings
    ) -> None:
        sources = [Sources(path, "", includes, defines, is_program=True) for path in paths]
        units = tuple(each.variants(settings.chip) for each in sources)
        super().__init__(built(units, settings.chip), tr("the program"))
        self._name = paths[0].stem
        self._settings = settings
        self._allocations: dict[int, Array] = {}  # by their addresses in the program
        self._untouched: set[int] = set()  # those that nothing has written
        self.configure(0, 0)
        self._unawaited: dict[int, _Unawaited] = {}  # by address
        self._queued_copy = ""  # the complaint, if the host never waits for it

    def execute(self, arguments: Sequence[str], report: Callable[[Run], None]) -> None:
        """Run it in the working directory, and report each launch. Raises CrashError unless it ends with status 0."""
        self._report = report
        sys.stdout.flush()
        status = self.run_with([self._name, *arguments])
        if status < 0:
            raise CrashError(tr("the program crashed: {detail}", detail=signal.strsignal(-status)))
        if status:
            raise CrashError(tr("the program ended with status {status}", status=status))
        if self._queued_copy:
            raise CrashError(self._queued_copy)

    def allocate(self, size_bytes: int) -> None:
        start = next((start for start in ARRAY_ADDRESSES if start not in self._allocations), 0)
        if not start or size_bytes > MOST_ARRAY_BYTES:
            self.channel.send(bytes(8))
            return
        with tempfile.TemporaryFile() as file:
            file.truncate(size_bytes or 1)
            self._allocations[start] = np.frombuffer(mmap.mmap(file.fileno(), 0), np.uint8, size_bytes)
            self._allocations[start].fill(GARBAGE)
            self._untouched.add(start)
            self.channel.send(struct.pack("Q", start), file.fileno())

    def release(self, start: int) -> int:
        return len(self._allocations.pop(start, ()))

    def configure(self, blocks: int, stream: int) -> None:
        self._blocks = blocks
        self._stream = stream

    def launch(self, name: str, key: int, *pointers: int) -> None:
        """An array is called by the first parameter that points into it. A pointer in GM may reach the others."""
        if not 1 <= self._blocks <= MOST_BLOCKS:
            raise CrashError(
                tr(
                    "{name} is launched with {blocks} blocks, and the chip takes 1 to {most}. "
                    "Write {name}<<<blocks, nullptr, stream>>>(...).",
                    name=name,
                    blocks=self._blocks,
                    most=MOST_BLOCKS,
                )
            )
        kernel = self.build.kernels[name]
        names = {start: f"aclrtMalloc#{number}" for number, start in enumerate(self._allocations, 1)}
        for parameter, pointer in reversed(list(zip(kernel.parameters, pointers, strict=True))):
            if slot_of(pointer) in names:
                names[slot_of(pointer)] = parameter
        arrays = {names[start]: array for start, array in self._allocations.items()}
        addresses = Addresses(arrays, names, values=True)
        # The host may also have written through the pointer itself.
        self._untouched = {
            start for start in self._untouched & {*names} if (self._allocations[start] == GARBAGE).all()
        }
        for start, array in addresses.declarations.items():
            array.is_unwritten = start in self._untouched
            array.is_from_runtime = True
            array.padding_bytes = padding_bytes(array.size_bytes, self._settings.chip)
        settings = replace(self._settings, cores=self._blocks, kernel_type=kernel.kernel_type(key))
        run = run_cores(name, self, addresses, settings)
        outputs = written_arrays(run)
        self._unawaited |= {
            start: _Unawaited(name, self._stream, array) for start, array in names.items() if array in outputs
        }
        self._blocks = 0
        self._report(run)
        sys.stdout.flush()
        dismiss(self)

    def synchronize(self, *streams: int) -> None:
        """With no stream, it waits for all."""
        self._unawaited = {
            start: each for start, each in self._unawaited.items() if streams and each.stream not in streams
        }
        self._queued_copy = ""

    def copy(self, destination: int, source: int, is_queued: bool) -> None:
        self._untouched.discard(slot_of(destination))
        if launch := self._unawaited.get(slot_of(source)):
            complaint = tr(
                "{here}: the host copies {name} while {kernel} may still be writing it. A launch returns at once: "
                "call aclrtSynchronizeStream before you use the result.",
                here=self.site.source,
                name=launch.output,
                kernel=launch.kernel,
            )
            if not is_queued:
                raise CrashError(complaint)
            self._queued_copy = complaint
