"""What DQN, SAC and DDPG share: a memory of moves, and target networks that are copied now and then."""

from engine.algorithms.approximation.critic import CRITIC_SETTINGS
from engine.algorithms.approximation.learner import NETWORK_SETTINGS, NetworkArrays, NetworkLearner
from engine.algorithms.approximation.network import Networks
from engine.algorithms.core.agent import Agent, LearnerState, any_stored_move, discount_after, last_record, open_record
from engine.algorithms.core.algorithm import Line, Task
from engine.algorithms.core.learner_settings import EPSILON, EPSILON_DECAY
from engine.algorithms.core.records import Tick
from engine.algorithms.core.settings import Setting
from engine.arrays import Record
from engine.language import later

REPLAY_SETTINGS = (
    *CRITIC_SETTINGS,
    EPSILON,
    EPSILON_DECAY,
    Setting(
        "replay",
        later("Replays a move"),
        later("Stored moves learned from after each real one. When off, it learns from the newest move alone."),
        default=1,
        low=0,
        high=1000,
        zero_means=later("off"),
        common=True,
    ),
    Setting(
        "replay_size",
        later("Replay memory"),
        later("How many of the newest moves are stored."),
        default=20_000,
        low=1,
        high=10**6,
        restarts=True,
    ),
    Setting(
        "target_period",
        later("Target network period"),
        later("Targets come from a frozen copy, renewed after this many moves. When off, from the network itself."),
        default=100,
        low=0,
        high=10**6,
        zero_means=later("off"),
        common=True,
    ),
    *NETWORK_SETTINGS,
)
RECALL_LINE = Line(1, later("For each of a few stored moves:"))


def replays(agent: Agent, own: NetworkArrays, _: Record) -> int:
    return int(max(agent.settings.replay, 1))


def copies_due(agent: Agent, own: NetworkArrays, _: Record) -> int:
    period = agent.settings.target_period
    return int(period > 0 and agent.clock.steps % period == 0)


def recall(agent: Agent, own: NetworkArrays, newest: Record) -> Record:
    return any_stored_move(agent, own.memory) if agent.settings.replay else newest


def target_network(agent: Agent, network: int, copy: int) -> int:
    return copy if agent.settings.target_period else network


def open_critic_record(agent: Agent, move: Record, value_next: float) -> Record:
    kind = Tick.REPLAY if agent.settings.replay else Tick.LEARN
    return open_record(agent, kind, move, move.r, discount_after(agent, move), 0.0 if move.terminated else value_next)


def open_actor_record(agent: Agent, networks: Networks, baseline: float) -> Record:
    """For the move that the critic has just learned from. `networks.scores` must hold its opinion of each action."""
    learned = last_record(agent)
    record = open_record(agent, Tick.ACTOR, learned, 0.0, 1.0, networks.scores[learned.a])
    record.s_next = -1
    record.step = learned.step
    record.baseline = baseline
    return record


class ReplayLearner(NetworkLearner):
    def memory_size(self, task: Task) -> int:
        return int(task.settings["replay_size"])

    def adapt(self, before: Task, task: Task, state: LearnerState) -> LearnerState:
        if task.settings["target_period"] and not before.settings["target_period"]:
            self.refresh_copies(task, state.own.networks)
        return super().adapt(before, task, state)
