"""The public functions. They take what a script has at hand, and give tables in the map's shape."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from engine.algorithms.core.records import Unit
from engine.arrays import Array, Floats, Mask
from engine.errors import InputError
from engine.exact import solver
from engine.files import examples
from engine.files.export import export_mdp
from engine.files.maps.text_map import read_map, world_of_rows
from engine.files.opening import open_file
from engine.files.tables import Kind, table_csv, table_latex
from engine.files.world_file import save_world, world_from_data, world_to_data
from engine.language import tr
from engine.mdp.compiled import CompiledWorld
from engine.mdp.compiler import compile_world
from engine.runs.outcome import Result, Status
from engine.runs.run import Run
from engine.world.world import World


@dataclass(frozen=True, eq=False)
class Answer:
    """What `solve`, `evaluate` and `run` give. Grids are indexed [row, column]."""

    status: Status
    message: str
    start_value: float
    values: Floats  # NaN where there is no state
    q: Floats = field(repr=False)  # [row, column, action]
    best: Mask = field(repr=False)  # [row, column, action]: all that tie for best
    policy: Array = field(repr=False)  # one best action's name, or None
    counts: Mapping[str, int]
    _result: Result = field(repr=False)

    def csv(self, kind: Kind = "v", digits: int | None = None) -> str:
        return table_csv(self._result.mdp.world, self._table(kind), kind, digits)

    def latex(self, kind: Kind = "v", digits: int = 2) -> str:
        world = self._result.mdp.world
        return table_latex(world, self._table(kind), kind, digits, world.name)

    def _table(self, kind: Kind) -> Array:
        tables: dict[Kind, Array] = {"v": self._result.values, "q": self._result.q, "policy": self._result.best}
        if kind not in tables:
            raise InputError(tr("kind: must be v, q or policy"))
        return tables[kind]


def load(path: Path | str) -> World:
    """The world of a world file, an MDP export or a text map."""
    return open_file(path).world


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
    return _answer(Result.of_solution(solver.solve(compile(world), epsilon)), {})


def evaluate(world: World | CompiledWorld, policy: ArrayLike | None = None) -> Answer:
    """The exact values of a grid of action names, of chances as [row, column, action], or of the painted policy."""
    mdp = compile(world)
    return _answer(Result.of_solution(solver.evaluate(mdp, _chances(mdp.world, policy))), {})


def run(
    world: World | CompiledWorld,
    algorithm: str,
    *,
    sweeps: int | None = None,
    steps: int | None = None,
    episodes: int | None = None,
    seed: int = 0,
    **settings: object,
) -> Answer:
    """Runs an algorithm for exactly one of the three counts or, given none, to its usual end."""
    counts: dict[Unit, int | None] = {"sweeps": sweeps, "steps": steps, "episodes": episodes}
    given = {unit: _whole(unit, count) for unit, count in counts.items() if count is not None}
    if len(given) > 1:
        raise InputError(tr("give only one of sweeps, steps and episodes"))
    running = Run(compile(world), algorithm, settings, _whole("seed", seed))
    running.advance_until(running.after(*next(iter(given.items()))) if given else running.usual_end())
    done: dict[str, int] = {unit: running.count(unit) for unit in counts if unit in running.algorithm.step_sizes}
    return _answer(Result.of_run(running, stopped_by_count=bool(given)), done)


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


def _chances(world: World, policy: ArrayLike | None) -> Floats:
    if policy is None:
        return world.painted_policy()
    grid = np.asarray(policy)
    shape = (*world.shape, len(world.rules.actions))
    if grid.dtype.kind in "OU":
        return change(world, layers={"policy": grid}).painted_policy()
    if grid.shape != shape:
        raise InputError(
            tr("policy: its shape is {found}, and this world needs {shape}", found=grid.shape, shape=shape)
        )
    return np.vstack([grid.reshape(-1, shape[-1]), np.zeros(shape[-1])])


def _answer(result: Result, counts: Mapping[str, int]) -> Answer:
    mdp = result.mdp
    world = result.mdp.world
    return Answer(
        result.status,
        result.message,
        mdp.start_value(result.values),
        np.where(world.is_state, mdp.space.grid(result.values), np.nan),
        np.where(world.is_state[..., None], mdp.space.grid(result.q), np.nan),
        mdp.space.grid(result.best),
        np.array([*world.rules.actions, None], object)[mdp.space.grid(result.policy)],
        counts,
        result,
    )
