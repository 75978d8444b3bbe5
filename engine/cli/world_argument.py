"""The FILE argument: a path, or the name of a shipped example."""

import argparse
import os
from collections.abc import Sequence
from pathlib import Path

from engine.algorithms.core.settings import did_you_mean
from engine.cli.parser import position
from engine.errors import InputError
from engine.files.examples import examples
from engine.files.maps.legends import checked_legend
from engine.files.opened import Opened
from engine.files.opening import open_file
from engine.files.reading import reading
from engine.language import tr
from engine.mdp.compiled import CompiledWorld
from engine.mdp.compiler import compile_world
from engine.world.world import World


def add_file(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", type=world_path, metavar="FILE", help=tr("a world, an MDP export, a text map, or an example's name")
    )
    parser.add_argument(
        "--legend",
        type=_legend_entry,
        action="append",
        default=[],
        metavar="SYMBOL=LETTER",
        help=tr("what a symbol of a text map stands for, as in 1=#"),
    )


def _legend_entry(text: str) -> tuple[str, str]:
    symbol, _, letter = text.rpartition("=")
    return symbol.strip(), letter.strip()


def add_taken(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--taken",
        type=position,
        action="append",
        default=[],
        metavar="ROW,COLUMN",
        help=tr("a coin or a key that the agent holds"),
    )


def holding(arguments: argparse.Namespace, world: World) -> int:
    return world.items.checked_holding(arguments.taken, "--taken")


def world_path(name: str) -> Path:
    if os.path.lexists(name):
        return Path(name)
    return next((example.path for example in examples() if example.key == name), Path(name))


def window_path(name: str, commands: Sequence[str]) -> Path:
    """A bare word that names no file is probably a mistyped command."""
    path = world_path(name)
    if name.isalpha() and not os.path.lexists(path):
        hint = did_you_mean(name, commands)
        raise InputError(tr("{name}: there is no such command or file; {hint}", name=name, hint=hint))
    with reading(path):
        path.stat()
    return path


def load(arguments: argparse.Namespace) -> tuple[Opened, CompiledWorld]:
    opened = open_file(arguments.file, legend=checked_legend(dict(arguments.legend)))
    if "taken" in arguments:
        holding(arguments, opened.world)  # A mistake must not wait for the work.
    with reading(arguments.file):
        return opened, compile_world(opened.world)
