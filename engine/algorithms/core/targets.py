"""The exact answers that algorithms converge to. Each is solved once for an MDP, whichever thread asks."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from engine.arrays import Floats
from engine.exact.solver import Solution, evaluate, solve
from engine.language import later
from engine.mdp.model import MDP

_TARGETS_KEPT = 3


class ExactTables(NamedTuple):
    values: Floats
    q: Floats


@dataclass(frozen=True)
class Target:
    """Equal targets in one MDP have equal answers."""

    kind: Literal["optimal", "painted"] = "optimal"
    epsilon: float = 0.0

    @property
    def label(self) -> str:
        if self.kind == "painted":
            return later("the painted policy's values")
        return later("the best ε-greedy policy's values") if self.epsilon else later("the optimal values")

    def policy(self, mdp: MDP) -> Floats:
        """The one that is evaluated, for the kind "painted"."""
        return mdp.given_policy(self.epsilon)

    def solution[M: MDP](self, mdp: M, checkpoint: Callable[[], None] | None = None) -> Solution[M]:
        if self.kind == "painted":
            return evaluate(mdp, self.policy(mdp), checkpoint)
        return solve(mdp, self.epsilon, checkpoint)

    def tables(self, mdp: MDP, checkpoint: Callable[[], None] | None = None) -> ExactTables:
        solution = self.solution(mdp, checkpoint)
        return ExactTables(solution.values, solution.q)


@dataclass(frozen=True)
class GivenPolicy(Target):
    """One that comes from the user's code."""

    chances: bytes = field(default=b"", repr=False)

    @classmethod
    def of(cls, policy: Floats) -> GivenPolicy:
        return cls("painted", chances=policy.tobytes())

    @property
    def label(self) -> str:
        return later("your policy's values")

    def policy(self, mdp: MDP) -> Floats:
        return np.frombuffer(self.chances).reshape(mdp.rows, -1)


OPTIMUM = Target()
PAINTED_POLICY = Target("painted")

_known: WeakKeyDictionary[MDP, dict[Target, ExactTables]] = WeakKeyDictionary()
_lock = threading.Lock()


def known_tables(mdp: MDP, target: Target) -> ExactTables | None:
    with _lock:
        return _known.get(mdp, {}).get(target)


def exact_tables(mdp: MDP, target: Target = OPTIMUM, checkpoint: Callable[[], None] | None = None) -> ExactTables:
    if tables := known_tables(mdp, target):
        return tables
    tables = target.tables(mdp, checkpoint)
    with _lock:
        kept = _known.setdefault(mdp, {})
        kept[target] = tables
        if len(kept) > _TARGETS_KEPT:
            del kept[next(each for each in kept if each != OPTIMUM)]
    return tables
