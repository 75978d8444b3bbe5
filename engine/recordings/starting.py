"""`record` and `record_sweeps`: the one line that a user adds to their own loop."""

import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from engine.algorithms.own.recording import OUTCOME
from engine.arrays import Array, Floats
from engine.errors import InputError
from engine.files.by_state import chances_of
from engine.files.diagnosis import fail
from engine.files.examples import named_world
from engine.files.foreign import check_gamma, from_gym, listed_outcomes
from engine.files.transitions import Transitions
from engine.language import tr
from engine.mdp.compiler import compile_world
from engine.recordings.recorder import Recorder
from engine.world.world import World
lazy from engine.recordings.wrapper import Recorded


def record(env: Any, table: Any, path: Path | str, gamma: float | None = None, *, policy: Any = None) -> Any:
    """The environment, wrapped so that every move and every change of the table is written to `path`.

    `table` is an array, a list or a dictionary, of Q or of V, or a function that returns one.
    """
    if not hasattr(getattr(env, "observation_space", None), "n"):
        raise InputError(tr("env: it must be one Gymnasium environment, whose observations are its states' numbers"))
    return Recorded(env, _recorder(env, table, path, gamma, policy, of_sweeps=False))


def record_sweeps(
    env: Any, table: Any, path: Path | str, gamma: float | None = None, *, sweeps: int | None = None, policy: Any = None
) -> Iterator[int]:
    """Counts a planner's sweeps from 0, and writes the table after each to `path`. `env` may be a World."""
    recorder = _recorder(env, _by_its_name(table, sys._getframe(1)), path, gamma, policy, of_sweeps=True)

    def counting() -> Iterator[int]:
        try:
            for sweep in count() if sweeps is None else range(int(sweeps)):
                recorder.note(recorder.copier.copy())
                yield sweep
        finally:
            recorder.close()

    return counting()


def _by_its_name(table: Any, caller: Any) -> Callable[[], Any]:
    """Most planners end a sweep with `V = new_V`, after which the table that we were given is not theirs."""
    if callable(table):
        return table  # type: ignore[no-any-return]
    scopes = caller.f_locals, caller.f_globals, getattr(caller.f_locals.get("self"), "__dict__", {})
    names = [(scope, name) for scope in scopes for name, value in scope.items() if value is table and name[0] != "_"]

    def latest() -> Any:
        """Of several names, the first to be given another table is the one in use."""
        if rebound := [(scope, name) for scope, name in names if scope[name] is not table]:
            names[:] = rebound[:1]
        return names[0][0][names[0][1]] if names else table

    return latest


def _recorder(env: Any, table: Any, path: Path | str, gamma: float | None, policy: Any, of_sweeps: bool) -> Recorder:
    if not isinstance(path, str | Path):
        raise TypeError(f"expected the environment, the table and then a path, not {type(path).__name__}")
    inner: Any = named_world(env) if isinstance(env, str | Path) else getattr(env, "unwrapped", env)
    facts: dict[str, Any] = {}
    if isinstance(world := getattr(inner, "world", inner), World):
        world = world if gamma is None else replace(world, gamma=check_gamma(gamma))
        transitions = Transitions(compile_world(world))
        states = transitions.count
        outcomes = _outcomes_of(transitions) if of_sweeps else None
    else:
        world = from_gym(inner, World.gamma if gamma is None else gamma)
        world = replace(world, name=getattr(getattr(inner, "spec", None), "id", type(inner).__name__))
        states = len(inner.P)
        outcomes = _as_outcomes(*listed_outcomes(inner)) if of_sweeps else None
        facts["knows_gamma"] = gamma is not None
    if outcomes is not None:
        facts["outcomes"] = outcomes
    if policy is not None:
        facts["policy"] = _policy(policy, states, len(world.rules.actions))
    return Recorder(path, world, states, table, **facts)


def _outcomes_of(table: Transitions) -> Array:
    block = table.block(np.arange(table.count))
    state, action = np.divmod(block.pair, table.actions)
    return _as_outcomes(state, action, block.probability, block.next, block.reward, table.is_terminal[block.next])


def _as_outcomes(*columns: Array) -> Array:
    outcomes = np.empty(len(columns[0]), OUTCOME)
    for name, column in zip(("s", "a", "probability", "s_next", "r", "terminated"), columns, strict=True):
        outcomes[name] = column
    return outcomes


def _policy(policy: Any, states: int, actions: int) -> Floats:
    """From an action's number for each state, or its chances. A state that a dictionary lacks is uniform."""
    chances = np.full((states, actions), 1 / actions)
    try:
        rows = policy.items() if isinstance(policy, Mapping) else zip(range(states), policy, strict=True)
        for state, row in rows:
            given = np.array([row.get(a, 0) for a in range(actions)] if isinstance(row, Mapping) else row, np.float64)
            chances[state] = given if given.ndim else chances_of(given, actions)
    except InputError:
        raise
    except TypeError, ValueError, IndexError:
        fail(
            "policy",
            tr("give an action or {actions} chances for each of the {states:,} states", actions=actions, states=states),
        )
    chances[~chances.any(axis=1)] = 1 / actions  # as people leave the states where the episode has ended
    if (wrong := ~(abs(chances.sum(axis=1) - 1) <= 1e-5) | (chances < 0).any(axis=1)).any():
        fail(f"policy[{wrong.argmax()}]", tr("the chances must be at least 0 and sum to 1"))
    return chances
