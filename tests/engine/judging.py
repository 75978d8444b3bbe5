"""How far a policy falls short of the optimum, on a scale that is the same in every world."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from engine.arrays import Floats
from engine.exact.iteration import Checkpoint
from engine.exact.solver import evaluate, solve
from engine.exact.tables import expected
from engine.mdp.model import MDP, Model

NEAR_OPTIMAL = 0.05

# A learner is judged many times on one MDP.
_yardsticks: WeakKeyDictionary[MDP, tuple[float, float]] = WeakKeyDictionary()


def shortfall(mdp: MDP, policy: Floats, checkpoint: Checkpoint | None = None) -> float:
    """(v* - v_π) / B, averaged over the starts, where B is the optimal policy's expected discounted sum of |r|.

    Where that is no number (B is 0 or infinite, or a value does not settle), it is 0 for a policy that is as good as
    the optimum and ∞ for any other.
    """
    if mdp not in _yardsticks:
        _yardsticks[mdp] = _yardstick(mdp, checkpoint)
    optimum, scale = _yardsticks[mdp]
    achieved = evaluate(mdp, policy, checkpoint)
    value = mdp.start_value(achieved.values)
    if optimum == -np.inf or value >= optimum or (np.isnan(optimum) and np.isnan(value)):
        return 0.0
    if 0 < scale < np.inf and np.isfinite(optimum - value):
        return (optimum - value) / scale
    return 0.0 if optimum - value <= achieved.error_bound else np.inf


def with_absolute_rewards(model: Model) -> Model:
    """The model that pays |r| for every outcome."""
    paid = np.abs(model.reward)
    means = expected(model._replace(next=np.arange(len(paid), dtype=np.uint32)), paid)
    return model._replace(reward=paid, mean_reward=means.ravel())


def _yardstick(mdp: MDP, checkpoint: Checkpoint | None) -> tuple[float, float]:
    optimal = solve(mdp, checkpoint=checkpoint)
    absolute = replace(mdp, model=with_absolute_rewards(mdp.model))
    paid = evaluate(absolute, np.eye(mdp.model.actions)[optimal.policy], checkpoint)
    return mdp.start_value(optimal.values), mdp.start_value(paid.values)
