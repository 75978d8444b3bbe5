"""Everything in one picture of a grid. The window, figures and thumbnails all draw a Scene."""

from dataclasses import dataclass, field

from engine.runs.player import Driven
from engine.runs.snapshot import Snapshot
from engine.view import View
from engine.world.world import World
from gui.widgets.theme import LIGHT, Theme


@dataclass(frozen=True)
class Scene:
    world: World
    snapshot: Snapshot | None = None
    view: View = field(default_factory=View)
    theme: Theme = LIGHT
    levels: tuple[float, float] | None = None  # of the colour scale, where several grids share one
    driven: Driven | None = None
    scale: float = 1.0  # of type and lines, for a projector
    is_stale: bool = False  # the snapshot is of an older world, and is drawn faint
    has_margins: bool = True  # row and column numbers
    has_key: bool = True  # the colour bar and the legend
