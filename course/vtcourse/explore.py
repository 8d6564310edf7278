"""Every lesson's explorers, by name: the functions in `lesson_NN/explorers.py` that return an `Explorer`."""

import inspect
from collections.abc import Callable, Iterator
from functools import wraps
from importlib import import_module
from pathlib import Path
from typing import Any

from vtcourse.explorer import Explorer
from vtlib.messages import tr


def _found() -> Iterator[Callable[..., Explorer]]:
    for path in sorted(Path(__file__).parent.glob("lesson_[0-9][0-9]/explorers.py")):
        module = import_module(f"vtcourse.{path.parent.name}.explorers")
        for name, it in inspect.getmembers(module, inspect.isfunction):
            if not name.startswith("_") and it.__annotations__.get("return") in (Explorer, "Explorer"):
                yield it


def _taking_settings(make: Callable[..., Explorer]) -> Callable[..., Explorer]:
    """Arguments beyond an explorer's own set its controls, by name or in their order."""
    own = list(inspect.signature(make).parameters)

    @wraps(make)
    def start(*values: Any, **named: Any) -> Explorer:
        explorer = make(*values[: len(own)], **{name: named.pop(name) for name in own if name in named})
        others = [name for name in explorer.controls if name not in own]
        if len(values) > len(own) + len(others):
            names = ", ".join(own + others)
            raise TypeError(tr("{name} takes only these: {names}", name=make.__name__, names=names))
        if settings := dict(zip(others, values[len(own) :], strict=False), **named):
            explorer.set(**settings)
        if isinstance(
            explorer.refusal, KeyboardInterrupt
        ):  # in a cell, Stop must stop the cells after it too
            raise explorer.refusal
        return explorer

    return start


EXPLORERS = {make.__name__: _taking_settings(make) for make in _found()}
globals().update(EXPLORERS)
__all__ = list(EXPLORERS)
