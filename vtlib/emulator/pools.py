"""Sends a function to a process pool. No other process can import a notebook's, so it goes whole."""

import linecache
import marshal
from collections.abc import Callable
from concurrent.futures import Executor, ProcessPoolExecutor
from functools import partial
from io import BytesIO
from pickle import PicklingError
from types import CodeType
from typing import Any, TypeVar

import cloudpickle

from vtlib.messages import tr

R = TypeVar("R")


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """It keeps the name of a function's file, by which findings read its lines and their waivers."""

    dispatch_table = cloudpickle.Pickler.dispatch_table.new_child(
        {CodeType: lambda code: (marshal.loads, (marshal.dumps(code),))}
    )


def portable(executor: Executor | None, function: Callable[[Any], R]) -> Callable[[Any], R]:
    """The function as that executor can take it, with the text of a notebook's cells."""
    if not isinstance(executor, ProcessPoolExecutor):
        return function
    cells = {name: entry for name, entry in linecache.cache.items() if entry[1:2] == (None,)}
    packed = BytesIO()
    try:
        _Pickler(packed).dump((function, cells))
    except (PicklingError, TypeError) as error:
        raise TypeError(tr("the launch uses what no other process can take ({error})", error=error)) from None
    return partial(_call, packed.getvalue())


def _call(packed: bytes, argument: object) -> Any:
    function, cells = cloudpickle.loads(packed)
    linecache.cache.update(cells)
    return function(argument)
