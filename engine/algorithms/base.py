"""What an algorithm is. docs/architecture.md shows how to add one."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple

from engine.algorithms.records import Did, Until
from engine.algorithms.settings import Setting, Settings, Value
from engine.arrays import Array, Floats, Ints, Record
from engine.exact.solver import evaluate, solve
from engine.language import later
from engine.mdp.model import MDP

Unit = Literal["ticks", "steps", "episodes", "sweeps", "phases"]

# The book's order.
PLANNING = later("Planning")
MONTE_CARLO = later("Monte Carlo")
TEMPORAL_DIFFERENCE = later("Temporal difference")
NETWORKS = later("Networks and policy methods")

# A named tuple of arrays, or of such tuples, with a `clock` and `updates` (see `records`). It is all that changes
# in a run, so a copy of it is a checkpoint.


@dataclass(frozen=True)
class Task:
    """All that an algorithm is given."""

    mdp: MDP
    settings: Settings
    record: Record  # the settings, for kernels
    seed: int
    checkpoint: Callable[..., None] | None = None  # to be called during long work; may raise Cancelled


@dataclass(frozen=True)
class Tables:
    """An algorithm's present estimates. They are copies."""

    values: Floats  # for every cell
    q: Floats  # this and the next three: for the cells asked for
    policy: Floats | None = None  # π(a|s) of the policy being evaluated or followed
    preference: Floats | None = None  # what the greedy action maximises, where that is not q
    steering: Floats | None = None  # (right, down), for continuous actions
    visits: Ints | None = None  # by pair, for the cells asked for
    cell_visits: Ints | None = None  # for every cell

    @property
    def greedy_by(self) -> Floats:
        return self.q if self.preference is None else self.preference


class Line(NamedTuple):
    """A line of pseudocode, marked when the last tick did one of `when`."""

    indent: int
    text: str
    when: tuple[Did, ...] = ()


@dataclass(frozen=True)
class Target:
    """What the estimates converge to. Equal targets in one world have equal answers, so they can be cached."""

    kind: Literal["optimal", "painted"] = "optimal"
    epsilon: float = 0.0

    @property
    def label(self) -> str:
        if self.kind == "painted":
            return later("the painted policy's values")
        return later("the best ε-greedy policy's values") if self.epsilon else later("the optimal values")

    def tables(self, mdp: MDP, checkpoint: Callable[[], None] | None = None) -> tuple[Floats, Floats]:
        """The exact v and q."""
        if self.kind == "painted":
            solution = evaluate(mdp, mdp.world.painted_policy(), checkpoint)
        else:
            solution = solve(mdp, self.epsilon, checkpoint)
        return solution.values, solution.q


class Algorithm[State: tuple[Any, ...]](ABC):
    name: ClassVar[str]
    title: ClassVar[str]
    group: ClassVar[str]
    summary: ClassVar[str]
    settings: ClassVar[tuple[Setting, ...]]
    textbook: ClassVar[Mapping[str, Value]] = {}  # where the book's settings differ from the defaults
    pseudocode: ClassVar[tuple[Line, ...]]
    step_sizes: ClassVar[Mapping[Unit, str]]  # with their labels; the first is the default
    axis: ClassVar[Unit]  # what its progress is counted in
    default_limit: ClassVar[int | None] = None  # along `axis`, for a run that is given none
    predicts: ClassVar[bool] = False  # evaluates the painted policy, and does not improve it
    can_be_driven: ClassVar[bool] = False  # it can learn from the user's moves
    draws_policy: ClassVar[bool] = False  # its own policy is drawn by default, beside the greedy arrows

    @abstractmethod
    def start(self, task: Task) -> State: ...

    @abstractmethod
    def advance(self, task: Task, state: State, until: Until) -> None:
        """Changes `state` in place. The numbers do not depend on how the work is cut into calls."""

    @abstractmethod
    def adapt(self, before: Task, task: Task, state: State) -> State:
        """The state to carry on with, after a change of settings, seed or world (of the same shape and actions)."""

    @abstractmethod
    def tables(self, task: Task, state: State, cells: Ints) -> Tables: ...

    @abstractmethod
    def caption(self, task: Task, state: State) -> str:
        """Says what the shown tables are."""

    def target(self, task: Task, state: State) -> Target:
        return Target("painted" if self.predicts else "optimal")

    def finish_message(self, task: Task, state: State) -> str:
        """Why it has finished."""
        return ""


def clock_of(state: Any) -> Record:
    return state_part(state, "clock")[0]


def state_part(state: Any, name: str) -> Array:
    """One of the arrays that every planner's state, or every learner's `agent`, has."""
    part: Array = getattr(getattr(state, "agent", state), name)
    return part


def subscript(number: int) -> str:
    return str(number).translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"))
