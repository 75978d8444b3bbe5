"""How a run stands: its status, its choice of actions, and its last update."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from engine.algorithms.base import Tables, clock_of, state_part
from engine.algorithms.planning import Planner
from engine.algorithms.records import Did, Finish, newest
from engine.arrays import Floats, Ints, Mask, Record
from engine.exact.policy import goalward_policy, tied_actions
from engine.exact.solver import Solution
from engine.language import tr
from engine.mdp.equation import Equation, equation
from engine.mdp.model import MDP
from engine.runs.run import Run

Status = Literal["converged", "limit", "unbounded"]

_STATUS: dict[Finish, Status] = {
    Finish.NOT_YET: "limit",
    Finish.CONVERGED: "converged",
    Finish.STALLED: "limit",
    Finish.UNBOUNDED: "unbounded",
}


@dataclass(frozen=True)
class Result:
    """Tables with a row for each cell and one for the end state."""

    mdp: MDP
    status: Status
    message: str
    values: Floats
    q: Floats
    best: Mask
    policy: Ints  # -1 where the agent cannot act
    is_doubtful: bool  # The message is a warning. Reaching a count is no cause for one.

    @classmethod
    def of_solution(cls, exact: Solution) -> Result:
        tables = exact.values, exact.q, exact.best, exact.policy
        return cls(exact.mdp, exact.status, exact.message, *tables, is_doubtful=exact.status != "converged")

    @classmethod
    def of_run(cls, run: Run, stopped_by_count: bool = False) -> Result:
        tables, status = run.tables(), _STATUS[run.finish]
        message = run.algorithm.finish_message(run.task, run.state) if run.finish else ""
        if stopped_by_count or not run.finish:
            status, message = "limit", f"{tr('Stopped by the count.')} {message}".strip()
        values, q, best, policy = tables.values, tables.q, tied_actions(run.mdp, tables.greedy_by), None
        if isinstance(run.algorithm, Planner) and run.world.gamma == 1 and status != "limit":
            # Values good to 1e-6 cannot tell ties that are good to 1e-9, and at γ = 1 a wrong one may never end.
            exact = run.algorithm.exact(run.task)
            values = np.where(np.isfinite(exact.values), values, exact.values)
            q, best, policy = np.where(np.isfinite(exact.q), q, exact.q), exact.best, exact.policy
        policy = chosen_actions(run, tables) if policy is None else policy
        is_doubtful = run.finish in (Finish.STALLED, Finish.UNBOUNDED)
        return cls(run.mdp, status, message, values, q, best, policy, is_doubtful)


def status_of(run: Run) -> Status | None:
    return _STATUS[run.finish] if run.finish else None


def chosen_actions(run: Run, tables: Tables) -> Ints:
    """One best action a cell. A learner has no model, so its ties are not broken toward the goal."""
    if isinstance(run.algorithm, Planner):
        return goalward_policy(run.mdp, tables.q)
    return np.where(run.mdp.model.can_act, tied_actions(run.mdp, tables.greedy_by).argmax(axis=1), -1)


@dataclass(frozen=True)
class LastUpdate:
    record: Record  # of UPDATE
    equation: Equation | None  # a planner's, with the values that it read


def last_update(run: Run) -> LastUpdate | None:
    clock = clock_of(run.state)
    if not clock["updates"] or clock["did"] == Did.SOLVE:
        return None
    (record,) = newest(state_part(run.state, "updates"), int(clock["updates"]), 1)
    if not isinstance(run.algorithm, Planner):
        return LastUpdate(record, None)
    model, cell = run.mdp.model, int(record["cell"])
    next_cells = model.next[model.first[cell * model.actions] : model.first[(cell + 1) * model.actions]]
    read = dict(zip(next_cells.tolist(), run.state.read.tolist(), strict=False))
    # An improvement changes the policy after its backups, and a backup's policy is the one being evaluated.
    policy = run.state.policy[cell] if len(run.state.policy) and record["did"] == Did.BACKUP else None
    return LastUpdate(record, equation(run.mdp, read, cell, policy))


def present_equation(run: Run, values: Floats, cell: int) -> Equation:
    """The cell's equation with the numbers that the run holds now."""
    if isinstance(run.algorithm, Planner):
        values = run.algorithm.source(run.task, run.state)
        weighted = len(run.state.policy) > 0
    else:
        weighted = run.algorithm.predicts
    policy = run.tables(np.array([cell])).policy if weighted else None
    return equation(run.mdp, values, cell, None if policy is None else policy[0])
