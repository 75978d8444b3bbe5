"""What DQN, SAC and DDPG share: a memory of moves, and target networks that are copied now and then."""

from engine.algorithms.agent import LEARNING, MOVING, discount_after, move
from engine.algorithms.base import Line, Task
from engine.algorithms.chance import below
from engine.algorithms.learner import EPSILON, EPSILON_DECAY
from engine.algorithms.networks.critic import CRITIC_SETTINGS, open_update
from engine.algorithms.networks.learner import SHARED_SETTINGS, SYNCING, NetworkLearner, State
from engine.algorithms.records import Did
from engine.algorithms.settings import Setting
from engine.arrays import Record
from engine.jit.kernels import helper
from engine.language import later
from engine.mdp.model import Model

REPLAY_SETTINGS = (
    *CRITIC_SETTINGS,
    EPSILON,
    EPSILON_DECAY,
    Setting(
        "replay",
        later("Replays a move"),
        later("Stored moves learned from after each real one. When off, it learns from the newest move alone."),
        1,
        0,
        1000,
        zero_means=later("off"),
        common=True,
    ),
    Setting(
        "replay_size",
        later("Replay memory"),
        later("How many of the newest moves are stored."),
        20_000,
        1,
        10**6,
        restarts=True,
    ),
    Setting(
        "target_period",
        later("Target network period"),
        later("Targets come from a frozen copy, renewed after this many moves. When off, from the network itself."),
        100,
        0,
        10**6,
        zero_means=later("off"),
        common=True,
    ),
    *SHARED_SETTINGS,
)
RECALL_LINE = Line(1, later("For each of a few stored moves:"))


@helper
def move_and_store(model: Model, state: State, action: int) -> None:
    clock = state.agent.clock[0]
    state.memory[clock.stored % len(state.memory)] = move(model, state.agent, action)
    clock.stored += 1
    clock.stage, clock.cursor = LEARNING, 0


@helper
def recall(settings: Record, state: State) -> Record:
    """A stored move picked at random, or without replay the newest."""
    clock, size = state.agent.clock[0], len(state.memory)
    clock.recalled = below(clock, min(clock.stored, size)) if settings.replay else (clock.stored - 1) % size
    return state.memory[clock.recalled]


@helper
def frozen(settings: Record, network: int, copy: int) -> int:
    """The network that targets are read from."""
    return copy if settings.target_period else network


@helper
def open_critic_update(model: Model, settings: Record, state: State, made: Record, ahead: float) -> Record:
    did = Did.REPLAY if settings.replay else Did.LEARN
    update = open_update(state, did, made, made.reward, discount_after(model, made), 0.0 if made.terminated else ahead)
    update.step = -1 if settings.replay else update.step
    return update


@helper
def open_actor_update(settings: Record, state: State, made: Record, baseline: float) -> Record:
    """`state.scores` must hold the critic's opinion of each action."""
    update = open_update(state, Did.ACTOR, made, 0.0, 1.0, state.scores[made.action])
    update.next, update.step, update.baseline = -1, -1 if settings.replay else update.step, baseline
    return update


@helper
def finish_replay(settings: Record, clock: Record) -> None:
    clock.cursor += 1
    if clock.cursor < settings.replay:
        clock.stage = LEARNING
    else:
        clock.stage = SYNCING if settings.target_period and clock.steps % settings.target_period == 0 else MOVING


class ReplayLearner(NetworkLearner):
    def memory_size(self, task: Task) -> int:
        return int(task.settings["replay_size"])

    def adapt(self, before: Task, task: Task, state: State) -> State:
        if task.settings["target_period"] and not before.settings["target_period"]:
            self.refresh_copies(task, state.networks)
        return super().adapt(before, task, state)
