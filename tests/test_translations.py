"""Every text has its Chinese, and the shipped fonts can draw both.

`python -m tests.test_translations PATH...` prints the texts of those files or folders that still lack it.
"""

import ast
import json
import sys
from collections import defaultdict
from functools import cache
from pathlib import Path
from string import Formatter

import pytest
from fontTools.ttLib import TTFont

from engine.language import LANGUAGES, catalogue

ROOT = Path(__file__).parent.parent
RESOURCES = ROOT / "resources"
CODE = [ROOT / name for name in ("main.py", "engine", "gui", "launcher")]
# The `name` and `notes` of these files are translated when they are shown.
DATA = [RESOURCES / "examples", RESOURCES / "comparisons"]
TRANSLATED = [language for language in LANGUAGES if language != "en"]


def files_in(paths, suffix):
    found = (file for path in paths for file in (sorted(path.rglob("*")) if path.is_dir() else [path]))
    return [file for file in found if file.suffix == suffix]


@cache
def nodes(file):
    return list(ast.walk(ast.parse(file.read_bytes())))


def marked_calls(file):
    calls = (node for node in nodes(file) if isinstance(node, ast.Call) and node.args)
    return [call for call in calls if isinstance(call.func, ast.Name) and call.func.id in ("tr", "later")]


def literals(node):
    if isinstance(node, ast.IfExp):
        return literals(node.body) + literals(node.orelse)
    return [node.value] if isinstance(node, ast.Constant) and isinstance(node.value, str) else []


def texts(paths):
    """Each English text, with a file that holds it."""
    found = {}
    for file in files_in(paths, ".py"):
        found |= {text: file for call in marked_calls(file) for text in literals(call.args[0])}
    for file in files_in(paths, ".json"):
        if file.resolve().parent in DATA:
            data = json.loads(file.read_bytes())
            found |= {data[key]: file for key in ("name", "notes") if data.get(key)}
    return found


def missing(paths, language):
    translations = catalogue(language)
    return {text: file.name for text, file in texts(paths).items() if not translations.get(text)}


def entries(language):
    """As pairs, because a dict would hide a key that a file holds twice."""
    files = files_in([RESOURCES / "locale" / language], ".json")
    return [(file.name, *pair) for file in files for pair in json.loads(file.read_bytes(), object_pairs_hook=list)]


def placeholders(text):
    return {(name, form) for _, name, form, _ in Formatter().parse(text) if name is not None}


def shown_strings(file):
    """Signs and formulas are shown without being translated, so this is every string but the docstrings."""
    docstrings = {node.value for node in nodes(file) if isinstance(node, ast.Expr)}
    strings = (node for node in nodes(file) if isinstance(node, ast.Constant) and node not in docstrings)
    return [node.value for node in strings if isinstance(node.value, str)]


@pytest.mark.parametrize("language", TRANSLATED)
def test_every_text_is_translated(language):
    assert missing(CODE + DATA, language) == {}


@pytest.mark.parametrize("language", TRANSLATED)
def test_every_translation_is_used(language):
    used = texts(CODE + DATA)
    assert [(file, english) for file, english, _ in entries(language) if english not in used] == []


@pytest.mark.parametrize("language", TRANSLATED)
def test_translations_keep_their_placeholders(language):
    assert [entry for entry in entries(language) if placeholders(entry[1]) != placeholders(entry[2])] == []


@pytest.mark.parametrize("language", TRANSLATED)
def test_a_text_has_one_translation(language):
    choices = defaultdict(dict)
    for file, english, translation in entries(language):
        choices[english][translation] = file
    assert {english: found for english, found in choices.items() if len(found) > 1} == {}


def test_no_text_is_built_before_it_is_translated():
    calls = [(file, call) for file in files_in(CODE, ".py") for call in marked_calls(file)]
    built = [f"{file}:{call.lineno}" for file, call in calls if isinstance(call.args[0], ast.JoinedStr | ast.BinOp)]
    assert built == []


def test_every_placeholder_is_given_a_value():
    unfilled = [
        f"{file}:{call.lineno}"
        for file in files_in(CODE, ".py")
        for call in marked_calls(file)
        if (given := {keyword.arg for keyword in call.keywords}) and None not in given
        if any(name not in given for text in literals(call.args[0]) for name, _ in placeholders(text))
    ]
    assert unfilled == []


@pytest.mark.parametrize("style", ["Regular", "Bold"])
def test_the_fonts_draw_every_character(style):
    drawn = set()
    for path in (RESOURCES / "fonts").glob(f"*-{style}.?tf"):
        with TTFont(path) as font:
            drawn.update(map(chr, font.getBestCmap()))
    shown = {file: "".join(shown_strings(file)) for file in files_in(CODE, ".py")}
    for file in files_in([*DATA, RESOURCES / "lessons", RESOURCES / "locale"], ".json"):
        shown[file] = json.dumps(json.loads(file.read_bytes()), ensure_ascii=False)
    shown |= {file: file.read_text("utf-8") for file in files_in([ROOT / "docs"], ".md")}
    lacking = {file.name: set(filter(str.isprintable, set(text) - drawn)) for file, text in shown.items()}
    assert {name: characters for name, characters in lacking.items() if characters} == {}


def test_a_text_without_a_translation_is_found(tmp_path):
    source = 'tr("Never {n}", n=1); later("Not " "yet"); tr("Yes?" if x else "No?"); tr(name); print("Plain")'
    (tmp_path / "new.py").write_text(source)
    assert set(missing([tmp_path], "zh_CN")) == {"Never {n}", "Not yet", "Yes?", "No?"}


if __name__ == "__main__":
    untranslated = missing([Path(argument) for argument in sys.argv[1:]] or CODE + DATA, "zh_CN")
    sys.stdout.reconfigure(encoding="utf-8")
    print(json.dumps(dict.fromkeys(untranslated, ""), ensure_ascii=False, indent=2))
