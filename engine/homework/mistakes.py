"""The usual mistakes. Each is named only if, allowing for it, the whole answer is right."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
lazy from scipy.optimize import linear_sum_assignment

from engine.arrays import Floats, Ints
from engine.errors import InputError
from engine.exact.tables import expected, rewards
from engine.homework.answer import Submission
from engine.homework.marking import Marks, acceptable_actions, allowance, errors_of, mark
from engine.homework.reference import Question, Reference
from engine.language import tr
from engine.mdp.bellman import action_values
from engine.mdp.compiled import CompiledWorld
from engine.mdp.compiler import compile_world
from engine.world.edits import changed, with_rules

USUAL_GAMMAS = (0.9, 1.0, 0.99, 0.95, 0.8, 0.5, 0.0)
# Past this many outcomes, solving a dozen other worlds would keep the user waiting.
MOST_OUTCOMES = 1_000_000


class Mistakes:
    """It keeps the other worlds' solutions for the next answer."""

    def __init__(self, reference: Reference) -> None:
        self._reference = reference
        self._question = reference.question
        self._mdp = reference.mdp
        self._world = reference.mdp.world
        self._sheet = reference.sheet
        self._others: dict[object, Reference] = {}

    def matching(self, answer: Submission, marks: Marks) -> list[str]:
        if plain := [*self._of_endings(answer, marks), *self._of_layout(answer), *self._of_action_order(answer)]:
            return plain[:1]
        searches = [self._of_sweeps(answer)]
        if len(self._mdp.model.next) <= MOST_OUTCOMES and self._is_quick:
            searches = [self._of_rules(answer), self._of_gamma(answer), self._of_subject(answer), *searches]
        return [sentence for search in searches for sentence in islice(search, 1)]

    @property
    def _is_quick(self) -> bool:
        return 10 * (self._question.sweeps or 0) <= self._reference.affordable_sweeps

    def _fits(self, answer: Submission, reference: Reference) -> bool:
        # Where nearly all actions tie, any policy fits, and that tells nothing.
        if answer.kind == "policy" and reference.best.sum() > 1.25 * self._reference.best.sum():
            return False
        return not mark(answer, reference).wrong.any()

    def _of_endings(self, answer: Submission, marks: Marks) -> Iterator[str]:
        if not (marks.cells & self._sheet.can_act.ravel()).any():
            yield tr("Only cells that end the episode differ. They are worth 0: their reward is paid on the way in.")

    def _of_layout(self, answer: Submission) -> Iterator[str]:
        world = self._sheet
        cells = np.arange(world.cells.size).reshape(world.shape)
        turned = tr("The table is transposed: it is right with rows and columns exchanged.")
        # The table's k-th entry belongs to the k-th of these cells.
        orders = [
            (cells.T, turned),
            (cells[::-1], tr("The table is upside down: it is right with the top row first.")),
            (cells[:, ::-1], tr("The table is mirrored: it is right with the left column first.")),
        ]
        for order, sentence in orders:
            states = order.ravel()[world.is_state.ravel()[order.ravel()]]
            moves = (order.ravel(), cells.ravel()), (states, np.flatnonzero(world.is_state))
            if any(self._fits(_moved(answer, *move), self._reference) for move in moves):
                yield sentence
        if answer.kind == "q" and self._mdp.model.actions == len(states := np.flatnonzero(world.is_state)):
            table = answer.table.copy()
            rounding = answer.rounding.copy()
            table[states] = table[states].T
            rounding[states] = rounding[states].T
            if self._fits(replace(answer, table=table, rounding=rounding), self._reference):
                yield turned

    def _of_action_order(self, answer: Submission) -> Iterator[str]:

        reference = self._reference
        actions = self._world.rules.actions
        acting = self._sheet.can_act.ravel()
        if answer.kind == "q":
            tables = answer.table[acting], reference.table("q")[acting]
            given, right = (np.nan_to_num(table, neginf=0.0) for table in tables)
            gaps = [np.abs(column[:, None] / 2 - right / 2).max(axis=0, initial=0.0) for column in given.T]
            misfit = np.minimum(gaps, 1e100)
        elif answer.first_number is not None:
            misfit = answer.table[acting].T @ ~acceptable_actions(reference)[acting]
        else:
            return
        meant = linear_sum_assignment(misfit)[1]
        back = np.argsort(meant)
        if self._fits(replace(answer, table=answer.table[:, back], rounding=answer.rounding[:, back]), reference):
            yield tr(
                "The actions are in another order: it is right as {theirs}. This world has {ours}.",
                theirs=", ".join(actions[index] for index in meant),
                ours=", ".join(actions),
            )

    def _of_rules(self, answer: Submission) -> Iterator[str]:
        rules = self._world.rules
        timing = {"reward_on": "leave" if rules.reward_on == "enter" else "enter"}
        paid = (
            tr("It matches a reward paid on leaving a cell. Here it is paid on entering.")
            if rules.reward_on == "enter"
            else tr("It matches a reward paid on entering a cell. Here it is paid on leaving.")
        )
        ending = {"goal_ends": not rules.goal_ends}
        ends = (
            tr("It matches a goal that does not end the episode. Here the goal ends it.")
            if rules.goal_ends
            else tr("It matches a goal that ends the episode. Here the episode goes on, and the goal pays again.")
        )
        changes: list[tuple[dict[str, object], str]] = [({**ending}, ends), ({**timing}, paid)]
        changes.append(({**ending, **timing}, f"{ends} {paid}"))
        if rules.slip or "slip" in self._world.layers:
            changes.append(({"slip": 0.0}, tr("It matches moves that never slip. Here they can.")))
        for change, sentence in changes:
            if (key := tuple(change.items())) not in self._others:
                layers = {name: grid for name, grid in self._world.layers.items() if name not in change}
                try:
                    other = with_rules(changed(self._world, layers=layers), **change)
                    self._others[key] = self._other(compile_world(other), self._question)
                except InputError:
                    continue
            if self._fits(answer, self._others[key]):
                yield sentence

    def _of_gamma(self, answer: Submission) -> Iterator[str]:
        ours = self._world.gamma
        for gamma in dict.fromkeys([*USUAL_GAMMAS, *self._likely_gammas(answer)]):
            if gamma not in self._others:
                mdp = replace(
                    self._mdp, world=replace(self._world, gamma=gamma), model=self._mdp.model._replace(gamma=gamma)
                )
                self._others[gamma] = self._other(mdp, self._question)
            if gamma != ours and self._fits(answer, self._others[gamma]):
                yield tr("It matches γ = {theirs:g}. This world has γ = {ours:g}.", theirs=gamma, ours=ours)

    def _likely_gammas(self, answer: Submission) -> list[float]:
        """Those for which the table comes nearest to solving its Bellman equation, which a sweep need not do."""
        if answer.kind == "policy":
            return []
        if self._question.sweeps is not None:
            return [twentieths / 20 for twentieths in range(20)]
        model = self._mdp.model
        reference = self._reference
        given = np.clip(np.nan_to_num(answer.table), -1e100, 1e100)
        table = reference.with_end(given)
        future = expected(model, reference.value_of(table) if answer.kind == "q" else table.ravel())

        def residual(gamma: float) -> float:
            q = rewards(model) + gamma * future
            if answer.kind == "q":
                return float(np.square(q - table).sum(where=self._mdp.allowed))
            return float(np.square(reference.value_of(q)[:, None] - table).sum())

        return sorted([*(percent / 100 for percent in range(1, 100)), 0.995, 0.999], key=residual)[:2]

    def _of_subject(self, answer: Submission) -> Iterator[str]:
        question = replace(self._question, painted=not self._question.painted)
        if question not in self._others:
            self._others[question] = self._other(self._mdp, question)
        if self._fits(answer, self._others[question]):
            if question.painted and "policy" not in self._world.layers:
                yield tr("It matches the uniformly random policy: an average over actions in place of the maximum.")
            else:
                yield tr("It matches {subject} instead.", subject=question.subject)

    def _of_sweeps(self, answer: Submission) -> Iterator[str]:
        asked = self._question
        if answer.kind == "policy":
            return
        if asked.sweeps is not None:
            for question in (replace(asked, in_place=not asked.in_place), replace(asked, sweeps=None, in_place=False)):
                if question not in self._others:
                    self._others[question] = self._other(self._mdp, question)
                if not self._fits(answer, self._others[question]):
                    continue
                if question.in_place:
                    yield tr("It matches in-place sweeps. Here each sweep reads only the previous sweep's values.")
                yield tr("It matches {subject} instead.", subject=question.subject)
        for in_place in (False, True):
            if (k := self._nearest_sweep(answer, in_place)) is not None:
                subject = replace(asked, sweeps=k, in_place=in_place).subject
                if asked.sweeps is None:
                    yield tr("It stopped early: it matches {subject}.", subject=subject)
                yield tr("It matches {subject} instead.", subject=subject)

    def _nearest_sweep(self, answer: Submission, in_place: bool) -> int | None:
        reference = self._reference
        allowed = allowance(answer, self._reference)
        nearest = None
        least = np.inf
        for k, values, change in reference.search(in_place):
            table = values[:-1, None] if answer.kind == "v" else action_values(self._mdp.model, values)[:-1]
            errors = errors_of(answer, table, reference)
            if (errors <= allowed).all() and errors.sum() < least:
                nearest = k
                least = errors.sum()
            elif nearest is not None or change < 1e-7:
                break
        # Zeros are no sweep's work.
        return None if nearest == 0 and answer.kind == "v" else nearest

    def _other(self, mdp: CompiledWorld, question: Question) -> Reference:
        return Reference(mdp, question, self._reference.checkpoint)


def _moved(answer: Submission, to: Ints, source: Ints) -> Submission:
    def moved(table: Floats) -> Floats:
        new = table.copy()
        new[to] = table[source]
        return new

    return replace(answer, table=moved(answer.table), rounding=moved(answer.rounding))
