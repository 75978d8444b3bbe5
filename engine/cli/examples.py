"""`examples`: the shipped worlds, by the names that other commands take in place of a file."""

import argparse

from engine.files.examples import examples
from engine.language import tr


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = tr("A name from this list can stand for FILE.")


def execute(arguments: argparse.Namespace) -> int:
    width = max(len(example.key) for example in examples())
    for example in examples():
        print(f"{example.key:{width}}  {tr(example.title)}")
    return 0
