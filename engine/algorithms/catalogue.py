"""Every algorithm, in the book's order."""

from typing import Any
from weakref import WeakValueDictionary

from engine.algorithms.approximation.dqn import DQN
from engine.algorithms.core.algorithm import Algorithm
from engine.algorithms.core.settings import did_you_mean
from engine.algorithms.linear.control import LinearQLearning, LinearSarsa
from engine.algorithms.linear.td_linear import TDLinear
from engine.algorithms.monte_carlo.basic import MCBasic
from engine.algorithms.monte_carlo.control import MCEpsilonGreedy, MCExploringStarts
from engine.algorithms.monte_carlo.off_policy import OffPolicyMC
from engine.algorithms.monte_carlo.prediction import MCPrediction
from engine.algorithms.planning.policy_evaluation import PolicyEvaluation
from engine.algorithms.planning.policy_iteration import PolicyIteration, TruncatedPolicyIteration
from engine.algorithms.planning.value_iteration import ValueIteration
from engine.algorithms.policy.a2c import A2C
from engine.algorithms.policy.a3c import A3C
from engine.algorithms.policy.actor_critic import ActorCritic
from engine.algorithms.policy.ddpg import DDPG
from engine.algorithms.policy.off_policy import OffPolicyActorCritic
from engine.algorithms.policy.reinforce import Reinforce
from engine.algorithms.policy.sac import SAC
from engine.algorithms.td.double_q_learning import DoubleQLearning
from engine.algorithms.td.dyna_q import DynaQ
from engine.algorithms.td.dyna_q_plus import DynaQPlus
from engine.algorithms.td.expected_sarsa import ExpectedSarsa
from engine.algorithms.td.lambdas import SarsaLambda, TDLambda, WatkinsQLambda
from engine.algorithms.td.n_step_sarsa import NStepSarsa
from engine.algorithms.td.n_step_td import NStepTD
from engine.algorithms.td.prioritized_sweeping import PrioritizedSweeping
from engine.algorithms.td.q_learning import QLearning
from engine.algorithms.td.sarsa import Sarsa
from engine.algorithms.td.td0 import TD0
from engine.errors import InputError
from engine.language import tr

_ALL: tuple[Algorithm[Any], ...] = (
    PolicyEvaluation(),
    ValueIteration(),
    PolicyIteration(),
    TruncatedPolicyIteration(),
    MCPrediction(),
    MCBasic(),
    MCExploringStarts(),
    MCEpsilonGreedy(),
    OffPolicyMC(),
    TD0(),
    NStepTD(),
    Sarsa(),
    ExpectedSarsa(),
    NStepSarsa(),
    QLearning(),
    DoubleQLearning(),
    TDLambda(),
    SarsaLambda(),
    WatkinsQLambda(),
    DynaQ(),
    DynaQPlus(),
    PrioritizedSweeping(),
    TDLinear(),
    LinearSarsa(),
    LinearQLearning(),
    DQN(),
    Reinforce(),
    ActorCritic(),
    A2C(),
    OffPolicyActorCritic(),
    A3C(),
    SAC(),
    DDPG(),
)
CATALOGUE = {algorithm.name: algorithm for algorithm in _ALL}
OPENING_ALGORITHM = ValueIteration.name

# The user's own rules and recordings, for as long as something holds them. A name alone never loads one.
_guests: WeakValueDictionary[str, Algorithm[Any]] = WeakValueDictionary()


def admit[A: Algorithm[Any]](guest: A) -> A:
    _guests[guest.name] = guest
    return guest


def find(name: str) -> Algorithm[Any]:
    if guest := _guests.get(name):
        return guest
    if name.lower().endswith(".py"):
        message = tr("algorithm {name}: code runs only when you pick its file; open it first, or give it with --rule")
        raise InputError(message.format(name=repr(name)))
    if name not in CATALOGUE:
        hint = did_you_mean(name, list(CATALOGUE))
        raise InputError(tr("algorithm {name}: there is none of that name; {hint}", name=repr(name), hint=hint))
    return CATALOGUE[name]
