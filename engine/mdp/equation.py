"""One cell's Bellman equation, term by term."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats
from engine.mdp.bellman import best_actions
from engine.mdp.model import MDP
from engine.world.rules import Action, Position


class Term(NamedTuple):
    probability: float
    next: Position | None  # None: the end state
    reward: float
    next_value: float


@dataclass(frozen=True)
class ActionTerms:
    action: Action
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


def equation(mdp: MDP, values: Floats | Mapping[int, float], cell: int, policy: Floats | None = None) -> Equation:
    """`policy` is this cell's row of π."""
    world, actions = mdp.world, []
    for index, action in enumerate(world.rules.actions if mdp.model.can_act[cell] else ()):
        terms = tuple(
            Term(chance, None if to == mdp.end else world.position(to), reward, float(values[to]))
            for chance, to, reward in mdp.outcomes(cell, index)
        )
        immediate = sum(term.probability * term.reward for term in terms)
        future = world.gamma * sum(term.probability * term.next_value for term in terms)
        actions.append(ActionTerms(action, terms, immediate, future, None if policy is None else float(policy[index])))
    return Equation(world.position(cell), world.gamma, tuple(actions))
