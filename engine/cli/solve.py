"""`solve`: the optimal values, or those of the best ε-greedy policy."""

import argparse
from collections.abc import Callable
from functools import partial

from engine.cli.parser import probability
from engine.cli.report import add_output_arguments, print_result
from engine.cli.watching import progress, stopwatch
from engine.cli.world_argument import add_file, load
from engine.exact.solver import Solution, solve
from engine.language import tr
from engine.runs.outcome import Result


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_file(parser)
    parser.add_argument(
        "--epsilon", type=probability, default=0.0, metavar="E", help=tr("find the best ε-greedy policy instead")
    )
    add_output_arguments(parser)


def execute(arguments: argparse.Namespace) -> int:
    _, mdp = load(arguments.file)
    epsilon = arguments.epsilon
    title = tr("Values of the best ε-greedy policy, ε = {epsilon:g}", epsilon=epsilon)
    print_exact(arguments, title if epsilon else tr("Optimal values"), partial(solve, mdp, epsilon))
    return 0


def print_exact(arguments: argparse.Namespace, title: str, work: Callable[[Callable[[], None]], Solution]) -> None:
    with progress(tr("Solving")) as checkpoint, stopwatch() as watch:
        result = Result.of_solution(work(checkpoint))
    print_result(arguments, result, title, {"epsilon": arguments.epsilon, "seconds": watch.seconds})
