"""The CSV export: one outcome on a line, for spreadsheets, pandas and R. It holds no world, so it cannot be opened."""

from collections.abc import Callable
from typing import BinaryIO

import numpy as np

from engine.arrays import Ints
from engine.files.mdp_json import joined, spelled
from engine.files.transitions import Transitions

CSV_HEADER = "state,row,column,action,probability,next_state,reward,terminated\n"


def write_csv(table: Transitions, file: BinaryIO, checkpoint: Callable[[float], None]) -> None:
    file.write(CSV_HEADER.encode())
    for states in table.spans():
        checkpoint(states[0] / table.count)
        file.write(csv_rows(table, states))


def csv_rows(table: Transitions, states: Ints) -> bytes:
    block = table.block(states)
    place, action = np.divmod(block.pair, table.actions)
    names = np.array([f"{name},".encode() for name in table.mdp.world.rules.actions])
    by_state = [spelled(numbers)[place] for numbers in (states, *table.positions(states).T)]
    outcome = map(spelled, (block.probability, block.next, block.reward))
    return joined([*by_state, names[action], *outcome, np.where(table.is_terminal[block.next], b"1\n", b"0\n")])
