"""The updates that a learner's moves call for, under one form: new = old + α × weight × (target − old)."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate

import numpy as np

from engine.algorithms.own.recording import Recording, stable_order
from engine.arrays import Array, Floats, Ints, Mask
from engine.recordings.forms import Form
from engine.recordings.schedules import Clocks, Ranges


@dataclass(frozen=True, eq=False)
class Updates:
    """Arrays by update, in the order of their steps. target = reward + discount × what follows."""

    step: Ints
    entry: Ints
    old: Floats
    new: Floats
    reward: Floats
    discount: Floats
    # What follows lies a share of the way from `best` to `other`. The share is Expected Sarsa's ε, or is not known.
    best: Floats
    other: Floats
    share: Ranges
    weight: Floats
    visits: Ints  # that it stands for

    def following(self, share: Floats) -> Floats:
        return self.best + share * (self.other - self.best)


def running_counts(keys: Ints, amounts: Ints | None = None) -> Ints:
    """For each place, how often its key has come up so far, itself included."""
    order = stable_order(keys)
    amounts = np.ones(len(keys), np.int64) if amounts is None else amounts[order]
    totals = amounts.cumsum()
    is_first = np.diff(keys[order], prepend=-1) != 0
    counts = np.empty(len(keys), np.int64)
    counts[order] = totals - np.maximum.accumulate(np.where(is_first, totals - amounts, 0))
    return counts


class Evidence:
    """What the table held around each move."""

    def __init__(self, recording: Recording, absent: float | None) -> None:
        self.recording = recording
        self._absent = np.nan if absent is None else absent
        self.moves = moves = recording.moves
        self.steps = np.arange(len(moves))
        self.entries: Ints = moves["s"].astype(np.int64) * recording.columns + moves["a"] * recording.holds_q
        self.goes_on: Mask = np.append(~recording.begins[1:], False)[: len(moves)]
        self._returns: dict[tuple[float, bool], Floats] = {}

    def filled(self, values: Floats, steps: Ints, entries: Ints) -> Floats:
        """An entry that a dictionary does not have yet holds what it first shows, or else the usual first value."""
        if not (is_absent := np.isnan(values)).any():
            return values
        appears, first = self.appearances
        is_absent &= (steps <= appears[entries].T).T
        return np.where(is_absent, np.where(np.isnan(first[entries]), self._absent, first[entries]), values)

    @cached_property
    def appearances(self) -> tuple[Ints, Floats]:
        """By entry: the step after which it first is there, and its value then, unless an update may have made that."""
        recording = self.recording
        table = recording.first_table.ravel()
        appears, first = np.where(np.isnan(table), recording.steps, -1), np.full(len(table), np.nan)
        changes = recording.changes[np.isnan(table)[recording.changes["entry"]]]
        changes = changes[np.unique(changes["entry"], return_index=True)[1]]
        appears[changes["entry"]] = changes["step"]
        visited = np.full(len(table), recording.steps)
        np.minimum.at(visited, self.entries, self.steps)
        changes = changes[changes["step"] < visited[changes["entry"]]]
        first[changes["entry"]] = changes["value"]
        return appears, first

    def around(self, steps: Ints, entries: Ints) -> tuple[Floats, Floats]:
        old, new = (self.filled(self.recording.before(each, entries), each, entries) for each in (steps, steps + 1))
        return old, new

    @cached_property
    def old_and_new(self) -> tuple[Floats, Floats]:
        return self.around(self.steps, self.entries)

    def _rows(self, states: Ints) -> Floats:
        entries = states[:, None] * self.recording.columns + np.arange(self.recording.columns)
        return self.filled(self.recording.before(self.steps, entries), self.steps, entries)

    @cached_property
    def next_rows(self) -> Floats:
        return self._rows(self.moves["s_next"])

    @cached_property
    def own_rows(self) -> Floats:
        rows = self._rows(self.moves["s"])
        masks = self.recording.masks
        # Whoever never breaks the mask is taken to choose within it.
        keeps_to_mask = len(masks) and self.recording.holds_q and masks[self.moves["s"], self.moves["a"]].all()
        return np.where(masks[self.moves["s"]], rows, -np.inf) if keeps_to_mask else rows

    @cached_property
    def is_greedy(self) -> Mask:
        rows = self.own_rows
        return np.asarray(~(rows[self.steps, self.moves["a"] * self.recording.holds_q] < row_max(rows)))

    def clocks(self, updates: Updates) -> Clocks:
        counts = running_counts(updates.entry, updates.visits)
        by_state = running_counts(updates.entry // self.recording.columns, updates.visits)
        return Clocks(self.recording.episodes[updates.step], counts.clip(1), by_state, updates.step)

    def updates(self, form: Form) -> Updates:
        updates = self._of_episodes(form) if form.following == "return" else self._of_moves(form)
        if form.discounts_reward:
            # In a return, every later reward is discounted once too often as well.
            more = form.gamma if form.following == "return" else 1.0
            updates = replace(
                updates, reward=updates.reward * form.gamma, best=updates.best * more, other=updates.other * more
            )
        return updates

    def _of_moves(self, form: Form) -> Updates:
        moves, rows = self.moves, self.next_rows
        ends = (moves["terminated"] & (not form.ignores_ending)) | (moves["truncated"] & form.limit_ends)
        counted = np.isfinite(rows) | np.isnan(rows)
        if form.uses_mask:
            counted &= self.recording.masks[moves["s_next"]]
        if form.left_out is not None:
            counted[:, form.left_out] = False
        best = other = row_max(np.where(counted, rows, -np.inf))
        low = high = 0.0
        if form.max_from_zero:
            best = other = best.clip(0)
        elif form.following == "taken":
            # The last action chosen in an episode is never taken, so it could have been any.
            taken = rows[self.steps, np.roll(moves["a"], -1)]
            worst = -row_max(np.where(counted, -rows, -np.inf))
            best, other = np.where(self.goes_on, taken, best), np.where(self.goes_on, taken, worst)
            high = 1.0
        elif form.following == "expected":
            other = np.where(counted, rows, 0.0).sum(axis=1) / counted.sum(axis=1)
            # Some share ε among the other actions only, which is a larger ε in the book's terms.
            most = rows.shape[1] / max(rows.shape[1] - 1, 1)
            low, high = (0.0, most) if form.epsilon is None else (form.epsilon, form.epsilon)
        ones = np.ones(len(moves))
        return Updates(
            self.steps,
            self.entries,
            *self.old_and_new,
            reward=moves["r"],
            discount=np.where(ends, 0.0, form.gamma),
            best=np.where(ends, 0.0, best),
            other=np.where(ends, 0.0, other),
            share=Ranges(low * ones, high * ones),
            weight=ones - (moves["terminated"] & form.skips_ending),
            visits=ones.astype(np.int64),
        )

    def _other_rewards(self, gamma: float, forward: bool) -> Floats:
        """For each move, the discounted sum of the later rewards of its episode, or of the earlier ones."""
        if (gamma, forward) not in self._returns:
            way = slice(None, None, 1 if forward else -1)
            discounts = (gamma * (~self.recording.begins if forward else self.goes_on))[way]
            terms = zip(self.moves["r"][way].tolist(), discounts.tolist(), strict=True)
            sums = np.fromiter(accumulate(terms, lambda total, each: each[0] + each[1] * total, initial=0.0), float)
            self._returns[gamma, forward] = (sums[:-1] * (discounts != 0))[way]
        return self._returns[gamma, forward]

    def returns(self, form: Form) -> Floats:
        returns = self.moves["r"] + form.gamma * self._other_rewards(form.gamma, form.sums_forward)
        return np.asarray(returns * (form.gamma if form.discounts_reward else 1.0))

    def _of_episodes(self, form: Form) -> Updates:
        """One for each entry of each episode, since only the table after all its visits can be seen."""
        recording, moves = self.recording, self.moves
        keys = recording.episodes * recording.first_table.size + self.entries
        _, firsts, group, sizes = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
        earlier = running_counts(group) - 1
        later = sizes[group] - 1 - earlier
        shares: Array = {"first": earlier == 0, "last": later == 0}.get(form.visits, np.ones(len(moves)))
        if form.visits in ("forward", "backward"):
            shares = (1 - (form.alpha or 0.0)) ** (later if form.visits == "forward" else earlier)
        weight = np.bincount(group, shares)
        rest = self._other_rewards(form.gamma, form.sums_forward)
        reward, best = (np.bincount(group, shares * each) / weight for each in (moves["r"], rest))
        step = recording.lasts[recording.episodes[firsts]]
        is_skipped = ~moves["terminated"][step] & form.skips_cut_episodes
        visits = (sizes if form.visits not in ("first", "last") else np.ones_like(sizes)) * ~is_skipped
        order = np.lexsort((-firsts, step))
        step, entry = step[order], self.entries[firsts[order]]
        old, new = self.around(step, entry)
        zeros = np.zeros(len(step))
        return Updates(
            step,
            entry,
            old,
            new,
            reward=reward[order],
            discount=zeros + form.gamma,
            best=best[order],
            other=best[order],
            share=Ranges(zeros, zeros),
            weight=(weight * ~is_skipped)[order],
            visits=visits[order],
        )


def row_max(rows: Floats) -> Floats:
    """numpy is slow to reduce many short rows."""
    best: Floats = np.maximum.reduce(list(rows.T))
    return best
