"""What every learner does outside its kernel: its first state, carrying on after a change, and what it offers."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from engine.algorithms.core.agent import (
    CLOCK,
    EPISODE_BIN,
    EPISODE_BINS,
    NO_ACTION,
    NOWHERE,
    Agent,
    LearnerState,
    fading,
)
from engine.algorithms.core.algorithm import Algorithm, Axis, Conclusion, LastUpdate, Overlay, Tables, Task
from engine.algorithms.core.chance import generator_state
from engine.algorithms.core.driver import MOVING, LearnerKernel
from engine.algorithms.core.records import MOVE, RECENT, UPDATE, Finish, Unit, Until, newest
from engine.algorithms.core.settings import Settings
from engine.algorithms.core.targets import ExactTables, Target
from engine.arrays import Array, Floats, Ints
from engine.errors import InputError
from engine.exact.policy import tied_actions
from engine.jit.kernels import kernel
from engine.language import later, tr
from engine.mdp.equation import Equation, equation
from engine.mdp.model import MDP
from engine.view import Curve

BY_MOVE: Mapping[Unit, str] = frozendict(
    {"steps": later("move"), "episodes": later("episode"), "ticks": later("update")}
)
BY_UPDATE: Mapping[Unit, str] = frozendict({"ticks": later("update"), **BY_MOVE})


class Learner(Algorithm[LearnerState]):
    loop: ClassVar[LearnerKernel]  # from `after_each_move`
    needs_next_action: ClassVar[bool] = False  # If so, a driven move is learned from one key later.

    counted_in: ClassVar[tuple[Unit, ...]] = ("steps", "episodes")
    default_limit: ClassVar[int | None] = 1_000_000
    usual_seeds = 20
    step_sizes = BY_MOVE
    overlays: ClassVar[tuple[Overlay, ...]] = ("visits",)
    curves: ClassVar[Mapping[Curve, str]] = frozendict(
        {
            "return": later("Episode return"),
            "error": later("RMS error"),
            "greedy-value": later("Start's value"),
            "length": later("Episode length"),
            "cumulative": later("Cumulative reward"),
            "cell": later("Selected cell"),
        }
    )

    @abstractmethod
    def new_arrays(self, task: Task) -> Any:
        """A named tuple of all that the method learns and remembers."""

    @abstractmethod
    def estimates(self, task: Task, state: LearnerState, states: Ints) -> Tables: ...

    def episode_length(self, mdp: MDP, settings: Settings) -> int:
        return int(settings["episode_length"])

    def given_policy(self, task: Task) -> Floats:
        """With no rows, unless the method follows it."""
        return self.aim.policy(task.mdp) if self.predicts else np.empty((0, 0))

    def generalises(self, task: Task) -> bool:
        """Whether it has estimates for states that it has never visited."""
        return False

    def constants(self, mdp: MDP, settings: Settings) -> Settings:
        return {
            "episode_length": self.episode_length(mdp, settings),
            "actions_per_state": mdp.pair_count / max(len(mdp.model.acting), 1),
            "epsilon": float(settings.get("epsilon", 0)),
            "epsilon_decay": float(settings.get("epsilon_decay", 0)),
            "starts_is_anywhere": settings.get("starts") != "start",
        }

    def start(self, task: Task) -> LearnerState:
        _check_starts(task.mdp)
        clock = np.zeros(1, CLOCK)
        clock["random"] = generator_state(task.seed)
        clock["s"] = NOWHERE
        clock["next_action"] = clock["driven_action"] = NO_ACTION
        by_pair = task.mdp.rows, task.mdp.model.actions
        return LearnerState(
            own=self.new_arrays(task),
            clock=clock,
            moves=np.zeros(RECENT, MOVE),
            updates=np.zeros(RECENT, UPDATE),
            episode_log=np.zeros(EPISODE_BINS, EPISODE_BIN),
            visits=np.zeros(by_pair, np.int64),
            counts=np.zeros(by_pair, np.int64),
            favourites=np.zeros(task.mdp.rows, np.uint16),
            given_policy=self.given_policy(task),
        )

    def advance(self, task: Task, state: LearnerState, until: Until) -> None:
        type(self).loop(task.mdp.model, task.record, state, until)

    def adapt(self, before: Task, task: Task, state: LearnerState) -> LearnerState:
        _check_starts(task.mdp)
        clock = state.clock[0]
        if task.seed != before.seed:
            clock.random = generator_state(task.seed)
        if task.mdp is not before.mdp:
            # A learner whose α and ε have decayed would never adapt.
            state.counts[:] = 0
            clock.schedule_start = clock.steps
            clock.finish = Finish.NOT_YET
            if not task.mdp.model.can_act[clock.s]:
                clock.s = NOWHERE
        fresh = self.new_arrays(task)
        resized = {
            name: new
            for name, new, old in zip(fresh._fields, fresh, state.own, strict=True)
            if isinstance(new, np.ndarray) and new.shape != old.shape
        }
        state = state._replace(own=state.own._replace(**resized), given_policy=self.given_policy(task))
        if resized or not np.array_equal(task.mdp.model.allowed, before.mdp.model.allowed):
            self.forget_experience(state)
        return state

    def carried_over(self, before: Task, task: Task, state: LearnerState) -> LearnerState:
        """Its counts go on, and its own arrays are new."""
        visits = state.visits[task.mdp.space.nearest_in(before.mdp.space)] * task.mdp.allowed
        kept = {name: getattr(state, name) for name in ("clock", "moves", "updates", "episode_log")}
        state = self.start(task)._replace(**kept, visits=visits)
        self.forget_experience(state)
        clock = state.clock[0]
        clock.schedule_start = clock.first_shown_step = clock.steps
        clock.first_shown_update = clock.updates
        clock.finish = Finish.NOT_YET
        return state

    def forget_experience(self, state: LearnerState) -> None:
        """The stored moves, the episode under way included. What was learned from them stays."""
        clock = state.clock[0]
        clock.stored = clock.cursor = 0
        clock.stage = MOVING
        clock.s = NOWHERE

    def after_driving(self, state: LearnerState) -> Until:
        clock = state.clock[0]
        if self.needs_next_action and clock.s != NOWHERE:
            return Until(ticks=int(clock.ticks))
        return Until(steps=int(clock.steps), finished=False)

    def epsilon(self, task: Task, state: LearnerState) -> float:
        agent = Agent(task.mdp.model, task.record, state.clock[0], *state[1:-1])
        return float(task.record.epsilon * fading(agent, 1.0, task.record.epsilon_decay))

    def tables(self, task: Task, state: LearnerState, states: Ints) -> Tables:
        visits = state.visits[states]
        state_visits = np.empty(task.mdp.rows, np.int64)
        _sum_rows(state.visits, state_visits)
        tables = replace(self.estimates(task, state, states), visits=visits, state_visits=state_visits)
        if self.generalises(task) or task.table is not None:
            return tables
        has_q = visits > 0 if self.wording.entry == "q" else None
        return replace(tables, has_value=(state_visits > 0) | ~task.mdp.model.can_act, has_q=has_q)

    def conclusion(self, task: Task, state: LearnerState, tables: Tables, is_final: bool) -> Conclusion:
        """It has no model, so its ties are not broken toward the goal."""
        best = tied_actions(task.mdp, tables.greedy_by)
        return Conclusion(tables.values, tables.q, best, np.where(task.mdp.model.can_act, best.argmax(axis=1), -1))

    def caption(self, task: Task, state: LearnerState) -> str:
        if self.predicts:
            return tr("Estimates of the painted policy's values")
        if "epsilon" in task.settings:
            return tr("Estimates of max q, at ε = {epsilon:.3g}", epsilon=self.epsilon(task, state))
        return tr("Estimates of max q")

    def converged_words(self, message: str) -> tuple[str, str]:
        return tr("The policy is stable"), message  # Its values are still estimates.

    def trail(self, state: LearnerState) -> tuple[Array, Array]:
        clock = state.clock[0]
        moves = newest(state.moves, clock.steps, min(RECENT, clock.steps - clock.first_shown_step))
        return moves, newest(state.updates, clock.updates, min(RECENT, clock.updates - clock.first_shown_update))

    def last_update(self, task: Task, state: LearnerState) -> LastUpdate | None:
        clock = state.clock[0]
        if clock.updates == clock.first_shown_update:
            return None
        return LastUpdate(newest(state.updates, clock.updates, 1)[0], None)

    def equation(self, task: Task, state: LearnerState, values: Floats, s: int) -> Equation:
        return equation(task.mdp, values, s, state.given_policy[s] if self.predicts else None)

    def equation_note(self, of_q: bool) -> str:
        return tr("The learner does not know p. This applies it to the learner's estimates.")

    def exact_values(self, target: Target, exact: ExactTables) -> Floats:
        # A table of q shows max q, which is more than the value of an ε-greedy policy.
        return exact.q.max(axis=1) if self.wording.entry == "q" and target.epsilon else exact.values

    def error(self, task: Task, tables: Tables, exact: ExactTables) -> float:
        with np.errstate(invalid="ignore"):
            gaps = tables.q - exact.q if self.wording.entry == "q" else tables.values - exact.values
        gaps = gaps[task.mdp.model.acting]
        gaps = gaps[np.isfinite(gaps)]
        return float(np.sqrt(np.mean(gaps**2))) if gaps.size else np.nan

    @property
    def error_label(self) -> str:
        return later("RMS error in q") if self.wording.entry == "q" else later("RMS error in v")

    def point_spacing(self, since_change: int) -> int:
        return max(10, since_change // 32)

    def axes(self, settings: Settings) -> tuple[Axis, ...]:
        return ("steps", "episodes", "backups")

    def backups(self, task: Task, state: LearnerState) -> int:
        return int(state.clock[0].updates)

    def iterations(self, state: LearnerState) -> int:
        return int(state.clock[0].phases)

    def iteration_end(self, count: int) -> Until:
        return Until(phases=count)

    def rival(self, settings: Settings) -> tuple[str, Settings]:
        # On its own defaults: the ε = 1 that suits Q-learning would ruin Sarsa.
        usual = ("td0", "mc-prediction") if self.predicts else ("q-learning", "sarsa")
        return next(name for name in usual if name != self.name), {}


def _check_starts(mdp: MDP) -> None:
    if not len(mdp.model.starts):
        raise InputError(tr("map: every state ends the episode, so a learner has nowhere to start"))


# numpy takes ten times as long to reduce many short rows.
@kernel
def _sum_rows(table: Ints, sums: Ints) -> None:
    for row in range(len(table)):
        sums[row] = 0
        for column in range(table.shape[1]):
            sums[row] += table[row, column]
