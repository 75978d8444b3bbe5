"""What a reader has changed on lessons' pages. It is kept until the program ends, so a clicker never loses it."""

from dataclasses import dataclass, replace
from pathlib import Path

from engine.lessons.lesson import Lesson, Place, Scene
from engine.world.world import World


@dataclass(frozen=True)
class Painting:
    lesson: Lesson
    path: Path | None
    place: Place
    world: World
    is_saved: bool

    @property
    def scene(self) -> Scene:
        return self.lesson.scene_at(self.place)

    @property
    def is_at_risk(self) -> bool:
        """A dragged slider is not worth a question, but a changed map is."""
        page = self.scene.world
        same_rules = replace(self.world, gamma=page.gamma, rules=page.rules, rewards=page.rewards)
        return not (self.is_saved or same_rules.acts_as(page))


class Paintings:
    def __init__(self) -> None:
        # By the scene's identity, as two pages may have equal scenes.
        self._kept: dict[int, Painting] = {}

    def on(self, scene: Scene | None) -> Painting | None:
        return self._kept.get(id(scene))

    def keep(self, painting: Painting) -> None:
        self.drop(painting.scene)
        if not painting.world.acts_as(painting.scene.world):
            self._kept[id(painting.scene)] = painting

    def drop(self, scene: Scene | None) -> None:
        self._kept.pop(id(scene), None)

    def painted_copy(self, lesson: Lesson) -> Lesson:
        """The equal lesson whose scenes have the paintings, if there is one."""
        return next((each.lesson for each in self._kept.values() if each.lesson == lesson), lesson)

    def at_risk(self) -> list[Painting]:
        """The newest is last."""
        return [each for each in self._kept.values() if each.is_at_risk]
