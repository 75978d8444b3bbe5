"""Off-policy Monte Carlo control (Sutton & Barto, sections 5.5 and 5.7).

The agent is ε-greedy, and learns the greedy policy's q. A return counts by W = Π π(a|s) / b(a|s), over the moves after
its own. π is the greedy policy that the episode was played beside.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.algorithms.core.agent import (
    Agent,
    LearnerState,
    current_state,
    exploration,
    last_record,
    open_record,
    step_of,
)
from engine.algorithms.core.algorithm import Line, Task
from engine.algorithms.core.choosing import action_count, epsilon_greedy
from engine.algorithms.core.driver import Work, after_each_move
from engine.algorithms.core.learner_settings import ALPHA, ALPHA_DECAY, EPSILON, EPSILON_DECAY, STARTS
from engine.algorithms.core.records import Tick
from engine.algorithms.core.settings import Setting, with_defaults
from engine.algorithms.core.tabular import new_q
from engine.algorithms.monte_carlo.episodes import (
    PLAIN_AVERAGE,
    RANDOM_FIRST_ACTION,
    VISIT_SETTINGS,
    MonteCarlo,
    horizon,
    is_usable_visit,
    moves_of_finished_episode,
    new_episode,
    store_and_note_visit,
)
from engine.arrays import Array, Floats, Ints, Record
from engine.language import later
from engine.mdp.bellman import tie_floor
from engine.mdp.model import Model


class Arrays(NamedTuple):
    q: Floats
    episode: Array
    first_visits: Ints
    ratios: Floats  # π(a|s) / b(a|s), for each move of the episode
    weights: Floats  # C: by pair, the sum of its W so far, or with ordinary sampling their number


def update(q: Floats, C: Floats, s: int, a: int, G: float, W: float, settings: Record) -> float:
    """Gives the step size. With α = 1 and a decay of 1 it is the book's: W/C, or 1/n."""
    weight = W if settings.sampling_is_weighted else 1.0
    alpha = min(settings.alpha * weight, 1.0)
    if settings.alpha_decay:
        alpha = settings.alpha * settings.alpha_decay * weight / (settings.alpha_decay * weight + C[s, a])
    C[s, a] += weight
    q[s, a] += alpha * ((G if settings.sampling_is_weighted else W * G) - q[s, a])
    return float(alpha)


def _epsilon(agent: Agent, time: int) -> float:
    if time == 0 and agent.settings.random_first_action:
        return 1.0
    return exploration(agent) if time < agent.settings.exploring_moves or not agent.settings.exploring_moves else 0.0


def act(agent: Agent, own: Arrays) -> int:
    s = current_state(agent)
    return epsilon_greedy(agent, own.q, s, _epsilon(agent, agent.clock.t))


def store(agent: Agent, own: Arrays, move: Record) -> None:
    store_and_note_visit(agent, own, move)
    floor = tie_floor(own.q, move.s)
    ties = 0
    for value in own.q[move.s]:
        ties += int(value >= floor)
    pi = (own.q[move.s, move.a] >= floor) / ties
    epsilon = _epsilon(agent, move.t)
    own.ratios[move.t] = pi / (epsilon / action_count(agent.model, move.s) + (1 - epsilon) * pi) if pi else 0.0


def learn(agent: Agent, own: Arrays, last: Record) -> None:
    time = last.t - agent.clock.cursor
    visit = own.episode[time]
    later_return, W = 0.0, 1.0
    if agent.clock.cursor:
        later_return, W = last_record(agent).target, last_record(agent).ratio * own.ratios[time + 1]
    is_used = is_usable_visit(agent, own, visit) and (W > 0 or not agent.settings.sampling_is_weighted)
    record = open_record(agent, Tick.SKIP, visit, visit.r, agent.model.gamma, later_return)
    record.step, record.ratio, record.alpha, record.old = step_of(agent, visit), W, 0.0, own.q[visit.s, visit.a]
    if is_used:
        agent.counts[visit.s, visit.a] += 1
        record.kind = agent.clock.last_tick = Tick.RETURN.value
        record.alpha = update(own.q, own.weights, visit.s, visit.a, record.target, W, agent.settings)
    record.new = own.q[visit.s, visit.a]


class OffPolicyMC(MonteCarlo):
    name = "off-policy-mc"
    title = later("Off-policy MC")
    summary = later(
        "Explores, and learns the greedy policy's values by weighting each return with an importance ratio."
    )
    settings = (
        Setting(
            "sampling",
            later("Importance sampling"),
            later("Ordinary sampling averages W × G: unbiased, but noisy. Weighted sampling divides by the sum of W."),
            default="weighted",
            choices={"weighted": later("weighted"), "ordinary": later("ordinary")},
            common=True,
        ),
        *with_defaults(
            ALPHA, ALPHA_DECAY, EPSILON, EPSILON_DECAY, alpha=1.0, alpha_decay=4.0, epsilon=0.1, epsilon_decay=0.0
        ),
        Setting(
            "exploring_moves",
            later("Explores for"),
            later("After this many moves an episode is greedy. One late random move would set every earlier W to 0."),
            default=4,
            low=0,
            high=10**6,
            zero_means=later("the whole episode"),
        ),
        RANDOM_FIRST_ACTION,
        STARTS,
        *VISIT_SETTINGS,
    )
    textbook = PLAIN_AVERAGE | {
        "epsilon": 0.1,
        "visits": "every",
        "starts": "start",
        "random_first_action": False,
        "exploring_moves": 0,
    }
    wording = replace(
        MonteCarlo.wording,
        ratio=later("Ratio W"),
        is_interpolation=False,
        note=later(
            "Weighted sampling moves toward G, by W's share of all W so far. Ordinary sampling moves toward W × G."
        ),
    )
    pseudocode = (
        Line(0, later("For each episode:"), (Tick.NOTHING,)),
        Line(1, later("Play it ε-greedily"), (Tick.MOVE,)),
        Line(1, later("Backward through it, from G = 0 and W = 1:")),
        Line(2, "G ← r + γ G", (Tick.RETURN, Tick.SKIP)),
        Line(2, "q(s,a) ← q(s,a) + (W/C) [G − q(s,a)]", (Tick.RETURN,)),
        Line(2, "W ← W π(a|s) / b(a|s)", (Tick.RETURN, Tick.SKIP)),
    )
    loop = after_each_move(act, Work(learn, times=moves_of_finished_episode), store=store)

    def new_arrays(self, task: Task) -> Arrays:
        q, episode = new_q(task), new_episode(task)
        return Arrays(q, episode, np.zeros(q.shape, np.int64), np.zeros(len(episode)), np.zeros(q.shape))

    def adapt(self, before: Task, task: Task, state: LearnerState) -> LearnerState:
        if task.mdp is not before.mdp:
            state.own.weights[:] = 0.0
        return super().adapt(before, task, state)

    def horizon(self, model: Model) -> int:
        return horizon(model, plays_greedily=True)
