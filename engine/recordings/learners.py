"""The ways in which a learner's update can rightly be written, each held against its recording."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from engine.algorithms.own.recording import Recording
from engine.recordings.differences import Trial
from engine.recordings.fitting import Fitting, possible_alphas
from engine.recordings.forms import Form
from engine.recordings.schedules import simplest
from engine.recordings.updates import Evidence

_ROUND_ALPHAS = np.arange(1, 2001) / 2000


class LearnerJudge:
    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self._evidence: dict[tuple[bool, float | None], Evidence] = {}

    def head(self, steps: int) -> LearnerJudge:
        if steps >= self.recording.steps:
            return self
        lasts = self.recording.lasts
        whole_episodes = int(lasts[min(int(lasts.searchsorted(steps)), len(lasts) - 1)]) + 1
        return LearnerJudge(self.recording.head(min(whole_episodes, 4 * steps)))

    def evidence(self, form: Form) -> Evidence:
        if (key := (form.is_late, form.absent)) not in self._evidence:
            self._evidence[key] = Evidence(_on_time(self.recording) if form.is_late else self.recording, form.absent)
        return self._evidence[key]

    @cached_property
    def _absent(self) -> list[float | None]:
        """What a dictionary's entries may begin at."""
        if not np.isnan(self.recording.first_table).any():
            return [0.0]
        _, firsts = Evidence(self.recording, None).appearances
        seen = np.unique(firsts[~np.isnan(firsts)]).tolist()
        return [0.0, None] if not seen else seen if len(seen) == 1 else [None]

    def variants(self, form: Form) -> Iterator[Form]:
        for absent in self._absent:
            form = replace(form, absent=absent)
            if form.following == "return":
                yield from self._ways_to_average(form)
                continue
            masks = self.recording.masks
            can_mask = len(masks) and not masks.all() and form.following in ("best", "expected")
            for uses_mask in (False, True)[: 1 + bool(can_mask)]:
                yield replace(form, is_late=self._is_late, uses_mask=uses_mask)

    @cached_property
    def _is_late(self) -> bool:
        """Whether the table mostly changes where the move before last began."""
        recording = self.recording
        entries, steps = Evidence(recording, None).entries, recording.change_steps
        is_own, is_earlier = (recording.changes["entry"] == entries[each] for each in (steps, steps - 1))
        late = np.count_nonzero(is_earlier & ~is_own & (steps > 0))
        return bool(late >= 2 and late > np.count_nonzero(is_own & ~is_earlier & ~np.roll(recording.begins, -1)[steps]))

    def _ways_to_average(self, form: Form) -> Iterator[Form]:
        is_ever_cut = not self.recording.moves["terminated"][self.recording.lasts[:-1]].all()
        for skips in (False, True)[: 1 + is_ever_cut]:
            form = replace(form, skips_cut_episodes=skips)
            yield form
            if form.visits != "first":
                continue
            yield replace(form, visits="averaged")
            for visits in ("backward", "forward"):
                yield replace(
                    form, visits=visits, alpha=form.alpha or self._constant_alpha(replace(form, visits=visits))
                )
            yield replace(form, visits="any order")

    @cached_property
    def _beginning(self) -> LearnerJudge:
        return self.head(int(self.recording.change_steps[:1].sum()) + 300)

    def _constant_alpha(self, form: Form) -> float:
        """Every-visit updates cannot be solved for α, unless an entry was visited once."""
        recording, start = self.recording, self._beginning
        evidence = start.evidence(form)
        updates = evidence.updates(replace(form, visits="averaged"))
        ranges = possible_alphas(updates, form, recording)
        if len(once := np.flatnonzero(ranges.is_sharp & (updates.visits == 1))):
            return simplest(ranges.low[once[0]], ranges.high[once[0]])

        # The first few updates are made again with each α that one would type.
        misses = np.zeros(len(_ROUND_ALPHAS))
        returns = evidence.returns(form)
        for index in np.flatnonzero(updates.new != updates.old)[:3]:
            is_visit = (evidence.entries == updates.entry[index]) & (
                start.recording.episodes == start.recording.episodes[updates.step[index]]
            )
            values = np.full(len(misses), updates.old[index])
            for target in returns[is_visit][:: 1 if form.visits == "forward" else -1]:
                values += _ROUND_ALPHAS * (target - values)
            misses += abs(values - updates.new[index])
        return float(_ROUND_ALPHAS[misses.argmin()])

    def freedom(self, form: Form) -> int | None:
        with np.errstate(all="ignore"):
            trial = Fitting(self.evidence(form), form, locates=False).trial(None)
        return None if trial.difference else trial.freedom

    def try_form(self, form: Form, written: Form | None = None) -> Trial:
        with np.errstate(all="ignore"):
            held = Fitting(self.evidence(form), form)
            theirs = Fitting(self.evidence(written), written) if written else None
            return held.trial(theirs)


def _on_time(recording: Recording) -> Recording:
    """As if each move's update had been made before the next move, and not after it."""
    entries = Evidence(recording, None).entries
    changes = recording.changes.copy()
    steps = recording.change_steps
    changes["step"] -= ~recording.begins[steps] & (changes["entry"] == entries[steps - 1])
    return replace(recording, changes=changes[changes["step"].argsort(kind="stable")])
