"""One cell's Bellman equation, term by term."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats
from engine.mdp.bellman import best_actions
from engine.mdp.model import MDP

type Position = tuple[int, int]


class Term(NamedTuple):
    probability: float
    next: Position | None  # None: the end state
    reward: float
    next_value: float
    next_state: int


@dataclass(frozen=True)
class ActionTerms:
    action: str
    terms: tuple[Term, ...]
    immediate: float  # Σ p r
    future: float  # γ Σ p v(s′)
    chance: float | None  # π(a|s)

    @property
    def q(self) -> float:
        return self.immediate + self.future


@dataclass(frozen=True)
class Equation:
    """π-weighted if its actions have chances, otherwise the optimality equation. An absorbing cell has no actions."""

    state: int
    cell: Position
    gamma: float
    actions: tuple[ActionTerms, ...]

    @property
    def is_weighted(self) -> bool:
        return any(each.chance is not None for each in self.actions)

    @property
    def best(self) -> list[ActionTerms]:
        ties = best_actions(np.array([[each.q for each in self.actions]]))[0]
        return [each for each, is_best in zip(self.actions, ties, strict=True) if is_best]

    @property
    def immediate(self) -> float:
        return sum(each.chance * each.immediate for each in self.actions if each.chance)

    @property
    def future(self) -> float:
        return sum(each.chance * each.future for each in self.actions if each.chance)

    @property
    def value(self) -> float:
        if self.is_weighted or not self.actions:
            return float(self.immediate + self.future)
        qs = [each.q for each in self.best]
        return max(qs)


def _total(terms: list[float]) -> float:
    """Without what rounding leaves of 0."""
    return sum(terms) if abs(sum(terms)) > 1e-14 * sum(map(abs, terms)) else 0.0


def equation(mdp: MDP, values: Floats | Mapping[int, float], state: int, policy: Floats | None = None) -> Equation:
    """`policy` is this state's row of π."""
    gamma = mdp.model.gamma
    actions = []
    for action in np.flatnonzero(mdp.allowed[state] & mdp.model.can_act[state]).tolist():
        terms = tuple(
            Term(chance, mdp.space.position(to), reward, float(values[to]), to)
            for chance, to, reward in mdp.outcomes(state, action)
        )
        actions.append(
            ActionTerms(
                action=mdp.action_names[action],
                terms=terms,
                immediate=_total([term.probability * term.reward for term in terms]),
                future=gamma * sum(term.probability * term.next_value for term in terms),
                chance=None if policy is None else float(policy[action]),
            )
        )
    cell = mdp.space.position(state)
    assert cell
    return Equation(int(state), cell, gamma, tuple(actions))
