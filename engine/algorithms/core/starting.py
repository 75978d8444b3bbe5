"""The first estimates of a run that is given a table. An entry that is not finite counts as not given."""

import numpy as np

from engine.algorithms.core.algorithm import Task
from engine.algorithms.core.targets import PAINTED_POLICY, Target
from engine.arrays import Floats
from engine.mdp.bellman import action_values


def first_values(task: Task, aim: Target, otherwise: Floats) -> Floats:
    """From a table of Q, each state's best, or the mean under the policy that is evaluated."""
    if (table := task.table) is None:
        return otherwise
    table = np.where(np.isfinite(table), table, otherwise[:, None])
    if table.shape[1] == 1:
        return table[:, 0].copy()
    if aim == PAINTED_POLICY:
        return np.asarray((task.mdp.given_policy() * table).sum(axis=1))
    return np.asarray(np.where(task.mdp.allowed, table, -np.inf).max(axis=1))


def first_q(task: Task, otherwise: Floats) -> Floats:
    """From a table of V, one step of lookahead. `otherwise` holds -∞ outside A(s)."""
    if (table := task.table) is None:
        return otherwise
    model = task.mdp.model
    if table.shape[1] != model.actions:
        table = action_values(model, np.where(model.can_act, table[:, 0], 0.0))
    return np.where(np.isfinite(table) & task.mdp.allowed, table, otherwise)
