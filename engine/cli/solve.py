"""`solve`: the optimal values, or those of the best ε-greedy policy."""

import argparse

from engine.cli.parser import probability
from engine.cli.report import add_output_arguments, print_result
from engine.cli.watching import progress, timed
from engine.cli.world_argument import add_file, load
from engine.exact.solver import solve
from engine.language import tr
from engine.runs.outcome import Result


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_file(parser)
    parser.add_argument(
        "--epsilon", type=probability, default=0.0, metavar="E", help=tr("find the best ε-greedy policy instead")
    )
    add_output_arguments(parser)


def execute(arguments: argparse.Namespace) -> int:
    epsilon = arguments.epsilon
    title = tr("Values of the best ε-greedy policy, ε = {epsilon:g}", epsilon=epsilon) if epsilon else None
    _, mdp = load(arguments)
    with progress(tr("Solving")) as report:
        result, seconds = timed(lambda each: Result.of_solution(solve(each, epsilon, report)), mdp)
    print_result(arguments, result, title or tr("Optimal values"), {"epsilon": epsilon, "seconds": seconds})
    return 0
