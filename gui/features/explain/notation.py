"""Numbers, states and actions, written as the book writes them."""

import math
from collections.abc import Iterable

from engine.algorithms.core.algorithm import subscript
from engine.language import tr
from engine.world.rules import ARROW, Action, symbol
from engine.world.world import World
from gui.widgets import numbers


def number(value: float) -> str:
    """About four decimals, so that a sum can be checked by hand, and at least three digits that count."""
    return numbers.number(value, 3 + sum(abs(float(value)) >= size for size in (0.1, 1, 1000, 10_000)))


def factor(value: float) -> str:
    """A number that follows an operator."""
    return f"({number(value)})" if value < 0 else number(value)


def exact(value: float) -> str:
    """A setting: γ = 0.99999 must not read as 1."""
    return numbers.number(value, 10)


def difference(one: float, other: float) -> float:
    """one - other, without what rounding leaves of 0."""
    return 0.0 if math.isclose(one, other, rel_tol=1e-12) else float(one) - float(other)


def told_apart(one: float, other: float) -> tuple[str, str]:
    """With enough digits to show their difference, so that a subtraction does not read 8.1 − 8.1 = 0.0000001."""
    gap = abs(difference(one, other))
    size = max(abs(one), abs(other))
    if not 0 < gap < size / 1000:
        return number(one), number(other)
    digits = math.ceil(math.log10(size / gap)) + 2
    return numbers.number(one, digits), numbers.number(other, digits)


def state_name(world: World, state: int) -> str:
    if state == world.end:
        return tr("end")
    # A learner's last update can be of a cell that has since been painted over.
    return f"s{subscript(world.book_number(state))}" if world.is_state[world.position(state)] else "s"


def action_name(world: World, action: Action) -> str:
    return f"a{subscript(world.rules.actions.index(action) + 1)} {ARROW[action]}" if action in ARROW else action


def arrows(actions: Iterable[Action]) -> str:
    actions = list(actions)
    return (" " if all(action in ARROW for action in actions) else ", ").join(map(symbol, actions))
