"""What a reader has changed on lessons' pages. It is kept until the program ends, so a clicker never loses it."""

from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from engine.files.opened import SavedRun
from engine.lessons.lesson import Lesson, Place, Scene
from engine.world.world import World


@dataclass(frozen=True)
class Painting:
    lesson: Lesson
    path: Path | None
    place: Place
    world: World
    run: SavedRun
    is_saved: bool

    @property
    def scene(self) -> Scene:
        return self.lesson.scene_at(self.place)

    @property
    def is_at_risk(self) -> bool:
        """As in an example, trying another algorithm is not worth a question."""
        return not (self.is_saved or self.world.acts_as(self.scene.world))


class Paintings(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        # By the scene's identity, as two pages may have equal scenes.
        self._kept: dict[int, Painting] = {}

    def on(self, scene: Scene | None) -> Painting | None:
        return self._kept.get(id(scene))

    def keep(self, painting: Painting) -> None:
        self._kept.pop(id(painting.scene), None)
        if not painting.scene.is_set_up_as(painting.world, painting.run):
            self._kept[id(painting.scene)] = painting
        self.changed.emit()

    def drop(self, scene: Scene | None) -> None:
        if self._kept.pop(id(scene), None):
            self.changed.emit()

    def painted_copy(self, lesson: Lesson) -> Lesson:
        """The equal lesson whose scenes have the paintings, if there is one."""
        return next((each.lesson for each in self._kept.values() if each.lesson == lesson), lesson)

    def at_risk(self) -> list[Painting]:
        """The newest is last."""
        return [each for each in self._kept.values() if each.is_at_risk]
