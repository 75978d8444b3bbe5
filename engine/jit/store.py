"""The kernel cache's files. A damaged one counts as missing, and a cache that cannot be written has a stand-in."""

import atexit
import hashlib
import os
import secrets
import shutil
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

import platformdirs

_CHECKSUM_BYTES = 32
# In a child process, its parent's.
_shared_spare: Path | None = None


def cache_folder() -> Path:
    return Path(os.environ.get("GRIDWORLD_STUDIO_CACHE") or platformdirs.user_cache_path("gridworld-studio", False))


@cache
def spare_folder() -> Path:
    """Holds what the cache will not take, until the program ends. It is made when it is first needed."""
    if _shared_spare:
        return _shared_spare
    folder = Path(tempfile.gettempdir(), f"gridworld-studio-{secrets.token_hex(8)}")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def share_spare_folder(folder: Path) -> None:
    global _shared_spare
    _shared_spare = folder
    spare_folder.cache_clear()


def load(name: str) -> bytes | None:
    for folder in (cache_folder, spare_folder):
        with suppress(OSError):
            stored = (folder() / "kernels" / name).read_bytes()
            checksum, content = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
            if checksum == _checksum(name, content):
                return content
    return None


def save(name: str, content: bytes) -> None:
    """Two processes may write one file at once: what they tear fails its checksum, and is compiled again."""
    for folder in (cache_folder, spare_folder):
        with suppress(OSError):
            folder().mkdir(0o700, parents=True, exist_ok=True)
            (folder() / "kernels").mkdir(exist_ok=True)
            (folder() / "kernels" / name).write_bytes(_checksum(name, content) + content)
            return


def _checksum(name: str, content: bytes) -> bytes:
    return hashlib.sha256(name.encode() + content).digest()
