"""γ, the rules and the rewards, with the books' presets."""

from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

from PySide6.QtWidgets import QWidget

from engine.language import later, tr
from engine.limits import MAX_REWARD
from engine.world import edits
from engine.world.rules import MAX_ACTIONS, MOVES, PRESETS, Action, Preset
from engine.world.world import World
from gui.panels.pad import Pad
from gui.state.document import Document
from gui.widgets.controls import Choice, SlidingNumber
from gui.widgets.layouts import column, folded, heading, row
from gui.widgets.settings_form import check_box, form
from gui.words import SLIP_NAMES

_REWARDS = {
    "floor": later("Floor"),
    "goal": later("Goal"),
    "forbidden": later("Forbidden"),
    "hole": later("Hole"),
    "cliff": later("Cliff"),
    "boundary": later("Edge bump"),
    "wall": later("Wall bump"),
    "coin": later("Coin"),
    "key": later("Key"),
}
_BUMPS = ("boundary", "wall")
Change = Callable[[World, Any], World]


def _rule(name: str) -> Change:
    return lambda world, value: edits.with_rules(world, **{name: value})


def _reward(name: str) -> Change:
    return lambda world, value: edits.with_rewards(world, **{name: value})


class EditedWorld(Protocol):
    @property
    def world(self) -> World: ...
    @property
    def document(self) -> Document: ...
    @property
    def world_changed(self) -> Any: ...
    def edit(self, text: str, world: World) -> None: ...


class Rules(QWidget):
    def __init__(self, session: EditedWorld) -> None:
        super().__init__()
        self._session = session
        self._shown: Preset | None = None
        self.preset = Choice(
            tr("Preset"), {name: name for name in PRESETS}, tr("Sets γ, the rules and the rewards as that book does.")
        )
        self.preset.setPlaceholderText(tr("Preset"))
        self.preset.picked.connect(partial(self._edit, lambda world, name: edits.with_preset(world, PRESETS[name])))
        gamma_tip = tr("The discount: what a reward is worth one step earlier.")
        self.gamma = self._sliding(
            SlidingNumber("γ", 0, 1, tip=gamma_tip), lambda world, value: edits.changed(world, gamma=value)
        )
        self.slip = self._sliding(
            SlidingNumber(tr("Slip"), 0, 1, tip=tr("The chance that a move is replaced by another.")), _rule("slip")
        )
        self.rewards = {name: self._reward_control(name) for name in _REWARDS}
        self.choices = {
            "reward_on": Choice(
                tr("A step pays"), {"enter": tr("the cell it enters"), "leave": tr("the cell it leaves")}
            ),
            "slip_to": Choice(tr("A slip goes"), {name: tr(text) for name, text in SLIP_NAMES.items()}),
        }
        self.boxes = {
            "goal_ends": check_box(
                tr("The goal ends the episode"), tr("Off: it is an ordinary cell that pays on every visit.")
            ),
            "wrap": check_box(tr("Joined edges"), tr("Leaving by one edge leads in by the opposite one.")),
            "coins_end": check_box(tr("The last coin ends the episode"), tr("As the last dot does in Pac-Man.")),
            "gusty": check_box(tr("Gusty wind"), tr("The wind's strength varies by −1, 0 or +1.")),
            "bump_adds": check_box(
                tr("A bump adds to the cell's reward"), tr("Off: a bump's reward replaces the cell's.")
            ),
        }
        for name, choice in self.choices.items():
            choice.picked.connect(partial(self._edit, _rule(name)))
        for name, box in self.boxes.items():
            box.toggled.connect(partial(self._edit, _rule(name)))
        self.pad = Pad()
        self.pad.pressed.connect(self._toggle_action)
        self._lay_out()
        session.world_changed.connect(self._refresh)
        self._refresh()

    def _reward_control(self, name: str) -> SlidingNumber:
        is_bump = name in _BUMPS
        tip = (
            tr("Empty: a bump is an ordinary step onto the same cell.")
            if is_bump
            else tr("What this kind of cell pays.")
        )
        control = SlidingNumber(tr(_REWARDS[name]), -MAX_REWARD, MAX_REWARD, tr("none") if is_bump else "", tip)
        return self._sliding(control, _reward(name))

    def _sliding(self, control: SlidingNumber, change: Change) -> SlidingNumber:
        control.dragged.connect(lambda value: self._session.document.preview(change(self._session.world, value)))
        control.entered.connect(partial(self._edit, change))
        return control

    def _lay_out(self) -> None:
        common = self._common = form()
        rest = form()
        more = QWidget()
        common.addRow(tr("Discount γ"), self.gamma)
        common.addRow(tr("Slip"), self.slip)
        common.addRow(self.boxes["goal_ends"])
        common.addRow(self.boxes["coins_end"])
        common.addRow(heading(tr("Rewards")))
        for name, control in self.rewards.items():
            common.addRow(tr(_REWARDS[name]), control)
        rest.addRow(tr("Actions"), self.pad)
        for choice in self.choices.values():
            rest.addRow(choice.accessibleName(), choice)
        rest.addRow(self.boxes["bump_adds"])
        rest.addRow(self.boxes["gusty"])
        rest.addRow(self.boxes["wrap"])
        more.setLayout(rest)
        self.fold = folded(tr("Actions and more rules"), more)
        layout = column(self, spacing=3)
        layout.addLayout(row(heading(tr("Rules")), None, self.preset))
        layout.addLayout(common)
        layout.addWidget(self.fold)

    def _edit(self, change: Change, value: object) -> None:
        world = change(self._session.world, value)
        if world != self._session.world or self._session.document.is_previewing:
            self._session.edit(tr("Change the rules"), world)

    def _toggle_action(self, toggled: Action) -> None:
        """A new action goes last, so that the others keep their numbers."""
        actions = self._session.world.rules.actions
        kept = tuple(each for each in actions if each != toggled) if toggled in actions else (*actions, toggled)
        self._edit(_rule("actions"), kept if 0 < len(kept) <= MAX_ACTIONS else actions)
        self.pad.show_actions(MOVES, self._session.world.rules.actions)

    def _refresh(self) -> None:
        world = self._session.world
        has_coins = len(world.items) > world.items.keys.bit_count()
        self._common.setRowVisible(self.boxes["coins_end"], has_coins)
        self._common.setRowVisible(self.rewards["coin"], has_coins)
        self._common.setRowVisible(self.rewards["key"], bool(world.items.keys))
        if (shown := Preset(world.gamma, world.rules, world.rewards)) == self._shown:
            return
        self._shown = shown
        matching = (name for name, preset in PRESETS.items() if edits.preset_for(world, preset) == shown)
        self.preset.show_value(next(matching, None))
        self.gamma.show_value(world.gamma)
        self.slip.show_value(world.rules.slip)
        self.pad.show_actions(MOVES, world.rules.actions)
        for name, control in self.rewards.items():
            control.show_value(getattr(world.rewards, name))
        for name, choice in self.choices.items():
            choice.show_value(getattr(world.rules, name))
        for name, box in self.boxes.items():
            box.setChecked(getattr(world.rules, name))
