"""Why a learner whose updates are all right has still not found a good policy."""

from collections.abc import Iterator

import numpy as np

from engine.arrays import Floats, Ints, Mask
from engine.language import tr
from engine.mdp.model import MDP
from engine.recordings.updates import Evidence, row_max

_RARELY = 10
# It has stopped exploring if less than this share of the second half's moves are not greedy.
_LEAST_EXPLORING = 0.02
_LEAST_TIES = 20


def reasons(evidence: Evidence, mdp: MDP, rows: Ints) -> list[str]:
    found = list(_about_the_goal(evidence, mdp, rows))
    q = evidence.own_rows
    ties = q == row_max(q)[:, None]
    chosen = evidence.moves["a"]
    is_tied = (ties.sum(axis=1) > 1) & evidence.is_greedy
    explores = ~evidence.is_greedy
    # Where all actions tie, a move cannot be told to be an exploring one.
    can_tell = (ties != np.isfinite(q)).any(axis=1)
    for favourite in (ties.argmax(axis=1), len(q.T) - 1 - ties[:, ::-1].argmax(axis=1)):
        if _is_habit(chosen[is_tied] == favourite[is_tied], 1 / ties[is_tied].sum(axis=1)):
            found.append(
                tr("It always broke ties the same way, as argmax does. Choose among the best actions at random.")
            )
            explores, can_tell = chosen != favourite, np.ones(len(q), bool)
    late = slice(len(q) // 2, None)
    if can_tell[late].mean() > 0.5 and (share := explores[late].sum() / can_tell[late].sum()) < _LEAST_EXPLORING:
        found.append(tr("It stopped exploring too soon: {share:.1%} of the second half's moves explored.", share=share))
    return found or [tr("It keeps exploring. It may need more episodes, or an α or an ε that decays.")]


def _is_habit(is_favourite: Mask, chances: Floats) -> bool:
    count = len(chances)
    return count >= _LEAST_TIES and bool(is_favourite.mean() - chances.mean() > max(0.15, 2.5 / np.sqrt(count)))


def _about_the_goal(evidence: Evidence, mdp: MDP, rows: Ints) -> Iterator[str]:
    arrivals = np.count_nonzero(mdp.is_goal[rows[evidence.moves["s_next"]]])
    if mdp.is_goal.any() and not arrivals:
        yield tr("It never reached the goal, so it has nothing to learn the way from.")
    elif mdp.is_goal.any() and arrivals < _RARELY:
        yield tr("Its visits to the goal are too few for the reward to spread: {count}.", count=arrivals)
