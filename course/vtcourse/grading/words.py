"""What a verdict can say."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

from vtlib.emulator.findings import Finding
from vtlib.messages import Message, Words, fill, ljust


class Verdicts(Words):
    PASSED = "{name}: passed. {message}"
    FAILED = "{name}: failed.\n{message}"
    NOT_ATTEMPTED = "{name}: not attempted. {message}"
    EXPLAINED = 'vtlib.solution("{name}") explains our answer.'
    STUCK = 'Stuck? Try vtlib.hint("{name}").'
    WRITE_IT = "Write your answer and run the cell again. {stuck}"
    AS_IT_STANDS = "This is what the starter does as it stands."
    MEND_IT = "Mend it and run the cell again. {stuck}"
    PRINTED = "It printed:"
    LIKELY_CAUSE = "A likely cause: {cause}"
    SMALLEST_CASE = "Smallest failing case: {case}"
    INDEX = "index"
    EXPECTED = "expected"
    ACTUAL = "actual"


class Results(Words):
    """Of a function's result."""

    TAKES_A_FUNCTION = (
        "Wrong type: this exercise takes a function, not {given}. Pass its name, with no brackets after it."
    )
    CHANGED_INPUT = "Your answer changed its input `{name}`. Work on a copy."
    WRONG_FORM = "Wrong type: the result should have the form of {example} ({error})."
    WRONG_TYPE = "Wrong type: {it} should be {wanted}, not {given}."
    WRONG_DTYPE = "Wrong type: the dtype of {it} should be {wanted}, not {given}."
    WRONG_KEYS = "The keys of {it} should be {keys}."
    WRONG_LENGTH = "The length of {it} should be {wanted}, not {given}."
    WRONG_ITEM = "Item {where} should be {wanted}, not {given}."
    ITEM = "item {where}"
    THE_RESULT = "the result"


class Sorts(Words):
    NONE = "None (is a `return` missing?)"
    GAP = "`...` (a gap is still to be filled)"
    BOOL = "True or False"
    INT = "an int"
    FLOAT = "a float"
    NUMBER = "a number"
    TEXT = "text"
    BYTES = "bytes"
    DICT = "a dict"
    DICT_OF = "a dict of {n}"
    SET = "a set"
    SEQUENCE = "a sequence"
    TUPLE_OF = "a tuple of {n}"
    OTHER = "a {name}"


class Values(Words):
    """Of a prediction or a design."""

    WRONG_TYPE = "Wrong type: the answer is {wanted}, and {given} is not."
    TOO_HIGH = "{given} is too high."
    TOO_LOW = "{given} is too low."
    NOT_RIGHT = "{given} is not right."
    WRONG_PART = "{given} is not right. Look again at part {last} of {n}."
    WRONG_PARTS = "{given} is not right. Look again at parts {others} and {last} of {n}."
    UNREADABLE = "Wrong type or form: this takes a {form}. {error}"
    READING = "Reading {given}"


class Kernels(Words):
    TAKES_A_KERNEL = "Wrong type: this exercise takes a kernel, not {given}."
    TAKES_MORE = "Wrong type: this exercise takes a kernel and a function, not {given}."
    WHAT_A_KERNEL_IS = (
        "A kernel is a function with @asc.jit above it. Pass its name, with no brackets after it."
    )
    HOST_RETURNED = "Your {call} returned {result}."
    THAT_LAUNCH = "Launching the kernel with that"
    LAUNCHED = "So the kernel was launched with {arguments}."
    TOO_LONG = (
        "Your answer did not finish in {limit:,} instructions. Does a loop never end, or are the tiles tiny?"
    )
    ALSO_FOUND = "Also found: {kinds}."
    NO_EXCUSE = "The values are right this time, which does not excuse a finding."
    WRONG_VALUES = "Wrong values: {wrong} of {size} elements of `{name}`, from {first} to {last}."
    UNWRITTEN = "Element {first} seems never to have been written."
    CHANGED_INPUT = "Your kernel changed its input `{name}`."
    LITTLE_OVERLAP = (
        "The pipes overlap too little: they hide {overlap:.0%} of the time that could be hidden, "
        "and this exercise asks for {least:.0%}."
    )
    OVER_BUDGET = (
        "Over the time budget: the model gives {time_us:.2f} us, and the budget is {budget_us:g} us. "
        "The bottleneck: {bottleneck}."
    )
    TIME = "The model gives {time_us:.2f} us, and the budget is {budget_us:g} us."
    BARRIER = "The barrier at line {line} is safe, but it stops every pipe. Use flags alone."
    SCALAR_READ = "The values are right, but line {line} reads one with get_value. Keep them all in UB."
    MANY_CALLS = "The values are right, but take {calls} vector calls, and this exercise allows {most}."
    FEW_BUFFERS = "Too few buffers: the tiles of {name} use {used}, and this exercise asks for {least}."
    ON_THE_HOST = "The output was computed on the host: the kernel's own instructions do not produce it."
    IN_PYTHON = (
        "The arithmetic was done in Python, on the host or the scalar unit. Use the vector or Cube unit."
    )
    ONE_BY_ONE = "The scalar unit moves the data, one element at a time. Use copies, which move whole blocks."
    ONE_CORE_STORES = "One core stores {share:.0%} of the output. Share the work among all {cores} cores."
    ONE_CORE_LOADS = "One core loads {share:.0%} of the data. Share the work among all {cores} cores."


@dataclass(frozen=True)
class Row:
    """A row of a small table. It is never wrapped."""

    label: Verdicts
    cells: str

    def __str__(self) -> str:
        return f"  {ljust(str(self.label()), 10)}{self.cells}"


Line: TypeAlias = Message | Finding | Row | str  # a string is code, or a learner's own text


def written(lines: Iterable[Line]) -> str:
    return "\n".join(fill(str(it)) if _is_wrapped(it) else str(it) for it in lines if it)


def _is_wrapped(line: Line) -> bool:
    """A line that ends in a call to copy stays whole."""
    return isinstance(line, Message) and not (Verdicts.STUCK in line or line.code is Verdicts.SMALLEST_CASE)


def codes(value: object) -> object:
    """What a message says, without its particulars."""
    if isinstance(value, list):
        return [codes(it) for it in value if isinstance(it, Message)]
    return (value.code, *map(codes, value.arguments.values())) if isinstance(value, Message) else None
