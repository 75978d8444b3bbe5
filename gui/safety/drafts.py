"""Copies of unsaved worlds on disk. Each running program locks its own, so an unlocked one was left by a crash."""

import secrets
from contextlib import suppress
from pathlib import Path

import msgspec
from PySide6.QtCore import QLockFile

from engine.files.atomic import atomic_write
from engine.files.opened import SavedRun
from engine.files.world_file import save_world
from engine.world.world import World
from gui.preferences import user_folder


class Origin(msgspec.Struct, frozen=True):
    """The file that the draft is a newer version of."""

    path: bytes | None = None  # as the system spells it
    stamp: tuple[int, int] | None = None


def drafts_folder() -> Path:
    return user_folder() / "recovery"


class Draft:
    def __init__(self, path: Path | None = None) -> None:
        self.path = path or drafts_folder() / f"{secrets.token_hex(8)}.json"
        self._origin_path = self.path.with_suffix(".origin")
        self._lock = QLockFile(str(self.path.with_suffix(".lock")))
        self._lock.setStaleLockTime(0)  # Stale only if its process is gone, however old it is.

    def claim(self) -> bool:
        with suppress(OSError):
            self.path.parent.mkdir(parents=True, exist_ok=True)
        return self._lock.isLocked() or self._lock.tryLock(0)

    def is_abandoned(self) -> bool:
        is_free = self.claim()
        self.release()
        return is_free

    def release(self) -> None:
        self._lock.unlock()

    def write(self, world: World, run: SavedRun, origin: Origin) -> None:
        # Without an origin a recovered world asks where to save, so being killed in between harms no file.
        self._origin_path.unlink(missing_ok=True)
        save_world(self.path, world, run)
        with atomic_write(self._origin_path) as file:
            file.write(msgspec.json.encode(origin))

    def origin(self) -> Origin:
        try:
            return msgspec.json.decode(self._origin_path.read_bytes(), type=Origin)
        except (OSError, ValueError):
            return Origin()

    def delete(self) -> None:
        with suppress(OSError):
            for each in (self.path, self._origin_path):
                each.unlink(missing_ok=True)


def all_drafts() -> list[Path]:
    """The newest is first."""
    try:
        return sorted(drafts_folder().glob("*.json"), key=lambda path: -path.stat().st_mtime)
    except OSError:
        return []
