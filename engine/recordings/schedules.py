"""Is there a step size that explains every update? Each update allows a range of α, and α may decay as it likes.

A *clock* gives each update a number. α follows that clock if it is equal at equal numbers, and never rises with them.
With a pair of clocks, it never rises when both do. The same serves for Expected Sarsa's ε.
"""

import bisect
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Ints, Mask

# An update is sharp if it fixes α to within this share.
_SHARP = 0.01
# So many sharp updates in a row are no accident.
_CONVINCING = 8
_FIRST_FEW = 10
_LOOK_AHEAD = 3000


class Ranges(NamedTuple):
    low: Floats
    high: Floats

    def head(self, count: int) -> Ranges:
        return Ranges(self.low[:count], self.high[:count])

    @property
    def is_sharp(self) -> Mask:
        return (self.low <= self.high) & (self.high - self.low <= _SHARP * self.high) & (self.high > 0)

    @property
    def middle(self) -> Floats:
        return (self.low + self.high) / 2

    def holds(self, value: Floats | float) -> Mask:
        return (self.low <= value) & (value <= self.high)


type Clock = tuple[Ints] | tuple[Ints, Ints]


class Clocks(NamedTuple):
    episode: Ints
    visits: Ints  # of the entry's updates, from 1
    state_visits: Ints
    step: Ints

    @property
    def decays(self) -> list[Clock]:
        """The strictest first."""
        return [*zip(self), (self.step, self.visits)]


class Fit(NamedTuple):
    reach: int  # how many updates it explains
    bounds: Ranges  # what the schedule allows each update
    freedom: int = 0  # 0 for a constant and for 1/n; then each clock's place among the decays, from 1


def fixed(ranges: Ranges, values: Floats | float) -> Fit:
    bounds = np.broadcast_to(values, ranges.low.shape)
    return Fit(first_true(~ranges.holds(bounds)), Ranges(bounds, bounds))


def first_true(flags: Mask) -> int:
    """The length, if there is none."""
    return int(flags.argmax()) if flags.any() else len(flags)


def explanations(ranges: Ranges, clocks: Clocks) -> Iterator[Fit]:
    """The schedules that explain every update, the strictest first."""
    total = len(ranges.low)
    for freedom, clock in enumerate([(np.zeros(total, np.int64),), *clocks.decays]):
        if _is_consistent(ranges, clock, min(total, 1000)) and _is_consistent(ranges, clock, total):
            yield Fit(total, _bounds(ranges, clock, total), freedom)
        if not freedom and (average := fixed(ranges, 1 / clocks.visits)).reach == total:
            yield average


def inferred(ranges: Ranges, clocks: Clocks, locates: bool = True) -> Fit:
    """The strictest schedule that explains every update, or else the likeliest one, up to its first exception."""
    has_hope = (ranges.low <= ranges.high).all()
    if has_hope and (fit := next(explanations(ranges, clocks), None)):
        return fit
    if not locates:
        return Fit(0, ranges)
    reaches = [_reach(ranges, clock) for clock in clocks.decays]
    sharp_before = [int(ranges.head(reach).is_sharp.sum()) for reach in reaches]
    # A looser clock always gets a little further.
    place = next(place for place, count in enumerate(sharp_before) if count + _convincing(count) > max(sharp_before))
    if plain := _plain_schedule(ranges, clocks, reaches[place] if sharp_before[place] > _CONVINCING else max(reaches)):
        return plain
    place = place if sharp_before[place] > _CONVINCING else reaches.index(max(reaches))
    reach = _culprit(ranges, clocks.decays[place], reaches[place])
    return Fit(reach, _bounds(ranges, clocks.decays[place], reach), place + 1)


def _convincing(explained: int) -> int:
    """The longer a schedule has held, the more updates it takes to believe in another."""
    return min(max(explained // 10, _CONVINCING), 50)


def _bounds(ranges: Ranges, clock: Clock, count: int) -> Ranges:
    """What the first so many updates allow each."""
    times = clock[0]
    low, high = np.zeros(len(times)), np.full(len(times), ranges.high.max(initial=1))
    second = clock[1] if len(clock) > 1 else np.ones(len(times), np.int64)
    # Of a second clock, a few levels are enough.
    for level in np.unique(np.geomspace(1, second.max(initial=1), 16).round()):
        lows, highs = (np.full(times.max(initial=0) + 1, limit) for limit in (-np.inf, np.inf))
        np.maximum.at(lows, times[:count], np.where(second >= level, ranges.low, -np.inf)[:count])
        np.minimum.at(highs, times[:count], np.where(second <= level, ranges.high, np.inf)[:count])
        np.maximum(low, np.maximum.accumulate(lows[::-1])[::-1][times], out=low, where=second <= level)
        np.minimum(high, np.minimum.accumulate(highs)[times], out=high, where=second >= level)
    return Ranges(low, high)


def _is_consistent(ranges: Ranges, clock: Clock, count: int) -> bool:
    ranges = ranges.head(count)
    bounds = _bounds(ranges, tuple(each[:count] for each in clock), count)  # type: ignore[arg-type]
    return bool((ranges.low <= np.minimum(bounds.high, ranges.high)).all())


def _reach(ranges: Ranges, clock: Clock) -> int:
    def fails(last: int) -> bool:
        return not _is_consistent(ranges, clock, last + 1)

    total = len(ranges.low)
    passed = 0
    while not fails(tried := 8 * passed + 100):
        if tried >= total:
            return total
        passed = tried
    return bisect.bisect_left(range(total), True, passed, min(tried, total - 1), key=fails)


def _plain_schedule(ranges: Ranges, clocks: Clocks, reach: int) -> Fit | None:
    """A constant α or 1/n, unless the updates before `reach` are better explained by a decay."""
    is_sharp = ranges.is_sharp
    sharp = np.flatnonzero(is_sharp)[:_LOOK_AHEAD]
    seen = Ranges(ranges.low[sharp], ranges.high[sharp])

    def exceptions(fit: Fit) -> int:
        return int((is_sharp & ~ranges.holds(fit.bounds.low))[:reach].sum())

    def stands(fit: Fit) -> bool:
        return exceptions(fit) < _convincing(int(is_sharp[: fit.reach].sum()))

    def support(values: Floats | float) -> int:
        """How many updates have that α, if they are so unlike that no decay would give them the same."""
        alike = sharp[seen.holds(values)]
        is_spread = min(len(np.unique(clock[alike])) for clock in (clocks.episode, clocks.visits)) > 1
        return len(alike) if is_spread else 0

    firsts = list(dict.fromkeys(map(simplest, *seen.head(_FIRST_FEW), strict=True)))
    if not firsts:
        return None
    value = max(firsts, key=support)
    average = fixed(ranges, 1 / clocks.visits)
    if support(1 / clocks.visits[sharp]) > support(value) and stands(average):
        return average
    if not support(value) and not _is_round(value) and clocks.step[sharp[0]] == 0:
        # Nobody begins with such an α, so the very first update is wrong.
        usual = np.unique(seen.middle.round(9), return_counts=True)
        value = float(usual[0][usual[1].argmax()] if usual[1].max() > 1 else f"{np.median(seen.middle):.1g}")
        return fixed(ranges, value) if reach < 4 * _CONVINCING else None
    fit = fixed(ranges, value)
    if support(value):
        return fit if stands(fit) else None
    return fit if _is_round(value) and exceptions(fit) < 3 else None


def _is_round(value: float) -> bool:
    return value == float(f"{value:.2g}")


def simplest(low: float, high: float) -> float:
    """The number between them that has the fewest digits."""
    middle = float(low + high) / 2
    return next((short for digits in range(1, 9) if low <= (short := float(f"{middle:.{digits}g}")) <= high), middle)


def _culprit(ranges: Ranges, clock: Clock, last: int) -> int:
    """An α that is too small passes for a decay, and shows only when a later one is right again."""
    low, high = ranges
    is_sooner = np.logical_and.reduce([each[:last] <= each[last] for each in clock])
    is_later = np.logical_and.reduce([each[:last] >= each[last] for each in clock])
    rivals = np.flatnonzero((is_sooner & (high[:last] < low[last])) | (is_later & (low[:last] > high[last])))
    if not 0 < len(rivals) < _CONVINCING or low[last] > high[last] or not ranges.head(rivals[0]).is_sharp.any():
        return last

    def reach_without(dropped: Ints | int) -> int:
        eased = Ranges(low.copy(), high.copy())
        eased.low[dropped], eased.high[dropped] = -np.inf, np.inf
        return _reach(eased, clock)

    return int(rivals[0]) if reach_without(rivals) >= reach_without(last) else last
