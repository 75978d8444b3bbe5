"""Shipped data: example worlds, lessons, translations, schemas and a font."""

from pathlib import Path

FOLDER = Path(__file__).parent
