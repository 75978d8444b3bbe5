"""Every algorithm, in the book's order."""

from typing import Any

from engine.algorithms.base import Algorithm
from engine.algorithms.double_q_learning import DoubleQLearning
from engine.algorithms.dyna_q import DynaQ
from engine.algorithms.expected_sarsa import ExpectedSarsa
from engine.algorithms.mc_basic import MCBasic
from engine.algorithms.monte_carlo import MCEpsilonGreedy, MCExploringStarts, MCPrediction
from engine.algorithms.networks.a3c import A3C
from engine.algorithms.networks.actor_critic import A2C, ActorCritic
from engine.algorithms.networks.ddpg import DDPG
from engine.algorithms.networks.dqn import DQN
from engine.algorithms.networks.reinforce import Reinforce
from engine.algorithms.networks.sac import SAC
from engine.algorithms.policy_iteration import PolicyEvaluation, PolicyIteration, TruncatedPolicyIteration
from engine.algorithms.q_learning import QLearning
from engine.algorithms.sarsa import NStepSarsa, Sarsa
from engine.algorithms.settings import did_you_mean
from engine.algorithms.td0 import TD0
from engine.algorithms.value_iteration import ValueIteration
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
    TD0(),
    Sarsa(),
    ExpectedSarsa(),
    NStepSarsa(),
    QLearning(),
    DoubleQLearning(),
    DynaQ(),
    DQN(),
    Reinforce(),
    ActorCritic(),
    A2C(),
    A3C(),
    SAC(),
    DDPG(),
)
CATALOGUE = {algorithm.name: algorithm for algorithm in _ALL}
OPENING_ALGORITHM = ValueIteration.name


def find(name: str) -> Algorithm[Any]:
    if name not in CATALOGUE:
        hint = did_you_mean(name, list(CATALOGUE))
        raise InputError(tr("algorithm {name}: there is none of that name; {hint}", name=repr(name), hint=hint))
    return CATALOGUE[name]
