"""What the commands share: one-line errors, and paths and sizes as people type them."""

import argparse
import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn, TypeAlias

from vtlib.hardware import DEFAULT_CHIP, whole_number
from vtlib.messages import tr
from vtlib.messages.numbers import parse_number

Commands: TypeAlias = "argparse._SubParsersAction[Parser]"


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(tr("{message} (see {command} --help)", message=message, command=self.prog))


def command(commands: Commands, run: Callable[[argparse.Namespace], int]) -> Parser:
    """The command that has the name of `run`, and its docstring for help."""
    about = tr(run.__doc__ or "")
    parser = commands.add_parser(run.__name__, help=about, description=about, allow_abbrev=False)
    parser.set_defaults(run=run)
    return parser


def add_build_options(parser: Parser) -> None:
    add = parser.add_argument
    add("-D", dest="defines", action="append", default=[], metavar="NAME=VALUE", help=tr("define a macro"))
    add(
        "-I",
        dest="includes",
        type=path,
        action="append",
        default=[],
        metavar="DIR",
        help=tr("a folder of headers"),
    )
    add_chip(parser)


def add_chip(parser: Parser) -> None:
    parser.add_argument("--chip", default=DEFAULT_CHIP, metavar="NAME", help=tr("default: %(default)s"))


def defines_of(options: argparse.Namespace) -> dict[str, str | None]:
    parts = (text.partition("=") for text in options.defines)
    return {name: value if equals else None for name, equals, value in parts}


def path(text: str) -> Path:
    return Path(text).expanduser()


def shape(name: str, text: str, least: int = 1) -> list[int]:
    """The sides of `999x999`, or the one number."""
    if re.fullmatch(r"0[xX][0-9a-fA-F]{1,32}", text.strip()):
        raise ValueError(
            tr(
                "{name} is {text!r}, which could be hexadecimal or a shape; for the number, write {number}",
                name=name,
                text=text,
                number=int(text, 16),
            )
        )
    try:
        sides = [parse_number(side) for side in re.split("[xX×*]", text)]
    except ValueError as error:
        raise ValueError(
            tr(
                "{name} must be a whole number, such as 258112, 258,112 or 999x999, not {text!r}",
                name=name,
                text=text,
            )
        ) from error
    return [whole_number(name, side, least=least) for side in sides]


def size(name: str, text: str, least: int = 1) -> int:
    return math.prod(shape(name, text, least))


def given_sizes(options: argparse.Namespace, *names: str) -> dict[str, int]:
    """Those of these options that were typed, so that the library's defaults hold for the rest."""
    return {name: size(name, text) for name in names if (text := getattr(options, name)) is not None}


def scenario(text: str) -> int:
    if not re.fullmatch(r"-?\d{1,9}", text):
        raise ValueError(tr("scenario must be 0, 1, 2 or 3, not {text!r}", text=text))
    return whole_number("scenario", int(text), least=0, most=3, why=tr("there are four: 0 to 3"))
