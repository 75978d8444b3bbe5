"""Translation. The English text is the key; `resources/locale/<language>/*.json` map it to the other language."""

import json

from resources import RESOURCES

LANGUAGES = {"en": "English", "zh_CN": "简体中文"}

_language = "en"
_translations: dict[str, str] = {}


def catalogue(language: str) -> dict[str, str]:
    files = sorted((RESOURCES / "locale" / language).glob("*.json"))
    return {english: text for file in files for english, text in json.loads(file.read_bytes()).items()}


def set_language(language: str) -> None:
    global _language, _translations
    _language = language
    _translations = catalogue(language)


def current_language() -> str:
    return _language


def tr(english: str, /, **values: object) -> str:
    """The text in the user's language, with its `{placeholders}` filled."""
    text = _translations.get(english, english)
    return text.format(**values) if values else text


def later(english: str) -> str:
    """Marks a constant for translation. Whoever shows it passes it through `tr`."""
    return english
