"""REINFORCE, the Monte Carlo policy gradient (Zhao, Algorithm 9.1), with or without a baseline.

    θ ← θ + α [G − v(s)] ∇ ln π(a|s)

v is fitted to the same returns G. Without the baseline it is only shown. As in Monte Carlo control, a return that the
time limit cuts short is biased, so by default the later visits of an episode are left out.
"""

from collections.abc import Mapping
from typing import ClassVar

from engine.algorithms.agent import LEARNING, MOVING, has_work, move, position
from engine.algorithms.base import Line, Task, Unit
from engine.algorithms.networks.actor import SOFTMAX_SETTINGS, PolicyGradient, sample, train_actor
from engine.algorithms.networks.critic import CRITIC_SETTINGS, estimate, open_update, train_critic
from engine.algorithms.networks.learner import ACTOR, CRITIC, IMPROVING, SHARED_SETTINGS, State, with_defaults
from engine.algorithms.records import Did, Until
from engine.algorithms.settings import Setting, Value
from engine.arrays import Record
from engine.jit.kernels import kernel
from engine.language import later
from engine.mdp.model import Model


@kernel
def _advance(model: Model, settings: Record, state: State, until: Until) -> None:
    """`memory` is the episode, and `cursor` the time that the backward pass has reached."""
    agent, episode, clock = state.agent, state.memory, state.agent.clock[0]
    while has_work(clock, until):
        if clock.stage == MOVING:
            made = move(model, agent, sample(state, ACTOR, position(model, settings, clock)))
            episode[made.time] = made
            if made.terminated or made.truncated:
                clock.stage, clock.cursor, clock.later_return = IMPROVING, made.time, 0.0
            continue
        made = episode[clock.cursor]
        did = Did.ACTOR if clock.stage == IMPROVING else Did.RETURN
        if settings.skip_near_cut and 2 * made.time >= len(episode):
            did = Did.SKIP
        update = open_update(state, did, made, made.reward, model.gamma, clock.later_return)
        update.step = clock.steps - clock.time + made.time
        if did == Did.ACTOR:
            update.baseline = estimate(state.networks, CRITIC, made.cell, 0) if settings.baseline else 0.0
            train_actor(model, settings, state, ACTOR, update)
            clock.stage = LEARNING
            continue
        if did == Did.RETURN:
            train_critic(model, settings, state, update)
        else:
            update.alpha = 0.0
            update.old = update.new = estimate(state.networks, CRITIC, made.cell, 0)
        clock.later_return, clock.stage = update.target, IMPROVING if clock.cursor else MOVING
        clock.cursor -= 1


class Reinforce(PolicyGradient):
    name = "reinforce"
    title = later("REINFORCE")
    summary = later("Plays a whole episode, then makes each action likelier in proportion to the return that followed.")
    settings = with_defaults(
        (
            Setting(
                "baseline",
                later("Baseline"),
                later("Subtracts v(s) from each return. The gradient stays the same on average, with less noise."),
                True,
                common=True,
            ),
            *SOFTMAX_SETTINGS,
            *CRITIC_SETTINGS,
            *SHARED_SETTINGS,
            Setting(
                "skip_near_cut",
                later("Skip visits near the cut"),
                later("Leaves out visits made after half the time limit, whose returns could be cut short."),
                True,
            ),
        ),
        episode_length=60,
    )
    textbook: ClassVar[Mapping[str, Value]] = {"baseline": False, "entropy": 0.0, "skip_near_cut": False}
    bootstraps = False
    step_sizes: ClassVar[Mapping[Unit, str]] = {"ticks": later("update"), **PolicyGradient.step_sizes}
    pseudocode = (
        Line(0, later("For each episode:"), (Did.NOTHING,)),
        Line(1, later("Play it by π"), (Did.MOVE,)),
        Line(1, later("Backward through it, from G = 0:")),
        Line(2, "G ← r + γ G", (Did.ACTOR, Did.SKIP)),
        Line(2, "θ ← θ + α [G − v(s)] ∇ ln π(a|s)", (Did.ACTOR,)),
        Line(2, "w ← w + α [G − v(s)] ∇v(s)", (Did.RETURN,)),
    )

    def memory_size(self, task: Task) -> int:
        return self.episode_length(task)

    def advance(self, task: Task, state: State, until: Until) -> None:
        _advance(task.mdp.model, task.record, state, until)
