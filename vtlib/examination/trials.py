"""One case: its data, its launch, and what is wrong with what came out."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from vtlib.cpp.errors import DeclinedError
from vtlib.emulator.findings import mention
from vtlib.emulator.memory import Array
from vtlib.emulator.meter import InstructionLimitError
from vtlib.emulator.run import Run
from vtlib.examination.cases import Case
from vtlib.examination.outputs import Expected
from vtlib.examination.report import DECLINED, FAILED, PASSED, TOO_LONG, Failure, Outcome
from vtlib.examination.subjects import INSTRUCTION_LIMIT, LIST_LENGTH, Launcher
from vtlib.messages import Message, tr

# rtol and atol, as in the vendor's test kit (hicann/ops-test-kit, docs/Precision_Comparison.md)
_TOLERANCES = {"float16": (2**-9, 2**-9), "bfloat16": (2**-6, 2**-6), "float32": (2**-10, 2**-16)}
_TOLERANCES["complex64"] = _TOLERANCES["float32"]
_VALUES = (-4, 4)
_GRID = 512  # values between those. On a grid, long sums of floats are exact in any order


@dataclass(frozen=True)
class Trials:
    subject: Launcher
    reference: Callable[..., Any]
    maker: Callable[..., Any] | None
    values: Mapping[str, tuple[float, float]]
    rtol: float | None
    atol: float | None
    seed: int

    def outcome(self, case: Case) -> Outcome:
        """Without its run, which would be slow to bring back from another process."""
        outcome = self.run(case)
        return Outcome(case, outcome.status, outcome.tiling, outcome.instructions, outcome.why)

    def run(self, case: Case) -> Failure:
        inputs = self._inputs(case)
        expected = self._expected(case, inputs)
        given = deepcopy(inputs)
        in_place = {
            parameter.name: tensor for parameter, tensor in zip(self.subject.inputs, given, strict=True)
        }
        outputs = [
            in_place.get(parameter.name, _mapped(Expected.fresh, each))
            for parameter, each in zip(self._outputs(len(expected)), expected, strict=True)
        ]
        result = Failure(case, FAILED, inputs=tuple(inputs), outputs=tuple(outputs))
        try:
            run = self.subject.launch([*given, *outputs], case.attributes)
        except DeclinedError as error:
            return replace(result, status=DECLINED, why=str(error))
        except InstructionLimitError:
            said = Message(
                "It did not end within {limit:,} instructions. Does a loop never end?",
                limit=INSTRUCTION_LIMIT,
            )
            return replace(result, status=TOO_LONG, instructions=INSTRUCTION_LIMIT, lines=(said,))
        except Exception as error:
            return replace(result, lines=(f"{type(error).__name__}: {error}",))
        if not isinstance(run, Run):
            return replace(result, status=DECLINED, why=tr("{name} returned no run", name=self.subject.name))
        lines = [finding for finding in run.findings if finding.severity == "error"][:2]
        lines += [] if run.halted else self._wrong_values(case, inputs, expected, outputs, run)  # type: ignore[arg-type]
        status = FAILED if lines or run.halted else PASSED
        return replace(
            result,
            status=status,
            tiling=run.tiling,
            instructions=run.instruction_count,
            run=run,
            lines=tuple(lines),
        )

    def _inputs(self, case: Case) -> list[Any]:
        rng = np.random.default_rng([self.seed, *case.sizes.values()])
        if self.maker:
            return _several(self.maker(rng, np.dtype(case.dtype), **case.sizes))
        inputs: list[Any] = []
        for place, parameter in enumerate(self.subject.inputs):
            shape = (1,) if parameter.is_scalar and not case.signature else case.shape(place)
            dtype = np.dtype(case.dtypes.get(parameter.name, case.dtype))
            span = self.values.get(parameter.name, self.values.get("", _VALUES))
            is_list = parameter.presence == "dynamic"
            arrays = [_random(rng, shape, dtype, *span) for _ in range(LIST_LENGTH if is_list else 1)]
            inputs.append(arrays if is_list else arrays[0])
        return inputs

    def _outputs(self, count: int) -> list[Any]:
        if count != len(self.subject.outputs):
            names = ", ".join(parameter.name for parameter in self.subject.outputs)
            words = {"name": self.subject.name, "names": names, "count": count}
            raise TypeError(tr("{name} has the outputs {names}, and the reference gives {count}", **words))
        return self.subject.outputs

    def _expected(self, case: Case, inputs: Sequence[Any]) -> list[Any]:
        attributes = {**self.subject.defaults, **case.attributes}
        taken = attributes.keys() & keyword_names(self.reference)
        with np.errstate(all="ignore"):
            results = _several(
                self.reference(*deepcopy(inputs), **{name: attributes[name] for name in taken})
            )
            return [
                _mapped(lambda array: self._held_to(case, place, parameter.name, array), result)  # noqa: B023
                for place, (parameter, result) in enumerate(
                    zip(self._outputs(len(results)), results, strict=True)
                )
            ]

    def _held_to(self, case: Case, place: int, name: str, result: Any) -> Expected:
        array = np.asarray(result)
        shape = case.shape(place, is_output=True)
        if case.signature and array.size == np.prod(shape):
            array = array.reshape(shape)
        elif array.dtype == object or (not case.signature and not self.maker and array.shape != shape):
            words = {"given": array.shape, "shape": shape}
            raise ValueError(
                tr("for inputs of the shape {shape}, the reference gives {given}. Pass a signature", **words)
            )
        is_own_kind = (array.dtype.kind in "iu") != (np.dtype(case.dtype).kind in "iu") or array.dtype == bool
        dtype = case.dtypes.get(name) or (
            array.dtype.name.replace("float64", "float32") if is_own_kind else case.dtype
        )
        rtol, atol = _TOLERANCES.get(dtype, (0, 0))
        return Expected(
            array.astype(dtype, order="C"),
            rtol if self.rtol is None else self.rtol,
            atol if self.atol is None else self.atol,
        )

    def _wrong_values(
        self, case: Case, inputs: list[Any], expected: list[Any], outputs: list[Any], run: Run
    ) -> list[object]:
        """NumPy rounds each step of a reference in half. So where that differs, the one in float64 decides."""
        if not any(each.wrong(output).size for _, each, output in self._pairs(expected, outputs)):
            return []
        with suppress(Exception):
            expected = self._expected(case, [_mapped(_widened, tensor) for tensor in inputs])
        arrays = zip((parameter.name for parameter in self.subject.inputs), inputs, strict=True)
        named = {name: tensor for name, tensor in arrays if isinstance(tensor, np.ndarray)}
        for name, each, output in self._pairs(expected, outputs):
            if lines := each.fault(output, name, named):
                return [
                    *lines,
                    *_writer(run, output.ctypes.data + int(each.wrong(output)[0]) * output.itemsize),
                ]
        return []

    def _pairs(self, expected: list[Any], outputs: list[Any]) -> Iterator[tuple[str, Expected, Array]]:
        for parameter, each, output in zip(self.subject.outputs, expected, outputs, strict=True):
            pairs = zip(each, output, strict=True) if isinstance(each, list) else [(each, output)]
            yield from ((parameter.name, *pair) for pair in pairs)


def keyword_names(function: Callable[..., Any]) -> list[str]:
    return [] if isinstance(function, np.ufunc) else [*inspect.signature(function).parameters]


def _several(result: Any) -> list[Any]:
    return [*result] if isinstance(result, tuple) else [result]


def _mapped(function: Callable[[Any], Any], tensor: Any) -> Any:
    """A dynamic tensor is a list."""
    return [*map(function, tensor)] if isinstance(tensor, list) else function(tensor)


def _widened(array: Any) -> Any:
    return array.astype(float) if "float" in getattr(array, "dtype", np.dtype(bool)).name else array


def _random(
    rng: np.random.Generator, shape: tuple[int, ...], dtype: np.dtype[Any], low: float, high: float
) -> Array:
    if dtype.kind in "iub":
        least = max(int(low), 0) if dtype.kind != "i" else int(low)
        return np.asarray(
            rng.integers(least, 1 if dtype.kind == "b" else int(high), shape, endpoint=True), dtype
        )
    grid = np.linspace(low, high, 2 * _GRID + 1)[1::2]
    if dtype.kind == "c":
        grid = grid + 1j * rng.permutation(grid)
    return np.asarray(rng.choice(grid.astype(dtype), shape))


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
