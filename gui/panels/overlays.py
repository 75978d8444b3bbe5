"""The bar above the grid, and the View menu's switches: what the grid shows."""

from functools import partial

from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMenu, QWidget

from engine.language import later, tr
from engine.view import Heat, Source
from gui.panels.holding import HoldingButton
from gui.state.studio import Studio
from gui.widgets.actions import action, button_for
from gui.widgets.controls import Choice, SlidingNumber
from gui.widgets.layouts import menu_button, row, text_label

_SOURCES: dict[Source, str] = {
    "run": later("The run"),
    "optimum": later("Live optimum"),
    "painted-policy": later("Live painted policy"),
}
_HEATS: dict[Heat, tuple[str, str, tuple[str, ...]]] = {
    "values": (later("State values"), "V", ("V",)),
    "q": (later("Action values"), "Q", ("Shift+V",)),
    "error": (later("Error against the exact values"), later("Error"), ()),
    "visits": (later("Visit counts"), later("Visits"), ()),
    "none": (later("No heatmap"), later("Plain"), ()),
}
_SWITCHES = {
    "numbers": (later("Numbers"), "numeric"),
    "arrows": (later("Greedy arrows"), "arrow-all"),
    "path": (later("Greedy path from the start"), "map-marker-path"),
    "policy": (later("The policy's probabilities"), ""),
    "mistakes": (later("Cells whose greedy action is not optimal"), ""),
    "focus": (later("The agent and the cell being updated"), ""),
    "rewards": (later("Rewards"), ""),
    "state_names": (later("State names"), ""),
    "surface": (later("As a surface in 3D"), ""),
}
_MOST_DECIMALS = 4


class Overlays(QWidget):
    def __init__(self, studio: Studio, window: QWidget) -> None:
        super().__init__()
        self._studio = studio
        tip = tr("The algorithm's own tables, or exact values that follow every edit.")
        self.source = Choice(tr("Values from"), {source: tr(name) for source, name in _SOURCES.items()}, tip)
        self.source.picked.connect(self._on_source)
        self.live = action(window, tr("Live optimum"), self._toggle_live, "O")
        self.live.setCheckable(True)
        self.epsilon = SlidingNumber("ε", 0, 1, tip=tr("The share of actions that are picked at random."))
        self.epsilon.setFixedWidth(125)
        for signal in (self.epsilon.dragged, self.epsilon.entered):
            signal.connect(self._on_epsilon)
        self._epsilon_label = text_label("ε", wraps=False)

        self.heats = {heat: self._option(window, tr(name), keys, heat=heat) for heat, (name, _, keys) in _HEATS.items()}
        self._decimals = {
            count: self._option(window, str(count), (), decimals=count) for count in range(_MOST_DECIMALS + 1)
        }
        self.switches = {
            field: action(window, tr(name), partial(self._toggle, field), image=image)
            for field, (name, image) in _SWITCHES.items()
        }
        for each in self.switches.values():
            each.setCheckable(True)
            each.setIconVisibleInMenu(False)
        for options in (self.heats.values(), self._decimals.values()):
            group = QActionGroup(self)
            for each in options:
                group.addAction(each)
        self.holding = HoldingButton(studio.display.set_view)
        self._shows_table = False
        self._lay_out()
        for signal in (studio.session.shown, studio.session.world_changed, studio.display.view_changed):
            signal.connect(self._show_holding)
        self._show_holding()
        for signal in (studio.display.view_changed, studio.runner.chosen):
            signal.connect(self._refresh)
        self._refresh()

    def _option(self, window: QWidget, text: str, keys: tuple[str, ...], **change: object) -> QAction:
        item = action(window, text, partial(self._studio.display.set_view, **change), *keys)
        item.setCheckable(True)
        return item

    def _lay_out(self) -> None:
        heat_buttons = []
        for heat, each in self.heats.items():
            each.setIconText(tr(_HEATS[heat][1]))
            heat_buttons.append(button_for(each))
            heat_buttons[-1].setMinimumSize(30, 26)
        more = menu_button(tr("Overlays"))
        self.add_switches(more.menu())
        quick = [button_for(each) for field, each in self.switches.items() if _SWITCHES[field][1]]
        layout = row(
            self.source, self._epsilon_label, self.epsilon, self.holding, None, *heat_buttons, *quick, more, spacing=2
        )
        layout.insertSpacing(5 + len(heat_buttons), 12)
        layout.insertSpacing(1, 8)
        layout.setContentsMargins(0, 3, 0, 3)
        self.setLayout(layout)

    def _show_holding(self) -> None:
        session = self._studio.session
        if (shows_table := bool(session.snapshot and session.snapshot.is_table)) != self._shows_table:
            self._shows_table = shows_table
            self._refresh()
        self.holding.show_holding(session.world, self._studio.display.view, session.snapshot)

    def add_switches(self, menu: QMenu) -> None:
        menu.addActions(list(self.switches.values()))
        menu.addMenu(tr("Decimals")).addActions(list(self._decimals.values()))

    def _toggle(self, field: str) -> None:
        self._studio.display.set_view(**{field: not getattr(self._studio.display.view, field)})

    def _toggle_live(self) -> None:
        self._on_source("run" if self._studio.display.view.source == "optimum" else "optimum")

    def _on_source(self, source: Source) -> None:
        self._studio.display.set_view(source=source)

    def _on_epsilon(self, epsilon: float) -> None:
        self._studio.display.set_view(epsilon=epsilon)

    def _refresh(self) -> None:
        view = self._studio.display.view
        shows_run = view.source == "run"
        self.heats["error"].setEnabled(shows_run or self._shows_table)
        self.heats["visits"].setEnabled(shows_run and "visits" in self._studio.runner.algorithm.overlays)
        self.source.show_value(view.source)
        self.live.setChecked(view.source == "optimum")
        self.epsilon.show_value(view.epsilon)
        for widget in (self.epsilon, self._epsilon_label):
            widget.setVisible(not shows_run)
        self.heats[view.heat].setChecked(True)
        if view.decimals in self._decimals:
            self._decimals[view.decimals].setChecked(True)
        for field, each in self.switches.items():
            each.setChecked(getattr(view, field))
        if not self.heats[view.heat].isEnabled():
            self._studio.display.set_view(heat="values")
