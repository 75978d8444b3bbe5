"""Chooses which coins and keys the agent holds in the states on the grid. It is seen only in worlds that have some."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QToolButton

from engine.language import tr
from engine.runs.snapshot import Snapshot, shown_holding
from engine.view import View
from engine.world.world import World
from gui.widgets.layouts import described
from gui.words import holding_text, item_name


class HoldingButton(QToolButton):
    def __init__(self, set_view: Callable[..., None], can_follow: bool = True) -> None:
        super().__init__(autoRaise=True, popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        self._set_view = set_view
        self._can_follow = can_follow
        self._shown: tuple[World, View, int]
        described(self, tr("What the agent holds"))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMenu(QMenu(self))
        self.menu().aboutToShow.connect(self._fill)

    def show_holding(self, world: World, view: View, snapshot: Snapshot | None) -> None:
        held = shown_holding(world, snapshot, view)
        self._shown = world, view, held
        self.setHidden(not world.items)
        if world.items:
            self.setText(tr("Taken {count}/{items}", count=held.bit_count(), items=len(world.items)) + " ")
            self.setToolTip(holding_text(world, held))

    def _fill(self) -> None:
        world, view, held = self._shown
        items = world.items
        self.menu().clear()
        if self._can_follow:
            follows = view.taken is None
            self._add(tr("Follow the agent"), follows, taken=items.taken(held) if follows else None)
            self._add(tr("Side by side"), view.side_by_side, side_by_side=not view.side_by_side)
            self.menu().addSeparator()
        for index, cell in enumerate(items.positions):
            other = held ^ 1 << index
            self._add(item_name(world, cell), other < held, not items.ends_episode(other), taken=items.taken(other))

    def _add(self, text: str, is_checked: bool, is_enabled: bool = True, **change: object) -> None:
        option = self.menu().addAction(text, partial(self._set_view, **change))
        option.setCheckable(True)
        option.setChecked(is_checked)
        option.setEnabled(is_enabled)
