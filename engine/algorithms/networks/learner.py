"""What every network method does outside its kernel: its state, its limits, and carrying on after a change."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np

from engine.algorithms.agent import MOVING, NOWHERE, REHEARSING, Agent
from engine.algorithms.base import NETWORKS, Task
from engine.algorithms.learner import EPISODE_LENGTH, STARTS, Learner
from engine.algorithms.networks.network import Networks, Shape, copy_weights, new_networks, outputs_by_cell
from engine.algorithms.records import MOVE
from engine.algorithms.settings import Setting
from engine.arrays import Array, Floats
from engine.errors import InputError
from engine.language import later, tr

MAX_CELLS = 2500
# More stages of the work that follows a move. LEARNING is the critic's turn.
IMPROVING, SYNCING = REHEARSING + 1, REHEARSING + 2
# Every method's first networks.
CRITIC, ACTOR = 0, 1
# Values are expected to reach this many of the largest reward, and an actor's outputs this size.
_REWARDS_IN_A_VALUE = 10.0
_ACTOR_SCALE = 10.0

INPUTS = Setting(
    "inputs",
    later("Inputs"),
    later("One input for each cell keeps cells apart. With coordinates, what is learned in one spreads to others."),
    "one-hot",
    choices={"one-hot": later("one-hot cells"), "coordinates": later("coordinates")},
    common=True,
    restarts=True,
)
HIDDEN = Setting(
    "hidden", later("Hidden units"), later("The size of each network's one hidden layer."), 32, 1, 128, restarts=True
)
SHARED_SETTINGS = (INPUTS, HIDDEN, EPISODE_LENGTH.with_default(20), STARTS)

# The fields of the clock that each of several actors has its own copy of, and how many moves it has not learned from.
WORKER = np.dtype([("cell", np.int64), ("time", np.int64), ("total", np.float64), ("pending", np.int64)])


class State(NamedTuple):
    agent: Agent
    networks: Networks
    memory: Array  # of MOVE: whatever experience the method keeps
    workers: Array  # of WORKER
    chances: Floats  # by action: the policy that was worked out last
    scores: Floats  # by action: what the critic last thought of each


class NetworkLearner(Learner[State]):
    group = NETWORKS
    default_limit = 200_000
    learns_by_gradient = True
    more_clock_fields: ClassVar[tuple[tuple[str, type[Any]], ...]] = (
        ("recalled", np.int64),  # the place in memory of the move being learned from
        ("later_return", np.float64),
        ("advantages", np.int64),  # how many the actor has seen
        ("mean_square", np.float64),  # of the recent ones
    )

    @abstractmethod
    def shapes(self, task: Task) -> list[Shape]:
        """One for each network."""

    def copies(self, task: Task) -> Mapping[int, int]:
        """For each network that is a copy, its original."""
        return {}

    def memory_size(self, task: Task) -> int:
        return 0

    def start(self, task: Task) -> State:
        settings, grid, actions = task.settings, task.mdp.world.shape, task.mdp.model.actions
        if grid[0] * grid[1] > MAX_CELLS:
            raise InputError(
                tr(
                    "map: {name} takes at most {limit:,} cells, and this one has {cells:,}; choose a tabular method",
                    name=self.name,
                    limit=MAX_CELLS,
                    cells=grid[0] * grid[1],
                )
            )
        agent, one_hot = self.new_agent(task), settings["inputs"] == "one-hot"
        networks = new_networks(grid, one_hot, int(settings["hidden"]), self.shapes(task), task.seed)
        self.refresh_copies(task, networks)
        workers = np.zeros(int(settings.get("actors", 0)), WORKER)
        workers["cell"] = NOWHERE
        memory = np.zeros(self.memory_size(task), MOVE)
        return State(agent, networks, memory, workers, np.zeros(actions), np.zeros(actions))

    def refresh_copies(self, task: Task, networks: Networks) -> None:
        for copy, original in self.copies(task).items():
            copy_weights(networks, original, copy)

    def adapt(self, before: Task, task: Task, state: State) -> State:
        self.adapt_agent(before, task, state.agent)
        if self.memory_size(task) == len(state.memory):
            return state
        clock = state.agent.clock[0]
        clock["stage"], clock["cell"] = MOVING, NOWHERE
        return state._replace(memory=np.zeros(self.memory_size(task), MOVE))


def critic_shape(task: Task, outputs: int) -> Shape:
    largest = float(np.abs(task.mdp.model.reward).max(initial=0.0))
    return Shape(outputs, _REWARDS_IN_A_VALUE * (largest or 1.0))


def actor_shape(outputs: int) -> Shape:
    return Shape(outputs, _ACTOR_SCALE)


def shown(task: Task, state: State, which: int) -> Floats:
    """A network's outputs for every cell, with 0 where the agent cannot act."""
    return np.where(task.mdp.model.can_act[:, None], outputs_by_cell(state.networks, which), 0.0)


def with_defaults(settings: tuple[Setting, ...], **defaults: float) -> tuple[Setting, ...]:
    return tuple(each.with_default(defaults.get(each.name, each.default)) for each in settings)
