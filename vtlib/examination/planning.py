"""Which cases an examination tries, for one row of dtypes."""

import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, islice, zip_longest

from vtlib.cpp.context import Tiling
from vtlib.cpp.errors import CrashError
from vtlib.examination.cases import Case
from vtlib.examination.edges import MOST_ELEMENTS, Axis, nearest
from vtlib.examination.subjects import Launcher

ANY_SIZE = range(1, MOST_ELEMENTS + 1)
# For outer sides, and for a row's length.
_PLAIN_SIZES = ((4, 64), (64, 64), (256, 256), (1024, 1024), (1, 1))
_OTHER_RANKS = ({"m": 3, "n": 40}, {"k": 2, "m": 5, "n": 4099})


def planned(subject: Launcher, blank: Case, allowed: Mapping[str, Sequence[int]], count: int) -> list[Case]:
    """`blank` names the sizes. With no signature a shape has one side, or two if the operator takes only such."""
    is_free = not blank.signature and [*blank.sizes] == ["n"]
    blanks = [blank, replace(blank, sizes={"m": 1, "n": 1})] if is_free else [blank]
    plain = [_plain(each, sizes, allowed) for each in blanks for sizes in _PLAIN_SIZES]
    base = next(
        (case for case in plain if case.elements <= MOST_ELEMENTS and _tiling(subject, case)), plain[0]
    )
    along = [
        [*Axis(base, name, allowed.get(name, ANY_SIZE), partial(_tiling, subject)).cases()]
        for name in base.sizes
    ]
    others = [replace(base, sizes=sizes) for sizes in _OTHER_RANKS if is_free and not allowed]
    columns = zip_longest(*along, others, _corners(base, along))
    cases = {repr(case): case for case in chain([base], *columns) if case}
    return list(islice(cases.values(), count))


def _plain(blank: Case, sizes: tuple[int, int], allowed: Mapping[str, Sequence[int]]) -> Case:
    tensors = blank.signature.inputs if blank.signature else [tuple(blank.sizes)]
    lengths = {tensor[-1] for tensor in tensors if tensor}
    wanted = {name: sizes[name in lengths] for name in blank.sizes}
    return blank.with_sizes({name: nearest(allowed.get(name, ANY_SIZE), wanted[name]) for name in wanted})


def _tiling(subject: Launcher, case: Case) -> Tiling | None:
    with suppress(CrashError):  # the case itself will say why
        return subject.tiling(case)
    return None


def _corners(base: Case, along: list[list[Case]]) -> Iterator[Case]:
    """Several sizes at an edge at once."""
    rng = random.Random(0)
    for _ in range(400 if along[1:] else 0):
        case = base.with_sizes(
            {name: rng.choice(cases).sizes[name] for name, cases in zip(base.sizes, along, strict=True)}
        )
        if case.elements <= MOST_ELEMENTS // 4:
            yield case
