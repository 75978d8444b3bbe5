"""The names of actions. Their case does not matter, and a move is always in lower case."""

from collections.abc import Iterable

from engine.errors import InputError
from engine.language import tr
from engine.world.rules import MAX_ACTIONS, MAX_NAME, MOVES, Action


def proper_name(name: str, actions: Iterable[Action]) -> Action:
    """As `actions` spell it, if they hold it."""
    name = " ".join(name.split())
    return next((action for action in actions if action.casefold() == name.casefold()), name)


def with_action(actions: tuple[Action, ...], name: str) -> tuple[Action, ...]:
    """The list, with a new action at its end."""
    name = proper_name(name, (*MOVES, *actions))
    if not (0 < len(name) <= MAX_NAME and name.isprintable()):
        raise InputError(tr("an action's name needs 1 to {limit} printable characters", limit=MAX_NAME))
    if name in actions:
        raise InputError(tr("{action} is listed twice", action=f'"{name}"'))
    if len(actions) == MAX_ACTIONS:
        raise InputError(tr("a world has at most {limit} actions", limit=MAX_ACTIONS))
    return (*actions, name)


def checked_actions(names: Iterable[str]) -> tuple[Action, ...]:
    actions: tuple[Action, ...] = ()
    for name in names:
        try:
            actions = with_action(actions, name)
        except InputError as error:
            raise InputError(f"rules.actions: {error}") from None
    return actions
