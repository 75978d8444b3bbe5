"""TD(0) prediction (Zhao, section 7.1)."""

from engine.algorithms.core.algorithm import Line
from engine.algorithms.core.driver import Work, after_each_move
from engine.algorithms.core.learner_settings import ALPHA, ALPHA_DECAY, EPISODE_LENGTH, INITIAL_VALUE, STARTS
from engine.algorithms.core.records import Tick
from engine.algorithms.core.tabular import Predictor, act_by_given_policy, from_the_move
from engine.algorithms.td import GROUP
from engine.arrays import Floats
from engine.language import later


def update(v: Floats, s: int, r: float, s_next: int, alpha: float, gamma: float) -> tuple[float, float]:
    v_next = v[s_next]
    target = r + gamma * v_next
    v[s] += alpha * (target - v[s])
    return v_next, target


class TD0(Predictor):
    name = "td0"
    title = later("TD(0)")
    group = GROUP
    summary = later("Estimates the painted policy's values after every move, from the reward and the next estimate.")
    settings = (ALPHA, ALPHA_DECAY, EPISODE_LENGTH, STARTS, INITIAL_VALUE)
    textbook = frozendict(alpha=0.1, starts="start", episode_length=1000)
    pseudocode = (
        Line(0, later("For each move:"), (Tick.NOTHING,)),
        Line(1, later("Take a by π; see r, s′"), (Tick.MOVE,)),
        Line(1, "v(s) ← v(s) + α [r + γ v(s′) − v(s)]", (Tick.LEARN,)),
    )
    loop = after_each_move(act_by_given_policy, Work(from_the_move(update)))
