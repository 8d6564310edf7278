"""One case: its launch, and what is wrong with what came out."""

from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from vtlib.cpp.errors import DeclinedError
from vtlib.emulator import Array, InstructionLimitError, Run, mention
from vtlib.messages import Message, fill, tr

from .cases import Case
from .data import Data, mapped
from .limits import INSTRUCTION_LIMIT, TooLongError, watched
from .outputs import Expected
from .report import DECLINED, FAILED, PASSED, TOO_LONG, Outcome, Trial
from .subjects import Subject


@dataclass(frozen=True)
class Trials:
    subject: Subject
    data: Data
    limit: float  # of the instructions in one case

    def outcome(self, case: Case) -> Outcome:
        """Without its run, which would be slow to bring back from another process."""
        trial = self.run(case)
        return Outcome(case, trial.status, trial.tiling, trial.instructions, trial.why)

    def run(self, case: Case) -> Trial:
        inputs = self.data.inputs(case)
        expected = self.data.expected(case, inputs)
        given = deepcopy(inputs)
        in_place = self._by_name(given)
        outputs = [
            in_place.get(parameter.name, mapped(Expected.fresh, each))
            for parameter, each in zip(self.subject.outputs, expected, strict=True)
        ]
        result = Trial(case, FAILED, inputs=tuple(inputs), outputs=tuple(outputs))
        try:
            with watched(self.limit):
                run = self.subject.launch([*given, *outputs], case.attributes)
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
        lines += [] if run.halted else self._wrong_values(case, inputs, expected, outputs, run)
        if in_place.keys().isdisjoint(parameter.name for parameter in self.subject.outputs):
            lines += (
                Message("The input `{name}` is overwritten, and its caller still needs it.", name=name)
                for name, tensor in self._arrays(inputs).items()
                if tensor.tobytes() != in_place[name].tobytes()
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
        self, case: Case, inputs: list[Any], expected: list[Any], outputs: list[Any], run: Run
    ) -> list[object]:
        """NumPy rounds each step of a reference in half. So where that differs, the one in float64 decides."""
        if not any(each.wrong(output).size for _, each, output in self._pairs(expected, outputs)):
            return []
        with suppress(Exception):
            expected = self.data.expected(case, [mapped(_widened, tensor) for tensor in inputs])
        for name, each, output in self._pairs(expected, outputs):
            if lines := each.fault(output, name, self._arrays(inputs)):
                return [
                    *lines,
                    *_writer(run, output.ctypes.data + int(each.wrong(output)[0]) * output.itemsize),
                ]
        return []

    def _by_name(self, inputs: list[Any]) -> dict[str, Any]:
        return {parameter.name: tensor for parameter, tensor in zip(self.subject.inputs, inputs, strict=True)}

    def _arrays(self, inputs: list[Any]) -> dict[str, Array]:
        return {
            name: tensor for name, tensor in self._by_name(inputs).items() if isinstance(tensor, np.ndarray)
        }

    def _pairs(self, expected: list[Any], outputs: list[Any]) -> Iterator[tuple[str, Expected, Array]]:
        for parameter, each, output in zip(self.subject.outputs, expected, outputs, strict=True):
            pairs = zip(each, output, strict=True) if isinstance(each, list) else [(each, output)]
            yield from ((parameter.name, *pair) for pair in pairs)


def _widened(array: Any) -> Any:
    return array.astype(float) if isinstance(array, np.ndarray) and "float" in array.dtype.name else array


def _writer(run: Run, address: int) -> Iterator[Message]:
    """The last store to one byte of an array."""
    memory, offset = run.gm.locate(address)
    stores = [
        (trace, store)
        for trace in run.traces
        for store in trace.executed
        if store.writes and store.writes[0].covers(memory, offset, offset + 1)
        if any(start <= offset < stop for start, stop in store.writes[0].ranges())
    ]
    for trace, store in stores[-1:]:
        yield Message(
            "The first comes from {core}, in {store}.", core=trace.label, store=mention(trace, store)
        )
