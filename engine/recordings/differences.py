"""A recording's first difference from one form of an update, and the equations that show it."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from engine.algorithms.own.recording import Recording
from engine.recordings.forms import Form

# Writes a number.
type Spell = Callable[[float], str]


@dataclass(frozen=True)
class Difference:
    step: int  # from 0
    state: int  # these two in the environment's numbering
    action: int | None  # None in a table of V
    expected: float
    got: float
    old: float
    # The right-hand side that gives `expected`, and the one that gives `got`, as far as that can be told.
    book: Callable[[Spell], str] | None = None
    yours: Callable[[Spell], str] | None = None

    @property
    def is_stray(self) -> bool:
        """The entry should not have changed at all."""
        return self.book is None

    @property
    def spell(self) -> Spell:
        """With enough digits to tell the two results apart."""
        digits = next((n for n in range(3, 16) if f"{self.expected:.{n}g}" != f"{self.got:.{n}g}"), 3) + 1
        return lambda number: f"{number:z.{digits}g}".replace("-", "−") if not math.isnan(number) else "NaN"


class Trial(NamedTuple):
    """What holding a recording against one form shows."""

    difference: Difference | None
    freedom: int = 0  # How much it needs of a decay of α, or of a sweep's order, that a mistake could pass for.
    notes: tuple[str, ...] = ()

    @property
    def reach(self) -> float:
        return self.difference.step if self.difference else math.inf


class Judge(Protocol):
    recording: Recording

    def head(self, steps: int) -> Judge: ...

    def variants(self, form: Form) -> Iterator[Form]:
        """The ways to write it that are equally right, the most usual first."""

    def freedom(self, form: Form) -> int | None:
        """As in a Trial; None if the form does not explain every step."""

    def try_form(self, form: Form, written: Form | None = None) -> Trial:
        """`written` is a form that is known to explain every step."""


def factor(spell: Spell, number: float) -> str:
    return f"({spell(number)})" if number < 0 else spell(number)


def tolerance(recording: Recording) -> float:
    """What rounding can explain, as a share of the sizes of an update's terms."""
    return max(2 * recording.precision, 1e-13) if recording.precision < 1 else 1e-13
