"""Drive it yourself: the keys move the agent, and a table shows the returns."""

from functools import partial

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QHeaderView, QTableView, QVBoxLayout

from engine.language import tr
from engine.runs.driving import returns
from engine.runs.player import Driven
from engine.runs.run import NEW_EPISODE
from engine.world.rules import OFFSET, Action, symbol
from engine.world.world import World
from gui.panels.pad import Pad
from gui.panels.page import Page
from gui.state.studio import Studio
from gui.widgets.actions import action, button_for
from gui.widgets.controls import Choice
from gui.widgets.layouts import described, row, text_label
from gui.widgets.numbers import number
from gui.widgets.settings_form import check_box
from gui.words import ACTION_NAMES, state_name

KEYS: dict[Action, str] = {
    "up": "Up",
    "right": "Right",
    "down": "Down",
    "left": "Left",
    "stay": "S",
    "up-left": "Q",
    "up-right": "W",
    "down-left": "Z",
    "down-right": "X",
}
_HEADERS = ("t", "Sₜ", "Aₜ", "Rₜ₊₁", "Gₜ = Rₜ₊₁ + γGₜ₊₁")
Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()


class Trajectory(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self._rows: list[tuple[str, ...]] = []

    def show_moves(self, world: World, driven: Driven | None) -> None:
        self.beginResetModel()
        self._rows = []
        if driven:
            totals = [*returns(driven.moves["r"], world.gamma), 0.0]
            for time, move in enumerate(driven.moves):
                reward, later = number(move["r"]), number(totals[time + 1])
                later = f"({later})" if totals[time + 1] < 0 else later
                recursion = f"{number(totals[time])} = {reward} + {number(world.gamma)}×{later}"
                state = state_name(world, move["s"])
                taken = symbol(world.rules.actions[move["a"]])
                self._rows.append((str(time), state, taken, reward, recursion))
            last = driven.moves[-1]["s_next"] if len(driven.moves) else driven.agent
            if last is not None:
                name = state_name(world, last)
                self._rows.append((str(len(driven.moves)), name, "", "", ""))
        self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self._rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(_HEADERS)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        is_text = role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole)
        return self._rows[index.row()][index.column()] if is_text else None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> str | None:
        return (
            _HEADERS[section]
            if role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
            else None
        )


class Drive(Page):
    """Its keys work only while it is in sight."""

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self._shown: object = None
        self.pad = Pad(30, is_checkable=False)
        self.pad.pressed.connect(self._take)
        for name, key in KEYS.items():
            item = action(self, tr(ACTION_NAMES[name]), partial(self._take, name), key)
            self.pad.buttons[name].setToolTip(item.toolTip())
        self.new_episode = action(self, tr("New episode"), partial(self._drive, NEW_EPISODE), "R", image="restart")
        self.learn = check_box(tr("Learn from my moves"), tr("Needs a temporal-difference method."))
        self.learn.setChecked(True)
        self.learn.clicked.connect(self.new_episode.trigger)
        self.named = Choice(tr("Take a named action"), {})
        self.named.setPlaceholderText(tr("Take a named action"))
        self.named.picked.connect(self._take)
        self._offered: tuple[Action, ...] = ()
        self.note = text_label(faint=True)
        self.trajectory = Trajectory()
        self.table = described(QTableView(showGrid=False, wordWrap=False), tr("The episode so far"))
        self.table.setAlternatingRowColors(True)
        self.table.setModel(self.trajectory)
        self.table.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.table.verticalHeader().hide()
        self.table.verticalHeader().setDefaultSectionSize(22)
        header = self.table.horizontalHeader()
        header.setMinimumSectionSize(22)
        header.setResizeContentsPrecision(20)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setStretchLastSection(True)
        beside = QVBoxLayout()
        top = row(self.pad, spacing=12)
        beside.addWidget(button_for(self.new_episode, with_text=True))
        beside.addWidget(self.learn)
        beside.addWidget(self.named)
        top.addLayout(beside, 1)
        self.column.addLayout(top)
        self.column.addWidget(self.note)
        self.column.addWidget(self.table, 1)

    def _take(self, name: Action) -> None:
        self.named.show_value(None)
        if name in (actions := self.studio.session.world.rules.actions):
            self._drive(actions.index(name))

    def _drive(self, index: int) -> None:
        studio = self.studio
        learns = self.learn.isChecked() and not studio.runner.algorithm.why_not_driven
        if learns:
            studio.display.set_view(source="run")
            studio.session.adjust({})  # A move made in the past replaces the future.
        studio.runner.drive(index, learns)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if not event.spontaneous():
            self.studio.runner.drive(NEW_EPISODE, learn=False)  # A look at this page must not change the run.

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self.studio.runner.stop_driving()

    def _offer(self, actions: tuple[Action, ...]) -> None:
        self.pad.show_actions(actions)
        if actions != self._offered:
            self._offered = actions
            self.named.set_options({action: action for action in actions if action not in OFFSET})
            self.named.setEnabled(self.named.count() > 0)

    def refresh(self) -> None:
        runner = self.studio.runner
        driven = self.studio.runner.driven
        world = self.studio.session.world
        agent = driven.agent if driven else None
        self._offer(world.rules.actions if agent is None else world.actions_at(world.position(agent)))
        self.named.setVisible(bool(world.rules.named_actions))
        self.learn.setEnabled(not runner.algorithm.why_not_driven)
        self.learn.setStatusTip(tr(runner.algorithm.why_not_driven))
        if not world.rules.moves:
            self.note.setText(tr("Choose each action from the list. G counts the rewards so far."))
        elif driven is None:
            self.note.setText(tr("Press an arrow key to begin an episode."))
        elif driven.agent is None:
            self.note.setText(tr("The episode is over. An arrow key begins the next."))
        else:
            self.note.setText(tr("The arrow keys move the agent. G counts the rewards so far."))
        if not self.studio.session.world.is_start.any():
            self.note.setText(f"{self.note.text()} {tr('Paint a start to choose where episodes begin.')}")
        if runner.snapshot and driven is not self._shown:
            self._shown = driven
            self.trajectory.show_moves(runner.snapshot.world, driven)
            self.table.scrollToBottom()
