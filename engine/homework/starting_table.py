"""A saved table of V or Q for a run to start from. It is read as an answer is, so it may be in any of those forms."""

from pathlib import Path

import numpy as np

from engine.arrays import Floats
from engine.errors import InputError
from engine.files.by_state import by_rows
from engine.files.reading import reading
from engine.homework.checker import answer_text, chosen_table
from engine.homework.reference import Question, Reference
from engine.homework.sheet import among_all
from engine.language import tr
from engine.limits import MAX_REWARD
from engine.mdp.compiled import CompiledWorld
from engine.runs.run import StartingTable

_LARGEST = 1000 * MAX_REWARD


def read_starting_table(path: Path | str, mdp: CompiledWorld, held: int = 0) -> StartingTable:
    """A grid is taken to be of that holding."""
    text = answer_text(path, mdp.world)
    with reading(path):
        question = Question(taken=mdp.world.items.taken(held))
        choice, is_one_holding = chosen_table(text, Reference(mdp, question, lambda: None), Path(path).stem)
        answer = choice.readings[0]
        if answer.kind == "policy":
            raise InputError(tr("this is a policy, and a run starts from a table of V or Q"))
        if answer.transposed:
            raise InputError(tr("the table has its rows and columns exchanged"))
        if is_one_holding:
            answer = among_all(answer, held, np.full((mdp.space.end, answer.table.shape[1]), np.nan))
        return starting_table(answer.table)


def table_of_array(array: Floats, mdp: CompiledWorld) -> StartingTable:
    """A grid, which holds for every holding, or a row for each state."""
    is_q = array.ndim > 1 and array.shape != mdp.world.shape
    otherwise = np.full((mdp.rows, mdp.model.actions) if is_q else mdp.rows, np.nan)
    return starting_table(by_rows(array, mdp, "start", otherwise).reshape(mdp.rows, -1)[:-1])


def starting_table(table: Floats) -> StartingTable:
    if (np.isfinite(table) & (abs(table) > _LARGEST)).any():
        raise InputError(tr("a value passes the limit of {limit:g}", limit=_LARGEST))
    return tuple(map(tuple, np.where(np.isfinite(table), table, np.array(None)).tolist()))
