"""Reading arguments. A bad one raises InputError, which `main` prints as one line."""

import argparse
import math
from collections.abc import Callable, Sequence
from decimal import Decimal, InvalidOperation
from typing import Any, NoReturn

from engine.errors import InputError
from engine.language import LANGUAGES, tr

PROGRAM = "gridworld-studio"
_LANGUAGE_SPELLINGS = {spelling: code for code in LANGUAGES for spelling in (code.lower(), code[:2])}


class Parser(argparse.ArgumentParser):
    def __init__(self, prog: str, **options: Any) -> None:
        super().__init__(prog, allow_abbrev=False, **options)
        self.add_argument("--language", type=_language, metavar="|".join(LANGUAGES), help=tr("the language to speak"))

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{self.prog}: {message}")


def split_off_language(arguments: Sequence[str]) -> tuple[str | None, list[str]]:
    """It may stand anywhere, and is needed before any help text is made."""
    known, rest = Parser(PROGRAM, add_help=False).parse_known_args(arguments)
    return known.language, rest


def _language(text: str) -> str:
    if code := _LANGUAGE_SPELLINGS.get(text.lower().replace("-", "_")):
        return code
    raise _refusal(text, tr("one of {choices}", choices=", ".join(LANGUAGES)))


def whole_number(low: int, high: int) -> Callable[[str], int]:
    """An argument type that also takes 1e6 and 1_000_000."""

    def parse(text: str) -> int:
        try:
            if low <= (number := Decimal(text)) <= high and number == int(number):
                return int(number)
        except InvalidOperation:
            pass
        raise _refusal(text, tr("a whole number from {low} to {high}", low=low, high=f"{high:,}"))

    return parse


def probability(text: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not 0 <= number <= 1:
        raise _refusal(text, tr("a number from {low} to {high}", low=0, high=1))
    return number


def assignment(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise _refusal(text, "KEY=VALUE")
    return key.strip().replace("-", "_"), value


def position(text: str) -> tuple[int, int]:
    try:
        row, column = map(int, text.strip("[]() ").replace("，", ",").split(","))
    except ValueError:
        raise _refusal(text, tr("a row and a column, such as 0,2")) from None
    return row, column


def _refusal(text: str, expected: str) -> argparse.ArgumentTypeError:
    return argparse.ArgumentTypeError(tr("{given} is not {expected}", given=repr(text), expected=expected))
