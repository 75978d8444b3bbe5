"""`evaluate`: the exact values of the painted policy."""

import argparse
from collections.abc import Callable

from engine.cli.parser import probability
from engine.cli.report import add_output_arguments
from engine.cli.solve import print_exact
from engine.cli.world_argument import add_file
from engine.exact.solver import Solution, evaluate
from engine.language import tr
from engine.mdp.compiled import CompiledWorld


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_file(parser)
    parser.add_argument(
        "--epsilon", type=probability, default=0.0, metavar="E", help=tr("the chance of a random action instead")
    )
    add_output_arguments(parser)


def execute(arguments: argparse.Namespace) -> int:
    title = tr("Values of the painted policy")
    print_exact(arguments, f"{title}, ε = {arguments.epsilon:g}" if arguments.epsilon else title, _evaluate_painted)
    return 0


def _evaluate_painted(mdp: CompiledWorld, epsilon: float, checkpoint: Callable[[], None]) -> Solution[CompiledWorld]:
    return evaluate(mdp, mdp.given_policy(epsilon), checkpoint)
