"""Finds a recording's first wrong step, and the mistake that explains every step."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path

import numpy as np

from engine.algorithms.core.learner_settings import ALPHA, EPSILON
from engine.algorithms.core.settings import Setting, did_you_mean, resolve
from engine.algorithms.own.playback import Playback, followed_policy
from engine.algorithms.own.recording import Recording
from engine.arrays import Floats
from engine.errors import InputError
from engine.exact.judging import Earnings, earnings
from engine.files.opening import open_file
from engine.language import later, tr
from engine.mdp.bellman import action_values, epsilon_greedy_policy
from engine.mdp.compiled import CompiledWorld
from engine.mdp.compiler import compile_world
from engine.recordings.diagnosis import reasons
from engine.recordings.differences import Difference, Judge, Trial
from engine.recordings.forms import Following, Form, Mistake, other_gammas, usual_mistakes
from engine.recordings.learners import LearnerJudge
from engine.recordings.planners import PlannerJudge
from engine.recordings.recorder import catch_up
from engine.recordings.verdict import RecordingVerdict


@dataclass(frozen=True)
class Method:
    title: str
    following: Following
    is_planner: bool = False
    holds_q: bool | None = None  # None: either table

    def fits(self, recording: Recording) -> bool:
        return self.is_planner == recording.is_of_sweeps and self.holds_q in (None, recording.holds_q)


METHODS = {
    "q-learning": Method(later("Q-learning"), "best", holds_q=True),
    "sarsa": Method(later("Sarsa"), "taken", holds_q=True),
    "expected-sarsa": Method(later("Expected Sarsa"), "expected", holds_q=True),
    "td0": Method(later("TD(0)"), "state", holds_q=False),
    "monte-carlo": Method(later("Monte Carlo"), "return"),
    "value-iteration": Method(later("Value iteration"), "best", is_planner=True),
    "policy-evaluation": Method(later("Policy evaluation"), "state", is_planner=True),
}
_ALSO = dict.fromkeys(("mc-prediction", "mc-exploring-starts", "mc-epsilon-greedy"), "monte-carlo")
_SETTINGS = (replace(ALPHA, decay=""), replace(EPSILON, decay=""), Setting("gamma", "γ", "", default=1.0))
# A form is tried on so many steps after the first change, and on the rest only if those pass.
_FIRST_TRY = 1500
_FEW_EPISODES = 4  # Too few to show whether α decays.
_LEAST_EVIDENCE = 20  # changes, for a claim that a short run could fit by chance


def methods_for(recording: Recording) -> dict[str, Method]:
    return {name: method for name, method in METHODS.items() if method.fits(recording)}


def open_playback(path: Path | str) -> tuple[Playback, CompiledWorld]:
    catch_up(path)
    opened = open_file(path)
    if not opened.playback:
        raise InputError(tr("{path}: this is not a recording", path=path))
    return opened.playback, compile_world(opened.world)


def check_recording(
    playback: Playback,
    mdp: CompiledWorld,
    algorithm: str | None = None,
    settings: Mapping[str, object] | None = None,
    checkpoint: Callable[[], None] = lambda: None,
) -> RecordingVerdict:
    """Without `algorithm`, it takes the one that the recording is most like."""
    checker = _Checker(playback, mdp, settings or {}, checkpoint)
    offered = methods_for(checker.recording)
    if algorithm is None:
        name = checker.likeliest(offered)
    elif (name := _ALSO.get(algorithm, str(algorithm))) not in offered:
        hint = (
            did_you_mean(name, list(offered))
            if name not in METHODS
            else tr("choose from {choices}", choices=", ".join(offered))
        )
        raise InputError(
            tr("algorithm {name}: this recording cannot be checked as that; {hint}", name=repr(algorithm), hint=hint)
        )
    return checker.verdict(name, is_guessed=algorithm is None)


@dataclass(frozen=True)
class _Found:
    form: Form
    trial: Trial
    mistakes: tuple[Mistake, ...] = ()


class _Checker:
    def __init__(
        self, playback: Playback, mdp: CompiledWorld, settings: Mapping[str, object], checkpoint: Callable[[], None]
    ) -> None:
        self.recording = recording = playback.recording
        if not recording.steps:
            raise InputError(tr("this recording has no steps yet; use the environment that record returns"))
        self._rows, self._mdp, self._checkpoint = playback.rows, mdp, checkpoint
        self._given = {name: float(value) for name, value in resolve(_SETTINGS, settings).items() if name in settings}
        self._judge: Judge = LearnerJudge(recording)
        if recording.is_of_sweeps:
            policy = followed_policy(recording, mdp, self._rows)[self._rows]
            starts = np.flatnonzero(np.isin(self._rows, mdp.model.starts))
            self._judge = PlannerJudge(recording, policy, starts, mdp.space.shape[1], checkpoint)
        self._heads: dict[int, Judge] = {}
        self._start = self._head(int(recording.change_steps[:1].sum()) + _FIRST_TRY)
        self._found: dict[str, _Found] = {}

    def _head(self, steps: int) -> Judge:
        if steps not in self._heads:
            self._heads[steps] = self._judge.head(steps)
        return self._heads[steps]

    def _right_way(self, form: Form, reach: float = 0) -> tuple[Form, int] | None:
        """The first way to write the form that explains every step, and its freedom. `reach` is worth a try too."""
        total = self.recording.steps
        judges = dict.fromkeys([self._start, self._head(min(int(min(reach, total)) + _FIRST_TRY, total)), self._judge])
        for variant in self._judge.variants(form):
            for judge in judges:
                self._checkpoint()
                if (freedom := judge.freedom(variant)) is None:
                    break
            # Visits in any order at all are a last resort, for an α that decays.
            if freedom is not None and variant.visits != "any order":
                return variant, freedom
            if freedom or (freedom == 0 and len(self.recording.lasts) <= _FEW_EPISODES):
                return variant, freedom + 2
        return None

    def _book(self, name: str) -> Form:
        book = replace(Form(METHODS[name].following, self._mdp.model.gamma), **self._given)  # type: ignore[arg-type]
        if book.following == "expected" and book.epsilon is None and isinstance(self._judge, LearnerJudge):
            # Q-learning would pass as Expected Sarsa with ε = 0, though its moves show another ε.
            greedy = self._right_way(replace(book, following="best"))
            is_plain = greedy and not greedy[1] and len(self.recording.changes) >= _LEAST_EVIDENCE
            if greedy and is_plain and (share := 1 - self._judge.evidence(greedy[0]).is_greedy.mean()):
                actions = self.recording.columns
                return replace(book, epsilon=min(float(f"{share * actions / (actions - 1):.1g}"), 1.0))
        return book

    def _closest(self, form: Form) -> _Found:
        """The way to write it that explains every step, or else the one that gets furthest."""
        if right := self._right_way(form):
            return _Found(right[0], self._judge.try_form(right[0])._replace(freedom=right[1]))
        failed: list[_Found] = []
        for variant in self._judge.variants(form):
            if variant.visits != "any order" and (variant.absent is not None or not failed):
                self._checkpoint()
                is_early = self._start.freedom(variant) is None
                failed.append(_Found(variant, (self._start if is_early else self._judge).try_form(variant)))
        return max(failed, key=lambda each: each.trial.reach - 2 * (each.form.order == "any"))

    def _explained(self, book: Form, candidates: Iterable[tuple[Mistake, ...]], reach: float) -> _Found | None:
        """Of the candidates that explain every step, the first that needs the least freedom."""
        explaining = []
        for mistakes in candidates:
            form = replace(book, **{key: value for each in mistakes for key, value in each.change.items()})
            if (right := self._right_way(form, reach)) and right[0].visits != "any order":
                explaining.append(_Found(right[0], Trial(None, right[1]), mistakes))
                if not right[1]:
                    break
        return min(explaining, key=lambda each: each.trial.freedom, default=None)

    def _examined(self, name: str) -> _Found:
        if name in self._found:
            return self._found[name]
        book = self._book(name)
        found = self._closest(book)
        may_differ = found.trial.difference and not (self.recording.knows_gamma or "gamma" in self._given)
        if may_differ and (other := self._explained(book, zip(other_gammas(book, (1.0,))), found.trial.reach)):
            note = tr(
                "Its γ is {gamma:g}. Give that to record, so that the exact answer has it too.", gamma=other.form.gamma
            )
            found = _Found(other.form, other.trial._replace(notes=(*other.trial.notes, note)))
        elif found.trial.difference or found.trial.freedom > 1 - METHODS[name].is_planner:
            found = self._with_mistakes(book, found, METHODS[name].is_planner)
        self._found[name] = found
        return found

    def _with_mistakes(self, book: Form, found: _Found, is_planner: bool) -> _Found:
        usual = list(usual_mistakes(book, self._mdp.action_names, is_planner, self.recording.precision == 1))
        if is_planner and not len(self.recording.changes):  # More likely than any other, the table is not theirs.
            usual = [each for each in usual if "max_from_zero" in each.change]
        reach = found.trial.reach
        written = self._explained(book, zip(usual), reach)
        if not written and found.trial.difference and len(self.recording.changes) >= _LEAST_EVIDENCE:
            common = [each for each in usual if each.change.get("gamma", 1) == 1 and "left_out" not in each.change]
            pairs = (pair for pair in combinations(common, 2) if not pair[0].change.keys() & pair[1].change.keys())
            written = self._explained(book, pairs, reach)
        if not written or not (found.trial.difference or written.trial.freedom < found.trial.freedom):
            return found
        slips = {key: getattr(book, key) for each in written.mistakes for key in each.change}
        form = replace(written.form, **slips)
        trial = self._judge.try_form(form, written.form)
        return _Found(form, trial, written.mistakes) if trial.difference else found

    def likeliest(self, offered: Mapping[str, Method]) -> str:
        for name in offered:
            if self._right_way(self._book(name)):
                return name

        def likeness(name: str) -> tuple[int, float]:
            found = self._examined(name)
            is_itself = not any("following" in each.change for each in found.mistakes)
            return -len(found.mistakes) if found.mistakes and is_itself else -3, found.trial.reach

        return max(offered, key=likeness)

    def verdict(self, name: str, is_guessed: bool) -> RecordingVerdict:
        found = self._examined(name)
        difference = found.trial.difference
        notes = [*found.trial.notes, *self._hints(name, found)]
        is_control = name != "policy-evaluation" and (self.recording.holds_q or self.recording.is_of_sweeps)
        earned = self._earnings() if is_control and not len(self.recording.policy) else None
        causes: list[str] = []
        if earned and not (difference or earned.is_near_optimal) and isinstance(self._judge, LearnerJudge):
            causes = reasons(self._judge.evidence(found.form), self._mdp, self._rows)
        return RecordingVerdict(
            algorithm=name,
            title=METHODS[name].title,
            is_guessed=is_guessed,
            steps=self.recording.steps,
            is_of_sweeps=self.recording.is_of_sweeps,
            first_difference=difference,
            mistakes=tuple(each.sentence for each in found.mistakes),
            earnings=earned,
            reasons=tuple(causes),
            notes=tuple(notes),
            action_names=self._mdp.action_names,
        )

    def _hints(self, name: str, found: _Found) -> Iterator[str]:
        """Where the fault may be in the recording's line, and not in the loop."""
        recording = self.recording
        difference: Difference | None = found.trial.difference
        if not difference or (found.mistakes and len(recording.changes)):
            return
        if not len(recording.changes):
            yield tr("The table never changed. If your loop makes a new one, give record a function, as in lambda: Q.")
        if (
            "alpha" in self._given
            and not (free := self._closest(replace(self._book(name), alpha=None)).trial).difference
        ):
            yield " ".join([tr("Without the given α, every update is right."), *free.notes])
        if name == "policy-evaluation" and not len(recording.policy) and not self._mdp.has_given_policy:
            yield tr("The policy was taken to be uniform. Give record_sweeps your own as policy=.")

    def _earnings(self) -> Earnings:
        mdp, recording = self._mdp, self.recording
        table: Floats = np.zeros((mdp.rows, *recording.first_table.shape[1:]))
        table[self._rows] = np.nan_to_num(recording.table_before(recording.steps))
        if not recording.holds_q:
            table = action_values(mdp.model, table * mdp.model.can_act)
        allowed = mdp.allowed.copy()
        if len(recording.masks) and recording.masks[recording.moves["s"], recording.moves["a"]].all():
            allowed[self._rows] &= recording.masks | ~recording.masks.any(axis=1, keepdims=True)
        return earnings(mdp, epsilon_greedy_policy(mdp, np.where(allowed, table, -np.inf)), self._checkpoint)
