"""REINFORCE, the Monte Carlo policy gradient (Zhao, Algorithm 9.1), with or without a baseline.

    θ ← θ + α [G − v(s)] ∇ ln π(a|s)

v is fitted to the same returns G. Without the baseline it is only shown. As in Monte Carlo control, a return that the
time limit cuts short is biased, so by default the later visits of an episode are left out.
"""

from dataclasses import replace

from engine.algorithms.approximation.critic import CRITIC_SETTINGS, estimate, train_critic
from engine.algorithms.approximation.learner import ACTOR, CRITIC, NETWORK_SETTINGS, NetworkArrays
from engine.algorithms.core.agent import Agent, LearnerState, ends_episode, last_record, open_record, step_of
from engine.algorithms.core.algorithm import Line, Task
from engine.algorithms.core.driver import MOVING, Work, after_each_move, in_turn
from engine.algorithms.core.learner import BY_UPDATE
from engine.algorithms.core.records import Tick
from engine.algorithms.core.settings import Setting, with_defaults
from engine.algorithms.policy.actor import SOFTMAX_SETTINGS, PolicyGradient, act_by_actor, train_actor
from engine.arrays import Record
from engine.language import later


def improve_actor(agent: Agent, own: NetworkArrays, last: Record) -> None:
    visit = own.memory[visits_used(agent, own, last) - 1 - agent.clock.cursor // 2]
    record = _open(agent, Tick.ACTOR, visit, _return_after(agent, visit, last))
    record.baseline = estimate(own.networks, CRITIC, visit.s, 0) if agent.settings.baseline else 0.0
    train_actor(agent, own.networks, ACTOR, record)


def improve_critic(agent: Agent, own: NetworkArrays, last: Record) -> None:
    visit = own.memory[visits_used(agent, own, last) - 1 - agent.clock.cursor // 2]
    train_critic(agent, own.networks, _open(agent, Tick.RETURN, visit, last_record(agent).bootstrap))


def skip(agent: Agent, own: NetworkArrays, last: Record) -> None:
    """Only extends the return."""
    visit = own.memory[last.t - agent.clock.cursor]
    record = _open(agent, Tick.SKIP, visit, _return_after(agent, visit, last))
    record.alpha = 0.0
    record.old = record.new = estimate(own.networks, CRITIC, visit.s, 0)


def store(agent: Agent, own: NetworkArrays, move: Record) -> None:
    own.memory[move.t] = move


def visits_used(agent: Agent, own: NetworkArrays, last: Record) -> int:
    usable = (len(own.memory) + 1) // 2 if agent.settings.skip_near_cut else len(own.memory)
    return int(min(last.t + 1, usable)) if ends_episode(last) else 0


def visits_skipped(agent: Agent, own: NetworkArrays, last: Record) -> int:
    return int(last.t + 1 - visits_used(agent, own, last)) if ends_episode(last) else 0


def _return_after(agent: Agent, visit: Record, last: Record) -> float:
    return 0.0 if visit.t == last.t else float(last_record(agent).target)


def _open(agent: Agent, kind: Tick, visit: Record, later_return: float) -> Record:
    record = open_record(agent, kind, visit, visit.r, agent.model.gamma, later_return)
    record.step = step_of(agent, visit)
    return record


class Reinforce(PolicyGradient):
    name = "reinforce"
    title = later("REINFORCE")
    summary = later("Plays a whole episode, then makes each action likelier in proportion to the return that followed.")
    settings = with_defaults(
        Setting(
            "baseline",
            later("Baseline"),
            later("Subtracts v(s) from each return. The gradient stays the same on average, with less noise."),
            default=True,
            common=True,
        ),
        *SOFTMAX_SETTINGS,
        *CRITIC_SETTINGS,
        *NETWORK_SETTINGS,
        Setting(
            "skip_near_cut",
            later("Skip visits near the cut"),
            later("Leaves out visits made after half the time limit, whose returns could be cut short."),
            default=True,
        ),
        episode_length=60,
    )
    textbook = frozendict(baseline=False, entropy=0.0, skip_near_cut=False)
    step_sizes = BY_UPDATE
    slow_motion = frozendict({"steps": "ticks"})
    wording = replace(PolicyGradient.wording, target=later("Return G"))
    pseudocode = (
        Line(0, later("For each episode:"), (Tick.NOTHING,)),
        Line(1, later("Play it by π"), (Tick.MOVE,)),
        Line(1, later("Backward through it, from G = 0:")),
        Line(2, "G ← r + γ G", (Tick.ACTOR, Tick.SKIP)),
        Line(2, "θ ← θ + α [G − v(s)] ∇ ln π(a|s)", (Tick.ACTOR,)),
        Line(2, "w ← w + α [G − v(s)] ∇v(s)", (Tick.RETURN,)),
    )
    loop = after_each_move(
        act_by_actor, Work(skip, visits_skipped), then=in_turn(improve_actor, improve_critic, visits_used), store=store
    )

    def memory_size(self, task: Task) -> int:
        return int(task.record.episode_length)

    def adapt(self, before: Task, task: Task, state: LearnerState) -> LearnerState:
        if task.record.skip_near_cut != before.record.skip_near_cut and state.clock[0].stage != MOVING:
            self.forget_experience(state)  # The backward pass would lose its place.
        return super().adapt(before, task, state)
