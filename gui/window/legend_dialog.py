"""Asks what the symbols of a foreign map stand for, and shows the world that the answers make."""

from collections.abc import Callable

from PySide6.QtWidgets import QGridLayout, QWidget

from engine.errors import Cancelled, InputError
from engine.files.maps.legends import Legend, NeedsLegend
from engine.files.maps.text_map import read_map
from engine.language import tr
from engine.world.world import LETTERS, Cell, World, cells_from_letters
from gui.canvas.grid_view import GridView
from gui.canvas.scene import Scene
from gui.widgets.controls import Choice
from gui.widgets.forms import FormDialog
from gui.widgets.layouts import text_label
from gui.widgets.theme import Theme
from gui.words import CELL_NAMES

# What they most often mean. Any other is first taken for floor.
_GUESSES = {**dict.fromkeys("1%@wW*█■", "#"), "P": "S", "A": "S", "T": "G", "E": "G"}


class LegendDialog(FormDialog):
    def __init__(self, parent: QWidget, theme: Theme, unread: NeedsLegend) -> None:
        super().__init__(parent, tr("What do the symbols mean?"), tr("Open"))
        self._theme = theme
        self._text = unread.text
        kinds = {LETTERS[kind]: tr(name) for kind, name in CELL_NAMES.items()}
        self.choices = {symbol: Choice(symbol, kinds) for symbol in unread.symbols}
        grid = QGridLayout()
        for index, (symbol, choice) in enumerate(self.choices.items()):
            choice.show_value(symbol.upper() if symbol.upper() in kinds else _GUESSES.get(symbol, LETTERS[Cell.FLOOR]))
            choice.picked.connect(self._preview)
            grid.addWidget(text_label(f"{symbol}  =", wraps=False), index // 3, index % 3 * 2)
            grid.addWidget(choice, index // 3, index % 3 * 2 + 1)
            grid.setColumnStretch(index % 3 * 2 + 1, 1)
        self.grid = GridView(Scene(World(cells_from_letters(["."])), theme=theme))
        self.grid.setMinimumSize(460, 280)
        self.problem = text_label()
        self.rows.addRow(grid)
        self.rows.addRow(self.grid)
        self.rows.addRow(self.problem)
        self._preview()

    @property
    def legend(self) -> Legend:
        return {symbol: choice.value for symbol, choice in self.choices.items()}

    def _preview(self) -> None:
        try:
            world = read_map(self._text, self.legend).world
        except InputError as error:
            self.problem.setText(str(error))
        else:
            self.problem.clear()
            self.grid.show_scene(Scene(world, theme=self._theme, has_key=False))
        self.grid.setVisible(not self.problem.text())
        self.ok.setEnabled(not self.problem.text())


def with_legend[T](parent: QWidget, theme: Theme, read: Callable[[Legend], T]) -> T:
    """Reads with no legend and, if that finds other symbols, with the one that the user gives."""
    try:
        return read({})
    except InputError as error:
        unread = next((each for each in (error, error.__cause__) if isinstance(each, NeedsLegend)), None)
        if unread is None:
            raise
    dialog = LegendDialog(parent, theme, unread)
    if not dialog.ask():
        raise Cancelled
    return read(dialog.legend)
