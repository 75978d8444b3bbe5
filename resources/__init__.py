"""Shipped data: example worlds, lessons, translations, schemas and a font."""

from pathlib import Path

RESOURCES = Path(__file__).parent
