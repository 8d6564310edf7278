"""A run's times under the column names of the vendor's profiler, msprof."""

import re
from collections.abc import Mapping
from unicodedata import normalize

from vtlib.hardware import FIX, MTE1, MTE2, MTE3, M, S, V
from vtlib.messages import N_, table, tr

from .totals import Timing

_COLUMNS = {  # by whether the core is a Cube: its own time, its prefix, and its pipes
    True: ("aicore_time", "aic", {"mac": M, "scalar": S, "mte1": MTE1, "mte2": MTE2, "fixpipe": FIX}),
    False: ("aiv_time", "aiv", {"vec": V, "scalar": S, "mte2": MTE2, "mte3": MTE3}),
}


class Profile(dict[str, float]):
    """Times are in microseconds. All but the task's duration are averages over the cores of one kind."""

    def beside(self, measured: Mapping[str, object]) -> str:
        """As a table, next to one row of an `op_summary`, such as `csv.DictReader` gives."""
        headings = ", ".join(map(str, measured))
        if delimiter := re.search(r"[;\t](?=[\w\"])", headings):
            words = N_(
                "the row was not split into columns; use csv.DictReader(file, delimiter={delimiter!r})"
            )
            raise ValueError(tr(words, delimiter=delimiter[0]))
        theirs = {}
        for heading, value in measured.items():
            name, _, unit = normalize("NFKC", str(heading)).partition("(")  # or a full-width bracket
            other_unit = re.sub("[uμ]s", "", _letters(unit))
            theirs[_letters(name)] = f"{value} {other_unit}".strip()
        theirs.setdefault("blocknum", theirs.get("blockdim", ""))  # its name in older toolkits
        rows = [(*row, theirs.get(_letters(name), "")) for name, row in zip(self, self._rows(), strict=True)]
        if not any(value for *_, value in rows):
            words = N_(
                "the row has none of msprof's columns, such as Task Duration(us), but {headings!r:.60}. "
                "If the file has a title above its headings, skip each such line with next(file) first"
            )
            raise ValueError(tr(words, headings=headings))
        return table([("", tr("modelled"), tr("measured")), *rows], "<>>")

    def _rows(self) -> list[tuple[str, str]]:
        return [
            (name + "(us)" * name.endswith(("time", "Duration")), f"{value:.{3 * isinstance(value, float)}f}")
            for name, value in self.items()
        ]

    def __repr__(self) -> str:
        return table([("", tr("modelled")), *self._rows()], "<>")


def _letters(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.lower())


def profile_of(timing: Timing, duration_us: float) -> Profile:
    profile = Profile({"Task Duration": duration_us, "Block Num": timing.blocks})
    for kind in timing.kinds:
        own_time, prefix, pipes = _COLUMNS[kind.is_cube]
        profile[own_time] = kind.working_us
        profile[f"{prefix}_total_cycles"] = round(kind.total_ns / timing.chip.cycle_ns)
        for name, pipe in pipes.items():
            profile[f"{prefix}_{name}_time"] = kind.busy_us[pipe]
            profile[f"{prefix}_{name}_ratio"] = kind.busy_us[pipe] / (kind.working_us or 1)
    return profile
