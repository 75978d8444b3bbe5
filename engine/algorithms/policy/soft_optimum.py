"""The soft optimum: the best values when each step also pays τ times the entropy of the policy.

    v(s) = τ ln Σ exp(q(s, a) / τ)        q(s, a) = Σ p(r|s,a) r + γ Σ p(s′|s,a) v(s′)

It is found by soft policy iteration, with the exact solver evaluating each policy.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from engine.algorithms.core.targets import ExactTables, Target
from engine.algorithms.policy.actor import softmax
from engine.arrays import Floats
from engine.exact.solver import ACCURACY, evaluate, solve
from engine.language import later
from engine.mdp.bellman import action_values, epsilon_greedy_policy
from engine.mdp.model import MDP

_MOST_ROUNDS = 200
# At γ = 1, wandering for ever can pay more entropy than it costs. A value of this many steps' pay is taken as +∞.
_ENDLESS = 1e7
_NEARLY_ONE = 0.9999


def entropy(policy: Floats) -> Floats:
    by_state: Floats = -(policy * np.log(policy, out=np.zeros_like(policy), where=policy > 0)).sum(axis=1)
    return by_state


@dataclass(frozen=True)
class SoftTarget(Target):
    temperature: float = 1.0

    @property
    def label(self) -> str:
        return later("the soft optimal values")

    def tables(self, mdp: MDP, checkpoint: Callable[[], None] | None = None) -> ExactTables:
        model = mdp.model
        optimal = solve(mdp, checkpoint=checkpoint)
        values = optimal.values
        q = optimal.q
        endless = np.inf
        policy = self._soft_greedy(mdp, q)
        if model.gamma == 1:
            endless = _ENDLESS * (np.abs(model.reward).max(initial=0.0) + self.temperature)
            # Where every action is worth -∞, q cannot point to a loop that entropy makes pay. A discount can.
            _, guide = self.tables(replace(mdp, model=model._replace(gamma=_NEARLY_ONE)), checkpoint)
            policy = self._soft_greedy(mdp, guide)
        for _ in range(_MOST_ROUNDS):
            before = values
            earned = evaluate(self._paying_entropy(mdp, policy), policy, checkpoint).values
            # All three are lower bounds. The last carries +∞ to the cells that lead there.
            values = np.fmax(np.fmax(earned, before), q.max(axis=1))
            values[values > endless] = np.inf
            q = action_values(model, values)
            policy = self._soft_greedy(mdp, q)
            if np.allclose(values, before, rtol=1e-9, atol=2 * ACCURACY, equal_nan=True):
                break
        return ExactTables(values, q)

    def _soft_greedy(self, mdp: MDP, q: Floats) -> Floats:
        policy = epsilon_greedy_policy(mdp, q)
        finite = np.isfinite(q.max(axis=1))
        policy[finite] = softmax(q[finite] / self.temperature)
        return policy

    def _paying_entropy(self, mdp: MDP, policy: Floats) -> MDP:
        model = mdp.model
        bonus = np.repeat(self.temperature * entropy(policy) * model.can_act, model.actions)
        reward = model.reward + np.repeat(bonus, np.diff(model.first))
        return replace(mdp, model=model._replace(reward=reward, mean_reward=model.mean_reward + bonus))
