"""A cell's A(s), π(a|s) and p(s′, r | s, a) as a table. Typing in it edits the world."""

import math
import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QFont

from engine.errors import InputError
from engine.language import later, tr
from engine.limits import MAX_REWARD
from engine.mdp.compiled import CompiledWorld
from engine.world import edits, pairs
from engine.world.layers import policy_chances, policy_code
from engine.world.outcomes import Branch, with_probability
from engine.world.rules import Action, Position
from engine.world.world import World
from gui.state.studio import Studio
from gui.widgets.controls import read_number, spell_number
from gui.widgets.numbers import number
from gui.words import action_label, state_name

type Index = QModelIndex | QPersistentModelIndex

ACTION, POLICY, CHANCE, TARGET, REWARD = range(5)
_HEADINGS = (
    ("A(s)", later("Tick the actions that this cell allows. Those in bold have their own outcomes.")),
    ("π", later("The painted policy. The other actions share what is left.")),
    ("p", later("p(s′,r|s,a). The rows below share what is left.")),
    ("s′", later("Click here, and then on the grid. Or type a state, or end.")),
    ("r", later("The reward. That of a coin or a key is paid on top of it.")),
)
_ROOT = QModelIndex()
_Role = Qt.ItemDataRole


class Pair(NamedTuple):
    action: Action
    is_allowed: bool
    is_own: bool
    chance: float | None  # of the painted policy
    branches: tuple[Branch, ...]  # none outside A(s), or until the rules have been compiled


def pairs_at(world: World, cell: Position, mdp: CompiledWorld | None, held: int) -> list[Pair]:
    code = world.layer("policy")[cell]
    chances = None if np.isnan(code) else policy_chances(code)
    allowed = world.actions_at(cell)
    found = []
    for index, action in enumerate(world.rules.actions):
        own = world.outcomes.branches(cell, index)
        branches = (own or (mdp.branches(cell, index, held) if mdp else [])) if action in allowed else []
        chance = None if chances is None else chances.get(action, 0.0)
        found.append(Pair(action, action in allowed, bool(own), chance, tuple(branches)))
    return found


class OutcomesModel(QAbstractTableModel):
    refused = Signal(str)

    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio = studio
        self.cell: Position = (0, 0)
        self.pairs: list[Pair] = []
        self.rows: list[tuple[Pair, int]] = []  # each with its place among the pair's branches

    def show_pairs(self, cell: Position, shown: list[Pair]) -> None:
        """Without a reset, which would take the editor from under an entry that is being made."""
        rows = [(pair, place) for pair in shown for place in range(len(pair.branches) or 1)]
        if len(rows) < len(self.rows):
            self.beginRemoveRows(_ROOT, len(rows), len(self.rows) - 1)
            self.rows = self.rows[: len(rows)]
            self.endRemoveRows()
        elif len(rows) > len(self.rows):
            self.beginInsertRows(_ROOT, len(self.rows), len(rows) - 1)
            self.rows = rows
            self.endInsertRows()
        self.cell = cell
        self.pairs = shown
        self.rows = rows
        self.dataChanged.emit(self.index(0, 0), self.index(len(rows) - 1, REWARD))

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(_HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> str | None:
        if orientation != Qt.Orientation.Horizontal:
            return None
        heading, tip = _HEADINGS[section]
        return heading if role == _Role.DisplayRole else tr(tip) if role == _Role.ToolTipRole else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        pair, place = self.rows[index.row()]
        flags = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        if index.column() == ACTION:
            return flags if place else flags | Qt.ItemFlag.ItemIsUserCheckable
        is_editable = pair.is_allowed and not place if index.column() == POLICY else bool(pair.branches)
        return flags | Qt.ItemFlag.ItemIsEditable if is_editable else flags

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        pair, place = self.rows[index.row()]
        column = index.column()
        if role in (_Role.DisplayRole, _Role.EditRole):
            return self._text(pair, place, column, spell_number if role == _Role.EditRole else number)
        if role == _Role.CheckStateRole and column == ACTION and not place:
            return Qt.CheckState.Checked if pair.is_allowed else Qt.CheckState.Unchecked
        if role == _Role.TextAlignmentRole and column != ACTION:
            return Qt.AlignmentFlag.AlignCenter
        if role == _Role.FontRole and pair.is_own and pair.is_allowed:
            font = QFont()
            font.setBold(True)
            return font
        if role == _Role.ForegroundRole and not pair.is_allowed:
            return QColor(self._studio.theme.faint)
        return None

    def _text(self, pair: Pair, place: int, column: int, spell: Callable[[float], str]) -> str:
        if column == ACTION:
            return "" if place else action_label(pair.action)
        if column == POLICY:
            return "" if place or pair.chance is None or not pair.is_allowed else spell(pair.chance)
        if not pair.branches:
            return "…" * pair.is_allowed
        chance, target, reward = pair.branches[place]
        return self._target_name(target) if column == TARGET else spell(chance if column == CHANCE else reward)

    def _target_name(self, target: Position | None) -> str:
        """With items a cell is many states, so it goes by its row and column."""
        world = self._studio.session.world
        if target is None or not world.contains(target):
            return tr("end")
        return f"{target[0] + 1}, {target[1] + 1}" if world.items else state_name(world, world.index(target))

    def setData(self, index: Index, value: Any, role: int = _Role.EditRole) -> bool:
        pair, place = self.rows[index.row()]
        if role == _Role.CheckStateRole:
            area = self._studio.display.selection
            self.edit(lambda world: pairs.switched(world, self.cell, pair.action, not pair.is_allowed, area))
        elif value != self.data(index, _Role.EditRole):
            self.edit(lambda world: self._typed(world, pair, place, index.column(), value))
        return True

    def edit(self, change: Callable[[World], World]) -> None:
        session = self._studio.session
        try:
            session.edit(tr("Edit a cell's actions"), change(session.world))
        except InputError as error:
            self.refused.emit(str(error))

    def _typed(self, world: World, pair: Pair, place: int, column: int, text: str) -> World:
        if column == POLICY:
            return self._with_policy(world, pair.action, _number(text, 0, 1) if text.strip() else None)
        if column == CHANCE:
            branches = with_probability(pair.branches, place, _number(text, 0, 1), self.cell)
            return pairs.with_branches(world, self.cell, pair.action, branches)
        if column == TARGET:
            return self.with_branch(world, pair, place, target=_target(world, text))
        return self.with_branch(world, pair, place, reward=_number(text, -MAX_REWARD, MAX_REWARD))

    def with_branch(self, world: World, pair: Pair, place: int, **change: Any) -> World:
        branches = list(pair.branches)
        branches[place] = branches[place]._replace(**change)
        return pairs.with_branches(world, self.cell, pair.action, branches)

    def _with_policy(self, world: World, action: Action, chance: float | None) -> World:
        """In every selected cell. The other actions share what is left, in the proportions that they had."""
        others = {each.action: each.chance or 0.0 for each in self.pairs if each.is_allowed and each.action != action}
        weights = others if any(others.values()) else dict.fromkeys(others, 1.0)
        code = math.nan
        if chance is not None:
            shares = {each: round((1 - chance) * part / sum(weights.values()), 12) for each, part in weights.items()}
            code = policy_code({**shares, action: chance if shares else 1.0})
        area = self._studio.display.selection
        return edits.paint(world, "policy", area.slices if area else self.cell, code)


def _number(text: str, low: float, high: float) -> float:
    if not low <= (value := read_number(text)) <= high:
        wanted = tr("a number from {low} to {high}", low=number(low), high=number(high))
        raise InputError(tr("{name}: type {wanted}", name=text[:20], wanted=wanted))
    return value


def _target(world: World, text: str) -> Position | None:
    text = text.strip().lower()
    if text in ("end", tr("end")):
        return None
    numbers = [int(digits) - 1 for digits in re.findall(r"\d{1,7}", text)]
    states = np.flatnonzero(world.states_with(0))
    if len(numbers) == 2:
        return numbers[0], numbers[1]
    if len(numbers) == 1 and 0 <= numbers[0] < len(states):
        return world.position(states[numbers[0]])
    raise InputError(tr("Type a state such as s3, a row and a column such as 2, 3, or end."))
