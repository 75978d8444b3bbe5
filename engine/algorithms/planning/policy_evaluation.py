"""Iterative policy evaluation (Zhao, section 2.7.2).

v_{k+1} = r_π + γ P_π v_k
"""

from engine.algorithms.core.algorithm import Line, Task, subscript
from engine.algorithms.core.records import Tick, Until
from engine.algorithms.core.settings import Settings
from engine.algorithms.core.targets import PAINTED_POLICY
from engine.algorithms.planning.plan import Plan
from engine.algorithms.planning.planner import SWEEP_SETTINGS, THRESHOLD, Planner
from engine.algorithms.planning.sweeps import repeating
from engine.arrays import Floats
from engine.language import later, tr
from engine.mdp.bellman import lookahead
from engine.mdp.model import Model


def backup(model: Model, v: Floats, pi: Floats, s: int) -> float:
    mean = 0.0
    for a in range(model.actions):
        if pi[s, a]:
            mean += pi[s, a] * lookahead(model, v, s, a)
    return mean


_advance = repeating(backup)


class PolicyEvaluation(Planner):
    name = "policy-evaluation"
    title = later("Policy evaluation")
    summary = later(
        "Applies the painted policy's Bellman equation until the values settle. Unpainted cells act at random."
    )
    settings = (*SWEEP_SETTINGS, THRESHOLD)
    aim = PAINTED_POLICY
    step_sizes = frozendict({"sweeps": later("sweep"), "ticks": later("backup")})
    overlays = ("policy",)
    pseudocode = (
        Line(0, later("Start from any v"), (Tick.NOTHING,)),
        Line(0, later("Until v settles:")),
        Line(1, "v(s) ← Σ π(a|s) Σ p(s′,r|s,a) [r + γ v(s′)]", (Tick.BACKUP,)),
    )

    def first_policy(self, task: Task, values: Floats) -> Floats:
        return task.mdp.given_policy()

    def policy_after_change(self, task: Task, state: Plan) -> Floats:
        return task.mdp.given_policy()

    def sweep(self, task: Task, state: Plan, until: Until) -> None:
        _advance(task.mdp.model, task.record, state, until)

    def rival(self, settings: Settings) -> tuple[str, Settings]:
        return self.name, {**settings, "in_place": not settings.get("in_place")}

    def caption(self, task: Task, state: Plan) -> str:
        k = int(state.clock[0].k)
        if state.clock[0].cursor:
            return tr("Computing v{new} from v{old}", new=subscript(k + 1), old=subscript(k))
        return tr("v{k} of the painted policy", k=subscript(k))
