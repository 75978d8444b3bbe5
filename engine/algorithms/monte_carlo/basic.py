"""MC Basic (Zhao, Algorithm 5.1): policy iteration, with q estimated from episodes that start at every (s, a).

    q(s, a) ← the average return of episodes that start with (s, a) and then follow π
    π(s) ← argmax q(s, ·)

It keeps returns that the episode length cuts short, so a state farther than that from the goal stays at 0.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.algorithms.core.agent import NOWHERE, Agent, LearnerState, begin_episode, ends_episode
from engine.algorithms.core.algorithm import Axis, Line, Task, subscript
from engine.algorithms.core.chance import uniform
from engine.algorithms.core.choosing import any_action, greedy
from engine.algorithms.core.driver import Work, after_each_move
from engine.algorithms.core.learner import BY_UPDATE
from engine.algorithms.core.learner_settings import AUTOMATIC_LENGTH, INITIAL_VALUE
from engine.algorithms.core.records import Finish, Tick, count_tick
from engine.algorithms.core.settings import Setting, Settings
from engine.algorithms.core.tabular import new_q
from engine.algorithms.monte_carlo.control import update
from engine.algorithms.monte_carlo.episodes import (
    MonteCarlo,
    backward_pass,
    horizon,
    is_certain,
    new_episode,
    store_in_episode,
)
from engine.arrays import Array, Floats, Ints, Record, record_type
from engine.language import later, tr
from engine.mdp.bellman import tie_floor
from engine.mdp.model import MDP, Model

_ROUND = record_type(
    pairs_done=np.int64,
    episodes_of_pair=np.int64,
    shared_luck=np.uint64,  # the random generator's state when this state's episodes begin
)


class Arrays(NamedTuple):
    q: Floats
    episode: Array
    pi: Ints  # by state
    pairs: Ints  # all that a round goes through
    round: Array  # one of _ROUND


def act(agent: Agent, own: Arrays) -> int:
    clock = agent.clock
    if clock.s != NOWHERE:
        return int(own.pi[clock.s])
    progress = own.round[0]
    s, a = divmod(own.pairs[progress.pairs_done], agent.model.actions)
    begin_episode(clock, s)
    if agent.settings.carries_over:
        # A state's actions all meet the same random numbers, so luck largely cancels when they are compared.
        if a == any_action(agent.model, s, 0.0):
            progress.shared_luck = np.uint64(uniform(clock) * 2.0**63)
        clock.random = progress.shared_luck
    return int(a)


def store(agent: Agent, own: Arrays, move: Record) -> None:
    store_in_episode(agent, own, move)
    if ends_episode(move):
        progress = own.round[0]
        progress.episodes_of_pair = (progress.episodes_of_pair + 1) % max(agent.settings.episodes_per_pair, 1)
        progress.pairs_done += progress.episodes_of_pair == 0


def is_first_move(agent: Agent, own: Arrays, visit: Record) -> bool:
    return bool(visit.t == 0)


def rounds_complete(agent: Agent, own: Arrays, _: Record) -> int:
    return int(own.round[0].pairs_done == len(own.pairs))


def improve(agent: Agent, own: Arrays, _: Record) -> None:
    clock = agent.clock
    is_stable = True
    for s in agent.model.acting:
        if own.q[s, own.pi[s]] < tie_floor(own.q, s):
            own.pi[s] = greedy(clock, own.q, s)
            is_stable = False
    if not agent.settings.carries_over:
        agent.counts[:] = 0
    count_tick(clock, Tick.IMPROVE)
    own.round[0].pairs_done = 0
    clock.sweeps += 1
    clock.phases += 1
    clock.finish = Finish.CONVERGED.value if is_stable and agent.settings.is_certain else Finish.NOT_YET.value


class MCBasic(MonteCarlo):
    name = "mc-basic"
    title = later("MC Basic")
    summary = later(
        "Policy iteration without a model: q is the average return of episodes from every state and action."
    )
    settings = (
        replace(AUTOMATIC_LENGTH, common=True),
        Setting(
            "episodes_per_pair",
            later("Episodes a pair"),
            later("Episodes averaged afresh for each q. Automatic: one a round, and noisy averages carry over."),
            default=0,
            low=0,
            high=10**6,
            zero_means=later("automatic"),
            common=True,
        ),
        INITIAL_VALUE,
    )
    textbook = frozendict(episode_length=100, episodes_per_pair=1)
    step_sizes = frozendict({"phases": later("round"), **BY_UPDATE})
    overlays = ("visits", "policy")
    pseudocode = (
        Line(0, later("Until π no longer changes:"), (Tick.NOTHING,)),
        Line(1, later("For every (s,a):")),
        Line(2, later("Play episodes: (s,a), then π"), (Tick.MOVE,)),
        Line(2, later("Sum each backward: G ← r + γ G"), (Tick.SKIP,)),
        Line(2, later("q(s,a) ← the average G"), (Tick.RETURN,)),
        Line(1, later("Improve: π(s) ← argmax q(s,·)"), (Tick.IMPROVE,)),
    )
    loop = after_each_move(act, backward_pass(update, is_first_move), then=Work(improve, rounds_complete), store=store)

    def horizon(self, model: Model) -> int:
        return horizon(model, plays_greedily=True)

    def horizons_in_episode(self, model: Model) -> int:
        return 1

    def constants(self, mdp: MDP, settings: Settings) -> Settings:
        carries_over = not settings["episodes_per_pair"] and not is_certain(mdp.model)
        return {
            **super().constants(mdp, settings),
            "is_certain": is_certain(mdp.model),
            "carries_over": carries_over,
            # The plain average, or else α = 2/(n + 1), so that the returns of early policies fade.
            "alpha": 1.0,
            "alpha_decay": 2.0 if carries_over else 1.0,
        }

    def new_arrays(self, task: Task) -> Arrays:
        """π starts with the painted policy's likeliest actions, and random ones elsewhere."""
        painted = task.mdp.given_policy()
        jitter = np.random.default_rng(task.seed).random(painted.shape) * 1e-9
        return Arrays(
            q=new_q(task),
            episode=new_episode(task),
            pi=(painted + jitter).argmax(axis=1),
            pairs=_pairs(task.mdp),
            round=np.zeros(1, _ROUND),
        )

    def adapt(self, before: Task, task: Task, state: LearnerState) -> LearnerState:
        """The round begins again."""
        state = super().adapt(before, task, state)
        self.forget_experience(state)
        state.counts[:] = 0
        state.clock["finish"] = Finish.NOT_YET
        pi = state.own.pi
        allowed = task.mdp.allowed
        pi = np.where(allowed[np.arange(len(pi)), pi], pi, allowed.argmax(axis=1))
        return state._replace(own=state.own._replace(pi=pi, pairs=_pairs(task.mdp), round=np.zeros(1, _ROUND)))

    def behaviour(self, task: Task, state: LearnerState, states: Ints, q: Floats) -> Floats:
        policy: Floats = np.eye(q.shape[1])[state.own.pi[states]]
        return policy

    def axes(self, settings: Settings) -> tuple[Axis, ...]:
        return (*super().axes(settings), "iterations")

    def caption(self, task: Task, state: LearnerState) -> str:
        k = subscript(state.clock[0].sweeps)
        return tr("π{k}, and max q from episodes of {length} moves", k=k, length=task.record.episode_length)

    def finish_message(self, task: Task, state: LearnerState) -> str:
        length = task.record.episode_length
        return tr("The policy no longer changes. The values are returns over {length} moves.", length=length)


def _pairs(mdp: MDP) -> Ints:
    return np.flatnonzero(mdp.allowed & mdp.model.can_act[:, None])
