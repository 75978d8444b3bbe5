"""What every learner does outside its kernel: its settings, its first state, and carrying on after a change."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar, NamedTuple

import numpy as np

from engine.algorithms.agent import CLOCK_FIELDS, EPISODE_BIN, EPISODE_BINS, NO_ACTION, NOWHERE, Agent
from engine.algorithms.base import Algorithm, Tables, Target, Task, Unit, clock_of
from engine.algorithms.chance import generator_state
from engine.algorithms.records import MOVE, RECENT, UPDATE, new_clock
from engine.algorithms.settings import Setting, Value
from engine.arrays import Array, Floats, Ints
from engine.errors import InputError
from engine.jit.kernels import kernel
from engine.language import later, tr
from engine.mdp.bellman import action_values, epsilon_greedy_policy
from engine.world.rules import MAX_REWARD

MAX_EPISODE_LENGTH = 1_000_000

ALPHA = Setting(
    "alpha",
    later("Step size α"),
    later("How far an estimate moves toward its target. If it decays, this is its first value."),
    0.5,
    common=True,
    decay="alpha_decay",
)
ALPHA_DECAY = Setting(
    "alpha_decay",
    later("α halves after"),
    later("An entry's α is divided by 1 + n/this after its n-th update. α = 1 with 1 here is the plain average."),
    50.0,
    0,
    1e9,
    zero_means=later("never"),
)
EPSILON = Setting(
    "epsilon",
    later("Exploration ε"),
    later("The chance of an action picked at random. If it decays, this is its first value."),
    1.0,
    common=True,
    decay="epsilon_decay",
)
EPSILON_DECAY = Setting(
    "epsilon_decay",
    later("ε halves after"),
    later("ε is divided by 1 + n/this, where n is the number of steps for each state-action pair."),
    500.0,
    0,
    1e9,
    zero_means=later("never"),
)
EPISODE_LENGTH = Setting(
    "episode_length",
    later("Episode length"),
    later("An episode is cut off after this many moves. That is a time limit, not an ending."),
    100,
    1,
    MAX_EPISODE_LENGTH,
)
STARTS = Setting(
    "starts",
    later("Episodes start"),
    later("At the world's start cells, or in any state, which visits all of them sooner."),
    "anywhere",
    choices={"start": later("at the start"), "anywhere": later("anywhere")},
)
INITIAL_VALUE = Setting(
    "initial_value",
    later("Initial value"),
    later("What an entry holds until its first update. A high one encourages exploring."),
    0.0,
    -MAX_REWARD,
    MAX_REWARD,
)
CONTROL_SETTINGS = (ALPHA, ALPHA_DECAY, EPSILON, EPSILON_DECAY, EPISODE_LENGTH, STARTS, INITIAL_VALUE)
# An on-policy method learns the cost of its own exploring, and would give up on a goal among hazards. So it explores
# little, and sees the world through short episodes that start anywhere.
_AUTOMATIC_LENGTHS: Mapping[Value, int] = {"anywhere": 20, "start": 100}
ON_POLICY_SETTINGS = (
    ALPHA,
    ALPHA_DECAY.with_default(100.0),
    EPSILON.with_default(0.1),
    EPSILON_DECAY.with_default(2000.0),
    replace(
        EPISODE_LENGTH,
        help=later(
            "An episode is cut off after this many moves. Automatic: 20, or 100 if episodes begin at the start."
        ),
        default=0,
        low=0,
        zero_means=later("automatic"),
    ),
    STARTS,
    INITIAL_VALUE,
)
TEXTBOOK_CONTROL: Mapping[str, Value] = {"alpha": 0.1, "epsilon": 0.1, "starts": "start", "episode_length": 1000}


class Learner[State: tuple[Any, ...]](Algorithm[State]):
    """Its state has an `agent`."""

    axis = "steps"
    default_limit = 1_000_000
    step_sizes: ClassVar[Mapping[Unit, str]] = {
        "steps": later("move"),
        "episodes": later("episode"),
        "ticks": later("update"),
    }
    waits_for_next_action: ClassVar[bool] = False  # its update needs A', so a driven move is learned one key later
    shows_mean_of_two: ClassVar[bool] = False  # an update changes one of two tables, and the grid shows their mean
    bootstraps: ClassVar[bool] = True
    learns_by_gradient: ClassVar[bool] = False  # so new = old + α (target - old) does not hold
    updates_state_values: ClassVar[bool] = False  # its update records are of v(s), not q(s, a)
    more_clock_fields: ClassVar[tuple[tuple[str, type[Any]], ...]] = ()

    def episode_length(self, task: Task) -> int:
        return int(task.settings["episode_length"]) or _AUTOMATIC_LENGTHS[task.settings["starts"]]

    def new_agent(self, task: Task) -> Agent:
        self._check(task)
        clock = new_clock(*CLOCK_FIELDS, *self.more_clock_fields)
        clock["random"], clock["episode_length"] = generator_state(task.seed), self.episode_length(task)
        clock["cell"], clock["next_action"], clock["driven_action"] = NOWHERE, NO_ACTION, NO_ACTION
        by_pair = (task.mdp.rows, task.mdp.model.actions)
        logs = np.zeros(RECENT, MOVE), np.zeros(RECENT, UPDATE), np.zeros(EPISODE_BINS, EPISODE_BIN)
        visits, counts = np.zeros(by_pair, np.int64), np.zeros(by_pair, np.int64)
        return Agent(clock, *logs, visits, counts, np.zeros(task.mdp.rows, np.uint8))

    def _check(self, task: Task) -> None:
        if not len(task.mdp.model.starts):
            raise InputError(tr("map: every state ends the episode, so a learner has nowhere to start"))

    def adapt_agent(self, before: Task, task: Task, agent: Agent) -> None:
        self._check(task)
        clock = agent.clock[0]
        clock["episode_length"] = self.episode_length(task)
        if task.seed != before.seed:
            clock["random"] = generator_state(task.seed)
        if task.mdp is not before.mdp:
            # A learner whose α and ε have decayed would never adapt.
            agent.counts[:] = 0
            clock["schedule_start"], clock["finish"] = clock["steps"], 0
            if not task.mdp.model.can_act[clock["cell"]]:
                clock["cell"] = NOWHERE

    def epsilon(self, task: Task, state: State) -> float:
        """ε at this moment. `agent.exploration` is its twin for kernels."""
        settings, clock = task.settings, clock_of(state)
        halving = float(settings.get("epsilon_decay", 0)) * len(task.mdp.model.acting) * task.mdp.model.actions
        share = halving / (halving + int(clock["steps"] - clock["schedule_start"])) if halving else 1.0
        return float(settings.get("epsilon", 0)) * share

    def caption(self, task: Task, state: State) -> str:
        if self.predicts:
            return tr("Estimates of the painted policy's values")
        if "epsilon" in task.settings:
            return tr("Estimates of max q, at ε = {epsilon:.3g}", epsilon=self.epsilon(task, state))
        return tr("Estimates of max q")


def visit_tables(agent: Agent, cells: Ints) -> dict[str, Any]:
    """The `visits` and `cell_visits` of `Tables`."""
    cell_visits = np.empty(len(agent.visits), np.int64)
    _sum_rows(agent.visits, cell_visits)
    return {"visits": agent.visits[cells], "cell_visits": cell_visits}


# numpy takes ten times as long to reduce many short rows.
@kernel
def _sum_rows(table: Ints, sums: Ints) -> None:
    for row in range(len(table)):
        sums[row] = 0
        for column in range(table.shape[1]):
            sums[row] += table[row, column]


@kernel
def _max_rows(table: Floats, can_act: Array, best: Floats) -> None:
    for row in range(len(table)):
        value = table[row, 0]
        for column in range(1, table.shape[1]):
            value = max(value, table[row, column])
        best[row] = value if can_act[row] else 0.0


class Tabular(NamedTuple):
    agent: Agent
    q: Floats  # one column where it holds state values
    policy: Floats  # the painted one, where it is followed
    memory: Array  # of MOVE: whatever experience the method keeps
    work: Floats  # any further table that it needs


class TabularLearner(Learner[Tabular]):
    on_policy: ClassVar[bool] = False  # converges to the best ε-greedy policy's values

    def memory_size(self, task: Task) -> int:
        return 0

    def new_work(self, task: Task) -> Floats:
        return np.empty((0, 0))

    def follows_painted_policy(self, task: Task) -> bool:
        return self.predicts

    def _policy(self, task: Task) -> Floats:
        return task.mdp.world.painted_policy() if self.follows_painted_policy(task) else np.empty((0, 0))

    def start(self, task: Task) -> Tabular:
        shape = task.mdp.rows, 1 if self.predicts else task.mdp.model.actions
        q = np.full(shape, float(task.settings["initial_value"]))
        memory = np.zeros(self.memory_size(task), MOVE)
        return Tabular(self.new_agent(task), q, self._policy(task), memory, self.new_work(task))

    def adapt(self, before: Task, task: Task, state: Tabular) -> Tabular:
        self.adapt_agent(before, task, state.agent)
        if task.settings["initial_value"] != before.settings["initial_value"]:
            untouched = state.q == before.settings["initial_value"]
            state.q[untouched & (state.agent.counts[:, : state.q.shape[1]] == 0)] = task.settings["initial_value"]
        if self.memory_size(task) != len(state.memory):
            state = self.with_new_memory(task, state)
        return state._replace(policy=self._policy(task))

    def with_new_memory(self, task: Task, state: Tabular) -> Tabular:
        """Forgets the stored experience, the episode under way included."""
        clock = state.agent.clock[0]
        clock["stored"], clock["stage"], clock["cursor"], clock["cell"] = 0, 0, 0, NOWHERE
        return state._replace(memory=np.zeros(self.memory_size(task), MOVE))

    def behaviour(self, task: Task, state: Tabular, cells: Ints, q: Floats) -> Floats:
        return state.policy[cells] if len(state.policy) else epsilon_greedy_policy(q, self.epsilon(task, state))

    def tables(self, task: Task, state: Tabular, cells: Ints) -> Tables:
        model, table, values = task.mdp.model, state.q, np.empty(task.mdp.rows)
        _max_rows(table, model.can_act, values)
        q = action_values(model, values, cells) if self.predicts else table[cells] * model.can_act[cells, None] + 0.0
        return Tables(values, q, self.behaviour(task, state, cells, q), **visit_tables(state.agent, cells))

    def target(self, task: Task, state: Tabular) -> Target:
        if not self.on_policy:
            return super().target(task, state)
        epsilon = self.epsilon(task, state)
        # A decaying ε is rounded, so that the target need not be solved again at every step.
        return Target(epsilon=float(f"{epsilon:.2g}") if task.settings["epsilon_decay"] else epsilon)
