"""Tables and policies as a script holds them: a row for each state, in the numbering of its environment."""

import numpy as np

from engine.arrays import Array, Floats
from engine.files.diagnosis import fail
from engine.language import tr
from engine.mdp.compiled import CompiledWorld


def by_rows(array: Floats, mdp: CompiledWorld, name: str, otherwise: Floats) -> Floats:
    """A table like `otherwise`, with the MDP's rows. A grid holds for every holding.

    A list has the export's states, with or without its end state, or else every cell, as Gymnasium numbers them.
    """
    table = otherwise.copy()
    entry = table.shape[1:]
    states = mdp.states
    numberings = {len(rows): rows for rows in (np.arange(mdp.space.end), states[states != mdp.space.end], states)}
    if array.shape == (*mdp.world.shape, *entry):
        table[:-1] = mdp.space.by_state(array, at_end=0.0)[:-1]
    elif array.shape[1:] == entry and array.ndim and len(array) in numberings:
        table[numberings[len(array)]] = array
    else:
        wanted = f"{(*mdp.world.shape, *entry)} / {(len(states), *entry)}"
        fail(name, tr("its shape is {found}, and it must be {wanted}", found=array.shape, wanted=wanted))
    return table


def chances_of(numbers: Array, actions: int) -> Floats:
    """A policy of action numbers, as π(a|s)."""
    if (wrong := ~np.isin(numbers, np.arange(actions))).any():
        fail(
            "policy", tr("{value:g} is not a whole number from 0 to {most}", value=numbers[wrong][0], most=actions - 1)
        )
    chances: Floats = np.eye(actions)[numbers.astype(int)]
    return chances
