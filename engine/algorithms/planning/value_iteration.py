"""Value iteration (Zhao, Algorithm 4.1).

policy update   π_{k+1} = argmax_π (r_π + γ P_π v_k)
value update    v_{k+1}(s) = max_a q_k(s, a)
"""

from engine.algorithms.core.algorithm import Line, Task, subscript
from engine.algorithms.core.records import Tick, Until
from engine.algorithms.core.settings import Settings
from engine.algorithms.planning.batches import LEAST_STATES, batches_of
from engine.algorithms.planning.plan import IMPROVING, Plan
from engine.algorithms.planning.planner import SWEEP_SETTINGS, THRESHOLD, Planner
from engine.algorithms.planning.sweeps import repeating_greedily
from engine.arrays import Floats
from engine.language import later, tr
from engine.mdp.bellman import best_lookahead
from engine.mdp.model import Model


def backup(model: Model, v: Floats, pi: Floats, s: int) -> float:
    """v(s) ← max_a Σ p(s′, r | s, a) [r + γ v(s′)]"""
    return best_lookahead(model, v, s)


_advance = repeating_greedily(backup)


class ValueIteration(Planner):
    name = "value-iteration"
    title = later("Value iteration")
    summary = later("Replaces each value by the best one-step lookahead, until the values settle on v*.")
    settings = (*SWEEP_SETTINGS, THRESHOLD)
    first_stage = IMPROVING
    pseudocode = (
        Line(0, later("Start from any v"), (Tick.NOTHING,)),
        Line(0, later("Until v settles:")),
        Line(1, "q(s,a) ← Σ p(s′,r|s,a) [r + γ v(s′)]", (Tick.POLICY_UPDATE,)),
        Line(1, later("Policy update: π(s) ← argmax q(s,·)"), (Tick.POLICY_UPDATE,)),
        Line(1, later("Value update: v(s) ← max q(s,·)"), (Tick.BACKUP,)),
    )

    def sweep(self, task: Task, state: Plan, until: Until) -> None:
        is_large = len(task.mdp.model.acting) >= LEAST_STATES and not task.record.in_place
        batches = batches_of(task.mdp, len(state.values_read)) if is_large else None
        _advance(task.mdp.model, task.record, state, until, batches)

    def backups(self, task: Task, state: Plan) -> int:
        """Its policy update is a tick, but no backup."""
        clock = state.clock[0]
        return int(clock.sweeps * len(task.mdp.model.acting) + clock.cursor)

    def rival(self, settings: Settings) -> tuple[str, Settings]:
        return "policy-iteration", {}

    def caption(self, task: Task, state: Plan) -> str:
        clock = state.clock[0]
        k = int(clock.k)
        if not clock.ticks:
            return tr("v₀: the initial values")
        if clock.cursor:
            return tr("Computing v{new} from v{old}", new=subscript(k + 1), old=subscript(k))
        read = k - 1 if clock.stage == IMPROVING and k and not task.settings["in_place"] else k
        return tr(
            "v{k}, with q{read} and its greedy π{next}", k=subscript(k), read=subscript(read), next=subscript(read + 1)
        )
