"""What every network method does outside its kernel: its networks, its limits, and what it shows."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from engine.algorithms.approximation import POLICIES
from engine.algorithms.approximation.network import Networks, Shape, copy_weights, new_networks, outputs_by_state
from engine.algorithms.core.agent import LearnerState
from engine.algorithms.core.algorithm import Task, Wording
from engine.algorithms.core.learner import Learner
from engine.algorithms.core.learner_settings import EPISODE_LENGTH, STARTS
from engine.algorithms.core.records import MOVE
from engine.algorithms.core.settings import Setting, with_defaults
from engine.arrays import Array, Floats
from engine.errors import InputError
from engine.language import later, tr
from engine.mdp.model import Model

MAX_CELLS = 2500
# Every method's first networks.
CRITIC, ACTOR = 0, 1
# Values are expected to reach this many of the largest reward, and an actor's outputs this size.
_REWARDS_IN_A_VALUE = 10.0
_ACTOR_SCALE = 10.0

INPUTS = Setting(
    "inputs",
    later("Inputs"),
    later("One input for each cell keeps cells apart. With coordinates, what is learned in one spreads to others."),
    default="one-hot",
    choices={"one-hot": later("one-hot cells"), "coordinates": later("coordinates")},
    common=True,
    restarts=True,
)
HIDDEN = Setting(
    "hidden",
    later("Hidden units"),
    later("The size of each network's one hidden layer."),
    default=32,
    low=1,
    high=128,
    restarts=True,
)
NETWORK_SETTINGS = with_defaults(INPUTS, HIDDEN, EPISODE_LENGTH, STARTS, episode_length=20)


class NetworkArrays(NamedTuple):
    networks: Networks
    memory: Array  # of MOVE: whatever experience the method keeps


class NetworkLearner(Learner):
    group = POLICIES
    default_limit = 200_000
    wording = Wording(
        note=later("A gradient step moves weights, so this need not be old + α × error, and other cells can move too."),
        is_interpolation=False,
    )

    @abstractmethod
    def shapes(self, task: Task) -> list[Shape]:
        """One for each network."""

    def copies(self, task: Task) -> Mapping[int, int]:
        """For each network that is a copy, its original."""
        return {}

    def memory_size(self, task: Task) -> int:
        return 0

    def new_arrays(self, task: Task) -> Any:
        if task.mdp.space.end > MAX_CELLS:
            raise InputError(
                tr(
                    "map: {name} takes at most {limit:,} cells, counted once for each holding, "
                    "and this one has {cells:,}; choose a tabular method",
                    name=self.name,
                    limit=MAX_CELLS,
                    cells=task.mdp.space.end,
                )
            )
        one_hot = not self.generalises(task)
        networks = new_networks(task.mdp, one_hot, task.record.hidden, self.shapes(task), task.seed)
        self.refresh_copies(task, networks)
        return NetworkArrays(networks, np.zeros(self.memory_size(task), MOVE))

    def refresh_copies(self, task: Task, networks: Networks) -> None:
        for copy, original in self.copies(task).items():
            copy_weights(networks, original, copy)

    def generalises(self, task: Task) -> bool:
        return bool(task.record.inputs_is_coordinates)


def critic_shape(task: Task, outputs: int) -> Shape:
    largest = float(np.abs(task.mdp.model.reward).max(initial=0.0))
    return Shape(outputs, _REWARDS_IN_A_VALUE * (largest or 1.0))


def actor_shape(outputs: int) -> Shape:
    return Shape(outputs, _ACTOR_SCALE)


def outputs_of(task: Task, state: LearnerState, which: int) -> Floats:
    """A network's outputs for every state, with 0 where the agent cannot act."""
    return np.where(task.mdp.model.can_act[:, None], outputs_by_state(state.own.networks, which), 0.0)


def outputs_by_action(task: Task, state: LearnerState, which: int) -> Floats:
    return np.where(task.mdp.allowed, outputs_of(task, state, which), -np.inf)


def rule_out(model: Model, s: int, by_action: Floats, marker: float) -> None:
    """Marks the actions outside A(s)."""
    for a in range(model.actions if len(model.allowed) else 0):
        if not model.allowed[s, a]:
            by_action[a] = marker
