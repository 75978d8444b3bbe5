"""Fits α and ε to a learner's recording under one form of its update, and finds the first step that does not fit."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice

import numpy as np

from engine.algorithms.own.recording import Recording
from engine.arrays import Floats, Mask
from engine.language import tr
from engine.recordings import schedules
from engine.recordings.differences import Difference, Spell, Trial, factor, tolerance
from engine.recordings.forms import Form
from engine.recordings.schedules import Clocks, Fit, Ranges, first_true, simplest
from engine.recordings.updates import Evidence, Updates, running_counts

# An α below this, where none has been seen yet, is no update at all. So is one that drops by more than the next.
_LEAST_FIRST_ALPHA, _STEEPEST_DROP = 1e-3, 0.05
_BETTER_BY = 30  # updates


def _slack(updates: Updates, recording: Recording) -> Floats:
    terms = abs(updates.reward) + np.maximum(abs(updates.best), abs(updates.other))
    sizes = abs(updates.old) + abs(updates.new) + terms * np.maximum(updates.visits, 1)
    underflow = {2.0**-10: 1e-7, 2.0**-23: 1e-44}.get(recording.precision, 1e-300)
    return np.asarray(tolerance(recording) * sizes + underflow)


def _slope(updates: Updates, form: Form, share: Floats) -> Floats:
    """What α is multiplied by."""
    target = updates.reward + updates.discount * updates.following(share)
    return updates.weight * (target if form.keeps_old else target - updates.old) * (-1 if form.subtracts else 1)


def _moved(updates: Updates, form: Form, recording: Recording) -> Ranges:
    """How far each entry has gone, allowing for rounding."""
    moved = updates.new - (0.0 if form.assigns else updates.old)
    slack = _slack(updates, recording)
    if form.truncates:
        return Ranges(moved - slack - (updates.new <= 0) * (1 - 1e-9), moved + slack + (updates.new >= 0) * (1 - 1e-9))
    return Ranges(moved - slack, moved + slack)


@np.errstate(all="ignore")
def possible_alphas(updates: Updates, form: Form, recording: Recording) -> Ranges:
    """The α from 0 to 1 that explain each update. Where there is none, `low` is above `high`."""
    slopes = [_slope(updates, form, share) for share in updates.share]
    moved = _moved(updates, form, recording)
    low, high = np.zeros(len(updates.old)), np.ones(len(updates.old))
    for slope, least in ((np.maximum(*slopes), moved.low), (-np.minimum(*slopes), -moved.high)):
        # α × slope ≥ least
        low = np.where(slope > 0, np.maximum(low, least / slope), np.where(least > 0, np.inf, low))
        high = np.where(slope < 0, np.minimum(high, least / slope), high)
    is_unknown = np.isnan(updates.old + slopes[0])
    low[~np.isfinite(updates.new)] = np.inf
    return Ranges(np.where(is_unknown, 0.0, low), np.where(is_unknown, 1.0, high))


class Fitting:
    """One recording against one form."""

    def __init__(self, evidence: Evidence, form: Form, locates: bool = True) -> None:
        """Without `locates`, it finds whether there is a difference, and not which is the first."""
        self._inferred = partial(schedules.inferred, locates=locates)
        self.evidence, self.form = evidence, form
        self.recording = evidence.recording
        updates = evidence.updates(form)
        ranges = possible_alphas(updates, form, self.recording)
        is_missing = (updates.new == updates.old) & (ranges.high < _LEAST_FIRST_ALPHA)
        self.is_test = self._test_episodes(updates, is_missing)
        self.is_excused = self.is_test | self._unseen(updates)
        self.updates = replace(updates, visits=updates.visits * ~self.is_test)
        self.ranges = Ranges(np.where(self.is_excused, 0.0, ranges.low), np.where(self.is_excused, 1.0, ranges.high))

    def _test_episodes(self, updates: Updates, is_missing: Mask) -> Mask:
        """Greedy episodes that change nothing are a test of the policy. One missing update is no such thing."""
        recording = self.recording
        episodes = recording.episodes[updates.step]
        count = len(recording.lasts)
        learns = np.bincount(episodes, (updates.new != updates.old) & ~np.isnan(updates.old), count) > 0
        if not (is_missing.any() and learns.any() and recording.holds_q):
            return np.zeros(len(episodes), bool)
        missing = np.bincount(episodes, is_missing, count) * ~learns
        explores = np.bincount(recording.episodes, ~self.evidence.is_greedy, count) > 0
        stretch = learns.cumsum()
        is_test = np.bincount(stretch, missing) >= np.where(np.arange(stretch[-1] + 1) == stretch[-1], 1, 2)
        is_test &= np.bincount(stretch, missing * explores) == 0
        # In a table that is still flat every move is greedy, so a long idle start shows nothing.
        is_test[0] &= np.count_nonzero(missing[stretch == 0]) <= learns.sum()
        return np.asarray((is_test[stretch] & ~learns & ~explores)[episodes])

    def _unseen(self, updates: Updates) -> Mask:
        """The program may have stopped before its last update, or have gone on to use the table for something else."""
        recording, form = self.recording, self.form
        last = recording.steps - 1 - form.is_late
        is_last = updates.step >= last
        is_unseen = is_last & (
            (self._strays != self.recording.steps - 1).all() & (updates.new == updates.old) | self._is_reused
        )
        if form.is_late:
            # An episode's last two updates are made together, and show as one if they are of one entry.
            twice = np.append(False, (np.diff(updates.entry) == 0) & ~recording.begins[1:]) & ~self.evidence.goes_on
            is_unseen |= twice | np.roll(twice, -1)
        return np.asarray(is_unseen | ((updates.visits > 1) & (form.visits == "any order")))

    @cached_property
    def _is_reused(self) -> bool:
        """More has happened to the table after the last step than one misplaced update."""
        return bool(np.count_nonzero(self._strays == self.recording.steps - 1) > 1)

    @cached_property
    def _stray_changes(self) -> Mask:
        recording, evidence = self.recording, self.evidence
        changes, steps = recording.changes, recording.change_steps
        if self.form.following == "return":
            size = recording.first_table.size
            is_due = np.isin(
                steps.astype(np.int64) * size + changes["entry"],
                recording.lasts[recording.episodes] * size + evidence.entries,
            )
        else:
            is_due = changes["entry"] == evidence.entries[steps]
        appears, _ = evidence.appearances
        ended = np.zeros(len(recording.first_table), bool)
        ended[evidence.moves["s_next"][evidence.moves["terminated"]]] = True
        clears_ending = ended[changes["entry"] // recording.columns] & (changes["value"] == 0)
        if len(recording.masks) and recording.holds_q:
            is_due = is_due | ~recording.masks.ravel()[changes["entry"]]  # People mark the actions that are ruled out.
        return np.asarray(~(is_due | clears_ending | (appears[changes["entry"]] == steps)))

    @cached_property
    def _strays(self) -> Floats:
        return self.recording.change_steps[self._stray_changes].astype(float)

    @cached_property
    def clocks(self) -> Clocks:
        return self.evidence.clocks(self.updates)

    @cached_property
    def _fits(self) -> tuple[Fit, Fit]:
        """Of α, and of the share."""
        form = self.form
        others: Iterable[Fit] = ()
        if form.alpha is not None or form.visits == "averaged":
            alpha = schedules.fixed(self.ranges, 1 / self.clocks.visits if form.alpha is None else form.alpha)
        else:
            ranges = self._without_stalls()
            alpha = self._inferred(ranges, self.clocks)
            others = schedules.explanations(ranges, self.clocks)
        if form.following != "expected" or form.epsilon is not None:
            return alpha, Fit(len(self.updates.step), self.updates.share)
        # An ε that is not known leaves α so loose that a decay can pass for a constant.
        best = alpha, self._epsilon(alpha)
        for other in islice(others, 1, None):
            if best[1].reach == alpha.reach:
                break
            if (epsilon := self._epsilon(other)).reach >= min(best[1].reach + _BETTER_BY, alpha.reach):
                best = other, epsilon
        return best

    @property
    def alpha(self) -> Fit:
        return self._fits[0]

    @property
    def share(self) -> Fit:
        return self._fits[1]

    def _without_stalls(self) -> Ranges:
        """An update that is missing must not pass for an α that has decayed to nothing."""
        low, high = self.ranges
        has_moved = self.updates.new != self.updates.old
        least = np.minimum.accumulate(np.where(has_moved & (low > 0) & (low <= high), high, np.inf))
        first = least[np.isfinite(least)][:1].max(initial=0.0)
        floor = np.where(
            np.isfinite(least), _STEEPEST_DROP * least * (least > _STEEPEST_DROP * first), _LEAST_FIRST_ALPHA
        )
        return Ranges(np.where(~has_moved & (high < floor), np.inf, low), high)

    def _epsilon(self, alpha: Fit) -> Fit:
        """Expected Sarsa's, as far as the bounds on α fix it."""
        updates, form = self.updates, self.form
        zeros = np.zeros(len(updates.step))
        at_zero, at_one = _slope(updates, form, zeros), _slope(updates, form, zeros + 1)
        moved = _moved(updates, form, self.recording)
        shares = np.array([(each / size - at_zero) / (at_one - at_zero) for each in moved for size in alpha.bounds])
        says_nothing = ~np.isfinite(shares).all(axis=0) | self.is_excused | (updates.step >= alpha.reach)
        low, high = (np.clip(extreme(shares, axis=0), *updates.share) for extreme in (np.min, np.max))
        ranges = Ranges(np.where(says_nothing, 0.0, low), np.where(says_nothing, updates.share.high, high))
        return self._inferred(ranges, self.clocks._replace(visits=running_counts(self.evidence.moves["s_next"])))

    def trial(self, theirs: Fitting | None) -> Trial:
        updates = self.updates
        alphas, shares = self.alpha.bounds, self.share.bounds
        wrong = min(self.alpha.reach, self.share.reach)
        if theirs and (found := self._first_apart_from(theirs)):
            wrong, alphas, shares = found
        else:
            theirs = None
        strays = self.recording.changes[
            self._stray_changes & (self.recording.change_steps < self.recording.steps - self._is_reused)
        ]
        if len(strays) and (wrong == len(updates.step) or strays["step"][0] < updates.step[wrong]):
            step, entry, value = strays[0].tolist()
            old = float(self.recording.before(np.array([step]), np.array([entry]))[0])
            return Trial(Difference(step, *self._place(entry), old, value, old))
        if wrong == len(updates.step):
            return Trial(None, self.alpha.freedom, tuple(self._notes()))
        alpha, share = _likeliest(alphas, wrong, (theirs or self).ranges), _likeliest(shares, wrong, shares)
        share = share if self.form.following == "expected" else 0.0
        step = int(updates.step[wrong])
        old, got = float(updates.old[wrong]), float(updates.new[wrong])
        expected = old + alpha * float(_slope(updates, self.form, np.array(share))[wrong])
        book = partial(self.written, wrong, alpha, share)
        yours = partial(theirs.written, wrong, alpha, None) if theirs else partial(self._solved, wrong, alpha)
        notes = [
            tr("At this step it changed state {state}, action {action} instead.", state=state, action=action)
            for state, action in map(self._place, strays["entry"][strays["step"] == step][:1].tolist())
            if action is not None and got == old
        ]
        place = self._place(int(updates.entry[wrong]))
        return Trial(
            Difference(step, *place, expected, got, old, book, None if got == old else yours), notes=tuple(notes)
        )

    def _first_apart_from(self, theirs: Fitting) -> tuple[int, Ranges, Ranges] | None:
        """Their form tells what α was, which leaves no doubt about the first update that is not the book's."""
        if len(theirs.updates.step) != len(self.updates.step):
            return None
        shares = (
            theirs.share.bounds if theirs.form.following == self.form.following == "expected" else self.updates.share
        )
        low, high = possible_alphas(replace(self.updates, share=shares), self.form, self.recording)
        alphas = theirs.alpha.bounds
        is_apart = (np.maximum(low, alphas.low) > np.minimum(high, alphas.high)) & ~theirs.is_excused
        return (first_true(is_apart), alphas, shares) if is_apart.any() else None

    def _place(self, entry: int) -> tuple[int, int | None]:
        return divmod(entry, self.recording.columns) if self.recording.holds_q else (entry, None)

    def _notes(self) -> Iterator[str]:
        sharp = np.flatnonzero(self.ranges.is_sharp)
        if len(sharp) and self.form.alpha is None:
            first, last = (_likeliest(self.alpha.bounds, index, self.ranges) for index in sharp[[0, -1]])
            if self.alpha.freedom:
                yield tr("Its α decays, from {first:.3g} to {last:.3g}.", first=first, last=last)
            elif self.alpha.bounds.is_sharp.all() and np.ptp(self.alpha.bounds.low):
                yield tr("Its α is 1/n: it averages.")
            else:
                yield tr("Its α is {alpha:.4g}.", alpha=first)
        if (
            self.form.following == "expected"
            and self.form.epsilon is None
            and len(known := np.flatnonzero(self.share.bounds.is_sharp))
        ):
            first, last = self.share.bounds.middle[known[[0, -1]]]
            yield tr("The ε of its targets goes from {first:.3g} to {last:.3g}.", first=first, last=last)
        if tests := len(np.unique(self.recording.episodes[self.updates.step[self.is_test]])):
            yield tr("{count:,} episodes change nothing and explore nothing, and were taken as tests.", count=tests)

    def written(self, index: int, alpha: float, share: float | None, spell: Spell) -> str:
        """The form's right-hand side for one update."""
        updates, form = self.updates, self.form
        if share is None:  # Whatever gives the result.
            at_zero, at_one = (float(_slope(updates, form, np.array(each))[index]) * alpha for each in (0.0, 1.0))
            moved = updates.new[index] - updates.old[index] * (not form.assigns)
            share = (moved - at_zero) / (at_one - at_zero) if at_one != at_zero else 0.0
        old, reward, discount = (float(each[index]) for each in (updates.old, updates.reward, updates.discount))
        following = factor(spell, float(updates.following(np.array(share))[index]))
        if form.discounts_reward and form.gamma:
            target = f"{spell(form.gamma)} × ({spell(reward / form.gamma)} + {following})"
        else:
            target = (
                f"{spell(reward)} + {f'{spell(discount)} × ' * (discount != 1)}{following}"
                if discount
                else spell(reward)
            )
        error = target if form.keeps_old else f"{target} − {factor(spell, old)}"
        change = f"{spell(alpha * float(updates.weight[index]))} × [{error}]"
        whole = change if form.assigns else f"{spell(old)} {'−' if form.subtracts else '+'} {change}"
        return f"int({whole})" if form.truncates else whole

    def _solved(self, index: int, alpha: float, spell: Spell) -> str:
        """With the target that would give its result."""
        old, new = self.updates.old[index], self.updates.new[index]
        size = alpha * self.updates.weight[index]
        if not size:
            return ""
        return f"{spell(old)} + {spell(size)} × [{spell(old + (new - old) / size)} − {factor(spell, old)}]"


def _likeliest(bounds: Ranges, index: int, ranges: Ranges) -> float:
    """The value of a schedule at one update. Where its bounds are wide: the last that was seen, or else the next."""
    low, high = float(bounds.low[index]), float(bounds.high[index])
    sharp = np.flatnonzero(ranges.is_sharp)
    if not (0 <= high - low <= 0.01 * high) and len(sharp):
        seen = sharp[max(int(sharp.searchsorted(index)) - 1, 0)]
        nearest = simplest(ranges.low[seen], ranges.high[seen])
        return min(max(nearest, low), high) if low <= high else nearest
    return simplest(low, high) if high - low <= 0.01 * high else low or min(high, 0.1)
