"""Which entries of an answer are wrong, allowing for rounding, for a stopping threshold and for ties."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Mask
from engine.exact.solver import ACCURACY, evaluate
from engine.homework.answer import Submission
from engine.homework.reference import Reference

# Rounding excuses no more than this share of the largest value, or zeros would pass wherever values are small.
_COARSEST = 0.1
# What single precision loses, as a share of the value.
_NOISE = 1e-6
# Up to this γ, the bound on what a threshold leaves is at most twenty times the threshold.
_SHORT_HORIZON = 0.95


class Marks(NamedTuple):
    wrong: Mask  # by entry
    errors: Floats  # by entry; for a policy, how much less the action is worth than the best
    allowed: float  # for the entry with the largest error
    unsettled: bool = False  # It needed the allowance for a stopping threshold.

    @property
    def cells(self) -> Mask:
        return np.asarray(self.wrong.any(axis=1))


def errors_of(answer: Submission, expected: Floats, reference: Reference) -> Floats:
    """Infinite where a number is missing. An ending cell may be left blank."""
    world = reference.sheet
    given = answer.table
    with np.errstate(invalid="ignore", over="ignore"):
        errors: Floats = np.abs(given - expected)
    errors[np.isnan(errors)] = np.inf
    blank_is_right = np.isnan(expected) | ~world.can_act.reshape(-1, 1)
    errors[(given == expected) | (np.isnan(given) & blank_is_right) | ~world.is_state.reshape(-1, 1)] = 0.0
    if answer.kind == "q":
        errors[~reference.mdp.allowed[:-1]] = 0.0  # Programs put all sorts of things outside A(s).
    return errors


def allowance(answer: Submission, reference: Reference) -> Floats:
    """By entry, before any allowance for a stopping threshold."""
    bound = min(reference.exact.error_bound, _NOISE * max(1.0, reference.scale)) if reference.exact else 0.0
    size: Floats = np.abs(np.nan_to_num(reference.table(answer.kind), posinf=0.0, neginf=0.0))
    if (tolerance := reference.question.tolerance) is not None:
        return tolerance + bound + 1e-12 * size
    return np.asarray(np.minimum(answer.rounding, _COARSEST * size.max()) + bound + _NOISE * size)


def mark(answer: Submission, reference: Reference) -> Marks:
    if answer.kind == "policy":
        return _mark_policy(answer.table > 0, reference)
    errors = errors_of(answer, reference.table(answer.kind), reference)
    allowed = allowance(answer, reference)
    wrong = errors > allowed
    at_worst = float(allowed.flat[errors.argmax()])
    if reference.question.tolerance is not None or not (wrong & (errors <= allowed + reference.most_unsettled)).any():
        return Marks(wrong, errors, at_worst)
    # With enough digits the test below is sharp, and the textbook's bound can serve iterations from any start.
    trusts_bound = allowed.max() <= reference.threshold and reference.mdp.model.gamma <= _SHORT_HORIZON
    unsettled = reference.most_unsettled if trusts_bound else reference.unsettled
    far = errors > allowed + unsettled
    # Small errors come from a threshold only if one more sweep would hardly change the table.
    with np.errstate(invalid="ignore", over="ignore"):
        change = np.abs(reference.backed_up(answer.table, answer.kind) - answer.table)
    restless = change > reference.threshold + allowed + allowed.max()
    ending = ~reference.sheet.can_act.reshape(-1, 1)
    if far.any() or not (restless & ~ending).any():
        return Marks(far | (wrong & ending), errors, at_worst + unsettled, unsettled=True)
    return Marks(wrong & restless if (wrong & restless).any() else wrong, errors, at_worst)


def acceptable_actions(reference: Reference) -> Mask:
    """Those that tie for best, or lose too little for values that are right to tell."""
    tolerance = reference.question.tolerance
    gamma = reference.mdp.model.gamma
    slack: Floats | float = tolerance or 0.0
    if tolerance is None and reference.exact:
        # Far from the goal every loss is tiny, so there it must also be less than half of a wasted step's.
        size = np.nan_to_num(abs(reference.values[:-1, None]), posinf=0.0)
        slack = np.minimum(2 * ACCURACY, size * ((1 - gamma) / 2 if gamma < 1 else _NOISE))
    return (reference.best | (_losses(reference) <= slack)) & reference.mdp.allowed[:-1]


def _losses(reference: Reference) -> Floats:
    q = reference.q[:-1]
    with np.errstate(invalid="ignore"):
        losses = np.fmax.reduce(q, axis=1, keepdims=True) - q
    return np.where(reference.best, 0.0, np.where(np.isnan(losses), np.inf, losses))


def _mark_policy(chosen: Mask, reference: Reference) -> Marks:
    world = reference.sheet
    choosing = (world.can_act & ~world.ends_episode).reshape(-1, 1)
    missing = choosing & ~chosen.any(axis=1, keepdims=True)
    errors = np.where(missing, np.inf, np.where(choosing & chosen, _losses(reference), 0.0))
    wrong = missing | (choosing & chosen & ~acceptable_actions(reference))
    return Marks(wrong, errors, reference.question.tolerance or 0.0)


def stranded(chosen: Mask, reference: Reference) -> Mask:
    """At γ = 1 putting things off ties with doing them. These are the cells from which best actions never arrive."""
    mdp, exact, question = reference.mdp, reference.exact, reference.question
    nowhere = np.zeros(len(chosen), np.bool_)
    if exact is None or mdp.model.gamma < 1 or question.painted or question.epsilon:
        return nowhere
    chosen = np.vstack([chosen, chosen[:1]]) & mdp.allowed
    chosen |= mdp.allowed & ~chosen.any(axis=1, keepdims=True)
    acting = mdp.model.acting
    if chosen[acting, exact.policy[acting]].all() or (chosen[acting] & ~acceptable_actions(reference)[acting]).any():
        return nowhere
    earned = evaluate(mdp, chosen / chosen.sum(axis=1, keepdims=True), reference.checkpoint).values
    enough = exact.values - 1e-4 * max(reference.scale, 1.0)
    return np.asarray(np.isfinite(exact.values) & ~(earned >= enough))[:-1]
