"""The public functions. They take what a script has at hand, and give tables in the map's shape."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import structs
from numpy.typing import ArrayLike

from engine.algorithms.core.records import NEVER, Unit
from engine.algorithms.core.targets import PAINTED_POLICY, GivenPolicy, Target
from engine.algorithms.own.picking import MethodGiven, algorithm_name
from engine.arrays import Array, Floats, Mask
from engine.drawing import drawing
from engine.errors import InputError
from engine.exact import solver
from engine.files import examples
from engine.files.by_state import by_rows, chances_of
from engine.files.export import export_mdp
from engine.files.maps.legends import checked_legend
from engine.files.maps.text_map import read_map, world_of_rows
from engine.files.opening import open_file
from engine.files.tables import Kind, table_csv, table_latex
from engine.files.world_file import save_world, world_to_data
from engine.files.world_reading import world_from_data
from engine.language import tr
from engine.mdp.compiled import CompiledWorld
from engine.mdp.compiler import compile_world
from engine.runs.outcome import Result, Status
from engine.runs.run import Change, Run, StartingTable
from engine.runs.snapshot import Exact, Snapshot, snapshot_of_run
from engine.runs.tracing import Curves, curves_of
from engine.view import View
from engine.world.rules import Position
from engine.world.world import World
lazy from engine.homework.starting_table import read_starting_table, starting_table, table_of_array
lazy from engine.recordings.checking import check_recording, open_playback
lazy from engine.recordings.verdict import RecordingVerdict


@dataclass(frozen=True, eq=False)
class Answer:
    """What `solve`, `evaluate` and `run` give. Grids are indexed [row, column]."""

    status: Status
    message: str
    start_value: float
    values: Floats  # NaN where there is no state
    q: Floats = field(repr=False)  # [row, column, action]; -∞ outside A(s)
    best: Mask = field(repr=False)  # [row, column, action]: all that tie for best
    policy: Array = field(repr=False)  # one best action's name, or None
    counts: Mapping[str, int]
    _result: Result = field(repr=False)
    _held: int = field(repr=False)
    _source: Run | Target = field(repr=False)

    def with_taken(self, *cells: Position) -> Answer:
        """The same answer, with the grids of the states that hold these coins and keys."""
        held = self._result.mdp.world.items.checked_holding(cells, "with_taken")
        return _answer(self._result, self._source, held)

    def curves(self) -> Curves:
        """A run's curves, by name. It is made again to measure them."""
        if not isinstance(self._source, Run):
            raise InputError(tr("curves: an exact answer has none; only a run has"))
        return curves_of(self._source)

    def _snapshot(self, view: View) -> Snapshot:
        view = structs.replace(view, taken=self._result.mdp.world.items.taken(self._held))
        if isinstance(self._source, Run):
            return snapshot_of_run(self._source, view)
        return Exact(self._result.mdp, view, target=self._source).snapshot(view)

    def _picture(self, **look: Any) -> Any:
        return drawing().Picture.of_snapshot(
            self._snapshot, not isinstance(self._source, Run) and self._source.kind == "painted", **look
        )

    def _repr_png_(self) -> bytes:
        return bytes(self._picture())

    def csv(self, kind: Kind = "v", digits: int | None = None) -> str:
        return table_csv(self._result.mdp.world, self._table(kind), kind, digits, self._held)

    def latex(self, kind: Kind = "v", digits: int = 2) -> str:
        world = self._result.mdp.world
        return table_latex(world, self._table(kind), kind, digits, world.name, self._held)

    def _table(self, kind: Kind) -> Array:
        tables: dict[Kind, Array] = {"v": self._result.values, "q": self._result.q, "policy": self._result.best}
        if kind not in tables:
            raise InputError(tr("kind: must be v, q or policy"))
        return tables[kind]


def load(path: Path | str, legend: Mapping[object, str] | None = None) -> World:
    """The world of a world file, an MDP export, a recording, an .npz of P and R, or a text map."""
    return open_file(path, legend=checked_legend(legend or {})).world


def example(key: str) -> World:
    """A shipped world, by the name of its file in resources/examples."""
    return examples.example(key).world


def build(map: str | Sequence[str] | Array, /, **keys: Any) -> World:
    """A world from a text map and any other keys of the world file, checked as a file is."""
    world = read_map(map).world if isinstance(map, str) else world_of_rows([_row_text(row) for row in map])
    return change(world, **keys)


def change(world: World, /, **keys: Any) -> World:
    """A copy with these keys of the world file changed. Rules, rewards and layers that are not named are kept."""
    data = world_to_data(world)
    for key, value in _as_json(keys).items():
        data[key] = data[key] | value if isinstance(value, dict) and isinstance(data.get(key), dict) else value
    return world_from_data(data).world


def save(world: World, path: Path | str) -> None:
    save_world(path, world)


def compile(world: World | CompiledWorld) -> CompiledWorld:
    """The outcome table. The functions below take it in place of the world, which saves compiling it each time."""
    if not isinstance(world, World | CompiledWorld):
        raise TypeError(f"expected a World or an MDP, not {type(world).__name__}; see load and build")
    return world if isinstance(world, CompiledWorld) else compile_world(world)


def solve(world: World | CompiledWorld, epsilon: float = 0.0) -> Answer:
    """The optimal values within 1e-6; with `epsilon`, those of the best ε-greedy policy."""
    return _answer(Result.of_solution(solver.solve(compile(world), epsilon)), Target(epsilon=epsilon))


def evaluate(world: World | CompiledWorld, policy: Answer | ArrayLike | None = None) -> Answer:
    """The exact values of a policy: an answer's, a grid of action names, or an array of action numbers or of chances.

    An array is a grid, or has a row for each state. With none, those of the painted policy.
    """
    mdp = compile(world)
    chances = _chances(mdp, policy)
    target = PAINTED_POLICY if policy is None else GivenPolicy.of(chances)
    return _answer(Result.of_solution(solver.evaluate(mdp, chances)), target)


def run(
    world: World | CompiledWorld,
    algorithm: MethodGiven,
    *,
    sweeps: int | None = None,
    steps: int | None = None,
    episodes: int | None = None,
    seed: int = 0,
    start: Answer | ArrayLike | Path | str | None = None,
    change: tuple[int, World] | None = None,
    **settings: object,
) -> Answer:
    """Runs an algorithm for exactly one of the three counts or, given none, to its usual end.

    `algorithm` is a name, or your own update rule: a function, or its file.
    `start` is a table of V or Q to begin with: a file, an array or an earlier answer.
    """
    counts: dict[Unit, int | None] = {"sweeps": sweeps, "steps": steps, "episodes": episodes}
    given = {unit: _whole(unit, count) for unit, count in counts.items() if count is not None}
    if len(given) > 1:
        raise InputError(tr("give only one of sweeps, steps and episodes"))
    mdp = compile(world)
    table = None if start is None else _starting_table(start, mdp)
    planned = change and Change(_whole("change", change[0]), compile(change[1]))
    settings = {name.rstrip("_"): value for name, value in settings.items()}  # `lambda` is Python's own word.
    running = Run(mdp, algorithm_name(algorithm), settings, _whole("seed", seed), table=table, change=planned)
    running.advance_until(running.after(*next(iter(given.items()))) if given else running.usual_end())
    return _answer(Result.of_run(running, stopped_by_count=bool(given)), running)


def replay(path: Path | str, steps: int | None = None) -> Answer:
    """A recording as a run: to its end, or for so many of its moves or sweeps."""
    playback, mdp = open_playback(path)
    running = Run(mdp, playback.name)
    running.advance(
        "steps" if playback.axis == "steps" else "sweeps", NEVER if steps is None else _whole("steps", steps)
    )
    return _answer(Result.of_run(running, stopped_by_count=steps is not None), running)


def check(path: Path | str, algorithm: str | None = None, **settings: float) -> RecordingVerdict:
    """Holds a recording's updates against the book's. The settings are `alpha`, `epsilon` and `gamma`."""
    return check_recording(*open_playback(path), algorithm, settings)


def export(world: World | CompiledWorld, path: Path | str) -> None:
    """Writes the MDP as JSON or, by the path's suffix, as .npz or .csv."""
    export_mdp(compile(world), path)


def _whole(name: str, number: float) -> int:
    if not (isinstance(number, Integral) or (isinstance(number, float) and number.is_integer())) or number < 0:
        raise InputError(tr("{name}: must be a whole number, 0 or more", name=name))
    return int(number)


def _row_text(row: Any) -> str:
    """Gymnasium keeps its maps as arrays of bytes."""
    return row if isinstance(row, str) else "".join(np.array(row, str, ndmin=1))


def _as_json(value: Any, in_layers: bool = False) -> Any:
    """NumPy's types become Python's, and NaN in a layer means unpainted."""
    if isinstance(value, np.ndarray | np.generic):
        if in_layers and value.dtype.kind == "f":
            return np.where(np.isnan(value), np.array(None), value).tolist()
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _as_json(item, in_layers or key == "layers") for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_as_json(item, in_layers) for item in value]
    return None if in_layers and value != value else value


def _starting_table(start: Answer | ArrayLike | Path | str, mdp: CompiledWorld) -> StartingTable:
    if isinstance(start, Path | str):
        return read_starting_table(start, mdp)
    if isinstance(start, Answer):
        return starting_table(start._result.q[:-1])
    return table_of_array(np.asarray(start, np.float64), mdp)


def _chances(mdp: CompiledWorld, policy: Answer | ArrayLike | None) -> Floats:
    """A grid holds for every holding."""
    if policy is None:
        return mdp.given_policy()
    if isinstance(policy, Answer):
        return np.eye(policy.best.shape[2])[policy._result.policy]
    world = mdp.world
    array = np.asarray(policy)
    actions = len(world.rules.actions)
    if array.dtype.kind in "OU":
        return replace(mdp, world=change(world, layers={"policy": array})).given_policy()
    # A grid of numbers can have the shape of a table of chances, but is not made of floats.
    is_numbers = array.ndim == 1 or (array.shape == world.shape and array.dtype.kind != "f")
    if not is_numbers:
        return by_rows(array.astype(np.float64), mdp, "policy", mdp.uniform_policy())
    # As in the environment, an action outside A(s) acts as the first one within it.
    chances = by_rows(chances_of(array, actions), mdp, "policy", mdp.uniform_policy())
    first = np.eye(actions)[mdp.allowed.argmax(axis=1)]
    return np.where(((chances > 0) & ~mdp.allowed).any(axis=1, keepdims=True), first, chances)


def _answer(result: Result, source: Run | Target, held: int = 0) -> Answer:
    mdp = result.mdp
    counts: dict[str, int] = {}
    if isinstance(source, Run):
        counts = {unit: source.count(unit) for unit in source.algorithm.counted_in}
        counts |= source.algorithm.more_counts(source.state)
    is_state = mdp.world.states_with(held)
    return Answer(
        status=result.status,
        message=result.message,
        start_value=mdp.start_value(result.values),
        values=np.where(is_state, mdp.space.grid(result.values, held), np.nan),
        q=np.where(is_state[..., None], mdp.space.grid(result.q, held), np.nan),
        best=mdp.space.grid(result.best, held),
        policy=np.array([*mdp.action_names, None], object)[mdp.space.grid(result.policy, held)],
        counts=counts,
        _result=result,
        _held=held,
        _source=source,
    )
