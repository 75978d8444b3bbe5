"""One action for each cell, chosen among those that tie so that following them leads somewhere."""

from engine.arrays import Floats, Ints, Mask
from engine.exact.graph import cells_of, route, route_to, search_back
from engine.mdp.bellman import best_actions
from engine.mdp.model import MDP


def tied_actions(mdp: MDP, q: Floats) -> Mask:
    """The actions that tie for best; none where the agent cannot act."""
    best = best_actions(q)
    best[~mdp.model.can_act] = False
    if len(mdp.model.allowed):
        best &= mdp.model.allowed
    return best


def goalward_policy(mdp: MDP, q: Floats) -> Ints:
    """Of each cell's best actions, the one with the fewest steps to a goal; -1 where the agent cannot act."""
    return choose_among(mdp, q, tied_actions(mdp, q))


def choose_among(mdp: MDP, q: Floats, best: Mask) -> Ints:
    model = mdp.model
    goals = mdp.is_goal
    if model.gamma < 1:
        return route_to(model, best, goals)
    # Undiscounted, putting things off ties with doing them. Only an ending, or a cell worth 0, is a place to arrive.
    worthless = cells_of(best & (q == 0))
    arrivals = goals if mdp.goal_ends else goals & worthless
    return route(model, best, search_back(model, best, arrivals, ~model.can_act, worthless).steps)
