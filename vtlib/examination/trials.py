"""One case: its launch, and what is wrong with what came out."""

from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from vtlib.cpp.dtypes import members
from vtlib.cpp.errors import DeclinedError
from vtlib.emulator import Array, InstructionLimitError, Run, mention
from vtlib.messages import Message, fill, tr

from .cases import Case
from .data import Data, mapped
from .limits import INSTRUCTION_LIMIT, TooLongError, watched
from .outputs import Expected
from .report import DECLINED, FAILED, PASSED, TOO_LONG, Outcome, Trial


@dataclass(frozen=True)
class Trials(Data):
    limit: float  # of the instructions in one case

    def outcome(self, case: Case) -> Outcome:
        """Without its run, which would be slow to bring back from another process."""
        trial = self.run(case)
        return Outcome(case, trial.status, trial.tiling, trial.instructions, trial.why)

    def run(self, case: Case) -> Trial:
        inputs = self.inputs(case)
        expected = self.expected(case, inputs)
        names = [parameter.name for parameter in self.subject.inputs]
        given = dict(zip(names, deepcopy(inputs), strict=True))
        arrays = {
            name: each for name, each in zip(names, inputs, strict=True) if isinstance(each, np.ndarray)
        }
        outputs = {name: given.get(name, mapped(Expected.fresh, each)) for name, each in expected.items()}
        result = Trial(case, FAILED, inputs=tuple(inputs), outputs=tuple(outputs.values()))
        try:
            with watched(self.limit):
                run = self.subject.launch([*given.values(), *outputs.values()], case.attributes)
        except DeclinedError as error:
            return replace(result, status=DECLINED, why=str(error))
        except InstructionLimitError as error:
            status = TOO_LONG if isinstance(error, TooLongError) else FAILED
            return replace(result, status=status, instructions=INSTRUCTION_LIMIT, lines=(fill(str(error)),))
        except Exception as error:
            return replace(result, lines=(f"{type(error).__name__}: {error}",))
        if not isinstance(run, Run):
            return replace(result, status=DECLINED, why=tr("{name} returned no run", name=self.subject.name))
        lines: list[object] = [*run.errors[:2]]
        if not run.halted and _wrong_values(expected, outputs, arrays, run):
            # NumPy rounds each step of a reference in half. So the one in float64 decides.
            with suppress(Exception):
                expected = self.expected(case, [mapped(_widened, tensor) for tensor in inputs])
            lines += _wrong_values(expected, outputs, arrays, run)
        if given.keys().isdisjoint(outputs):
            lines += (
                Message("The input `{name}` is overwritten, and its caller still needs it.", name=name)
                for name, tensor in arrays.items()
                if tensor.tobytes() != given[name].tobytes()
            )
        status = FAILED if lines or run.halted else PASSED
        return replace(
            result,
            status=status,
            tiling=run.tiling,
            instructions=run.instruction_count,
            run=run,
            lines=tuple(lines),
        )


def _wrong_values(
    expected: dict[str, Any], outputs: dict[str, Any], inputs: dict[str, Array], run: Run
) -> list[object]:
    """Of the first output that has any."""
    for name, tensor in outputs.items():
        for each, output in zip(members(expected[name]), members(tensor), strict=True):
            if lines := each.fault(output, name, inputs):
                return [
                    *lines,
                    *_writer(run, output.ctypes.data + int(each.wrong(output)[0]) * output.itemsize),
                ]
    return []


def _widened(array: Any) -> Any:
    return array.astype(float) if isinstance(array, np.ndarray) and "float" in array.dtype.name else array


def _writer(run: Run, address: int) -> Iterator[Message]:
    """The last store to one byte of an array."""
    memory, offset = run.gm.locate(address)
    stores = [
        (trace, store)
        for trace in run.traces
        for store in trace.executed
        for write in store.writes[:1]
        if write.covers(memory, offset, offset + 1)
        and any(start <= offset < stop for start, stop in write.ranges())
    ]
    for trace, store in stores[-1:]:
        yield Message(
            "The first comes from {core}, in {store}.", core=trace.label, store=mention(trace, store)
        )
