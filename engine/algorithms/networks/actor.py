"""A softmax actor: π(a|s) ∝ exp(output a). Its update climbs

    A ln π(a|s) + β H(π(·|s))

where A is the advantage, divided by the root mean square of recent ones so that one step size suits every world.
"""

import math

import numpy as np

from engine.algorithms.base import Tables, Task
from engine.algorithms.chance import draw
from engine.algorithms.learner import visit_tables
from engine.algorithms.networks.critic import fading
from engine.algorithms.networks.learner import ACTOR, CRITIC, NetworkLearner, State, actor_shape, critic_shape, shown
from engine.algorithms.networks.network import Shape, ascend, forward
from engine.algorithms.settings import Setting
from engine.arrays import Floats, Ints, Record
from engine.jit.kernels import helper
from engine.language import later, tr
from engine.mdp.bellman import action_values
from engine.mdp.model import Model

_RECENT_ADVANTAGES = 1000
# Advantages below this share of the critic's scale are rounding, and are not magnified.
_NEGLIGIBLE = 1e-9

ACTOR_ALPHA = Setting(
    "actor_alpha",
    later("Actor's step size"),
    later("How far the policy's outputs move for an advantage of the usual size."),
    0.05,
    common=True,
)
SOFTMAX_SETTINGS = (
    ACTOR_ALPHA,
    Setting(
        "entropy",
        later("Entropy bonus β"),
        later("Keeps the policy from settling before it has tried the other actions. If it decays, its first value."),
        0.5,
        0,
        10,
        decay="entropy_decay",
    ),
    Setting(
        "entropy_decay",
        later("β halves after"),
        later("β is divided by 1 + n/this, where n is the number of steps for each state-action pair."),
        200.0,
        0,
        1e9,
        zero_means=later("never"),
    ),
)


def softmax(preference: Floats) -> Floats:
    weights = np.exp(preference - preference.max(axis=1, keepdims=True))
    policy: Floats = weights / weights.sum(axis=1, keepdims=True)
    return policy


@helper
def policy_at(state: State, which: int, cell: int) -> None:
    """Puts π(·|cell) in `state.chances`, and turns the network's outputs into ln π(·|cell)."""
    forward(state.networks, which, cell)
    logits, chances = state.networks.outputs[which], state.chances
    largest, total = -np.inf, 0.0
    for action in range(len(chances)):
        largest = max(largest, logits[action])
    for action in range(len(chances)):
        chances[action] = math.exp(logits[action] - largest)
        total += chances[action]
    shift = largest + math.log(total)
    for action in range(len(chances)):
        chances[action] /= total
        logits[action] -= shift


@helper
def sample(state: State, which: int, cell: int) -> int:
    policy_at(state, which, cell)
    return draw(state.agent.clock[0], state.chances, 0, len(state.chances))


@helper
def expected(chances: Floats, scores: Floats) -> float:
    total = 0.0
    for action in range(len(chances)):
        total += chances[action] * scores[action]
    return total


@helper
def usual_size(state: State, square: float) -> float:
    """Notes one more squared advantage, and gives the root mean square of the recent ones."""
    clock = state.agent.clock[0]
    clock.advantages += 1
    clock.mean_square += (square - clock.mean_square) / min(clock.advantages, _RECENT_ADVANTAGES)
    return float(math.sqrt(clock.mean_square) + _NEGLIGIBLE * state.networks.scales[CRITIC])


@helper
def train_actor(model: Model, settings: Record, state: State, source: int, update: Record) -> None:
    """Makes the update that `open_update` began, with the gradient taken at network `source`."""
    networks, chances = state.networks, state.chances
    advantage = update.target - update.baseline
    advantage /= usual_size(state, advantage**2)
    bonus = settings.entropy * fading(model, state.agent.clock[0], settings.entropy_decay)
    policy_at(state, source, update.cell)
    logs = networks.outputs[source]
    entropy = -expected(chances, logs)
    for action in range(len(chances)):
        of_log = (action == update.action) - chances[action]
        networks.slope[action] = advantage * of_log - bonus * chances[action] * (logs[action] + entropy)
    if source != ACTOR:
        policy_at(state, ACTOR, update.cell)
    step_policy(settings, state, source, update)


@helper
def step_policy(settings: Record, state: State, source: int, update: Record) -> None:
    """Climbs `slope`, and records π before and after. `state.chances` must hold the actor's π in that cell."""
    update.alpha, update.old = settings.actor_alpha, state.chances[update.action]
    ascend(state.networks, source, ACTOR, update.cell, update.alpha)
    policy_at(state, ACTOR, update.cell)
    update.new = state.chances[update.action]


class PolicyGradient(NetworkLearner):
    """A softmax actor beside a critic of v, or of q where `updates_state_values` is false."""

    draws_policy = True
    updates_state_values = True

    def shapes(self, task: Task) -> list[Shape]:
        actions = task.mdp.model.actions
        return [critic_shape(task, 1 if self.updates_state_values else actions), actor_shape(actions)]

    def tables(self, task: Task, state: State, cells: Ints) -> Tables:
        critic, preference = shown(task, state, CRITIC), shown(task, state, ACTOR)
        policy = softmax(preference)
        if self.updates_state_values:
            values = critic[:, 0].copy()
            q = action_values(task.mdp.model, values, cells)
        else:
            values, q = (policy * critic).sum(axis=1), critic[cells]
        return Tables(values, q, policy[cells], preference[cells], **visit_tables(state.agent, cells))

    def caption(self, task: Task, state: State) -> str:
        if self.updates_state_values:
            return tr("Learned v of the policy π; q looks one step ahead from it")
        return tr("The critic's q, and its mean under the policy π")
