"""A policy's Bellman equation in matrix form (Zhao, section 2.6).

    v = r_π + γ P_π v        v = (I − γ P_π)⁻¹ r_π

States are numbered as in an export, and an absorbing one loops to itself with reward 0. Every row of P_π then sums to
1, so at γ = 1 there is no inverse. Without the absorbing states there is one, exactly when every episode ends.
"""

from dataclasses import dataclass

import numpy as np
import scipy

from engine.arrays import Floats, Ints, Mask
from engine.exact.graph import reaching
from engine.exact.iteration import Checkpoint
from engine.exact.solver import Solution, evaluate
from engine.exact.tables import following
from engine.language import tr
from engine.mdp.compiled import CompiledWorld

# Up to this many states, the matrices are written out in full.
MOST_WRITTEN_STATES = 150
IMAGE_SIDE = 200


@dataclass(frozen=True, eq=False)
class MatrixForm:
    solution: Solution[CompiledWorld]
    cells: Ints  # each state's row in the MDP's tables, ascending
    rewards: Floats  # r_π
    transitions: scipy.sparse.csr_array  # P_π
    endless: Mask  # at γ = 1, the states from which no episode ends
    inverse: Floats | None  # (I − γP_π)⁻¹ if it is small and exists; at γ = 1, 0 in absorbing rows and columns
    image: Floats  # P_π; past IMAGE_SIDE states, the chance of a step from one block of states into another

    @property
    def mdp(self) -> CompiledWorld:
        return self.solution.mdp

    def value(self, state: int) -> float:
        return float(self.solution.values[self.cells[state]])

    def state_of(self, cell: int) -> int | None:
        state = int(np.searchsorted(self.cells, cell))
        return state if state < len(self.cells) and self.cells[state] == cell else None

    def row(self, state: int) -> dict[int, float]:
        """The entries of a row of P_π that are not 0, by column."""
        entries = slice(*self.transitions.indptr[state : state + 2])
        return dict(
            sorted(zip(self.transitions.indices[entries].tolist(), self.transitions.data[entries], strict=True))
        )

    @property
    def note(self) -> str:
        """What becomes of the inverse at γ = 1."""
        if self.mdp.model.gamma < 1:
            return self.solution.message
        if not self.endless.any():
            return tr(
                "At γ = 1, I − P has no inverse. But every episode ends, so it has one without the absorbing states, "
                "which are worth 0."
            )
        why = tr(
            "At γ = 1, I − P has no inverse, even without the absorbing states: from {count:,} of the states this "
            "policy never ends the episode. The values shown are the limits of the sums of rewards.",
            count=self.endless.sum(),
        )
        return f"{why} {self.solution.message}".strip()


def matrix_form(mdp: CompiledWorld, policy: Floats, checkpoint: Checkpoint | None = None) -> MatrixForm:
    """`policy` is π(a|s), as [rows, actions]."""
    solution = evaluate(mdp, policy, checkpoint)
    chain = following(mdp.model, policy)
    cells = np.flatnonzero(np.append(mdp.is_state[:-1], (chain.next == mdp.space.end).any()))
    acts = chain.can_act[cells]
    state_of_cell = np.zeros(mdp.rows, np.int64)
    state_of_cell[cells] = np.arange(len(cells))
    first = np.append(chain.first[cells], len(chain.next)).astype(np.int64)
    moves = scipy.sparse.csr_array((chain.probability, state_of_cell[chain.next], first), (len(cells), len(cells)))
    transitions = scipy.sparse.csr_array(moves + scipy.sparse.diags_array(1.0 - acts))

    endless = np.zeros(len(cells), np.bool_)
    if chain.gamma == 1:
        endless = acts & ~reaching(chain, chain.can_act[:, None].copy(), ~chain.can_act)[cells]
    inverse = None
    if len(cells) <= MOST_WRITTEN_STATES and not endless.any():
        inverse = _inverse(chain.gamma * transitions.toarray(), acts | (chain.gamma < 1))
    return MatrixForm(solution, cells, chain.mean_reward[cells], transitions, endless, inverse, _image(transitions))


def _inverse(discounted: Floats, kept: Mask) -> Floats | None:
    inverse = np.zeros_like(discounted)
    block = np.ix_(kept, kept)
    matrix = np.eye(kept.sum()) - discounted[block]
    # An ending that takes longer than this on average leaves no digit of the inverse to trust.
    if kept.any() and np.linalg.cond(matrix) > 1e11:
        return None
    inverse[block] = np.linalg.inv(matrix)
    # What rounding leaves where no way leads from one state to the other.
    inverse[scipy.sparse.csgraph.shortest_path(scipy.sparse.csr_array(discounted), unweighted=True) == np.inf] = 0
    return inverse


def _image(transitions: scipy.sparse.csr_array) -> Floats:
    states = transitions.shape[0]
    side = min(states, IMAGE_SIDE)
    block = np.arange(states) * side // states
    pixels = np.repeat(block * side, np.diff(transitions.indptr)) + block[transitions.indices]
    sums = np.bincount(pixels, transitions.data, side * side).reshape(side, side)
    image: Floats = sums / np.bincount(block)[:, None]
    return image
