"""What r → ar + b does to the optimum (Zhao, Theorem 3.6).

    v′ = a v* + b / (1 − γ), and the optimal policies stay the same

That holds for a > 0 if b is paid for ever, which needs γ < 1 and episodes that never end, or if b = 0.
"""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints, Mask
from engine.exact.graph import cells_of
from engine.exact.iteration import Checkpoint
from engine.exact.solver import Solution, solve
from engine.language import tr
from engine.mdp.bellman import TIE
from engine.mdp.compiled import CompiledWorld
from engine.mdp.compiler import compile_world
from engine.world.edits import affine_rewards
from engine.world.world import World


@dataclass(frozen=True, eq=False)
class AffineEffect:
    a: float
    b: float
    before: Solution[CompiledWorld]
    after: Solution[CompiledWorld]
    predicted: Floats | None  # None at γ = 1, unless b = 0
    largest_miss: float  # of the prediction; 0 if it is within the solver's accuracy
    changed: Ints  # the cells whose best actions are no longer the same
    episodes_end: bool

    @property
    def reason(self) -> str:
        """Why the policy had to stay, or why it could change."""
        if not self.b:
            return tr("Multiplying by a > 0 keeps the order of all returns, so the policy cannot change.")
        if self.episodes_end:
            why = tr("Episodes end here, and b is paid only until they do, so the policy can change.")
            if self.b > 0:
                return why + " " + tr("With b > 0, a longer episode earns more.")
            return why + " " + tr("With b < 0, ending sooner costs less.")
        if self.predicted is None:
            return tr("At γ = 1 and with no ending, b is paid for ever and its sum is not finite.")
        return tr("No episode ends, so every policy gains the same b/(1 − γ), and the policy cannot change.")


def affine_effect(world: World, a: float, b: float, checkpoint: Checkpoint | None = None) -> AffineEffect:
    worlds = world, affine_rewards(world, a, b)
    before, after = (solve(compile_world(each), checkpoint=checkpoint) for each in worlds)
    model = before.mdp.model
    accuracy = a * before.error_bound + after.error_bound

    predicted = None
    miss = 0.0
    if world.gamma < 1 or not b:
        predicted = np.where(model.can_act, a * before.values + (b / (1 - world.gamma) if b else 0.0), 0.0)
        finite = np.isfinite(predicted) & np.isfinite(after.values)
        miss = float(np.abs(predicted[finite] - after.values[finite]).max())
        miss = miss if miss > accuracy + TIE * np.abs(predicted[finite]).max() else 0.0

    # Ties are relative to the size of q, which b changes. So an action must fall behind by the margins of both worlds.
    margin = 2 * accuracy + TIE * (a * _size(before.q) + _size(after.q))
    differs = (before.best & _behind(after, margin)) | (after.best & _behind(before, margin / a))
    episodes_end = not model.can_act[model.next].all()
    return AffineEffect(a, b, before, after, predicted, miss, np.flatnonzero(cells_of(differs)), episodes_end)


def _size(q: Floats) -> Floats:
    size: Floats = np.abs(q, where=np.isfinite(q), out=np.zeros_like(q)).max(axis=1, keepdims=True)
    return size


def _behind(solution: Solution[CompiledWorld], margin: Floats) -> Mask:
    behind: Mask = ~solution.best & ~(solution.q >= solution.values[:, None] - margin)
    return behind
