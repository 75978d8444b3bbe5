"""Advantage actor-critic (Zhao, Algorithm 10.2).

    θ ← θ + α δ ∇ ln π(a|s)        with δ = r + γ v(s′) − v(s), and v learned as in TD(0)

On average it follows the same gradient as the simplest actor-critic. Subtracting v(s) makes it far less noisy.
"""

from engine.algorithms.approximation.critic import CRITIC_SETTINGS, estimate, train_critic
from engine.algorithms.approximation.learner import ACTOR, CRITIC, NETWORK_SETTINGS, NetworkArrays
from engine.algorithms.approximation.network import Networks
from engine.algorithms.core.agent import Agent, discount_after, open_record
from engine.algorithms.core.algorithm import Line
from engine.algorithms.core.driver import after_each_move, in_turn
from engine.algorithms.core.records import Tick
from engine.algorithms.policy.actor import SOFTMAX_SETTINGS, PolicyGradient, act_by_actor, train_actor
from engine.arrays import Record
from engine.language import later


def improve_actor(agent: Agent, own: NetworkArrays, move: Record) -> None:
    record = td_target(agent, own.networks, Tick.ACTOR, move)
    record.baseline = estimate(own.networks, CRITIC, move.s, 0)
    train_actor(agent, own.networks, ACTOR, record)


def improve_critic(agent: Agent, own: NetworkArrays, move: Record) -> None:
    train_critic(agent, own.networks, td_target(agent, own.networks, Tick.LEARN, move))


def td_target(agent: Agent, networks: Networks, kind: Tick, move: Record) -> Record:
    v_next = 0.0 if move.terminated else estimate(networks, CRITIC, move.s_next, 0)
    return open_record(agent, kind, move, move.r, discount_after(agent, move), v_next)


class A2C(PolicyGradient):
    name = "a2c"
    title = later("Advantage actor-critic (A2C)")
    summary = later("A critic learns v, and the actor favours the actions that turn out better than it expected.")
    settings = (*CRITIC_SETTINGS, *SOFTMAX_SETTINGS, *NETWORK_SETTINGS)
    textbook = frozendict(entropy=0.0)
    pseudocode = (
        Line(0, later("For each move:"), (Tick.NOTHING,)),
        Line(1, later("Take a by π; see r, s′"), (Tick.MOVE,)),
        Line(1, "δ ← r + γ v(s′) − v(s)", (Tick.ACTOR, Tick.LEARN)),
        Line(1, "θ ← θ + α δ ∇ ln π(a|s)", (Tick.ACTOR,)),
        Line(1, "w ← w + α δ ∇v(s)", (Tick.LEARN,)),
    )
    loop = after_each_move(act_by_actor, in_turn(improve_actor, improve_critic))
