"""Monte Carlo prediction, first-visit or every-visit (Sutton & Barto, section 5.1)."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.algorithms.core.algorithm import Line, Task
from engine.algorithms.core.driver import after_each_move
from engine.algorithms.core.learner_settings import ALPHA, ALPHA_DECAY, STARTS
from engine.algorithms.core.records import Tick
from engine.algorithms.core.settings import with_defaults
from engine.algorithms.core.tabular import Predictor, act_by_given_policy, new_v
from engine.algorithms.monte_carlo.episodes import (
    BACKWARD_LINES,
    PLAIN_AVERAGE,
    VISIT_SETTINGS,
    MonteCarlo,
    backward_pass,
    horizon,
    new_episode,
    store_and_note_visit,
)
from engine.arrays import Array, Floats, Ints
from engine.language import later
from engine.mdp.model import Model


def update(v: Floats, s: int, r: float, later_return: float, alpha: float, gamma: float) -> tuple[float, float]:
    """α = 1/n gives the average of the returns."""
    G = r + gamma * later_return
    v[s] += alpha * (G - v[s])
    return later_return, G


class Arrays(NamedTuple):
    v: Floats
    episode: Array
    first_visits: Ints


class MCPrediction(MonteCarlo, Predictor):
    name = "mc-prediction"
    title = later("MC prediction")
    summary = later("Estimates the painted policy's values by averaging the returns of whole episodes.")
    settings = with_defaults(ALPHA, ALPHA_DECAY, STARTS, *VISIT_SETTINGS, alpha=1.0, alpha_decay=1.0)
    textbook = PLAIN_AVERAGE | {"starts": "start"}
    wording = replace(MonteCarlo.wording, entry="v")
    pseudocode = (
        Line(0, later("For each episode:"), (Tick.NOTHING,)),
        Line(1, later("Play it by π"), (Tick.MOVE,)),
        *BACKWARD_LINES,
        Line(2, "v(s) ← v(s) + α [G − v(s)]", (Tick.RETURN,)),
    )
    loop = after_each_move(act_by_given_policy, backward_pass(update), store=store_and_note_visit)

    def new_arrays(self, task: Task) -> Arrays:
        return Arrays(new_v(task), new_episode(task), first_visits=np.zeros((task.mdp.rows, 1), np.int64))

    def horizon(self, model: Model) -> int:
        return horizon(model, neglected=0.001)

    def horizons_in_episode(self, model: Model) -> int:
        return 2
