"""What an answer is compared with: the optimum, the painted policy's values, or a sweep on the way to either."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count, islice

import numpy as np

from engine.arrays import Floats, Mask
from engine.errors import InputError
from engine.exact.iteration import Checkpoint
from engine.exact.policy import tied_actions
from engine.exact.solver import Solution, evaluate, solve
from engine.exact.tables import exploring, following
from engine.files.tables import Kind
from engine.homework.sheet import sheet_of
from engine.jit.kernels import kernel
from engine.language import tr
from engine.mdp.bellman import action_values, best_lookahead
from engine.mdp.compiled import CompiledWorld
from engine.mdp.model import Model
from engine.world.rules import Position
from engine.world.world import World

MAX_SWEEPS = 100_000
# The loosest stopping threshold that counts as ordinary. It is Zhao's.
THRESHOLD = 1e-3
# A search through the sweeps gives up after this many outcomes, counting each sweep as at least _SWEEP_OVERHEAD.
_SEARCH_WORK, _SWEEP_OVERHEAD = 100_000_000, 20_000


@dataclass(frozen=True)
class Question:
    kind: Kind | None = None  # None: whichever the table's shape suggests
    painted: bool = False  # the painted policy's values, in place of the optimal ones
    sweeps: int | None = None  # from zeros; None: the exact values
    in_place: bool = False
    epsilon: float = 0.0
    tolerance: float | None = None  # None: by the digits given, and an ordinary stopping threshold
    taken: tuple[Position, ...] = ()  # by the states of a table that has the map's shape
    learned: bool = False  # It is right if its greedy policy is near-optimal.

    def __post_init__(self) -> None:
        if self.in_place and self.sweeps is None:
            raise InputError(tr("in-place sweeps need a number of sweeps"))

    @property
    def is_optimum(self) -> bool:
        return not (self.painted or self.epsilon) and self.sweeps is None

    @property
    def subject(self) -> str:
        if self.sweeps is None:
            subject = tr("the painted policy's values") if self.painted else tr("the optimum")
        elif self.painted:
            subject = tr("sweep {k} of policy evaluation", k=self.sweeps)
        else:
            subject = tr("sweep {k} of value iteration", k=self.sweeps)
        subject = tr("{subject}, in place", subject=subject) if self.in_place else subject
        return f"{subject} (ε = {self.epsilon:g})" if self.epsilon else subject


@kernel
def _sweep(model: Model, source: Floats, values: Floats) -> float:
    change = 0.0
    for cell in model.acting:
        new = best_lookahead(model, source, cell)
        change = max(change, abs(new - values[cell]))
        values[cell] = new
    return change


class Reference:
    """Each part is computed when first needed, and kept for the next answer."""

    def __init__(self, mdp: CompiledWorld, question: Question, checkpoint: Checkpoint) -> None:
        self.mdp, self.question, self.checkpoint = mdp, question, checkpoint

    @cached_property
    def sheet(self) -> World:
        """It has a cell for each row of an answer's table."""
        return sheet_of(self.mdp.world)

    @property
    def held(self) -> int:
        return self.mdp.world.items.holding(self.question.taken)

    @cached_property
    def _policy(self) -> Floats:
        epsilon = self.question.epsilon
        return self.mdp.given_policy(epsilon)

    @cached_property
    def _swept(self) -> Model:
        """The table on which value iteration is the sweep that was asked for."""
        model = self.mdp.model
        epsilon = self.question.epsilon
        if self.question.painted:
            return following(model, self._policy)
        return exploring(self.mdp, epsilon) if epsilon else model

    @cached_property
    def exact(self) -> Solution[CompiledWorld] | None:
        if self.question.sweeps is not None:
            return None
        if self.question.painted:
            return evaluate(self.mdp, self._policy, self.checkpoint)
        return solve(self.mdp, self.question.epsilon, self.checkpoint)

    @cached_property
    def values(self) -> Floats:
        if self.exact:
            return self.exact.values
        sweeps = self._sweeps(self.question.in_place)
        return next(values for k, values, change in sweeps if k == self.question.sweeps or not change)

    @cached_property
    def q(self) -> Floats:
        return self.exact.q if self.exact else action_values(self.mdp.model, self.values)

    @cached_property
    def best(self) -> Mask:
        return tied_actions(self.mdp, self.q)[:-1]

    def table(self, kind: Kind) -> Floats:
        """In the shape of an answer's."""
        return self.values[:-1, None] if kind == "v" else self.q[:-1]

    @cached_property
    def scale(self) -> float:
        return float(np.abs(self.values[np.isfinite(self.values)]).max(initial=0.0))

    @cached_property
    def threshold(self) -> float:
        """Smaller where the rewards are tiny, or the first sweep would count as settled."""
        return min(THRESHOLD, 0.1 * float(np.abs(self.mdp.model.reward).max(initial=0.0))) if self.exact else 0.0

    @cached_property
    def most_unsettled(self) -> float:
        gamma = self.mdp.model.gamma
        return min(self.threshold / (1 - gamma) if gamma < 1 else np.inf, 0.1 * self.scale) if self.exact else 0.0

    @cached_property
    def unsettled(self) -> float:
        """How far from the exact values an iteration that stopped at the threshold can be.

        The textbook bound is far too kind where episodes end, so this is twice what sweeps from zeros really leave.
        """
        if not self.exact:
            return 0.0
        finite = np.isfinite(self.values)
        for _, values, change in self.search(in_place=False):
            if change <= self.threshold:
                left = float(np.abs(values - self.values)[finite].max())
                return min(max(2 * left, self.threshold), self.most_unsettled)
        return min(10 * self.threshold, self.most_unsettled)

    def backed_up(self, table: Floats, kind: Kind) -> Floats:
        """A table of V or Q after one more sweep."""
        table = self.with_end(table)
        if kind == "q":
            return action_values(self.mdp.model, self.value_of(table))[:-1]
        return self.value_of(action_values(self.mdp.model, table.ravel()))[:-1, None]

    def with_end(self, table: Floats) -> Floats:
        """An answer's table with the MDP's rows, and zeros where the agent cannot act."""
        return np.where(self.mdp.model.can_act[:, None], np.vstack([table, table[:1]]), 0.0)

    def value_of(self, q: Floats) -> Floats:
        epsilon = self.question.epsilon
        if self.question.painted:
            return np.asarray((self._policy * np.where(self._policy > 0, q, 0.0)).sum(axis=1))
        allowed = self.mdp.allowed
        best = q.max(axis=1, where=allowed, initial=-np.inf)
        return np.asarray((1 - epsilon) * best + epsilon * q.mean(axis=1, where=allowed) if epsilon else best)

    def search(self, in_place: bool) -> Iterator[tuple[int, Floats, float]]:
        """Each sweep's number, values and largest change, for as long as a search can afford."""
        return islice(self._sweeps(in_place), self.affordable_sweeps)

    @property
    def affordable_sweeps(self) -> int:
        return _SEARCH_WORK // (len(self._swept.next) + _SWEEP_OVERHEAD)

    def _sweeps(self, in_place: bool) -> Iterator[tuple[int, Floats, float]]:
        values = np.zeros(self.mdp.rows)
        change = np.inf
        for k in count():
            yield k, values, change
            self.checkpoint()
            previous = values
            values = values.copy()
            change = _sweep(self._swept, values if in_place else previous, values)
