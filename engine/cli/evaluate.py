"""`evaluate`: the exact values of the painted policy."""

import argparse
from functools import partial

from engine.cli.parser import probability
from engine.cli.report import add_output_arguments
from engine.cli.solve import print_exact
from engine.cli.world_argument import add_file, load
from engine.exact.solver import evaluate
from engine.language import tr


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_file(parser)
    parser.add_argument(
        "--epsilon", type=probability, default=0.0, metavar="E", help=tr("the chance of a random action instead")
    )
    add_output_arguments(parser)


def execute(arguments: argparse.Namespace) -> int:
    _, mdp = load(arguments.file)
    epsilon = arguments.epsilon
    policy = (1 - epsilon) * mdp.world.painted_policy() + epsilon / mdp.model.actions
    title = tr("Values of the painted policy")
    print_exact(arguments, f"{title}, ε = {epsilon:g}" if epsilon else title, partial(evaluate, mdp, policy))
    return 0
