"""`algorithms`: the catalogue, as the algorithms describe themselves."""

import argparse
from itertools import groupby
from typing import Any

from engine.algorithms.catalogue import CATALOGUE, find
from engine.algorithms.core.algorithm import Algorithm
from engine.algorithms.core.settings import Setting, Settings, Value, resolve
from engine.cli.report import print_json
from engine.language import tr


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help=tr("describe this one's settings in full"))
    parser.add_argument("--json", action="store_true", help=tr("print one JSON object"))


def execute(arguments: argparse.Namespace) -> int:
    chosen = [find(arguments.name)] if arguments.name else list(CATALOGUE.values())
    if arguments.json:
        print_json({algorithm.name: _as_data(algorithm) for algorithm in chosen})
    elif arguments.name:
        _describe(chosen[0])
    else:
        for group, members in groupby(chosen, lambda algorithm: algorithm.group):
            print(tr(group))
            for algorithm in members:
                defaults = settings_text(resolve(algorithm.settings, {}))
                print(f"  {algorithm.name}\n      {tr(algorithm.summary)}\n      {defaults}")
            print()
        print(tr("Add an algorithm's name to see what its settings mean."))
    return 0


def settings_text(settings: Settings) -> str:
    return " ".join(f"{name}={_value_text(value)}" for name, value in settings.items())


def _value_text(value: Value) -> str:
    return f"{value:.12g}" if isinstance(value, float) else str(value).lower()


def _textbook_changes(algorithm: Algorithm[Any]) -> Settings:
    textbook = resolve(algorithm.settings, algorithm.textbook)
    return {each.name: textbook[each.name] for each in algorithm.settings if textbook[each.name] != each.default}


def _describe(algorithm: Algorithm[Any]) -> None:
    print(f"{algorithm.name}: {tr(algorithm.title)}\n{tr(algorithm.summary)}\n")
    for setting in algorithm.settings:
        print(f"  {setting.name}={_value_text(setting.default)}  ({_range_text(setting)})")
        print(f"      {tr(setting.label)}: {tr(setting.help)}")
    if changes := _textbook_changes(algorithm):
        print(f"\n--textbook: {settings_text(changes)}")


def _range_text(setting: Setting) -> str:
    if setting.choices or isinstance(setting.default, bool):
        return ", ".join(setting.choices or ("true", "false"))
    span = f"{setting.low:.12g} … {setting.high:.12g}"
    return f"{span}; 0: {tr(setting.zero_means)}" if setting.zero_means else span


def _as_data(algorithm: Algorithm[Any]) -> dict[str, object]:
    return {
        "title": tr(algorithm.title),
        "group": tr(algorithm.group),
        "summary": tr(algorithm.summary),
        "settings": {setting.name: _setting_as_data(setting) for setting in algorithm.settings},
        "textbook": _textbook_changes(algorithm),
        "default_limit": {algorithm.axis: algorithm.default_limit} if algorithm.default_limit else None,
    }


def _setting_as_data(setting: Setting) -> dict[str, object]:
    data: dict[str, object] = {"default": setting.default, "help": tr(setting.help)}
    if setting.choices:
        return {**data, "choices": list(setting.choices)}
    return data if isinstance(setting.default, bool) else {**data, "low": setting.low, "high": setting.high}
