"""Checks answers to one question about one world. docs/homework.md gives the rules."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import islice, permutations
from pathlib import Path

import numpy as np

from engine.arrays import Mask
from engine.errors import InputError
from engine.exact.iteration import Checkpoint
from engine.exact.judging import Earnings, earnings, visited
from engine.files.reading import file_bytes, reading
from engine.homework.answer import KINDS, Submission
from engine.homework.choosing import Choice, choose, values_or_policy
from engine.homework.finding import find_tables, size_limit
from engine.homework.headings import heading_of
from engine.homework.marking import Marks, acceptable_actions, mark, stranded
from engine.homework.mistakes import Mistakes
from engine.homework.reference import Question, Reference
from engine.homework.sheet import among_all, sheet_of
from engine.homework.sources import text_of
from engine.homework.verdict import Greedy, Marked, Verdict
from engine.language import tr
from engine.mdp.bellman import action_values, best_actions
from engine.mdp.compiled import CompiledWorld
from engine.world.rules import Position
from engine.world.world import World

_ORDERS_WORK = 50_000  # states, over all the orders of the actions that are tried


def answer_text(path: Path | str, world: World) -> str:
    with reading(path):
        return text_of(file_bytes(path, size_limit(world)), size_limit(world))


def chosen_table(text: str, reference: Reference, name: str = "") -> tuple[Choice, bool]:
    """With whether it is of one holding only. `name` is the file's, which serves as the heading of a lone table."""

    def chosen(sheet: World) -> Choice:
        found = find_tables(text, sheet, reference.checkpoint)
        if len(found.tables) == 1 and not found.tables[0].heading.subject and heading_of(name).subject in KINDS:
            found.tables[0].heading = heading_of(name)
        return choose(found, reference, sheet)

    world = reference.mdp.world
    if not world.items:
        return chosen(reference.sheet), False
    if not reference.question.taken:
        with suppress(InputError):
            choice = chosen(reference.sheet)
            # On a map of one line, a grid can be as long as a list of states.
            widths = [len(row.fields) for row in choice.table.block.rows]
            is_grid = choice.kind != "q" and widths == [world.shape[1]] * world.shape[0]
            if not (is_grid or choice.readings[0].transposed):
                return choice, False
    choice = chosen(sheet_of(world, reference.held))
    if any(choice.kind in table.readings for table in choice.others):
        raise InputError(tr("there are several grids, and each may be of another holding; give one at a time"))
    return choice, True


class Checker:
    def __init__(self, mdp: CompiledWorld, question: Question, checkpoint: Checkpoint = lambda: None) -> None:
        """`checkpoint` is called often, and may raise to cancel."""
        if not mdp.world.is_state.any():
            raise InputError(tr("this world has no state, so there is nothing to check"))
        if question.learned and not question.is_optimum:
            raise InputError(tr("a learned table is judged by its greedy policy, and only against the optimum"))
        self._question = question
        self._checkpoint = checkpoint
        self._reference = Reference(mdp, question, checkpoint)
        self._mistakes = Mistakes(self._reference)

    def check(self, text: str, name: str = "") -> Verdict:
        reference = self._reference
        choice, is_one_holding = chosen_table(text, reference, name)

        def whole(answer: Submission) -> Submission:
            if not is_one_holding:
                return answer
            right = reference.best if answer.kind == "policy" else reference.table(answer.kind)
            return among_all(answer, reference.held, right)

        readings = map(whole, choice.readings)
        marked = sorted(((each, mark(each, reference)) for each in readings), key=lambda pair: pair[1].cells.sum())
        answer, marks = marked[0]
        mistakes: list[str] = []
        if marks.wrong.any():
            # Of several readings, the one that a mistake explains is the one that was meant.
            explained = ((*pair, named) for pair in marked if (named := self._mistakes.matching(*pair)))
            answer, marks, mistakes = next(explained, (answer, marks, []))
            if choice.is_assumed and any(
                not mark(whole(each), reference).wrong.any() for each in choice.table.readings["policy"]
            ):
                raise values_or_policy(choice.table)
        elif answer.kind == "policy" and (lost := stranded(answer.table > 0, reference)).any():
            marks = marks._replace(wrong=lost[:, None] & (answer.table > 0))
            mistakes = [
                tr("Each action ties for best, but at γ = 1 they lead round in a loop and never earn the value.")
            ]
        if answer.transposed:
            mistakes.insert(0, tr("The table is transposed. It was compared with rows and columns exchanged."))
        is_learned = self._question.learned
        chosen = self._greedy_actions(answer)
        earned = greedy = None
        notes: tuple[str, ...] = ()
        if answer.kind == "q" or is_learned:
            earned = self._earnings(chosen)
            greedy, notes = self._greedy(chosen[:-1], earned)
            if is_learned and answer.kind != "v" and not (mistakes or earned.is_near_optimal):
                mistakes = list(islice(self._other_orders(answer), 1))
        if is_learned:
            assert earned
            marks = marks._replace(wrong=self._costly(chosen) & (not earned.is_near_optimal))
            mistakes = mistakes * (not earned.is_near_optimal)
        notes += (*self._notes(answer, marks), *choice.sentences())
        if is_one_holding:
            notes += (_holding_sentence(self._question.taken),)
        line = choice.table.line
        return Verdict(reference, answer, line, marks, greedy, earned, tuple(mistakes), notes, is_one_holding)

    def check_file(self, path: Path | str) -> Marked:
        try:
            text = answer_text(path, self._reference.sheet)
            with reading(path):
                return Marked(str(path), self.check(text, Path(path).stem))
        except InputError as error:
            return Marked(str(path), None, str(error))

    @cached_property
    def _optimum(self) -> Reference:
        question = replace(self._question, kind=None, tolerance=None, taken=(), learned=False)
        reference = self._reference
        return reference if question == Question() else Reference(reference.mdp, Question(), self._checkpoint)

    def _greedy_actions(self, answer: Submission) -> Mask:
        """With the MDP's rows. Where the table says nothing, all of A(s) tie."""
        mdp = self._reference.mdp
        table = self._reference.with_end(answer.table)
        q = action_values(mdp.model, np.nan_to_num(table.ravel())) if answer.kind == "v" else table
        chosen = (q > 0 if answer.kind == "policy" else best_actions(np.where(mdp.allowed, q, -np.inf))) & mdp.allowed
        return chosen | (mdp.allowed & ~chosen.any(axis=1, keepdims=True))

    def _earnings(self, chosen: Mask) -> Earnings:
        return earnings(self._reference.mdp, chosen / chosen.sum(axis=1, keepdims=True), self._checkpoint)

    def _other_orders(self, answer: Submission) -> Iterator[str]:
        """A learned table is never exact, so only its policy can show that its columns are in another order."""
        mdp = self._reference.mdp
        actions = mdp.action_names
        if math.factorial(len(actions)) * (mdp.rows + 100) > _ORDERS_WORK:
            return
        for meant in permutations(range(len(actions))):
            chosen = self._greedy_actions(replace(answer, table=answer.table[:, np.argsort(meant)]))
            if self._earnings(chosen).is_near_optimal:
                sentence = tr(
                    "The actions may be in another order: it is near-optimal as {theirs}. This world has {ours}."
                )
                yield sentence.format(theirs=", ".join(actions[index] for index in meant), ours=", ".join(actions))

    def _costly(self, chosen: Mask) -> Mask:
        """The states that the greedy policy comes to, and may leave by an action that is not a best one."""
        mdp = self._reference.mdp
        errs = (chosen[:-1] & ~acceptable_actions(self._optimum)).any(axis=1) & mdp.model.can_act[:-1]
        return np.asarray(errs & visited(mdp.model, chosen)[:-1])[:, None]

    def _greedy(self, greedy: Mask, earned: Earnings) -> tuple[Greedy, tuple[str, ...]]:
        sheet = self._reference.sheet
        choosing = (sheet.can_act & ~sheet.ends_episode).ravel()
        best = acceptable_actions(self._optimum)
        wrong = np.count_nonzero(choosing & ~(greedy & best).any(axis=1))
        tied = np.count_nonzero(choosing & (greedy & ~best).any(axis=1))
        if tied and earned.is_optimal:
            sentence = tr(
                "Off its route, where a learner seldom goes, it may err in {count:,} of the cells.", count=tied
            )
            return "optimal from the start", (sentence,)
        if wrong:
            sentence = tr("Its greedy action is not a best one in {count:,} of the cells.", count=wrong)
            return "near-optimal" if earned.is_near_optimal else "not optimal", (sentence,)
        if tied:
            sentence = tr(
                "Its greedy policy is optimal only if ties are broken well: in {count:,} of the cells "
                "a worse action ties with the best.",
                count=tied,
            )
            return "tied", (sentence,)
        if stranded(greedy, self._optimum).any():
            return "not optimal", (tr("Its greedy policy is not optimal: it leads round in a loop."),)
        return "optimal", (tr("Its greedy policy is optimal in every cell."),)

    def _notes(self, answer: Submission, marks: Marks) -> Iterator[str]:
        exact = self._reference.exact
        if marks.unsettled and not (marks.wrong.any() or self._question.learned):
            yield tr("The small differences are what an ordinary stopping threshold leaves.")
        by_digits = answer.kind != "policy" and self._question.tolerance is None
        if by_digits and marks.wrong.any() and (marks.errors <= 1.05 * answer.rounding).all():
            yield tr("There are too few digits to tell these values apart; give more.")
        if answer.first_number is not None:
            names = enumerate(self._reference.mdp.action_names, answer.first_number)
            yield tr("Numbers were read as {actions}.", actions=", ".join(f"{n} = {name}" for n, name in names))
        if exact and exact.message:
            yield exact.message


def _holding_sentence(taken: tuple[Position, ...]) -> str:
    if not taken:
        return tr("It was marked as the states with nothing taken.")
    return tr("It was marked as the states with {items} taken.", items=" ".join(str(list(cell)) for cell in taken))
