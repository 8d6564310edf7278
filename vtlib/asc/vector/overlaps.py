"""Where a vector call's result may lie on its sources."""

from vtlib.emulator import Access, Region, complain, this_core
from vtlib.emulator.findings import Severity
from vtlib.emulator.vector.lanes import clash
from vtlib.hardware import REPEAT_BYTES
from vtlib.messages import N_

_PARTLY = N_(
    "{call} ({here}) writes {dst} from UB byte {dst_start} while it reads {name} from byte {src_start}, and the two "
    "partly overlap ({region}). Work exactly in place, or in another buffer."
)
_FEEDS = N_(
    "{call} ({here}) reads bytes of {name} ({region}) that an earlier repeat of it writes through {dst}, and repeats "
    "overlap in time. Check the strides, or write to another buffer."
)
_NOT_APART = N_(
    "{call} ({here}) cannot work in place, and {dst} and {name} share {region}. Write to another buffer."
)


def check_overlap(write: Access, read: Access, in_step: bool = True) -> None:
    """A result may lie exactly on a source, or behind what each repeat has yet to read. A wider one gains on it."""
    if not write.meets(read):
        return
    if write.dtype.size_bytes <= read.dtype.size_bytes:
        is_behind = write.start == read.start or write.start + REPEAT_BYTES <= read.start
    else:
        is_behind = write.stop <= read.stop
    if not (in_step and is_behind):
        _report(_PARTLY, write, read)


def check_strided_overlap(write: Access, read: Access, repeats: int, may_feed: bool) -> None:
    """Repeat by repeat. With `may_feed`, one may read what the one before has written."""
    how = clash(write.pattern, read.pattern, read.start - write.start, repeats)
    if how == "partly" or (how == "feeds" and not may_feed):
        _report(_PARTLY if how == "partly" else _FEEDS, write, read)


def require_apart(
    write: Access, read: Access, severity: Severity | None = None, code: str = _NOT_APART
) -> None:
    if write.meets(read) and clash(write.pattern, read.pattern, read.start - write.start, 1, anywhere=True):
        _report(code, write, read, severity)


def _report(code: str, write: Access, read: Access, severity: Severity | None = None) -> None:
    if not this_core().trace.strays & {write, read}:
        shared = Region("UB", max(write.start, read.start), min(write.stop, read.stop))
        complain(
            "unsupported",
            code,
            dst=write.name,
            dst_start=write.start,
            name=read.name,
            src_start=read.start,
            region=shared,
            severity=severity,
        )
