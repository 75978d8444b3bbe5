"""Holds a planner's recording against one form of its backup."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from itertools import product

import numpy as np

from engine.algorithms.own.recording import Recording
from engine.arrays import Floats, Ints, Mask
from engine.exact.judging import reached
from engine.language import later, tr
from engine.recordings.differences import Difference, Spell, Trial, factor, tolerance
from engine.recordings.forms import Form
from engine.recordings.updates import row_max, running_counts

_ORDERS = ("two arrays", "forward", "backward", "by columns", "any")
# A sweep in any order is judged by trying each neighbour as old and as new.
_MOST_NEIGHBOURS = 8
_MOST_TERMS, _MOST_ACTIONS = 4, 9
_NOTES = {
    "two arrays": later("Each sweep reads the values of the sweep before."),
    "any": later("Its sweeps are in place, in an order of its own."),
}


class PlannerJudge:
    def __init__(
        self, recording: Recording, policy: Floats, starts: Ints, width: int, checkpoint: Callable[[], None]
    ) -> None:
        """`policy`, `starts` and the map's `width` are in the recording's numbering."""
        self.recording = recording
        self._policy, self._starts, self._width, self._checkpoint = policy, starts, width, checkpoint
        self._outcomes = outcomes = recording.outcomes
        self._pairs = outcomes["s"].astype(np.int64) * policy.shape[1] + outcomes["a"]
        self._has_pair = np.bincount(self._pairs, minlength=policy.size).reshape(policy.shape) > 0
        self._is_last = np.diff(self._pairs, append=-1) != 0
        self._entries = self._pairs if recording.holds_q else outcomes["s"]

    def head(self, steps: int) -> PlannerJudge:
        return self  # It stops at its first difference anyway.

    def variants(self, form: Form) -> Iterator[Form]:
        orders = _ORDERS[: -1 if self.recording.holds_q else None]
        is_open = form.following == "state" and not len(self.recording.policy) and not self._policy.all()
        for order, takes_any_action in product(orders, (False, True)[: 1 + is_open]):
            yield replace(form, order=order, takes_any_action=takes_any_action)  # type: ignore[arg-type]

    def _pi(self, form: Form) -> Floats:
        return self._has_pair / self._has_pair.sum(axis=1, keepdims=True) if form.takes_any_action else self._policy

    @cached_property
    def _neighbours(self) -> Ints:
        """For each outcome, which of its state's next states it leads to."""
        outcomes = self._outcomes
        links, which = np.unique(
            outcomes["s"].astype(np.int64) * len(self._policy) + outcomes["s_next"], return_inverse=True
        )
        return (running_counts(links // len(self._policy)) - 1)[which]

    @cached_property
    def _is_judged(self) -> Mask:
        """People rightly skip the states where no episode can be, and put anything outside A(s)."""
        recording, outcomes = self.recording, self._outcomes
        states = len(self._policy)
        goes_on = outcomes[~outcomes["terminated"]]
        is_judged = reached(states, goes_on["s"], goes_on["s_next"], self._starts)
        has_ended = np.bincount(outcomes["s_next"], outcomes["terminated"], states) > 0
        is_judged[recording.changes["entry"] // recording.columns] |= ~has_ended[
            recording.changes["entry"] // recording.columns
        ]
        by_entry = is_judged[:, None] & (self._has_pair if recording.holds_q else True)
        return np.asarray(by_entry & ~np.isneginf(recording.first_table.reshape(states, -1)))

    def _reads_new(self, form: Form) -> Mask:
        """By outcome and column: whether the sweep has been to that entry of the next state already."""
        states, columns = self._is_judged.shape
        turn = np.arange(states)
        if form.order == "by columns":
            turn = turn % self._width * states + turn // self._width
        turn = (turn[:, None] * columns + np.arange(columns)) * {"two arrays": 0, "backward": -1}.get(form.order, 1)
        return np.asarray(turn[self._outcomes["s_next"]] < turn.ravel()[self._entries, None])

    def _following(self, form: Form, seen: Floats) -> Floats:
        """v(s′) for each outcome, from the rows that it reads."""
        outcomes = self._outcomes
        values = self._over_actions(form, seen, outcomes["s_next"]) if self.recording.holds_q else seen[:, 0]
        return np.where(outcomes["terminated"] & (not form.ignores_ending), 0.0, values)

    def _over_actions(self, form: Form, q: Floats, states: Ints | slice = slice(None)) -> Floats:
        counted = self._has_pair[states] & (np.arange(q.shape[1]) != form.left_out)
        if form.following == "best":
            return row_max(np.where(counted, q, -np.inf)).clip(0 if form.max_from_zero else -np.inf)
        terms = np.where(counted, self._pi(form)[states] * q, 0.0)
        return np.asarray(terms[:, -1] if form.keeps_last_action else terms.sum(axis=1))

    def _chances(self, form: Form) -> Floats:
        chances = np.ones(len(self._pairs)) if form.ignores_probability else self._outcomes["probability"]
        return np.asarray(chances * (self._is_last | (not form.assigns)))

    def _q(self, form: Form, following: Floats) -> Floats:
        rewards = self._outcomes["r"] * (form.gamma if form.discounts_reward else 1.0)
        terms = self._chances(form) * (rewards + form.gamma * following)
        return np.bincount(self._pairs, terms, self._policy.size).reshape(self._policy.shape).astype(float)

    def _swept(self, form: Form, old: Floats, following: Floats) -> Floats:
        q = self._q(form, following)
        table = (q if self.recording.holds_q else self._over_actions(form, q)[:, None]) + old * form.keeps_old
        return np.trunc(table) if form.truncates else table

    def _read(self, form: Form, old: Floats, new: Floats, reads_new: Mask) -> Floats:
        following = self._outcomes["s_next"]
        return self._following(form, np.where(reads_new, new[following], old[following]))

    def _closest_reading(self, form: Form, old: Floats, new: Floats) -> Floats:
        """For a sweep in any order: for each state, the choice of old and new neighbours that explains it best."""
        outcomes = self._outcomes
        best, least = np.zeros(len(outcomes)), np.full(len(old), np.inf)
        for choice in range(2 << self._neighbours.max() if self._neighbours.max() < _MOST_NEIGHBOURS else 1):
            reads_new = (choice >> self._neighbours & 1 == 1) & (outcomes["s_next"] != outcomes["s"])
            following = self._read(form, old, new, reads_new[:, None])
            gaps = abs(self._swept(form, old, following) - new)[:, 0]
            best = np.where((gaps < least)[outcomes["s"]], following, best)
            least = np.fmin(gaps, least)
        return best

    def freedom(self, form: Form) -> int | None:
        trial = self.try_form(form)
        return None if trial.difference else trial.freedom

    def try_form(self, form: Form, written: Form | None = None) -> Trial:
        recording = self.recording
        reads_new = self._reads_new(form)
        largest_reward = abs(self._outcomes["r"]).max()
        new = np.nan_to_num(recording.first_table.reshape(self._is_judged.shape), neginf=-np.inf)
        for sweep in range(recording.steps):
            self._checkpoint()
            changes = recording.changes[recording.changes_before(sweep) : recording.changes_before(sweep + 1)]
            old, new = new, new.copy()
            new.flat[changes["entry"]] = changes["value"]
            with np.errstate(all="ignore"):
                is_any = form.order == "any"
                following = self._closest_reading(form, old, new) if is_any else self._read(form, old, new, reads_new)
                expected = self._swept(form, old, following)
                if is_any and self._neighbours.max() >= _MOST_NEIGHBOURS:
                    # Too many to try, so any value passes that lies between what the old and the new ones give.
                    ends = (pick(old, new) for pick in (np.minimum, np.maximum))
                    expected = new.clip(
                        *(self._swept(form, old, self._read(form, end, end, reads_new)) for end in ends)
                    )
                slack = 8 * tolerance(recording) * (abs(expected) + abs(following).max() + largest_reward)
                is_wrong = ~(abs(expected - new) <= slack) & self._is_judged
            if sweep == recording.steps - 1:
                is_wrong &= new != old  # The loop may have been left before this sweep, or within it.
            if is_wrong.any():
                wrong = np.flatnonzero(is_wrong)
                entry = int(wrong[-1 if form.order == "backward" else 0])
                state, action = divmod(entry, recording.columns)
                book = partial(self._written, form, entry, old, following)
                yours = None
                if written:
                    theirs = (
                        self._closest_reading(written, old, new) if is_any else self._read(written, old, new, reads_new)
                    )
                    yours = partial(self._written, written, entry, old, theirs)
                right, got, was = (float(each.flat[entry]) for each in (expected, new, old))
                return Trial(
                    Difference(sweep, state, action if recording.holds_q else None, right, got, was, book, yours)
                )
        note = tr(_NOTES[form.order]) if form.order in _NOTES else tr("Its sweeps are in place.")
        return Trial(None, int(form.order == "any"), (note,))

    def _written(self, form: Form, entry: int, old: Floats, following: Floats, spell: Spell) -> str:
        """Each action's q as a number, and the sum of the one that matters most."""
        state, action = divmod(entry, self.recording.columns)
        q = self._q(form, following)[state]
        actions = [a for a in np.flatnonzero(self._has_pair[state]).tolist() if a != form.left_out]
        whole = ""
        if not self.recording.holds_q and form.following == "best":
            action = max(actions, key=lambda a: q[a])
            listed = ["0"] * form.max_from_zero + [spell(q[a]) for a in actions[:_MOST_ACTIONS]]
            whole = f"max({', '.join(listed)}{', …' * (len(actions) > _MOST_ACTIONS)})"
            if form.max_from_zero and q[action] < 0:
                return whole
        elif not self.recording.holds_q:
            actions = [a for a in actions if self._pi(form)[state, a]]
            terms = [f"{spell(self._pi(form)[state, a])} × {factor(spell, q[a])}" for a in actions]
            return " + ".join([spell(old.flat[entry])] * form.keeps_old + terms[-1 if form.keeps_last_action else 0 :])
        kept = f"{spell(old.flat[entry])} + " * form.keeps_old
        return " = ".join(kept + each for each in (whole, self._sum(form, state, action, following, spell)) if each)

    def _sum(self, form: Form, state: int, action: int, following: Floats, spell: Spell) -> str:
        chances = self._chances(form)
        terms: list[str] = []
        for index in np.flatnonzero((self._pairs == state * self._policy.shape[1] + action) & (chances > 0)).tolist():
            reward, value = spell(self._outcomes["r"][index]), factor(spell, following[index])
            gamma = f"{spell(form.gamma)} × " * (form.gamma != 1)
            term = f"{gamma}({reward} + {value})" if form.discounts_reward else f"{reward} + {gamma}{value}"
            terms.append(
                term
                if chances[index] == 1 and self._is_last[index] and not terms
                else f"{spell(chances[index])} × ({term})"
            )
        return " + ".join(terms[:_MOST_TERMS] + ["…"] * (len(terms) > _MOST_TERMS))
