"""Builds the wheel under one import name, since `engine`, `gui` and `main` would collide with a student's files.

The engine becomes the package `gridworld_studio`, the rest goes inside it, and the imports are rewritten to match.
"""

import re
import shutil
import tempfile
from pathlib import Path
from typing import Any, override

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PACKAGE = "gridworld_studio"
# Where each part of the checkout goes, inside the package.
PLACES = [
    ("engine", "."),
    ("gui", "gui"),
    ("resources", "resources"),
    ("main.py", "main.py"),
    ("main.py", "__main__.py"),
]
# A module is named in an import, or by a string that holds nothing else.
_OWN_MODULE = re.compile(r'(?m)(^ *(?:lazy )?from |"(?=\w+(?:\.\w+)+"))(engine|gui|resources)\b')


def renamed(source: str) -> str:
    return _OWN_MODULE.sub(lambda found: found[1] + f"{PACKAGE}.{found[2]}".removesuffix(".engine"), source)


class OneImportName(BuildHookInterface[Any]):
    @override
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = tempfile.TemporaryDirectory()
        if version == "editable":
            return
        for part, place in PLACES:
            source, target = Path(self.root, part), Path(self._scratch.name, place)
            if source.is_dir():
                shutil.copytree(source, target, dirs_exist_ok=True)
            else:
                shutil.copy(source, target)
        for file in Path(self._scratch.name).rglob("*.py"):
            file.write_text(renamed(file.read_text("utf-8")), "utf-8", newline="\n")
        build_data["force_include"][self._scratch.name] = PACKAGE

    @override
    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()
