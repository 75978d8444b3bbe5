"""Off-policy actor-critic (Zhao, Algorithm 10.3): A2C on the moves of another policy β.

    θ ← θ + α ρ δ ∇ ln π(a|s)        w ← w + α ρ δ ∇v(s)        with ρ = π(a|s) / β(a|s)

β takes a random action with the chance ε, and otherwise follows π. The book's is uniform, which is ε = 1.
"""

from dataclasses import replace

from engine.algorithms.approximation.critic import CRITIC_SETTINGS, estimate, train_critic
from engine.algorithms.approximation.learner import ACTOR, CRITIC, NETWORK_SETTINGS, NetworkArrays
from engine.algorithms.core.agent import Agent, current_state, last_record
from engine.algorithms.core.algorithm import Line
from engine.algorithms.core.chance import uniform
from engine.algorithms.core.choosing import action_count, any_action
from engine.algorithms.core.driver import after_each_move, in_turn
from engine.algorithms.core.learner_settings import EPSILON
from engine.algorithms.core.records import Tick
from engine.algorithms.policy.a2c import td_target
from engine.algorithms.policy.actor import SOFTMAX_SETTINGS, PolicyGradient, policy_at, sample, train_actor
from engine.arrays import Record
from engine.language import later


def act(agent: Agent, own: NetworkArrays) -> int:
    s = current_state(agent)
    roll = uniform(agent.clock)
    agent.clock.explored = roll < agent.settings.epsilon
    if agent.clock.explored:
        return any_action(agent.model, s, roll / agent.settings.epsilon)
    return sample(agent, own.networks, ACTOR, s)


def improve_actor(agent: Agent, own: NetworkArrays, move: Record) -> None:
    policy_at(agent, own.networks, ACTOR, move.s)
    pi = own.networks.chances[move.a]
    beta = agent.settings.epsilon / action_count(agent.model, move.s) + (1 - agent.settings.epsilon) * pi
    record = td_target(agent, own.networks, Tick.ACTOR, move)
    record.baseline = estimate(own.networks, CRITIC, move.s, 0)
    record.ratio = pi / beta if pi else 0.0
    train_actor(agent, own.networks, ACTOR, record, record.ratio)


def improve_critic(agent: Agent, own: NetworkArrays, move: Record) -> None:
    ratio = last_record(agent).ratio
    record = td_target(agent, own.networks, Tick.LEARN, move)
    record.ratio = ratio
    train_critic(agent, own.networks, record, ratio)


class OffPolicyActorCritic(PolicyGradient):
    name = "off-policy-actor-critic"
    title = later("Off-policy actor-critic")
    summary = later("A2C that learns from another policy's moves, each weighted by how much likelier its own makes it.")
    settings = (replace(EPSILON, default=0.3, decay=""), *CRITIC_SETTINGS, *SOFTMAX_SETTINGS, *NETWORK_SETTINGS)
    textbook = frozendict(entropy=0.0, epsilon=1.0)
    wording = replace(PolicyGradient.wording, ratio=later("Ratio ρ = π/β"))
    pseudocode = (
        Line(0, later("For each move:"), (Tick.NOTHING,)),
        Line(1, later("Take a by β; see r, s′"), (Tick.MOVE,)),
        Line(1, "δ ← r + γ v(s′) − v(s);   ρ ← π(a|s) / β(a|s)", (Tick.ACTOR, Tick.LEARN)),
        Line(1, "θ ← θ + α ρ δ ∇ ln π(a|s)", (Tick.ACTOR,)),
        Line(1, "w ← w + α ρ δ ∇v(s)", (Tick.LEARN,)),
    )
    loop = after_each_move(act, in_turn(improve_actor, improve_critic))
