"""The CSV export: one outcome on a line, for spreadsheets, pandas and R. It holds no world, so it cannot be opened."""

from collections.abc import Callable
from typing import BinaryIO

import numpy as np

from engine.arrays import Ints
from engine.files.mdp_json import joined, spelled
from engine.files.tables import csv_field
from engine.files.transitions import Transitions, ranked

CSV_HEADER = "state,row,column,action,probability,next_state,reward,terminated"


def write_csv(table: Transitions, file: BinaryIO, checkpoint: Callable[[float], None]) -> None:
    extras = ",allowed" * bool(len(table.mdp.model.allowed)) + ",taken" * bool(table.mdp.world.items)
    file.write(f"{CSV_HEADER}{extras}\n".encode())
    for states in table.spans():
        checkpoint(states[0] / table.count)
        file.write(csv_rows(table, states))


def csv_rows(table: Transitions, states: Ints) -> bytes:
    block = table.block(states)
    place, action = np.divmod(block.pair, table.actions)
    names = np.array([f"{csv_field(name)},".encode() for name in table.mdp.action_names])
    by_state = [spelled(numbers)[place] for numbers in (states, *table.positions(states).T)]
    outcome = map(spelled, (block.probability, block.next, block.reward))
    columns = [*by_state, names[action], *outcome, np.where(table.is_terminal[block.next], b"1", b"0")]
    if len(allowed := table.mdp.model.allowed):
        columns.append(np.where(allowed[table.rows[states][place], action], b",1", b",0"))
    if items := table.mdp.world.items:
        holdings, which = ranked(table.holdings(states))
        taken = [" ".join(f"r{row}c{column}" for row, column in items.taken(held)) for held in holdings.tolist()]
        columns.append(np.array([f",{each}".encode() for each in taken])[which][place])
    return joined([*columns, np.full(len(place), b"\n")])
