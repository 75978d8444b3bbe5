"""What the window shows of a world and its run. Lessons store it, and figures are drawn from it."""

from typing import Annotated, Literal

import msgspec

Heat = Literal["values", "q", "error", "visits", "none"]
# "run" shows the algorithm's tables. The other two show exact answers that follow every edit.
Source = Literal["run", "optimum", "painted-policy"]
Curve = Literal["residual", "error", "policy-changes", "return", "length", "greedy-value", "cumulative", "cell"]
Panel = Literal[
    "setup", "cell", "equation", "update", "drive", "check", "matrix", "contraction", "affine", "sweep", "features"
]


class View(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    source: Source = "run"
    epsilon: float = 0.0  # With an exact source: the best ε-greedy policy, or the painted one mixed with the uniform.
    heat: Heat = "values"
    map: str = ""  # One that the algorithm offers, such as "fixed-point", in place of its values.
    surface: bool = False  # The heatmap in three dimensions,
    turn: float = 30.0  # seen from this angle, in degrees.
    numbers: bool = True
    decimals: Annotated[int, msgspec.Meta(ge=0, le=6)] = 2  # Fewer are shown where they do not fit.
    arrows: bool = True  # Greedy arrows, with ties.
    policy: bool = False  # The probabilities of the policy that a learner follows.
    path: bool = True  # The greedy path from the start.
    focus: bool = True  # The cell being updated, the agent and its trail.
    state_names: bool = False
    mistakes: bool = False  # Cells whose greedy action is not optimal.
    rewards: bool = True
    curve: Curve | None = None  # The curve to put first; None leaves it to the algorithm.
    log_scale: bool = True
    panel: Panel = "setup"
    cell: tuple[int, int] | None = None  # The selected cell.
    taken: tuple[tuple[int, int], ...] | None = None  # The items that the agent holds. None follows the agent.
    side_by_side: bool = False  # Several holdings at once.

    @property
    def hides_values(self) -> bool:
        """As a lesson does while it asks for a prediction."""
        return self.heat == "none" and not self.numbers
