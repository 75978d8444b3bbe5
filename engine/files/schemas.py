"""JSON Schemas of the world file and the MDP export. `python -m engine.files.schemas` writes the shipped ones."""

import json
from typing import Any

import msgspec

from engine.files.layout import MdpFile, WorldFile
from resources import RESOURCES

FOLDER = RESOURCES / "schemas"


def schemas() -> dict[str, dict[str, Any]]:
    """By file name."""
    found = {}
    for name, kind in {"world.schema.json": WorldFile, "mdp.schema.json": MdpFile}.items():
        schema = msgspec.json.schema(kind)
        schema["$defs"]["Rules"]["properties"]["actions"]["uniqueItems"] = True
        # Through JSON, so that tuples become lists.
        found[name] = json.loads(json.dumps({"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}))
    return found


if __name__ == "__main__":
    for file_name, content in schemas().items():
        (FOLDER / file_name).write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")
