"""The manual's tables of calls and structs, from their descriptions."""

from dataclasses import astuple

import vtlib
from vtlib.asc.adv.routines import ROUTINES
from vtlib.asc.calls import CALLS
from vtlib.asc.marks import UNEMULATED, OnlyOn
from vtlib.asc.parameters import parameters_of
from vtlib.asc.params import Params
from vtlib.asc.vector.table import ROWS
from vtlib.cpp.spelling import call_names
from vtlib.hardware import PerChip

CHIPS = [vtlib.chip("dav-2201"), vtlib.chip("dav-3510")]


def table(header, rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows]) + "\n"


def short(dtypes):
    return " ".join(
        it.replace("bfloat", "bf").replace("float", "f").replace("uint", "u").replace("int", "i")
        for it in dtypes
    )


def forms(call):
    def shown(form):
        only = next((mark for it in form.parameters if (mark := it.mark(OnlyOn))), None)
        chips = [str(chip.arch) for chip in CHIPS if only and only.chips.on(chip)]
        return f"`{call.signature(form)}`" + "".join(f" ({it})" for it in chips)

    return "<br>".join(dict.fromkeys(map(shown, call.forms)))


def vector_calls():
    rows = [
        [
            forms(CALLS[row.name]),
            ", ".join(call_names(CALLS[row.name])),
            row.meaning,
            short(row.dtypes),
            short(row.more_on_3510),
        ]
        for row in ROWS
    ]
    return table(["Call", "C++", "dst", "dtypes", "On 3510 also"], rows)


def library_calls():
    def scratch(routine):
        return " and ".join(f"{it:.3g}" for it in routine.scratch) if any(routine.scratch) else "none"

    alike = {}
    for name, routine in ROUTINES.items():
        call = CALLS[f"adv.{name}"]
        shapes = dict.fromkeys(call.signature(form).removeprefix(name) for form in call.forms)
        facts = (
            " ".join(f"`{it}`" for it in shapes),
            short(routine.dtypes),
            "yes" if routine.works_in_place else "no",
        )
        alike.setdefault(facts, []).append(f"`{name}` ({scratch(routine)})")
    rows = [[", ".join(names), *facts] for facts, names in alike.items()]
    return table(["Calls, with their scratch", "Arguments", "dtypes", "dst may be src"], rows)


def limits(field):
    if UNEMULATED in field.marks:
        return f"only {field.default}"
    spans = [it and f"{it[0]} to {it[-1]}" for it in map(field.limits, CHIPS)]
    return spans[0] if spans[0] == spans[1] else f"{spans[0]}, on 3510 {spans[1]}"


def structs():
    def fields(struct):
        by_limit = {}
        for field in parameters_of(struct):
            by_limit.setdefault(limits(field), []).append(f"`{field.name}`")
        return "; ".join(f"{', '.join(names)}: {limit}" for limit, names in by_limit.items() if limit)

    return table(
        ["Struct", "Limits"],
        [[f"`{it.__name__}`", fields(it)] for it in Params.__subclasses__() if fields(it)],
    )


def effects():
    words = {
        "mask": lambda value: "all lanes on" if value else "a mask of its own",
        "deq_scale": lambda value: f"a scale of {value}",
        "counts": lambda value: "counter mode " + ("on" if value else "off"),
        "atomic": lambda value: f"atomics {value or 'off'}",
    }
    by_effect = {}
    for path, call in CALLS.items():
        by_chip = astuple(call.leaves) if isinstance(call.leaves, PerChip) else [call.leaves] * 2
        effects = tuple(
            ", ".join(words[register](value) for register, value in leaves.items()) for leaves in by_chip
        )
        if any(effects) and path.removeprefix("adv.") not in ROUTINES:
            by_effect.setdefault(effects, []).append(f"`{path}`")
    rows = [[", ".join(names), *effects] for effects, names in by_effect.items()]
    return table(["Call", "Leaves, on 2201", "On 3510"], rows)


TABLES = {
    "vector calls": vector_calls,
    "structs": structs,
    "effects": effects,
    "library calls": library_calls,
}
