"""Value iteration (Zhao, Algorithm 4.1).

policy update   π_{k+1} = argmax_π (r_π + γ P_π v_k)
value update    v_{k+1}(s) = max_a q_k(s, a)
"""

from engine.algorithms.base import Line, Task, subscript
from engine.algorithms.batches import LEAST_STATES, SECTION, Batches, back_up_section, batches_of
from engine.algorithms.planning import (
    EVALUATING,
    IMPROVING,
    SWEEP_SETTINGS,
    Plan,
    Planner,
    judge,
    may_continue,
    publish,
    sweep,
)
from engine.algorithms.records import Did, Until, tick
from engine.arrays import Record
from engine.jit.kernels import helper, kernel
from engine.language import later, tr
from engine.mdp.model import Model


@kernel
def _advance(model: Model, settings: Record, plan: Plan, until: Until, batches: Batches | None) -> None:
    clock = plan.clock[0]
    while may_continue(clock, until, clock.stage == IMPROVING):
        if clock.stage == IMPROVING:
            # q_k and π_{k+1} are functions of v_k, so publishing v_k is the whole policy update.
            publish(plan)
            tick(clock, Did.POLICY_UPDATE)
            clock.stage = EVALUATING
            clock.phases += 1
        elif sweep(model, settings.in_place != 0, plan, _hurry(model, batches, plan, until.ticks)):
            clock.stage = IMPROVING
            clock.phases += 1
            clock.k += 1
            judge(model, plan, model.gamma * clock.delta)


@helper
def _hurry(model: Model, batches: Batches | None, plan: Plan, last_tick: int) -> int:
    """Backs up whole sections in batches. Gives the tick up to which single backups must follow."""
    if batches is None:
        return last_tick
    clock = plan.clock[0]
    while clock.cursor < len(batches.cells):
        first = clock.cursor
        stop = min(first - first % SECTION + SECTION, len(batches.cells))
        if first % SECTION or clock.ticks + stop - first >= last_tick:
            return int(min(last_tick, clock.ticks + stop - first))
        delta = back_up_section(model, batches, first, stop, plan.previous, plan.values)
        clock.delta = max(delta, clock.delta) if first else delta
        clock.ticks += stop - first
        clock.cursor = stop
    return last_tick


class ValueIteration(Planner):
    name = "value-iteration"
    title = later("Value iteration")
    summary = later("Replaces each value by the best one-step lookahead, until the values settle on v*.")
    settings = SWEEP_SETTINGS
    first_stage = IMPROVING
    pseudocode = (
        Line(0, later("Start from any v"), (Did.NOTHING,)),
        Line(0, later("Until v settles:")),
        Line(1, "q(s,a) ← Σ p(s′,r|s,a) [r + γ v(s′)]", (Did.POLICY_UPDATE,)),
        Line(1, later("Policy update: π(s) ← argmax q(s,·)"), (Did.POLICY_UPDATE,)),
        Line(1, later("Value update: v(s) ← max q(s,·)"), (Did.BACKUP,)),
    )

    def work(self, task: Task, state: Plan, until: Until) -> None:
        is_large = len(task.mdp.model.acting) >= LEAST_STATES and not task.settings["in_place"]
        batches = batches_of(task.mdp, len(state.read)) if is_large else None
        _advance(task.mdp.model, task.record, state, until, batches)

    def caption(self, task: Task, state: Plan) -> str:
        clock = state.clock[0]
        k = int(clock["k"])
        if not clock["ticks"]:
            return tr("v₀: the initial values")
        if clock["cursor"]:
            return tr("Computing v{new} from v{old}", new=subscript(k + 1), old=subscript(k))
        read = k - 1 if clock["stage"] == IMPROVING and k and not task.settings["in_place"] else k
        return tr(
            "v{k}, with q{read} and its greedy π{next}", k=subscript(k), read=subscript(read), next=subscript(read + 1)
        )
