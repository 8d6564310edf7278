"""What the commands share: one-line errors, and sizes as people type them."""

import argparse
import math
import re
from collections.abc import Callable
from typing import NoReturn, TypeAlias

from vtlib.hardware import whole_number
from vtlib.messages import tr, translated
from vtlib.messages.tools import Sizes

Commands: TypeAlias = "argparse._SubParsersAction[Parser]"
_WHOLE = re.compile(r"[-+]?(\d{1,3}(,\d{3})+|\d+(_\d+)*)")


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(tr("{message} (see {command} --help)", message=message, command=self.prog))


def command(commands: Commands, run: Callable[[argparse.Namespace], int]) -> Parser:
    """The command that has the name of `run`, and its docstring for help."""
    about = translated(run.__doc__ or "")
    parser = commands.add_parser(run.__name__, help=about, description=about, allow_abbrev=False)
    parser.set_defaults(run=run)
    return parser


def shape(name: str, text: str, least: int = 1) -> list[int]:
    """The sides of `999x999`, each of which may be written as `258112`, `258,112` or `258_112`."""
    sides = []
    if re.fullmatch(r"0[xX][0-9a-fA-F]{1,32}", text.strip()):
        raise ValueError(Sizes.HEXADECIMAL(name=name, text=text, number=int(text, 16)))
    for side in re.split(r"\s*[xX×*]\s*", text.strip()):
        if _WHOLE.fullmatch(side) and len(side) < 100:
            sides.append(whole_number(name, int(side.replace(",", "")), least=least))
        elif re.fullmatch(r"[-+]?\d*\.\d+", side):
            sides.append(whole_number(name, float(side), least=least))  # refuses it, naming the nearest
        else:
            raise ValueError(Sizes.NOT_WHOLE(name=name, text=text))
    return sides


def size(name: str, text: str, least: int = 1) -> int:
    return math.prod(shape(name, text, least))


def given_sizes(options: argparse.Namespace, *names: str) -> dict[str, int]:
    """Those of these options that were typed, so that the library's defaults hold for the rest."""
    return {name: size(name, text) for name in names if (text := getattr(options, name)) is not None}


def scenario(text: str) -> int:
    if not _WHOLE.fullmatch(text):
        raise ValueError(Sizes.SCENARIO(text=text))
    return whole_number(
        "scenario", int(text.replace(",", "")), least=0, most=3, why=tr("there are four: 0 to 3")
    )
