"""The table of a cell's actions and outcomes, with its buttons. The grid draws the selected pair's outcomes."""

from PySide6.QtCore import QEvent, QModelIndex
from PySide6.QtGui import QHideEvent, QKeyEvent
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTableView, QWidget

from engine.language import tr
from engine.world import pairs
from engine.world.outcomes import Branch
from engine.world.rules import MAX_NAME, Position
from engine.world.world import World
from gui.panels.outcomes_model import ACTION, POLICY, TARGET, OutcomesModel, Pair
from gui.state.studio import Studio
from gui.widgets.actions import action, button_for
from gui.widgets.forms import FormDialog
from gui.widgets.layouts import column, described, row, text_label

_ROW_HEIGHT = 21


class _Table(QTableView):
    def event(self, event: QEvent) -> bool:
        # A letter or a digit begins an entry here, and must not pick a brush.
        is_offered = event.type() == QEvent.Type.ShortcutOverride
        if is_offered and isinstance(event, QKeyEvent) and event.text() and event.text().isprintable():
            event.accept()
            return True
        return super().event(event)


class OutcomesTable(QWidget):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio = studio
        self._place: tuple[str, int, int] | None = None  # the current entry's action, branch and column
        self.model = OutcomesModel(studio)
        self.model.setParent(self)
        self.model.refused.connect(self._refuse)
        self.view = described(_Table(wordWrap=False), tr("Where each action leads"))
        self.view.setToolTip("")
        self.view.setModel(self.model)
        self.view.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.view.setEditTriggers(self.view.editTriggers() | QTableView.EditTrigger.SelectedClicked)
        self.view.setMinimumHeight(6 * _ROW_HEIGHT)
        self.view.verticalHeader().hide()
        self.view.verticalHeader().setMinimumSectionSize(_ROW_HEIGHT)
        self.view.verticalHeader().setDefaultSectionSize(_ROW_HEIGHT)
        header = self.view.horizontalHeader()
        header.setDefaultSectionSize(54)
        header.setSectionResizeMode(ACTION, QHeaderView.ResizeMode.Stretch)
        header.resizeSection(POLICY, 46)
        self.view.selectionModel().currentChanged.connect(self._on_current)
        self.view.clicked.connect(self._on_clicked)
        self.add = action(self, tr("Add an outcome"), self._add_outcome)
        self.revert = action(self, tr("Back to the rules"), self._revert)
        self.new = action(self, tr("New action…"), self._new_action)
        self.hint = text_label(faint=True)
        buttons = [button_for(each) for each in (self.add, self.revert, self.new)]
        for button in buttons:
            button.setAutoRaise(False)
        layout = column(self, spacing=3)
        layout.addWidget(self.view, 1)
        layout.addLayout(row(*buttons, None))
        layout.addWidget(self.hint)
        studio.display.picked.connect(self._on_picked)

    def show_pairs(self, cell: Position, shown: list[Pair]) -> None:
        if (cell, shown) == (self.model.cell, self.model.pairs):
            self._show_selected(self._studio.display.is_picking)
            return
        is_picking = self._studio.display.is_picking and cell == self.model.cell
        place = self._place
        self.model.show_pairs(cell, shown)
        rows = [index for index, (pair, _) in enumerate(self.model.rows) if place and pair.action == place[0]]
        if place and rows:
            self.view.setCurrentIndex(self.model.index(rows[min(place[1], len(rows) - 1)], place[2]))
        else:
            self.view.setCurrentIndex(QModelIndex())
        self._place = place  # Its row may be back when the rules have been compiled.
        self._show_selected(is_picking)

    def _selected(self) -> tuple[Pair, int] | None:
        index = self.view.currentIndex()
        return self.model.rows[index.row()] if index.isValid() else None

    def _on_current(self, index: QModelIndex) -> None:
        if selected := self._selected():
            self._place = selected[0].action, selected[1], index.column()
        self._show_selected()

    def _on_clicked(self, index: QModelIndex) -> None:
        if index.column() == TARGET:
            self._show_selected(is_picking=True)

    def _show_selected(self, is_picking: bool = False) -> None:
        pair, _ = self._selected() or (None, 0)
        branches = pair.branches if pair else ()
        is_picking &= bool(branches)
        self.add.setEnabled(bool(branches))
        self.revert.setEnabled(bool(pair and pair.is_own))
        self._studio.display.show_branches(branches, is_picking)
        picking = tr("Click the cell that it leads to, or type end.")
        self.hint.setText(picking if is_picking else tr("Type in a row to give its action outcomes of its own."))

    def _refuse(self, message: str) -> None:
        self.hint.setText(message)
        self._studio.said.emit(message)

    def _on_picked(self, cell: Position) -> None:
        if selected := self._selected():
            self._show_selected()
            self.model.edit(lambda world: self.model.with_branch(world, *selected, target=cell))

    def _add_outcome(self) -> None:
        """The selected one gives it half of its probability."""
        if not (selected := self._selected()):
            return
        pair, place = selected
        half = pair.branches[place]._replace(probability=pair.branches[place].probability / 2)
        branches: list[Branch] = [*pair.branches[:place], half, half, *pair.branches[place + 1 :]]
        self._place = pair.action, place + 1, TARGET
        self.model.edit(lambda world: pairs.with_branches(world, self.model.cell, pair.action, branches))
        self.view.setFocus()
        self._show_selected(is_picking=True)

    def _revert(self) -> None:
        if selected := self._selected():
            self.model.edit(lambda world: pairs.with_branches(world, self.model.cell, selected[0].action, []))

    def _new_action(self) -> None:
        dialog = FormDialog(self, tr("New action"), tr("Add"))
        name = QLineEdit(maxLength=MAX_NAME, placeholderText="exit")
        dialog.rows.addRow(tr("Name"), name)
        dialog.rows.addRow(text_label(tr("At first it is allowed in this cell alone."), faint=True))
        name.setFocus()

        def added(world: World) -> World:
            world = pairs.with_new_action(world, self.model.cell, name.text() or name.placeholderText())
            self._place = world.rules.actions[-1], 0, TARGET
            return world

        if dialog.ask():
            self.model.edit(added)

    def hideEvent(self, event: QHideEvent) -> None:
        self._studio.display.show_branches(())
