"""Copies of unsaved work on disk. Each running program locks its own, so an unlocked one was left by a crash."""

from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile

# Of a file beside a draft that says more about it.
NOTE_SUFFIX = ".note"


class Draft:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = QLockFile(str(path.with_suffix(".lock")))
        self._lock.setStaleLockTime(0)  # Stale only if its process is gone, however old it is.

    def claim(self) -> bool:
        with suppress(OSError):
            self.path.parent.mkdir(parents=True, exist_ok=True)
        return self._lock.isLocked() or self._lock.tryLock(0)

    def release(self) -> None:
        self._lock.unlock()

    def put_away(self) -> Path:
        """Keeps it under a name that is not offered again."""
        kept = self.path.with_suffix(".damaged")
        with suppress(OSError):
            self.path.replace(kept)
            self.delete()
        return kept

    def delete(self) -> None:
        with suppress(OSError):
            for each in (self.path, self.path.with_suffix(NOTE_SUFFIX)):
                each.unlink(missing_ok=True)


def claim_abandoned(folder: Path) -> list[Draft]:
    """The newest is first."""
    try:
        paths = sorted(folder.glob("*.json"), key=lambda path: -path.stat().st_mtime)
    except OSError:
        return []
    return [draft for draft in map(Draft, paths) if draft.claim() and draft.path.exists()]
