"""The ways in which an update can be written: the book's, and the usual slips."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from engine.language import later, tr

# What stands after γ in the target.
Following = Literal["best", "taken", "expected", "state", "return"]
_USUAL_GAMMAS = (0.5, 0.8, 0.85, 0.9, 0.95, 0.98, 0.99, 0.995, 0.999)


@dataclass(frozen=True)
class Form:
    following: Following
    gamma: float
    alpha: float | None = None  # None: it is inferred, as is ε
    epsilon: float | None = None

    # Right either way.
    uses_mask: bool = False
    is_late: bool = False  # It updates a move after the next one.
    absent: float | None = 0.0  # what an entry holds before a dictionary has it; None if that cannot be known
    visits: Literal["first", "averaged", "forward", "backward", "any order", "last"] = "first"
    skips_cut_episodes: bool = False
    takes_any_action: bool = False  # Its uniform policy is over all of P's actions, and not only over A(s).
    order: Literal["two arrays", "forward", "backward", "by columns", "any"] = "two arrays"

    # Wrong.
    discounts_reward: bool = False
    max_from_zero: bool = False
    assigns: bool = False
    keeps_last_action: bool = False
    keeps_old: bool = False
    subtracts: bool = False
    limit_ends: bool = False
    ignores_ending: bool = False
    skips_ending: bool = False
    left_out: int | None = None
    truncates: bool = False
    sums_forward: bool = False
    ignores_probability: bool = False


class Mistake(NamedTuple):
    sentence: str
    change: dict[str, Any]  # to the book's form


def usual_mistakes(
    book: Form, actions: tuple[str, ...], is_planner: bool, has_whole_numbers: bool
) -> Iterator[Mistake]:
    """The likeliest first."""
    following = book.following
    if has_whole_numbers:
        yield Mistake(
            tr("The table holds whole numbers, so each update is cut off. Make it of floats."), {"truncates": True}
        )
    if book.gamma < 1:
        yield Mistake(tr("γ is missing: the target is r + v, not r + γv."), {"gamma": 1.0})
        yield Mistake(
            tr("The reward is discounted too: the target is γ(r + v), not r + γv."), {"discounts_reward": True}
        )
    for sentence, flag in _BY_PLANNERS if is_planner else _BY_LEARNERS:
        yield Mistake(tr(sentence), {flag: True})
    if is_planner and following == "state":
        yield Mistake(tr(_BY_PLANNERS[0][0]), {"keeps_last_action": True, "assigns": True})
        yield Mistake(tr(_BY_PLANNERS[0][0]), {"keeps_last_action": True})
    if following == "return":
        yield Mistake(tr("It uses each entry's last visit in an episode, not its first."), {"visits": "last"})
        yield Mistake(
            tr("The return is summed forward: it holds the rewards before the visit."), {"sums_forward": True}
        )
    else:
        yield Mistake(
            tr("It bootstraps through an ending: nothing follows a terminated move."), {"ignores_ending": True}
        )
    if not is_planner and following != "return":
        yield Mistake(
            tr("A time limit is taken for an ending: a truncated move must still bootstrap."), {"limit_ends": True}
        )
        yield Mistake(tr("The move that ends an episode is never learned from."), {"skips_ending": True})
    if not is_planner and following in ("best", "expected"):
        yield Mistake(tr("The target is Sarsa's: it uses the next action that is taken."), {"following": "taken"})
    if following in ("taken", "expected"):
        yield Mistake(tr("The target is Q-learning's: it uses the max over the next actions."), {"following": "best"})
    if following == "best":
        yield Mistake(tr("The max starts from 0, so it never finds a negative value."), {"max_from_zero": True})
    if following == "best" or is_planner:
        for action, name in enumerate(actions if len(actions) > 1 else ()):
            yield Mistake(tr("Action {action} ({name}) is left out.", action=action, name=name), {"left_out": action})
    yield from other_gammas(book)


def other_gammas(book: Form, more: tuple[float, ...] = ()) -> Iterator[Mistake]:
    for gamma in (*_USUAL_GAMMAS, *more):
        if gamma != book.gamma:
            sentence = tr("It uses γ = {used:g}, and is checked with γ = {given:g}.", used=gamma, given=book.gamma)
            yield Mistake(sentence, {"gamma": gamma})


_BY_LEARNERS = (
    (later("It has = for +=: the entry becomes α × error, and its old value is lost."), "assigns"),
    (later("The old value is not subtracted: it adds α × target, not α × (target − old)."), "keeps_old"),
    (later("The error has the wrong sign: the entry moves away from its target."), "subtracts"),
)
_BY_PLANNERS = (
    (later("It has = for +=: only the last term of a sum counts."), "assigns"),
    (later("The old value is not subtracted: the backup is added to it, and must replace it."), "keeps_old"),
    (later("The outcomes are not weighted by their probabilities."), "ignores_probability"),
)
