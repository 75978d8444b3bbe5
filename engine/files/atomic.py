"""Writing a file so that it is, at every moment, either the old one or the new one."""

import errno
import os
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from engine.errors import InputError
from engine.language import later, tr

_CAUSES = {
    errno.ENOENT: later("there is no such file or folder"),
    # Windows gives this one error for both.
    errno.EACCES: later("another program has it open, or permission is denied")
    if sys.platform == "win32"
    else later("permission is denied"),
    errno.EROFS: later("the disk is read-only"),
    errno.ENOSPC: later("the disk is full"),
    errno.EISDIR: later("it is a folder"),
}


def cause_of(error: OSError) -> str:
    """Why the system refused, in the user's language for the usual reasons."""
    return tr(_CAUSES[error.errno]) if error.errno in _CAUSES else error.strerror or str(error)


@contextmanager
def atomic_write(path: Path | str) -> Iterator[BinaryIO]:
    """A binary file that takes the place of `path` only when the block ends without an exception."""
    try:
        target = Path(os.path.realpath(path))  # A link stays a link.
        # Renaming would get round both of these, and could replace a device.
        if target.exists() and not target.is_file():
            raise InputError(tr("{path}: cannot be written: it is a folder or a device", path=path))
        if target.exists() and not os.access(target, os.W_OK):
            raise InputError(tr("{path}: cannot be written: the file is read-only", path=path))
        draft = target.with_name(f".{target.name[:40]}.{secrets.token_hex(4)}.tmp")
        try:
            with draft.open("xb") as file:
                with suppress(OSError):  # There may be no old file, and USB sticks have no modes.
                    shutil.copymode(target, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            _replace(draft, target)
        finally:
            with suppress(OSError):
                draft.unlink()
    except OSError as error:
        raise InputError(tr("{path}: cannot be written: {cause}", path=path, cause=cause_of(error))) from error


def _replace(draft: Path, target: Path) -> None:
    try:
        draft.replace(target)
    except OSError as error:
        if error.errno != errno.EACCES:
            raise
        # The folder took the draft and the file is not read-only, so this is a lock, as Windows programs hold.
        raise OSError(
            tr("another program, such as Excel, has it open; close it there, or choose another name")
        ) from error


def refuse_overwriting(path: Path | str, source: Path | str | None) -> None:
    """Stops an export whose target is its own source, under any name."""
    with suppress(OSError):
        if source is not None and Path(path).samefile(source):
            raise InputError(tr("{path}: an export cannot overwrite its own source; choose another name", path=path))
