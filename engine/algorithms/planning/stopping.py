"""When a planner stops.

For γ < 1 a sweep that changes v by at most δ leaves an error of at most δγ/(1-γ), and planners stop on that bound.
At γ = 1 there is no bound and the Bellman equation can have other solutions, so they are held against the exact answer.
Values within the tolerance can still be all zeros far from the goal, so planners also wait for their arrows.
"""

import numpy as np

from engine.algorithms.core.records import Finish
from engine.algorithms.planning.plan import Plan
from engine.arrays import Floats, Ints, Record
from engine.mdp.bellman import TIE, action_values, best_actions
from engine.mdp.model import Model

TOLERANCE = 1e-6
# Where some values are infinite, enough sweeps for a class to see them run away.
SWEEPS_TO_SHOW_DIVERGENCE = 100
# At γ = 1 a policy that never ends has no values to settle on.
_MOST_UNDISCOUNTED_SWEEPS = 200


def judge(model: Model, plan: Plan, residual: float) -> None:
    """Sets `clock.finish`, given a bound on the Bellman residual of the values."""
    clock = plan.clock[0]
    gap = residual / (1 - model.gamma) if model.gamma < 1 else 0.0
    diverges = False
    for s in range(len(plan.exact)):
        if np.isfinite(plan.exact[s]):
            gap = max(gap, abs(plan.values[s] - plan.exact[s]))
        else:
            diverges = True
    clock.passes_without_progress = 0 if gap < clock.least_gap else clock.passes_without_progress + 1
    clock.least_gap = min(clock.least_gap, gap)
    # A value can take a pass for each state to cross the world.
    stuck = residual < 1e-14 or clock.passes_without_progress > len(model.acting) + 1000
    if gap > TOLERANCE and not stuck:
        clock.finish = Finish.NOT_YET.value
    elif diverges:
        shown = stuck or max(clock.k, clock.j) >= SWEEPS_TO_SHOW_DIVERGENCE
        clock.finish = Finish.UNBOUNDED.value if shown else Finish.NOT_YET.value
    elif gap > TOLERANCE:
        clock.finish = Finish.STALLED.value
    elif clock.finish != Finish.CONVERGED.value:
        # Once nothing moves, arrows that still differ from the exact ones differ by rounding.
        is_final = residual == 0 or clock.passes_without_progress > len(model.acting) + 1000
        clock.finish = Finish.CONVERGED.value if is_final else Finish.VALUES_SETTLED.value


def judge_sweep(model: Model, plan: Plan, threshold: float) -> None:
    clock = plan.clock[0]
    judge(model, plan, model.gamma * clock.delta)
    if clock.delta < threshold and clock.finish != Finish.CONVERGED.value:
        clock.finish = Finish.AT_THRESHOLD.value


def judge_improvement(model: Model, plan: Plan, needs_stable_policy: bool) -> None:
    clock = plan.clock[0]
    judge(model, plan, clock.delta)
    must_go_on = (needs_stable_policy and model.gamma < 1) or clock.finish == Finish.STALLED.value
    if must_go_on and clock.changes and clock.passes_without_progress < 1000:
        clock.finish = Finish.NOT_YET.value


def has_settled(model: Model, clock: Record) -> bool:
    """Whether a policy has been evaluated well enough."""
    if model.gamma == 1:
        return bool(clock.delta <= TOLERANCE / 1000 or clock.j >= _MOST_UNDISCOUNTED_SWEEPS)
    only_rounding_is_left = clock.j > 1 and clock.delta >= clock.last_delta
    return bool(clock.delta * model.gamma <= TOLERANCE * (1 - model.gamma) / 2 or only_rounding_is_left)


def has_right_arrows(model: Model, values: Floats, exact: Floats, states: Ints) -> bool:
    """An action at the very edge of a tie may be drawn or not."""
    drawn = best_actions(action_values(model, values, states))
    q = action_values(model, exact, states)
    loss = q.max(axis=1, keepdims=True) - q
    tie = TIE * abs(q).max(axis=1, keepdims=True, initial=0.0, where=np.isfinite(q))
    return not np.where(drawn, loss > 2 * tie, loss <= tie / 2).any()
