"""The optimal values of a table at γ = 1: the best limit of expected partial sums, with -∞ < undefined < finite < +∞.

The graph and the loops' gains say which cells are finite. On those, a loop with a total counts as a way of stopping,
and policy iteration from a policy that stops meets only others that do, so it cannot rest on a false fixed point.
"""

from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Ints, Mask
from engine.exact.backups import KEEP_POLICY, Estimate, Margin
from engine.exact.graph import all_pairs, pairs_of, reaching, route, route_to, search_back, surely_reaching
from engine.exact.iteration import Checkpoint, settle
from engine.exact.loops import Loops, find_loops
from engine.exact.tables import expected, rewards, with_rewards
from engine.mdp.bellman import action_values
from engine.mdp.model import Model

# Where loops are free, an action must win by more than rounding could, or the policy might stop ending.
_MARGIN = 1e-13


class Totals(NamedTuple):
    values: Floats
    error_bound: float  # of the finite values
    policy: Ints  # earns the values
    losing: Mask  # every policy risks a loop that loses
    hopeful: Mask  # some policy may reach a loop that pays
    doubtful: Mask
    noise: float


def solve_undiscounted(table: Model, goals: Mask, accuracy: float, noise: float, checkpoint: Checkpoint) -> Totals:
    """`goals` are cells that end the episode, and that the first policy should head for.

    `noise` is what rounding may leave of a value that cancels to 0.
    """
    pairs = all_pairs(table)
    loops = find_loops(table, checkpoint)
    paying, level = loops.paying >= 0, loops.level >= 0
    stops = ~table.can_act | (loops.resting >= 0)
    checkpoint()
    safe = finite = surely_reaching(table, pairs, stops | paying | level)
    safe_pairs = finite_pairs = _within(table, safe)
    hopeful, winning = reaching(table, pairs, paying), reaching(table, safe_pairs, paying)
    if paying.any() or level.any():
        checkpoint()
        finite = surely_reaching(table, _within(table, safe & ~winning), stops) & ~winning
        finite_pairs = _within(table, finite)

    values, policy, bound = _finite_totals(table, finite_pairs, finite, goals, loops, accuracy, noise, checkpoint)
    if not finite.all():
        checkpoint()
        values[~finite] = np.select([winning, safe | hopeful], [np.inf, np.nan], -np.inf)[~finite]
        # The first that applies: stay in a paying loop, head for one, stay level, head for safety, risk it.
        to_safety = route_to(table, safe_pairs, level | finite)
        actions = [loops.paying, route_to(table, safe_pairs, paying), loops.level, to_safety]
        policy[~finite] = np.select([paying, winning, level, safe], actions, route_to(table, pairs, paying))[~finite]
    return Totals(values, bound, policy, ~safe, hopeful, loops.doubtful, noise)


def _within(table: Model, cells: Mask) -> Mask:
    """The pairs of these cells that cannot leave them."""
    return all_pairs(table) if cells.all() else (expected(table, ~cells) == 0) & (cells & table.can_act)[:, None]


def _finite_totals(
    table: Model,
    pairs: Mask,
    finite: Mask,
    goals: Mask,
    loops: Loops,
    accuracy: float,
    noise: float,
    checkpoint: Checkpoint,
) -> tuple[Floats, Ints, float]:
    rests = finite & (loops.resting >= 0)
    order, steps = search_back(table, pairs, goals, ~table.can_act, rests)
    order = order[table.can_act[order]]
    policy = route(table, pairs, steps)
    if rests.any():
        policy[~reaching(table, pairs, ~table.can_act) & rests] = -1
    table = with_rewards(table, np.where(pairs, rewards(table), -np.inf))
    estimate = Estimate(np.zeros(len(finite)), policy, loops.rest)
    values = estimate.values

    cost, prize = _cost_and_prize(table, pairs)
    if cost > 0:
        # Each step costs, so a policy worth v lasts at most (prize - v) / cost steps.
        settle(table, order, estimate, cost / 10, checkpoint, KEEP_POLICY)
        residual = settle(table, order, estimate, accuracy * cost / (prize - values.min()) / 4, checkpoint)
        bound = residual * (prize - values.min()) / (cost - residual) if residual < cost else np.inf
    if cost <= 0 or bound > accuracy:
        settle(table, order, estimate, 0.0, checkpoint, KEEP_POLICY)
        residual = settle(table, order, estimate, 0.0, checkpoint, Margin(_MARGIN, noise))
        bound = residual * _longest_episode(table, order, policy, checkpoint)
    resting = rests & ((policy < 0) | (loops.rest >= values - 1e-11 * np.abs(values).max()))
    values[np.abs(values) <= noise] = 0.0
    return values, np.where(resting, loops.resting, policy), float(bound + noise)


def _cost_and_prize(table: Model, pairs: Mask) -> tuple[float, float]:
    """Numbers such that every pair pays at most -cost + prize * its chance of ending the episode."""
    paid = rewards(table)[pairs]
    ending = expected(table, ~table.can_act)[pairs]
    ends = ending > 0
    cost = -float(paid[~ends].max(initial=-1.0))
    return cost, float(((paid[ends] + cost) / ending[ends]).max(initial=cost))


def _longest_episode(table: Model, order: Ints, policy: Ints, checkpoint: Checkpoint) -> float:
    """A bound on the expected number of steps until the policy stops, from any cell."""
    if not reaching(table, pairs_of(policy, table.actions), ~table.can_act | (policy < 0))[order].all():
        return np.inf
    steps = Estimate(np.zeros(len(policy)), policy, np.ones(len(policy)))
    residual = settle(with_rewards(table, np.ones_like(table.mean_reward)), order, steps, 0.1, checkpoint, KEEP_POLICY)
    return steps.values.max() / (1 - residual) if residual < 1 else np.inf


def total_action_values(model: Model, totals: Totals) -> Floats:
    q = action_values(model, totals.values)
    q[np.abs(q) <= totals.noise] = 0.0
    if np.isfinite(totals.values).all():
        return q
    # In a plain lookahead NaN swallows all, but an infinity outweighs sums that merely oscillate.
    losing, hopeful = expected(model, totals.losing) > 0, expected(model, totals.hopeful) > 0
    winning = expected(model, totals.values == np.inf) > 0
    q = np.select([losing & hopeful, losing, winning], [np.nan, -np.inf, np.inf], q)
    return np.where(model.allowed, q, -np.inf) if len(model.allowed) else q
