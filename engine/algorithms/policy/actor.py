"""A softmax actor: π(a|s) ∝ exp(output a). Its update climbs

    A ln π(a|s) + β H(π(·|s))

where A is the advantage, divided by the root mean square of recent ones so that one step size suits every world.
"""

import math
from dataclasses import replace

import numpy as np

from engine.algorithms.approximation.learner import (
    ACTOR,
    CRITIC,
    NetworkArrays,
    NetworkLearner,
    actor_shape,
    critic_shape,
    outputs_by_action,
    outputs_of,
    rule_out,
)
from engine.algorithms.approximation.network import Networks, Shape, ascend, forward
from engine.algorithms.core.agent import Agent, LearnerState, current_state, fading
from engine.algorithms.core.algorithm import Tables, Task
from engine.algorithms.core.chance import draw
from engine.algorithms.core.settings import Setting
from engine.arrays import Floats, Ints, Record
from engine.language import later, tr
from engine.mdp.bellman import action_values

_RECENT_ADVANTAGES = 1000
# Advantages below this share of the critic's scale are rounding, and are not magnified.
_NEGLIGIBLE = 1e-9
# The output of an action outside A(s). It is finite, so that a chance of 0 times its logarithm is 0.
_RULED_OUT = -1e30

ACTOR_ALPHA = Setting(
    "actor_alpha",
    later("Actor's step size"),
    later("How far the policy's outputs move for an advantage of the usual size."),
    default=0.05,
    common=True,
)
SOFTMAX_SETTINGS = (
    ACTOR_ALPHA,
    Setting(
        "entropy",
        later("Entropy bonus β"),
        later("Keeps the policy from settling before it has tried the other actions. If it decays, its first value."),
        default=0.5,
        low=0,
        high=10,
        decay="entropy_decay",
    ),
    Setting(
        "entropy_decay",
        later("β halves after"),
        later("β is divided by 1 + n/this, where n is the number of steps for each state-action pair."),
        default=200.0,
        low=0,
        high=1e9,
        zero_means=later("never"),
    ),
)


def softmax(preference: Floats) -> Floats:
    weights = np.exp(preference - preference.max(axis=1, keepdims=True))
    policy: Floats = weights / weights.sum(axis=1, keepdims=True)
    return policy


def policy_at(agent: Agent, networks: Networks, which: int, s: int) -> None:
    """Puts π(·|s) in `networks.chances`, and turns the network's outputs into ln π(·|s)."""
    forward(networks, which, s)
    logits = networks.outputs[which]
    chances = networks.chances
    rule_out(agent.model, s, logits, _RULED_OUT)
    largest = -np.inf
    for a in range(len(chances)):
        largest = max(largest, logits[a])
    total = 0.0
    for a in range(len(chances)):
        chances[a] = math.exp(logits[a] - largest)
        total += chances[a]
    shift = largest + math.log(total)
    for a in range(len(chances)):
        chances[a] /= total
        logits[a] -= shift


def sample(agent: Agent, networks: Networks, which: int, s: int) -> int:
    policy_at(agent, networks, which, s)
    return draw(agent.clock, networks.chances, 0, len(networks.chances))


def act_by_actor(agent: Agent, own: NetworkArrays) -> int:
    return sample(agent, own.networks, ACTOR, current_state(agent))


def expected(chances: Floats, scores: Floats) -> float:
    total = 0.0
    for a in range(len(chances)):
        total += chances[a] * scores[a]
    return total


def usual_size(networks: Networks, square: float) -> float:
    """Notes one more squared advantage, and gives the root mean square of the recent ones."""
    recent = networks.advantages[0]
    recent.seen += 1
    recent.mean_square += (square - recent.mean_square) / min(recent.seen, _RECENT_ADVANTAGES)
    return float(math.sqrt(recent.mean_square) + _NEGLIGIBLE * networks.scales[CRITIC])


def train_actor(agent: Agent, networks: Networks, source: int, record: Record, ratio: float = 1.0) -> None:
    """Makes the update that `open_record` began, with the gradient taken at network `source`."""
    advantage = ratio * (record.target - record.baseline)
    advantage /= usual_size(networks, advantage * advantage)
    bonus = agent.settings.entropy * fading(agent, 1.0, agent.settings.entropy_decay)
    policy_at(agent, networks, source, record.s)
    chances = networks.chances
    logs = networks.outputs[source]
    entropy = -expected(chances, logs)
    for a in range(len(chances)):
        slope_of_log = (a == record.a) - chances[a]
        networks.slope[a] = advantage * slope_of_log - bonus * chances[a] * (logs[a] + entropy)
    if source != ACTOR:
        policy_at(agent, networks, ACTOR, record.s)
    step_policy(agent, networks, source, record)


def step_policy(agent: Agent, networks: Networks, source: int, record: Record) -> None:
    """Climbs `slope`, and records π before and after. `networks.chances` must hold the actor's π in that state."""
    record.alpha = agent.settings.actor_alpha
    record.old = networks.chances[record.a]
    ascend(networks, source, ACTOR, record.s, record.alpha)
    policy_at(agent, networks, ACTOR, record.s)
    record.new = networks.chances[record.a]


class PolicyGradient(NetworkLearner):
    """A softmax actor beside a critic of v."""

    overlays = ("visits", "policy")
    wording = replace(NetworkLearner.wording, entry="v")

    def shapes(self, task: Task) -> list[Shape]:
        return [critic_shape(task, 1), actor_shape(task.mdp.model.actions)]

    def estimates(self, task: Task, state: LearnerState, states: Ints) -> Tables:
        values = outputs_of(task, state, CRITIC)[:, 0].copy()
        preference = outputs_by_action(task, state, ACTOR)[states]
        return Tables(values, action_values(task.mdp.model, values, states), softmax(preference), preference)

    def caption(self, task: Task, state: LearnerState) -> str:
        return tr("Learned v of the policy π; q looks one step ahead from it")
