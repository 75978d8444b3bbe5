"""A file as it was when it was last opened or saved."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple


class FileOnDisk(NamedTuple):
    path: Path | None = None
    stamp: tuple[int, int] | None = None  # when it was modified, and its size

    @classmethod
    def at(cls, path: Path | None) -> FileOnDisk:
        if path:
            with suppress(OSError):
                status = path.stat()
                return cls(path, (status.st_mtime_ns, status.st_size))
        return cls(path)

    @property
    def has_changed(self) -> bool:
        return FileOnDisk.at(self.path).stamp not in (None, self.stamp)
