"""`export`: the MDP as JSON, NumPy arrays or CSV."""

import argparse
from pathlib import Path

from engine.cli.watching import progress
from engine.cli.world_argument import add_file, load
from engine.files.export import export_mdp
from engine.language import tr


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_file(parser)
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="OUT", help=tr("a .json, .npz or .csv file")
    )


def execute(arguments: argparse.Namespace) -> int:
    _, mdp = load(arguments)
    with progress(tr("Exporting"), 1) as checkpoint:
        export_mdp(mdp, arguments.output, arguments.file, checkpoint)
    sizes = {"states": len(mdp.states), "actions": mdp.model.actions}
    print(tr("Wrote {path}. States: {states:,}. Actions: {actions}.", path=arguments.output, **sizes))
    return 0
