"""Other people's MDPs: Gymnasium's tables, and arrays of P and R. State s becomes cell s, in reading order."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Array, Floats, Ints, Mask, as_bits
from engine.errors import InputError
from engine.files.diagnosis import fail
from engine.language import tr
from engine.limits import MAX_REWARD
from engine.world.actions import checked_actions
from engine.world.edits import check_shape
from engine.world.layers import actions_code
from engine.world.outcomes import ROUNDING, ROW, SUM_TOLERANCE, Outcomes, check_size
from engine.world.rules import MAX_ACTIONS, OFFSET, Rewards, Rules
from engine.world.world import Cell, World

type Shape = tuple[int, int]

_END = -1
# By the environment's class.
_ACTION_NAMES = {
    "FrozenLakeEnv": ("left", "down", "right", "up"),
    "CliffWalkingEnv": ("up", "right", "down", "left"),
    "TaxiEnv": ("south", "north", "east", "west", "pickup", "dropoff"),
}


class _Table(NamedTuple):
    """Arrays by outcome."""

    state: Ints
    action: Ints
    probability: Floats
    next: Ints  # _END ends the episode
    reward: Floats


def from_arrays(
    P: ArrayLike, R: ArrayLike, gamma: float, *, shape: Shape | None = None, actions: Sequence[str] | None = None
) -> World:
    """The world of `P[s, a, s′]`, and `R[s, a]` or `R[s, a, s′]`. A reward of -∞ puts the action outside A(s)."""
    chances, rewards = _numbers("P", P), _numbers("R", R)
    if chances.ndim != 3 or chances.shape[0] != chances.shape[2] or not chances.size:
        cause = tr("its shape is {found}, and it must be (states, actions, states)", found=chances.shape)
        is_by_action = chances.ndim == 3 and chances.shape[1] == chances.shape[2]
        fail("P", cause + tr("; if the actions come first, give P.transpose(1, 0, 2)") * is_by_action)
    if rewards.shape not in (chances.shape, chances.shape[:2]):
        wanted = f"{chances.shape[:2]} / {chances.shape}"
        fail("R", tr("its shape is {found}, and it must be {wanted}", found=rewards.shape, wanted=wanted))
    rewards = rewards.reshape(*chances.shape[:2], -1)
    allowed = ~((rewards == -np.inf) & ((chances != 0) | ~chances.any(axis=2, keepdims=True))).any(axis=2)
    given = (chances != 0) & allowed[..., None]
    check_size(int(np.count_nonzero(given)), int(np.count_nonzero(allowed)))
    state, action, following = np.nonzero(given)
    table = _Table(state, action, chances[given], following, np.broadcast_to(rewards, chances.shape)[given])
    return _world(table, allowed, np.zeros(len(chances), np.uint8), gamma, shape, actions)


def _numbers(name: str, array: ArrayLike) -> Floats:
    try:
        return np.asarray(array, np.float64)
    except TypeError, ValueError:
        fail(name, tr("is not a rectangular array of numbers"))


def world_of_npz(arrays: Mapping[str, Array]) -> World:
    named = {name.lower(): name for name in arrays}
    if not {"p", "r"} <= named.keys():
        raise InputError(tr("this .npz needs arrays named P and R, and it has {names}", names=", ".join(arrays)[:80]))
    given = {key: arrays[named[key]] for key in ("gamma", "beta", "discount", "shape", "actions") if key in named}
    gamma = next((given[key].item() for key in ("gamma", "beta", "discount") if key in given), World.gamma)
    shape = given["shape"].tolist() if "shape" in given else None
    actions = given["actions"].astype(str).tolist() if "actions" in given else None
    return from_arrays(arrays[named["p"]], arrays[named["r"]], gamma, shape=shape, actions=actions)


def from_gym(
    env: Any, gamma: float = 0.9, *, shape: Shape | None = None, actions: Sequence[str] | None = None
) -> World:
    """The world of an environment whose `P[s][a]` lists (probability, next state, reward, terminated)."""
    env = getattr(env, "unwrapped", env)
    table, terminated, allowed = _gym_table(env)
    states = len(allowed)
    # Those that only lead to themselves, for nothing, and say that the episode is over.
    goes_on = (table.next != table.state) | (table.reward != 0) | ~terminated
    absorbs = np.bincount(table.state, goes_on, states) == 0
    arrivals = terminated & ~absorbs[table.state]
    kinds = np.zeros(states, np.uint8)
    kinds[np.flatnonzero(getattr(env, "initial_state_distrib", ()))] = Cell.START
    kinds[np.flatnonzero(getattr(env, "_cliff", ()))] = Cell.FORBIDDEN
    if absorbs.any():
        kinds[absorbs] = Cell.HOLE
        kinds[absorbs & _is_goal(env, table, arrivals, states)] = Cell.GOAL
    else:
        kinds[table.next[arrivals]] = Cell.GOAL  # These keep their outcomes, so the goal must not end the episode.
    table = table._replace(next=np.where(terminated & ~absorbs[table.next], _END, table.next))
    grids = (np.shape(getattr(env, "desc", ())), np.ravel(getattr(env, "shape", ())).tolist())
    if shape is None:
        shape = next(((grid[0], grid[1]) for grid in grids if len(grid) == 2 and math.prod(grid) == states), None)
    if actions is None:
        known = (_ACTION_NAMES.get(kind.__name__, ()) for kind in type(env).__mro__)
        actions = next((names for names in known if len(names) == allowed.shape[1]), None)
    return _world(table, allowed, kinds, gamma, shape, actions, absorbs)


def _is_goal(env: Any, table: _Table, arrivals: Mask, states: int) -> Mask:
    if np.size(letters := getattr(env, "desc", ())) == states:
        return np.asarray(np.asarray(letters).astype(str).ravel() == "G")
    return np.bincount(table.next, arrivals & (table.reward > 0), states) > 0


def listed_outcomes(env: Any) -> Floats:
    """The rows are the state, action, probability, next state, reward and terminated of each outcome in `P`."""

    def numbered(rows: Any) -> Any:
        return rows.items() if isinstance(rows, Mapping) else enumerate(rows)

    if not hasattr(env, "P"):
        raise InputError(tr("{name} has no table P, so its MDP is not known", name=type(env).__name__))
    try:
        listed = [(s, a, *each[:4]) for s, row in numbered(env.P) for a, outcomes in numbered(row) for each in outcomes]
        return np.array(listed, np.float64).reshape(len(listed) or 1, 6).T
    except TypeError, ValueError:
        fail(
            "P",
            tr("P[s][a] must list (probability, next state, reward, terminated), with states and actions as numbers"),
        )


def _gym_table(env: Any) -> tuple[_Table, Mask, Mask]:
    """With whether each outcome is terminated, and A(s)."""
    state, action, probability, following, reward, terminated = listed_outcomes(env)
    for numbers, count in ((state, len(env.P)), (following, len(env.P)), (action, MAX_ACTIONS)):
        if (wrong := ~np.isin(numbers, np.arange(count))).any():
            cause = tr("{value:g} is not a whole number from 0 to {most}", value=numbers[wrong][0], most=count - 1)
            fail(f"P[{state[wrong][0]:g}][{action[wrong][0]:g}]", cause)
    table = _Table(state.astype(int), action.astype(int), probability, following.astype(int), reward)
    allowed = np.zeros((len(env.P), table.action.max() + 1), bool)
    allowed[table.state, table.action] = True
    return table, terminated != 0, allowed


def check_gamma(gamma: float) -> float:
    if not (isinstance(gamma, int | float | np.number) and 0 <= float(gamma) <= 1):
        fail(
            "gamma",
            tr(
                "{value} is outside {least:g} to {most:g}",
                value=repr(gamma) if isinstance(gamma, str) else gamma,
                least=0,
                most=1,
            ),
        )
    return float(gamma)


def _near_square(states: int) -> Shape:
    """One that the states fill, if there is one that is not too thin."""
    side = math.isqrt(states)
    rows = next((rows for rows in range(side, side // 2, -1) if states % rows == 0), side)
    return (1, states) if states <= 7 else (rows, -(-states // rows))


def _world(
    table: _Table,
    allowed: Mask,
    kinds: Array,
    gamma: float,
    shape: Shape | None,
    names: Sequence[str] | None,
    absorbs: Mask | None = None,
) -> World:
    states, count = allowed.shape
    gamma = check_gamma(gamma)
    if shape is not None and np.shape(shape) != (2,):
        fail("shape", tr("expected {expected}, found {found}", expected=tr("a list of {count}", count=2), found=shape))
    rows, columns = map(int, _near_square(states) if shape is None else shape)
    check_shape(rows, columns)
    if rows * columns < states:
        fail("shape", tr("{rows} x {columns} cannot hold {states:,} states", rows=rows, columns=columns, states=states))
    actions = checked_actions([f"action {a}" for a in range(count)] if names is None else map(str, names))
    if len(actions) != count:
        fail("actions", tr("there are {found} names for {count} actions", found=len(actions), count=count))
    absorbs = np.zeros(states, bool) if absorbs is None else absorbs
    if (stuck := ~allowed.any(axis=1) & ~absorbs).any():
        raise InputError(tr("state {state} has no action", state=stuck.argmax()))
    table = _scaled(table, allowed)
    kept = ~absorbs[table.state] & (table.probability > 0)
    table = _Table._make(column[kept] for column in table)

    # An action that is allowed nowhere keeps its number by an entry that has no effect.
    idle = np.setdiff1d(np.arange(count), table.action)
    spare = _Table(np.full(len(idle), absorbs.argmin()), idle, np.ones(len(idle)), idle * 0 + _END, idle * 0.0)
    table = _Table._make(map(np.concatenate, zip(table, spare, strict=True)))
    if absorbs.all():
        raise InputError(tr("map: every state ends the episode, so none can begin"))
    outcomes = np.zeros(len(table.state), ROW)
    outcomes["source"] = np.column_stack(np.divmod(table.state, columns))
    outcomes["action"] = table.action
    outcomes["probability"] = table.probability
    outcomes["target"] = np.column_stack(np.divmod(np.maximum(table.next, 0), columns))
    outcomes["ends"] = table.next == _END
    outcomes["reward"] = table.reward

    cells = np.full((rows, columns), Cell.WALL, np.uint8)
    cells.flat[:states] = kinds
    narrowed = np.full(cells.shape, np.nan)
    # A named action is allowed only where it has outcomes. A move must be ruled out.
    needs_ruling_out = np.array([action in OFFSET or index in idle for index, action in enumerate(actions)])
    if len(narrow := np.flatnonzero((~allowed & needs_ruling_out).any(axis=1) & ~absorbs)):
        _, firsts, which = np.unique(as_bits(allowed[narrow]), return_index=True, return_inverse=True)
        codes = [actions_code(np.array(actions)[row].tolist()) for row in allowed[narrow[firsts]]]
        narrowed.flat[narrow] = np.take(codes, which)
    return World(
        cells,
        gamma,
        Rules(actions, goal_ends=bool(absorbs.any()) or not (kinds == Cell.GOAL).any()),
        Rewards(goal=0.0, forbidden=0.0, hole=0.0),
        layers={"actions": narrowed} if len(narrow) else {},
        outcomes=Outcomes.of(outcomes),
    )


def _scaled(table: _Table, allowed: Mask) -> _Table:
    def refuse(name: str, wrong: Mask, numbers: Floats, least: float, most: float) -> None:
        if wrong.any():
            cause = tr("{value} is outside {least:g} to {most:g}", value=numbers[wrong][0], least=least, most=most)
            fail(f"{name}[{table.state[wrong][0]}][{table.action[wrong][0]}]", cause)

    refuse("P", ~(table.probability >= 0), table.probability, 0, 1)
    refuse("R", ~(abs(table.reward) <= MAX_REWARD), table.reward, -MAX_REWARD, MAX_REWARD)
    pair = table.state * allowed.shape[1] + table.action
    totals = np.bincount(pair, table.probability, allowed.size)
    if (wrong := allowed.ravel() & ~(abs(totals - 1) <= SUM_TOLERANCE)).any():
        state, action = divmod(int(wrong.argmax()), allowed.shape[1])
        fail(f"P[{state}][{action}]", tr("the probabilities sum to {total:g}, not 1", total=totals[wrong][0]))
    divisors = np.where(abs(totals - 1) > ROUNDING, totals, 1.0)
    return table._replace(probability=np.minimum(table.probability / divisors[pair], 1.0))
