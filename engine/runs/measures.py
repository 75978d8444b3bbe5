"""How far a run's tables are from the exact answers."""

import numpy as np

from engine.algorithms.core.algorithm import Tables
from engine.algorithms.core.targets import ExactTables
from engine.arrays import Floats, Mask
from engine.exact.solver import evaluate
from engine.mdp.bellman import action_values, best_actions, epsilon_greedy_policy, mean_under
from engine.mdp.compiled import CompiledWorld
from engine.mdp.model import MDP
from engine.runs.run import Run


def value_errors(run: Run, values: Floats, exact: ExactTables) -> Floats:
    """Each shown value minus what it converges to. NaN where that is not finite."""
    limits = run.algorithm.exact_values(run.target, exact)
    return values - np.where(np.isfinite(limits), limits, np.nan)


def bellman_residual(mdp: MDP, tables: Tables) -> float:
    """The most that one more sweep would change a value: by the policy's equation, if one is being evaluated."""
    q = action_values(mdp.model, tables.values)
    # Column by column, as numpy is slow to reduce many short rows.
    backed_up = np.maximum.reduce(list(q.T)) if tables.policy is None else mean_under(tables.policy, q)
    return float(abs(backed_up - tables.values).max())


def greedy_value(run: Run, tables: Tables) -> float:
    """What the greedy policy really earns from the start, with ties broken at random."""
    greedy = epsilon_greedy_policy(run.mdp, tables.greedy_by)
    return run.mdp.start_value(evaluate(run.mdp, greedy, run.task.checkpoint).values)


def mistakes(mdp: CompiledWorld, best: Mask, optimum: ExactTables) -> Mask:
    """The cells where a greedy action is not optimal, by more than the exact answer's own error."""
    with np.errstate(invalid="ignore"):
        is_optimal = best_actions(optimum.q) | (optimum.q >= optimum.values[:, None] - 2e-6)
    wrong: Mask = (best & ~is_optimal).any(axis=1) & mdp.model.can_act
    return wrong
