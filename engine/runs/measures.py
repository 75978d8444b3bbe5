"""How far a run's tables are from the exact answers."""

import threading
from collections.abc import Callable
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from engine.algorithms.base import Algorithm, Tables, Target
from engine.algorithms.learner import Learner
from engine.arrays import Floats, Mask
from engine.exact.solver import evaluate
from engine.mdp.bellman import action_values, best_actions, epsilon_greedy_policy
from engine.mdp.model import MDP
from engine.runs.run import Run

OPTIMUM = Target()
_TARGETS_KEPT = 3


class Answer(NamedTuple):
    values: Floats
    q: Floats


_answers: WeakKeyDictionary[MDP, dict[Target, Answer]] = WeakKeyDictionary()
_answering = threading.Lock()


def known_answer(mdp: MDP, target: Target) -> Answer | None:
    with _answering:
        return _answers.get(mdp, {}).get(target)


def exact_answer(mdp: MDP, target: Target = OPTIMUM, checkpoint: Callable[[], None] | None = None) -> Answer:
    """Solved once for each MDP, whichever thread asks."""
    if answer := known_answer(mdp, target):
        return answer
    answer = Answer(*target.tables(mdp, checkpoint))
    with _answering:
        kept = _answers.setdefault(mdp, {})
        kept[target] = answer
        if len(kept) > _TARGETS_KEPT:
            del kept[next(each for each in kept if each != OPTIMUM)]
    return answer


def target_of(run: Run) -> Target:
    return run.algorithm.target(run.task, run.state)


def learns_q(algorithm: Algorithm[Any]) -> bool:
    return isinstance(algorithm, Learner) and not (algorithm.updates_state_values or algorithm.predicts)


def value_errors(run: Run, values: Floats, answer: Answer) -> Floats:
    """Each shown value minus what it converges to. NaN where that is not finite."""
    # A table of q shows max q, which is more than the value of an ε-greedy policy.
    exact = answer.q.max(axis=1) if learns_q(run.algorithm) and target_of(run).epsilon else answer.values
    return values - np.where(np.isfinite(exact), exact, np.nan)


def error(run: Run, tables: Tables, answer: Answer) -> float:
    """A planner's largest error in v, or a learner's root-mean-square error in the table that it learns.

    `tables` covers every cell. Values that do not settle are left out.
    """
    gaps = (tables.q - answer.q if learns_q(run.algorithm) else tables.values - answer.values)[run.mdp.model.acting]
    gaps = gaps[np.isfinite(gaps)]
    if not gaps.size:
        return np.nan
    return float(np.sqrt(np.mean(gaps**2)) if isinstance(run.algorithm, Learner) else abs(gaps).max())


def bellman_residual(run: Run, values: Floats) -> float:
    """The most that one more sweep would change a value: by the policy's equation, if one is being evaluated."""
    model = run.mdp.model
    q = action_values(model, values)
    # Column by column, as numpy is slow to reduce many short rows.
    backed_up = np.einsum("sa,sa->s", q, run.state.policy) if len(run.state.policy) else np.maximum.reduce(list(q.T))
    return float(abs(backed_up - values).max())


def greedy_value(run: Run, tables: Tables) -> float:
    """What the greedy policy really earns from the start, with ties broken at random."""
    return run.mdp.start_value(evaluate(run.mdp, epsilon_greedy_policy(tables.greedy_by), run.task.checkpoint).values)


def mistakes(mdp: MDP, best: Mask, optimum: Answer) -> Mask:
    """The cells where a greedy action is not optimal, by more than the exact answer's own error."""
    with np.errstate(invalid="ignore"):
        is_optimal = best_actions(optimum.q) | (optimum.q >= optimum.values[:, None] - 2e-6)
    wrong: Mask = (best & ~is_optimal).any(axis=1) & mdp.model.can_act
    return wrong
