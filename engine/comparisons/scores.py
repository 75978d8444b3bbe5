"""What a comparison can measure, and a run's score at each point of the axis."""

import threading
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache, partial
from typing import Literal

import numpy as np

from engine.algorithms.core.agent import EPISODE_BINS
from engine.algorithms.core.algorithm import Axis
from engine.algorithms.core.targets import ExactTables, Target, exact_tables
from engine.arrays import Floats, Ints
from engine.comparisons.axes import advance_to
from engine.language import later
from engine.mdp.bellman import best_actions
from engine.mdp.compiled import CompiledWorld
from engine.runs import measures
from engine.runs.run import Run

Measure = Literal["return", "length", "error", "value-error", "true-error", "greedy-value", "estimate", "cumulative"]
MEASURES: Mapping[Measure, str] = {
    "return": later("Sum of an episode's rewards"),
    "length": later("Steps in an episode"),
    "error": later("Error"),
    "value-error": later("RMS error in v"),
    "true-error": later("RMS error against the true values"),
    "greedy-value": later("True value of the greedy policy"),
    "estimate": later("Estimated value of the start"),
    "cumulative": later("Cumulative reward"),
}
# The measures of episodes, with their fields in a learner's log.
BY_EPISODE = {"return": "total_sum", "length": "length_sum"}
_ANSWER_BYTES = 20_000_000


def episode_points(episodes: int) -> Ints:
    """Where the entries of a learner's log end, after that many episodes."""
    width = 1 << ((episodes - 1) // EPISODE_BINS).bit_length()
    return np.append(np.arange(width, episodes, width), episodes)


class Scorer:
    """Scores runs in one MDP, from any thread."""

    def __init__(
        self, mdp: CompiledWorld, measure: Measure, axis: Axis, points: Ints, checkpoint: Callable[[], None]
    ) -> None:
        self._measure, self._axis, self._points = measure, axis, points
        # While ε decays an on-policy method's target moves, and it moves the same way on every seed.
        kept = _ANSWER_BYTES // mdp.model.mean_reward.nbytes
        self._answers = lru_cache(kept)(partial(exact_tables, checkpoint=checkpoint))
        self._solving = threading.Lock()

    def _answer(self, run: Run, target: Target | None = None) -> ExactTables:
        with self._solving:  # Or every thread would solve for the same answer.
            return self._answers(run.mdp, target or run.target)

    def scores(self, run: Run) -> Floats:
        """Takes a new run to the last point."""
        if self._measure in BY_EPISODE:
            return self._of_episodes(run, BY_EPISODE[self._measure])
        scores = np.empty(len(self._points))
        for index, score in enumerate(self._of_tables(run)):
            scores[index:] = score  # A run that has finished keeps its last score.
        return scores

    def _of_tables(self, run: Run) -> Iterator[float]:
        greedy: object = None
        score = np.nan
        for x in self._points.tolist():
            advance_to(run, self._axis, x, may_finish=self._measure != "cumulative")
            if self._measure == "cumulative":
                yield float(run.clock.earned)
                continue
            tables = run.tables(None if self._measure in ("error", "greedy-value") else np.empty(0, np.int64))
            if self._measure == "estimate":
                score = run.mdp.start_value(tables.values)
            elif self._measure == "error":
                score = run.algorithm.error(run.task, tables, self._answer(run))
            elif self._measure == "value-error":
                gaps = measures.value_errors(run, tables.values, self._answer(run))
                score = _root_mean_square(gaps[run.mdp.model.acting])
            elif self._measure == "true-error":  # v* or v_π, whatever the method itself converges to
                with np.errstate(invalid="ignore"):
                    gaps = tables.values - self._answer(run, run.algorithm.aim).values
                score = _root_mean_square(gaps[run.mdp.model.acting])
            elif (policy := (run.mdp, best_actions(tables.greedy_by).tobytes())) != greedy:
                greedy = policy
                score = measures.greedy_value(run, tables)
            yield score
            if run.task.checkpoint:
                run.task.checkpoint()
            if run.finish:
                return

    def _of_episodes(self, run: Run, field: str) -> Floats:
        """The mean of the episodes that ended since the point before. If none did: the score there, or at first NaN."""
        points = self._points
        log = run.state.episode_log[field]
        clock = run.state.clock[0]
        if self._axis == "episodes":
            # The log has it all, so the run need not stop on the way.
            advance_to(run, "episodes", int(points[-1]), may_finish=False)
            per_episode: Floats = log[: len(points)] / np.diff(points, prepend=0)
            return per_episode
        scores = np.full(len(points), np.nan)
        total = 0.0
        episodes = 0
        for index, x in enumerate(points.tolist()):
            advance_to(run, self._axis, x, may_finish=False)
            if (ended := int(clock["episodes"])) > episodes:
                new_total = float(log[: ((ended - 1) >> int(clock["bin_shift"])) + 1].sum())
                scores[index:] = (new_total - total) / (ended - episodes)
                total, episodes = new_total, ended
        return scores


def _root_mean_square(gaps: Floats) -> float:
    """Values that do not settle are left out."""
    gaps = gaps[np.isfinite(gaps)]
    return float(np.sqrt(gaps @ gaps / len(gaps))) if len(gaps) else np.nan
