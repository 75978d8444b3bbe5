"""A recording as an algorithm, so that it is watched, rewound and drawn as any run is. A tick is one of its steps."""

import secrets
from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from engine.algorithms.core.agent import EPISODE_BINS, LearnerState
from engine.algorithms.core.algorithm import Axis, LastUpdate, Overlay, Tables, Task, Wording
from engine.algorithms.core.learner import Learner
from engine.algorithms.core.records import MOVE, UPDATE, Finish, Tick, Unit, Until
from engine.algorithms.core.settings import Settings
from engine.algorithms.core.tabular import QTable, TabularLearner
from engine.algorithms.core.targets import OPTIMUM, ExactTables, GivenPolicy
from engine.algorithms.own import GROUP
from engine.algorithms.own.recording import Recording
from engine.arrays import Array, Floats, Ints, Mask
from engine.errors import InputError
from engine.exact.judging import visited
from engine.language import later, tr
from engine.mdp.model import MDP
from engine.view import Curve

_TRAIL = 16
_LARGEST_DRAWN = 1e100  # The colour scale overflows near the end of floating point.
_POINTS = 100


def followed_policy(recording: Recording, mdp: MDP, rows: Ints) -> Floats:
    """The one that was given. Otherwise how often each action was taken, or the painted one where none was."""
    policy = mdp.given_policy()
    if len(recording.policy):
        policy[rows] = recording.policy
    else:
        pairs = rows[recording.moves["s"]] * mdp.model.actions + recording.moves["a"]
        taken = np.bincount(pairs, minlength=policy.size).reshape(policy.shape)
        # An action outside A(s) acts as the first one within it.
        taken[np.arange(mdp.rows), mdp.allowed.argmax(axis=1)] += (taken * ~mdp.allowed).sum(axis=1)
        totals = (taken * mdp.allowed).sum(axis=1, keepdims=True)
        np.divide(taken * mdp.allowed, totals, out=policy, where=totals > 0)
    return policy


@lru_cache(1)
def _episodes(recording: Recording) -> tuple[Ints, Floats]:
    """The steps taken when each episode had ended, and the sum of its rewards."""
    last = recording.moves[-1:]
    is_over = (last["terminated"] | last["truncated"]).all()
    totals = np.bincount(recording.episodes, recording.moves["r"]).astype(float)
    return recording.lasts[: None if is_over else -1] + 1, totals


@lru_cache(1)
def _can_be_in(mdp: MDP) -> Mask:
    return visited(mdp.model, mdp.allowed)


def _drawable(values: Floats) -> Floats:
    return np.nan_to_num(values).clip(-_LARGEST_DRAWN, _LARGEST_DRAWN)


class Playback(TabularLearner):
    """`rows` has the MDP's row for each of the recording's states."""

    group = GROUP
    summary = later("A recording of your own code. Its table is shown as it was after each step.")
    settings = ()
    pseudocode = ()
    step_sizes: ClassVar[Mapping[Unit, str]] = frozendict({"steps": later("move"), "episodes": later("episode")})
    default_limit = None
    usual_seeds = 1
    starts_from_tables = False
    why_not_driven = Learner.why_not_driven

    def __init__(self, recording: Recording, rows: Ints, is_its_mdp: Callable[[Any], bool]) -> None:
        self.recording = recording
        self.rows = rows
        self._is_its_mdp = is_its_mdp

    def extend(self, other: Playback) -> bool:
        """Takes over the other's recording, if that is a later part of its own. A run may be under way."""
        own, longer = self.recording, other.recording
        if is_later := (own.identity, own.holds_q) == (longer.identity, longer.holds_q) and own.steps <= longer.steps:
            self.recording = longer
            type(self).aim = other.aim
        return is_later

    @property
    def kernels(self) -> tuple[str, ...]:
        return ()

    def constants(self, mdp: MDP, settings: Settings) -> Settings:
        if not self._is_its_mdp(mdp):
            raise InputError(tr("The recording was made in another world. Undo the edit, or choose an algorithm."))
        return {"epsilon": 0.0, "epsilon_decay": 0.0, "actions_per_state": 1.0}

    def new_arrays(self, task: Task) -> QTable:
        table = np.zeros((task.mdp.rows, *self.recording.first_table.shape[1:]))
        table[self.rows] = _drawable(self.recording.first_table)
        return QTable(np.where(task.mdp.allowed, table, -np.inf) if self.recording.holds_q else table)

    def adapt(self, before: Task, task: Task, state: LearnerState) -> LearnerState:
        return state

    def advance(self, task: Task, state: LearnerState, until: Until) -> None:
        recording = self.recording
        clock = state.clock[0]
        stop = max(min(self._stop(until), recording.steps), clock.ticks)
        # Counted apart, as the changes after the last step can come with a later part of the file.
        changes = recording.changes[clock.stored : recording.changes_before(stop)]
        states, columns = np.divmod(changes["entry"], recording.columns)
        rows = self.rows[states]
        table = state.own[0].reshape(task.mdp.rows, -1)
        table[rows, columns] = np.where(table[rows, columns] == -np.inf, -np.inf, _drawable(changes["value"]))
        clock.stored += len(changes)
        self._count(state, stop)
        clock.ticks = clock.updates = stop
        clock.finish = Finish.CONVERGED if stop == recording.steps else Finish.NOT_YET

    def _stop(self, until: Until) -> int:
        ends, _ = _episodes(self.recording)
        by_episodes = until.steps if until.episodes > len(ends) else ends[until.episodes - 1] if until.episodes else 0
        return int(min(until.ticks, until.steps, by_episodes))

    def _count(self, state: LearnerState, stop: int) -> None:
        clock = state.clock[0]
        moves = self.recording.moves[clock.steps : stop]
        np.add.at(state.visits, (self.rows[moves["s"]], moves["a"]), 1)
        clock.steps = stop
        clock.earned += moves["r"].sum()
        clock.last_tick = Tick.LEARN if stop else Tick.NOTHING
        ends, totals = _episodes(self.recording)
        clock.episodes = count = int(ends.searchsorted(stop, "right"))
        clock.bin_shift = (max(count - 1, 0) // EPISODE_BINS).bit_length()
        if len(firsts := np.arange(0, count, 1 << clock.bin_shift)):
            lasts = np.append(firsts[1:], count) - 1
            log = state.episode_log[: len(firsts)]
            log["ticks"] = log["steps"] = ends[lasts]
            log["total"] = totals[lasts]
            log["total_sum"] = np.add.reduceat(totals[:count], firsts)
            log["length"] = ends[lasts] - np.where(lasts, ends[lasts - 1], 0)
            log["length_sum"] = np.diff(ends[lasts], prepend=0)

    def caption(self, task: Task, state: LearnerState) -> str:
        return tr("Your table of Q") if self.recording.holds_q else tr("Your table of V")

    def converged_words(self, message: str) -> tuple[str, str]:
        return tr("End of the recording") if self.recording.is_finished else tr("The last step so far"), ""

    def trail(self, state: LearnerState) -> tuple[Array, Array]:
        recording = self.recording
        stop = int(state.clock[0].steps)
        steps = np.arange(max(stop - _TRAIL, 0), stop)
        recorded = recording.moves[steps]
        moves = np.zeros(len(steps), MOVE)
        for name in ("a", "r", "terminated", "truncated"):
            moves[name] = recorded[name]
        moves["s"], moves["s_next"] = self.rows[recorded["s"]], self.rows[recorded["s_next"]]
        episodes = recording.episodes[steps]
        moves["t"] = steps - np.where(episodes, recording.lasts[episodes - 1] + 1, 0)
        if recording.holds_q:
            q = recording.rows_before(steps, recorded["s"])
            moves["explored"] = q[np.arange(len(q)), recorded["a"]] < q.max(axis=1)
        return moves, np.empty(0, UPDATE)

    def last_update(self, task: Task, state: LearnerState) -> LastUpdate | None:
        """The entry that the last step changed most, or else the one that its move began from."""
        recording = self.recording
        if (step := int(state.clock[0].ticks) - 1) < 0:
            return None
        entries = recording.changes["entry"][recording.changes_before(step) : recording.changes_before(step + 1)]
        move = recording.moves[step : step + 1]
        entries = np.append(move["s"] * recording.columns + move["a"] * recording.holds_q, entries)
        if not len(entries):
            return None
        old, new = (recording.before(np.full(len(entries), each), entries) for each in (step, step + 1))
        chosen = np.nan_to_num(abs(_drawable(new) - _drawable(old))).argmax()
        record = np.zeros(1, UPDATE)[0]
        s, record.a = divmod(entries[chosen], recording.columns)
        record.kind, record.step, record.s, record.s_next = state.clock[0].last_tick, step, self.rows[s], -1
        record.old, record.new = old[chosen], new[chosen]
        if len(move) and chosen == 0:
            record.reward, record.s_next = move["r"][0], self.rows[move["s_next"][0]]
        return LastUpdate(record, None)

    def error(self, task: Task, tables: Tables, exact: ExactTables) -> float:
        """Gymnasium has rows for states where no episode can be, such as the cliff's."""
        can_be = _can_be_in(task.mdp)
        unseen = ExactTables(np.where(can_be, exact.values, np.nan), np.where(can_be[:, None], exact.q, np.nan))
        return super().error(task, tables, unseen)

    def point_spacing(self, since_change: int) -> int:
        return max(1, min(since_change // 4, self.recording.steps // _POINTS))

    def axes(self, settings: Settings) -> tuple[Axis, ...]:
        return ()

    def rival(self, settings: Settings) -> tuple[str, Settings]:
        raise InputError(tr("A recording is one run, so it cannot be compared over seeds. An update rule can."))


class SweepPlayback(Playback):
    counted_in = ("sweeps",)
    step_sizes = frozendict({"sweeps": later("sweep")})
    overlays: ClassVar[tuple[Overlay, ...]] = ()
    curves: ClassVar[Mapping[Curve, str]] = frozendict(
        {"error": later("RMS error"), "greedy-value": later("Start's value"), "cell": later("Selected cell")}
    )

    def generalises(self, task: Task) -> bool:
        return True

    def _stop(self, until: Until) -> int:
        return min(until.ticks, until.sweeps)

    def _count(self, state: LearnerState, stop: int) -> None:
        state.clock[0].sweeps = stop
        state.clock[0].last_tick = Tick.BACKUP if stop else Tick.NOTHING

    def equation_note(self, of_q: bool) -> str:
        return tr("A backup now would write the result into the grid.")


def playback(
    label: str, recording: Recording, mdp: MDP, rows: Ints, is_its_mdp: Callable[[Any], bool], predicts: bool
) -> Playback:
    """With `predicts`, it is measured against its own policy's values."""
    offered = {
        "name": f"{Path(label).stem}-{secrets.token_hex(4)}",
        "title": label,
        "aim": GivenPolicy.of(followed_policy(recording, mdp, rows)) if predicts else OPTIMUM,
        "wording": Wording(entry="q" if recording.holds_q else "v", knows_target=False),
    }
    kind = type("Recorded", (SweepPlayback if recording.is_of_sweeps else Playback,), offered)
    made: Playback = kind(recording, rows, is_its_mdp)
    return made
