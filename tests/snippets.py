"""Small kernels for tests: `launch(body, *arrays)` hands `body` a GlobalTensor for each array."""

import inspect

import numpy as np

import vtlib
from vtlib import asc

E = asc.HardEvent
ALL = asc.PipeID.PIPE_ALL


def gm(address, size=None):
    tensor = asc.GlobalTensor()
    tensor.set_global_buffer(address, size)
    return tensor


def ub(addr, size, dtype=asc.float32):
    return asc.LocalTensor(dtype, asc.TPosition.VECCALC, addr, size)


def sync(event, event_id=0):
    asc.set_flag(event, event_id)
    asc.wait_flag(event, event_id)


def barrier():
    asc.pipe_barrier(ALL)


def load(dst, src, count):
    size = count * dst.dtype.sizeof()
    asc.data_copy_pad(dst, src, asc.DataCopyExtParams(1, size), asc.DataCopyPadExtParams(dst.dtype))
    barrier()


def store(dst, src, count):
    barrier()
    asc.data_copy_pad(dst, src, asc.DataCopyExtParams(1, count * dst.dtype.sizeof()))


def launch(body, *arrays, cores=1, auto_sync=True, **options):
    @asc.jit(auto_sync=auto_sync)
    def kernel(a=None, b=None, c=None):
        body(*[gm(address) for address in (a, b, c)[: len(arrays)]])

    return vtlib.emulate(kernel, *arrays, cores=cores, **options)


def floats(count, dtype="float32", seed=0):
    return np.random.default_rng(seed).uniform(-8, 8, count).astype(dtype)


def zeros(count, dtype="float32"):
    return np.zeros(count, dtype)


def alarms(run):
    """The kinds of the errors and warnings."""
    return [finding.kind for finding in run.findings if finding.severity != "advice"]


def advice(run):
    return [finding.kind for finding in run.findings if finding.severity == "advice"]


def line_of(function, text):
    lines, first = inspect.getsourcelines(inspect.unwrap(function))
    return first + next(index for index, line in enumerate(lines) if text in line)
