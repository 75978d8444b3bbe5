"""Every move of a run, with the update that it led to. A run keeps only its newest records, so it is played again."""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.algorithms.core.algorithm import Algorithm
from engine.algorithms.core.records import MOVE, RECENT, Tick, Until, newest
from engine.algorithms.own.playback import Playback
from engine.arrays import Array, Ints
from engine.errors import InputError
from engine.language import tr
from engine.mdp.compiled import CompiledWorld
from engine.runs.history import RecordedRun
from engine.runs.run import Run

MOST_MOVES = 1_000_000
LEARNED = ("alpha", "target", "old", "new")
_PLACES = ("state", "row", "column", "next_state", "next_row", "next_column")
_SETTING = [*((name, np.int32) for name in _PLACES), ("gamma", np.float64)]


@dataclass(frozen=True)
class Experience:
    """Arrays with an entry for each move."""

    first_step: int  # not 0 once history has forgotten its oldest part
    moves: Array  # of MOVE
    episodes: Ints
    setting: Array  # the states' cells, their numbers in an export of the world of that moment, and its γ
    learned: Array  # the fields of LEARNED, NaN where the move has led to no update


def check_makes_moves(algorithm: Algorithm[Any]) -> None:
    if isinstance(algorithm, Playback):
        raise InputError(tr("transitions: a recording holds its own, in its array named moves"))
    if "steps" not in algorithm.counted_in:
        raise InputError(tr("transitions: {name} plans with the model, and makes no moves", name=algorithm.name))


def experience(run: RecordedRun, checkpoint: Callable[[float], None] | None = None) -> Experience:
    """The first MOST_MOVES moves up to the present moment. The run itself is left as it is.

    `checkpoint` gets the share done, and may raise Cancelled.
    """
    check_makes_moves(run.algorithm)
    # Going back gives the copy a state of its own, and playing the past again adds nothing to the shared history.
    replica = copy.copy(run)
    end = run.count("ticks")
    replica.seek("ticks", run.earliest["ticks"])
    first_step, first_episode = replica.count("steps"), replica.count("episodes")
    count = min(run.count("steps") - first_step, MOST_MOVES)
    moves, setting = np.zeros(count, MOVE), np.zeros(count, _SETTING)
    learned = np.full(count, np.nan, [(name, np.float64) for name in LEARNED])

    numbered = replica.mdp
    numbers = _state_numbers(replica.mdp)
    arrived = replica.count("ticks") == end
    while not arrived:
        # A slice of work stops at an edit, so all of it happens in the world that it begins in.
        mdp = replica.mdp
        before = replica.state.clock[0].copy()
        if mdp is not numbered:
            numbered = mdp
            numbers = _state_numbers(mdp)
        replica.work_toward(Until(min(int(before["ticks"]) + RECENT, end), first_step + MOST_MOVES, finished=False))
        arrived = replica.count("ticks") in (end, before["ticks"])

        new_moves = _since(replica, "moves", "steps", int(before["steps"]))
        done = replica.count("steps") - first_step
        span = slice(done - len(new_moves), done)
        moves[span] = new_moves
        setting["gamma"][span] = mdp.world.gamma
        for prefix, states in (("", new_moves["s"]), ("next_", new_moves["s_next"])):
            setting[f"{prefix}state"][span] = numbers[states]
            setting[f"{prefix}row"][span], setting[f"{prefix}column"][span] = mdp.space.positions(states)

        updates = _since(replica, "updates", "updates", int(before["updates"]))
        from_moves = (updates["kind"] == Tick.LEARN.value) | (updates["kind"] == Tick.RETURN.value)
        updates = updates[from_moves & (updates["step"] >= first_step)]
        rows = updates["step"] - first_step
        setting["gamma"][rows] = mdp.world.gamma
        for name in LEARNED:
            learned[name][rows] = updates[name]
        if checkpoint:
            checkpoint(done / max(count, 1))
    return Experience(first_step, moves, first_episode + _episode_numbers(moves), setting, learned)


def _since(run: Run, ring: str, counter: str, before: int) -> Array:
    written = int(run.state.clock[0][counter])
    return newest(getattr(run.state, ring), written, written - before)


def _state_numbers(mdp: CompiledWorld) -> Ints:
    numbers: Ints = np.append(mdp.is_state[:-1], True).cumsum() - 1
    return numbers


def _episode_numbers(moves: Array) -> Ints:
    """In the order in which they begin. Several actors' episodes are interleaved."""
    begins = moves["t"] == 0
    begins[:1] = True
    numbers = np.where(begins, begins.cumsum() - 1, 0)
    for actor in np.unique(moves["actor"]):
        its_own = moves["actor"] == actor
        numbers[its_own] = np.maximum.accumulate(numbers[its_own])
    return numbers
