"""The planners' loops: sweeps over the states in reading order, which can pause after any backup."""

from collections.abc import Callable

from engine.algorithms.core.records import Finish, Tick, Until, count_tick, new_update
from engine.algorithms.planning.batches import Batches, back_up_sections
from engine.algorithms.planning.plan import EVALUATING, IMPROVING, Plan
from engine.algorithms.planning.stopping import has_settled, judge_improvement, judge_sweep
from engine.arrays import Floats, Record
from engine.jit.kernels import kernel
from engine.mdp.model import Model

# Gives the new v(s), from (model, v, π, s).
type Backup = Callable[[Model, Floats, Floats, int], float]
# Improves π(·|s), given (model, v, π, s, a row to work in). Gives Σ π q before, max q, and whether π has changed.
type Improve = Callable[[Model, Floats, Floats, int, Floats], tuple[float, float, bool]]


def may_continue(clock: Record, until: Until, must_finish: bool) -> bool:
    stopped = clock.sweeps >= until.sweeps or (until.finished and clock.finish != Finish.NOT_YET.value)
    has_time = clock.ticks < until.ticks and clock.phases < until.phases
    return bool(has_time and clock.finish != Finish.VALUES_SETTLED.value and (must_finish or not stopped))


def sweeping(backup: Backup) -> Callable[[Model, Record, Plan, int], bool]:
    def sweep(model: Model, settings: Record, plan: Plan, last_tick: int) -> bool:
        """Backs up states as far as the ticks allow. True if that completed a sweep."""
        clock = plan.clock[0]
        source = plan.values if settings.in_place else plan.previous
        stop = min(len(model.acting), clock.cursor + (last_tick - clock.ticks))
        delta = clock.delta if clock.cursor else 0.0
        for index in range(clock.cursor, stop):
            s = model.acting[index]
            old = plan.values[s]
            new = backup(model, source, plan.policy, s)
            if index == stop - 1:
                # Only the last backup can be looked at, so only it is recorded.
                clock.ticks += index - clock.cursor
                record_backup(model, plan, source, Tick.BACKUP, s, old, new)
            plan.values[s] = new
            delta = max(delta, abs(new - old))
        clock.delta = delta
        clock.ticks += not len(model.acting)  # Even an empty sweep takes time, or no budget would stop it.
        if stop < len(model.acting):
            clock.cursor = stop
            return False
        clock.cursor = 0
        clock.sweeps += 1
        clock.j += 1
        return True

    return sweep


def record_backup(model: Model, plan: Plan, source: Floats, kind: Tick, s: int, old: float, new: float) -> None:
    clock = plan.clock[0]
    clock.updates = 0
    record = new_update(clock, plan.updates, kind)
    record.s = s
    record.a = -1
    record.alpha = 1.0
    record.old = old
    record.target = record.new = new
    first, stop = model.first[s * model.actions], model.first[(s + 1) * model.actions]
    for index in range(len(plan.values_read)):
        plan.values_read[index] = source[model.next[first + index]] if first + index < stop else 0.0


def publish(plan: Plan) -> None:
    """Makes the values just computed the ones that backups read."""
    for s in range(len(plan.values)):
        plan.previous[s] = plan.values[s]


def repeating(backup: Backup) -> Callable[[Model, Record, Plan, Until], None]:
    """Sweeps until the values settle."""
    sweep = sweeping(backup)

    @kernel
    def advance(model: Model, settings: Record, plan: Plan, until: Until) -> None:
        clock = plan.clock[0]
        while may_continue(clock, until, False):
            if sweep(model, settings, plan, until.ticks):
                publish(plan)
                clock.k += 1
                judge_sweep(model, plan, settings.threshold)

    return advance


def repeating_greedily(backup: Backup) -> Callable[[Model, Record, Plan, Until, Batches | None], None]:
    """As `repeating`, with Zhao's policy update as a tick of its own before each sweep."""
    sweep = sweeping(backup)

    @kernel
    def advance(model: Model, settings: Record, plan: Plan, until: Until, batches: Batches | None) -> None:
        clock = plan.clock[0]
        while may_continue(clock, until, clock.stage == IMPROVING):
            if clock.stage == IMPROVING:
                # q_k and π_{k+1} are functions of v_k, so publishing v_k is the whole policy update.
                publish(plan)
                count_tick(clock, Tick.POLICY_UPDATE)
                clock.stage = EVALUATING
                clock.phases += 1
            elif sweep(model, settings, plan, back_up_sections(model, batches, plan, until.ticks)):
                clock.stage = IMPROVING
                clock.phases += 1
                clock.k += 1
                judge_sweep(model, plan, settings.threshold)

    return advance


def alternating(backup: Backup, improve: Improve) -> Callable[[Model, Record, Plan, Until], bool]:
    """Evaluates a policy, for `settings.m` sweeps or else until it settles, and then improves it.

    The kernel gives True if it has stopped for the caller to solve the policy's equation.
    """
    sweep = sweeping(backup)

    def improve_next_state(model: Model, plan: Plan) -> None:
        clock = plan.clock[0]
        if clock.cursor == 0:
            clock.changes = 0
            clock.delta = 0.0
        s = model.acting[clock.cursor]
        old, best, has_changed = improve(model, plan.values, plan.policy, s, plan.q)
        record_backup(model, plan, plan.values, Tick.IMPROVE, s, old, best if has_changed else old)
        clock.changes += has_changed
        clock.delta = max(clock.delta, abs(best - plan.values[s]))
        clock.cursor += 1

    @kernel
    def advance(model: Model, settings: Record, plan: Plan, until: Until) -> bool:
        clock = plan.clock[0]
        while may_continue(clock, until, False):
            if clock.stage == IMPROVING:
                if len(model.acting):
                    improve_next_state(model, plan)
                if clock.cursor == len(model.acting):
                    clock.k += 1
                    judge_improvement(model, plan, settings.m == 0)
                    clock.stage = EVALUATING
                    clock.cursor = clock.j = 0
                    clock.phases += 1
            elif settings.evaluation_is_solve and clock.j + clock.cursor == 0 and clock.last_tick != Tick.SOLVE.value:
                return True
            elif sweep(model, settings, plan, until.ticks):
                publish(plan)
                if clock.j >= settings.m if settings.m else has_settled(model, clock):
                    clock.stage = IMPROVING
                    clock.phases += 1
                clock.last_delta = clock.delta
        return False

    return advance
