"""What the program remembers between starts. A damaged file is as good as none."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import platformdirs

from engine.errors import InputError
from engine.files.atomic import atomic_write

RECENT_FILES = 8
Pixels = Annotated[int, msgspec.Meta(ge=1, le=100_000)]


def user_folder() -> Path:
    return platformdirs.user_config_path("gridworld-studio", False)


class Preferences(msgspec.Struct):
    language: Literal["en", "zh_CN"] | None = None  # None follows the system
    theme: Literal["light", "dark"] = "light"
    recent: list[str] = []
    geometry: bytes = b""  # Qt's own record of the window
    side_width: Pixels = 350
    curves_height: Pixels = 180

    @classmethod
    def load(cls) -> Preferences:
        try:
            return msgspec.json.decode((user_folder() / "preferences.json").read_bytes(), type=cls)
        except OSError, ValueError, RecursionError:
            return cls()

    def save(self) -> None:
        # A classroom account may have nowhere to write, and can still teach.
        with suppress(OSError, InputError):
            user_folder().mkdir(parents=True, exist_ok=True)
            with atomic_write(user_folder() / "preferences.json") as file:
                file.write(msgspec.json.encode(self))

    def remember(self, path: Path) -> None:
        name = str(path.absolute())
        if name.isprintable():
            self.recent = [name, *(each for each in self.recent if each != name)][:RECENT_FILES]
            self.save()
