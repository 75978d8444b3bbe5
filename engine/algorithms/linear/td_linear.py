"""TD-Linear (Zhao, Algorithm 8.1). It settles on the TD fixed point, which need not be v_π."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any

from engine.algorithms.core.agent import LearnerState
from engine.algorithms.core.algorithm import Line, Map, Task
from engine.algorithms.core.driver import Work, after_each_move
from engine.algorithms.core.learner_settings import EPISODE_LENGTH, STARTS
from engine.algorithms.core.records import Tick
from engine.algorithms.core.settings import with_defaults
from engine.algorithms.core.tabular import act_by_given_policy
from engine.algorithms.core.targets import PAINTED_POLICY
from engine.algorithms.linear.features import FEATURES, ORDER, Features, estimate, nudge
from engine.algorithms.linear.fixed_point import EpisodesFixedPoint, check_size
from engine.algorithms.linear.learner import INITIAL_SPREAD, STEP_SETTINGS, Arrays, LinearLearner, from_the_move
from engine.arrays import Floats
from engine.exact.shares import stationary
from engine.language import later, tr
from engine.mdp.model import MDP


def update(w: Floats, phi: Features, s: int, r: float, s_next: int, alpha: float, gamma: float) -> tuple[float, float]:
    v_next = estimate(w[0], phi, s_next)
    target = r + gamma * v_next
    nudge(w[0], phi, s, alpha * (target - estimate(w[0], phi, s)))
    return v_next, target


@lru_cache(1)
def _shares(mdp: MDP, target: EpisodesFixedPoint) -> tuple[Floats, Floats | None]:
    return target.shares(mdp), stationary(mdp, target.policy(mdp))


class TDLinear(LinearLearner):
    name = "td-linear"
    title = later("TD-Linear")
    summary = later("TD(0) with a few weights in place of the table. Each update moves every value.")
    settings = with_defaults(FEATURES, ORDER, *STEP_SETTINGS, EPISODE_LENGTH, STARTS, INITIAL_SPREAD, alpha_decay=20.0)
    textbook = frozendict(alpha=0.0005, episode_length=500, initial_spread=1.0)
    aim = PAINTED_POLICY
    overlays = ("visits", "policy")
    wording = replace(LinearLearner.wording, entry="v")
    pseudocode = (
        Line(0, later("For each move:"), (Tick.NOTHING,)),
        Line(1, later("Take a by π; see r, s′"), (Tick.MOVE,)),
        Line(1, "w ← w + α [r + γ φ(s′)ᵀw − φ(s)ᵀw] φ(s)", (Tick.LEARN,)),
    )
    loop = after_each_move(act_by_given_policy, Work(from_the_move(update)))

    def new_arrays(self, task: Task) -> Arrays:
        check_size(task.mdp, task.settings)
        return super().new_arrays(task)

    def target(self, task: Task, state: LearnerState) -> EpisodesFixedPoint:
        record = task.record
        facts = int(record.order), int(record.episode_length), bool(record.starts_is_anywhere)
        return EpisodesFixedPoint("painted", 0.0, str(task.settings["features"]), *facts)

    def maps(self, task: Task, state: LearnerState, answer: Callable[[Any], Floats | None]) -> Iterator[Map]:
        target = self.target(task, state)
        in_episodes, in_the_long_run = _shares(task.mdp, target)
        for name, title, values in (
            ("fixed-point", tr("TD fixed point"), answer(target)),
            ("exact", tr("Exact v of π"), answer(PAINTED_POLICY)),
            ("stationary", tr("Stationary distribution"), in_the_long_run),
            ("shares", tr("Share of the updates"), in_episodes),
        ):
            if values is not None:
                yield Map(name, title, values, is_like_values=name in ("fixed-point", "exact"))
        yield from super().maps(task, state, answer)
