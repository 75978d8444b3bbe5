"""The simplest actor-critic (Zhao, Algorithm 10.1).

θ ← θ + α q(s, a) ∇ ln π(a|s)        with q learned as in Sarsa
"""

from engine.algorithms.approximation.critic import CRITIC_SETTINGS, estimate, train_critic
from engine.algorithms.approximation.learner import (
    ACTOR,
    CRITIC,
    NETWORK_SETTINGS,
    NetworkArrays,
    NetworkLearner,
    actor_shape,
    critic_shape,
    outputs_by_action,
)
from engine.algorithms.approximation.network import Shape
from engine.algorithms.core.agent import NO_ACTION, Agent, LearnerState, current_state, discount_after, open_record
from engine.algorithms.core.algorithm import Line, Tables, Task
from engine.algorithms.core.driver import after_each_move, in_turn
from engine.algorithms.core.records import Tick
from engine.algorithms.policy.actor import SOFTMAX_SETTINGS, PolicyGradient, sample, softmax, train_actor
from engine.arrays import Ints, Record
from engine.language import later, tr
from engine.mdp.bellman import mean_under


def act(agent: Agent, own: NetworkArrays) -> int:
    s = current_state(agent)
    chosen = int(agent.clock.next_action)
    return sample(agent, own.networks, ACTOR, s) if chosen == NO_ACTION else chosen


def draw_next_action(agent: Agent, own: NetworkArrays, move: Record) -> None:
    agent.clock.next_action = NO_ACTION if move.terminated else sample(agent, own.networks, ACTOR, move.s_next)


def improve_actor(agent: Agent, own: NetworkArrays, move: Record) -> None:
    record = open_record(agent, Tick.ACTOR, move, 0.0, 1.0, estimate(own.networks, CRITIC, move.s, move.a))
    record.s_next = -1
    train_actor(agent, own.networks, ACTOR, record)


def improve_critic(agent: Agent, own: NetworkArrays, move: Record) -> None:
    q_next = 0.0 if move.terminated else estimate(own.networks, CRITIC, move.s_next, agent.clock.next_action)
    train_critic(agent, own.networks, open_record(agent, Tick.LEARN, move, move.r, discount_after(agent, move), q_next))


class ActorCritic(PolicyGradient):
    name = "actor-critic"
    title = later("Actor-critic (QAC)")
    summary = later("A critic learns q as Sarsa does, and the actor favours each action by its q, with no baseline.")
    settings = (*CRITIC_SETTINGS, *SOFTMAX_SETTINGS, *NETWORK_SETTINGS)
    textbook = frozendict(entropy=0.0)
    wording = NetworkLearner.wording
    pseudocode = (
        Line(0, later("For each move:"), (Tick.NOTHING,)),
        Line(1, later("Take a; see r, s′; draw a′ from π"), (Tick.MOVE,)),
        Line(1, "θ ← θ + α q(s,a) ∇ ln π(a|s)", (Tick.ACTOR,)),
        Line(1, "w ← w + α [r + γ q(s′,a′) − q(s,a)] ∇q(s,a)", (Tick.LEARN,)),
    )
    loop = after_each_move(act, in_turn(improve_actor, improve_critic), store=draw_next_action)

    def shapes(self, task: Task) -> list[Shape]:
        return [critic_shape(task, task.mdp.model.actions), actor_shape(task.mdp.model.actions)]

    def estimates(self, task: Task, state: LearnerState, states: Ints) -> Tables:
        q = outputs_by_action(task, state, CRITIC)
        preference = outputs_by_action(task, state, ACTOR)
        policy = softmax(preference)
        return Tables(mean_under(policy, q), q[states], policy[states], preference[states])

    def caption(self, task: Task, state: LearnerState) -> str:
        return tr("The critic's q, and its mean under the policy π")
