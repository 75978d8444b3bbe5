"""What an algorithm offers. Nothing else asks what kind it is. docs/architecture.md shows how to add one."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple

from engine.algorithms.core.records import Tick, Unit, Until
from engine.algorithms.core.settings import Setting, Settings, as_record
from engine.algorithms.core.targets import OPTIMUM, ExactTables, Target
from engine.arrays import Array, Floats, Ints, Mask, Record
from engine.language import later, tr
from engine.mdp.equation import Equation
from engine.mdp.model import MDP
from engine.view import Curve

# What a comparison can count along.
Axis = Literal["episodes", "steps", "backups", "iterations"]
Overlay = Literal["visits", "policy"]


@dataclass(frozen=True)
class Task:
    """All that an algorithm is given."""

    mdp: MDP
    settings: Settings
    record: Record  # the settings and the constants, for kernels
    seed: int
    checkpoint: Callable[..., None] | None = None  # to be called during long work; may raise Cancelled
    table: Floats | None = None  # V or Q to start from: by state, and then one number or one for each action


@dataclass(frozen=True)
class Tables:
    """An algorithm's present estimates. They are copies. Those by action cover only the states asked for."""

    values: Floats
    q: Floats
    policy: Floats | None = None  # π(a|s) of the policy being evaluated or followed
    preference: Floats | None = None  # what the greedy action maximises, where that is not q
    steering: Floats | None = None  # (right, down), for continuous actions
    visits: Ints | None = None  # by action
    state_visits: Ints | None = None
    # Unvisited is not zero. Where these are None, everything has an estimate.
    has_value: Mask | None = None
    has_q: Mask | None = None  # by action

    @property
    def greedy_by(self) -> Floats:
        return self.q if self.preference is None else self.preference


class Map(NamedTuple):
    """A number for each state that is worth a look, beside the values."""

    name: str  # as a view gives it
    title: str
    values: Floats
    weight: float | None = None  # of a feature
    is_like_values: bool = False  # Such maps share a colour scale.


class Marks(NamedTuple):
    """States that stand out, for as long as they do."""

    traces: Mapping[int, float] = frozendict()  # with their eligibility
    queue: tuple[int, ...] = ()  # the next to be updated come first


class Conclusion(NamedTuple):
    """What a run reports, for every state."""

    values: Floats
    q: Floats
    best: Mask
    policy: Ints  # -1 where the agent cannot act


class Line(NamedTuple):
    """A line of pseudocode, marked when the last tick was one of `when`."""

    indent: int
    text: str
    when: tuple[Tick, ...] = ()
    needs: str = ""  # a setting without which the line is left out


@dataclass(frozen=True, kw_only=True)
class Wording:
    """How an update is written out."""

    entry: Literal["v", "q"] = "q"
    target: str = later("Target")
    actor_target: str = ""  # its formula, where that is not reward + discount × bootstrap
    note: str = ""
    is_interpolation: bool = True  # new = old + α (target - old)
    ratio: str = ""  # the name of an importance ratio, if its updates have one
    knows_target: bool = True  # Of the user's own code, only the old and the new value are known.


@dataclass(frozen=True)
class LastUpdate:
    record: Record  # of UPDATE
    equation: Equation | None  # a backup's, with the values that it read


class Algorithm[State: tuple[Any, ...]](ABC):
    """It holds nothing of a run. All that changes is the `State`: a named tuple of arrays, or of such tuples, with a
    `clock` and `updates` (see `records`). So a copy of that is a checkpoint.
    """

    name: ClassVar[str]
    title: ClassVar[str]
    group: ClassVar[str]
    summary: ClassVar[str]
    settings: ClassVar[tuple[Setting, ...]]
    textbook: ClassVar[Settings] = frozendict()  # where the book's settings differ from the defaults
    aim: ClassVar[Target] = OPTIMUM  # the question that it answers

    pseudocode: ClassVar[tuple[Line, ...]]
    wording: ClassVar[Wording] = Wording()
    curves: ClassVar[Mapping[Curve, str]]  # with their titles; the first three are shown at first
    overlays: ClassVar[tuple[Overlay, ...]] = ()  # that it adds; "policy" is always drawn

    step_sizes: ClassVar[Mapping[Unit, str]]  # with their labels; the first is the default
    counted_in: ClassVar[tuple[Unit, ...]]  # what its progress is reported in
    default_limit: ClassVar[int | None] = None  # along `axis`, for a run that is given none
    # At a slow pace, the units that are played in finer ones.
    slow_motion: ClassVar[Mapping[Unit, Unit]] = frozendict()
    usual_seeds: ClassVar[int] = 1  # in a comparison
    starts_from_tables: ClassVar[bool] = False
    why_not_driven: ClassVar[str] = later("This method cannot learn from your moves.")  # empty if it can be

    @property
    def axis(self) -> Unit:
        return self.counted_in[0]

    @property
    def predicts(self) -> bool:
        """Whether it evaluates a given policy, and does not improve it."""
        return self.aim.kind == "painted"

    @property
    def kernels(self) -> tuple[str, ...]:
        """What `warm_up` must compile for it."""
        return (self.name,)

    def task(
        self,
        mdp: MDP,
        settings: Settings,
        seed: int,
        checkpoint: Callable[..., None] | None = None,
        table: Floats | None = None,
    ) -> Task:
        record = as_record(self.settings, settings, self.constants(mdp, settings))
        return Task(mdp, settings, record, seed, checkpoint, table)

    def constants(self, mdp: MDP, settings: Settings) -> Settings:
        """What its kernel reads beside the settings, or in place of one."""
        return {}

    # Running.

    @abstractmethod
    def start(self, task: Task) -> State: ...

    @abstractmethod
    def advance(self, task: Task, state: State, until: Until) -> None:
        """Changes `state` in place. The numbers do not depend on how the work is cut into calls."""

    @abstractmethod
    def adapt(self, before: Task, task: Task, state: State) -> State:
        """The state to carry on with, after a change of settings, seed or MDP (with the same states and actions)."""

    @abstractmethod
    def carried_over(self, before: Task, task: Task, state: State) -> State:
        """As `adapt`, for an MDP whose states hold other items."""

    def after_driving(self, state: State) -> Until:
        """How far it can work, after a move that the user has chosen."""
        raise NotImplementedError

    # Showing.

    @abstractmethod
    def tables(self, task: Task, state: State, states: Ints) -> Tables: ...

    @abstractmethod
    def conclusion(self, task: Task, state: State, tables: Tables, is_final: bool) -> Conclusion:
        """`tables` covers every state."""

    @abstractmethod
    def caption(self, task: Task, state: State) -> str:
        """Says what the shown tables are."""

    def maps(self, task: Task, state: State, answer: Callable[[Any], Floats | None]) -> Iterator[Map]:
        """`answer` gives a Target's exact values, if they can be had without a wait."""
        yield from ()

    def marks(self, state: State) -> Marks:
        return Marks()

    def more_counts(self, state: State) -> dict[str, int]:
        """Beside those that it is counted in."""
        return {}

    def finish_message(self, task: Task, state: State) -> str:
        """Why it has finished."""
        return ""

    def converged_words(self, message: str) -> tuple[str, str]:
        """A label for having converged, and what must be said beside it. `message` is the finish message."""
        return tr("Converged"), ""

    @abstractmethod
    def trail(self, state: State) -> tuple[Array, Array]:
        """The newest moves, and the updates from them. Each is oldest first."""

    @abstractmethod
    def last_update(self, task: Task, state: State) -> LastUpdate | None: ...

    @abstractmethod
    def equation(self, task: Task, state: State, values: Floats, s: int) -> Equation:
        """The Bellman equation of a state, with the numbers that the run holds now. The grid shows `values`."""

    @abstractmethod
    def equation_note(self, of_q: bool) -> str:
        """Why that equation's result can differ from the grid's number. Empty if it cannot."""

    # Measuring.

    def target(self, task: Task, state: State) -> Target:
        """What its estimates converge to, with its present settings."""
        return self.aim

    def exact_values(self, target: Target, exact: ExactTables) -> Floats:
        """What the shown values converge to."""
        return exact.values

    @abstractmethod
    def error(self, task: Task, tables: Tables, exact: ExactTables) -> float:
        """Entries that do not settle are left out."""

    @property
    @abstractmethod
    def error_label(self) -> str:
        """Errors with different labels do not belong on one axis."""

    @abstractmethod
    def point_spacing(self, since_change: int) -> int:
        """How far along `axis` its curves' next point is."""

    # Comparing.

    @abstractmethod
    def axes(self, settings: Settings) -> tuple[Axis, ...]:
        """Those that it can be counted on, the most usual first."""

    @abstractmethod
    def backups(self, task: Task, state: State) -> int: ...

    @abstractmethod
    def iterations(self, state: State) -> int: ...

    @abstractmethod
    def iteration_end(self, count: int) -> Until: ...

    @abstractmethod
    def rival(self, settings: Settings) -> tuple[str, Settings]:
        """The method that it is usually held against, with the settings that are not that one's defaults."""


def subscript(number: int) -> str:
    return str(number).translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"))
