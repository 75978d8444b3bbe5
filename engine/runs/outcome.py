"""How a run stands: its status, and its choice of actions."""

from dataclasses import dataclass
from typing import Literal

from engine.algorithms.core.records import Finish
from engine.arrays import Floats, Ints, Mask
from engine.exact.solver import Solution
from engine.language import tr
from engine.mdp.compiled import CompiledWorld
from engine.runs.run import Run

Status = Literal["converged", "limit", "unbounded"]

_STATUS: dict[Finish, Status] = {
    Finish.NOT_YET: "limit",
    Finish.CONVERGED: "converged",
    Finish.STALLED: "limit",
    Finish.AT_THRESHOLD: "limit",
    Finish.UNBOUNDED: "unbounded",
}


@dataclass(frozen=True)
class Result:
    """Tables with a row for each cell and one for the end state."""

    mdp: CompiledWorld
    status: Status
    message: str
    values: Floats
    q: Floats
    best: Mask
    policy: Ints  # -1 where the agent cannot act
    is_doubtful: bool  # The message is a warning. Reaching a count is no cause for one.

    @classmethod
    def of_solution(cls, exact: Solution[CompiledWorld]) -> Result:
        tables = exact.values, exact.q, exact.best, exact.policy
        return cls(exact.mdp, exact.status, exact.message, *tables, is_doubtful=exact.status != "converged")

    @classmethod
    def of_run(cls, run: Run, stopped_by_count: bool = False) -> Result:
        status = _STATUS[run.finish]
        message = run.algorithm.finish_message(run.task, run.state) if run.finish else ""
        if stopped_by_count or not run.finish:
            status = "limit"
            message = f"{tr('Stopped by the count.')} {message}".strip()
        tables = run.algorithm.conclusion(run.task, run.state, run.tables(), is_final=status != "limit")
        return cls(run.mdp, status, message, *tables, is_doubtful=run.finish in (Finish.STALLED, Finish.UNBOUNDED))


def status_of(run: Run) -> Status | None:
    return _STATUS[run.finish] if run.finish else None
