"""`evaluate`: the exact values of the painted policy, or their TD fixed point."""

import argparse
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from engine.algorithms.core.settings import Settings, resolve
from engine.algorithms.linear import fixed_point
from engine.cli.parser import assignment, probability
from engine.cli.report import add_output_arguments, json_grid, json_number, print_result
from engine.cli.watching import progress, timed
from engine.cli.world_argument import add_file, holding, load
from engine.errors import InputError
from engine.exact.shares import MAX_STATES, stationary
from engine.exact.solver import Solution, evaluate
from engine.language import tr
from engine.mdp.compiled import CompiledWorld
from engine.runs.outcome import Result


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_file(parser)
    add = parser.add_argument
    add("--epsilon", type=probability, default=0.0, metavar="E", help=tr("the chance of a random action instead"))
    meaning = tr("features and order: print the TD fixed point")
    add("--set", type=assignment, action="append", default=[], metavar="KEY=VALUE", help=meaning)
    add_output_arguments(parser)


def execute(arguments: argparse.Namespace) -> int:
    epsilon = arguments.epsilon
    settings = resolve(fixed_point.SETTINGS, dict(arguments.set)) if arguments.set else None
    _, mdp = load(arguments)
    facts: dict[str, object] = {"epsilon": epsilon}

    def work(mdp: CompiledWorld, report: Callable[[], None]) -> Result:
        if settings:
            return _fixed_point(mdp, epsilon, settings, facts)
        return Result.of_solution(evaluate(mdp, mdp.given_policy(epsilon), report))

    with progress(tr("Solving")) as report:
        result, facts["seconds"] = timed(lambda each: work(each, report), mdp)
    if arguments.json:
        shares = stationary(mdp, mdp.given_policy(epsilon))
        facts["stationary"] = None if shares is None else json_grid(mdp, shares, holding(arguments, mdp.world))
    title = tr("The painted policy's TD fixed point") if settings else tr("Values of the painted policy")
    print_result(arguments, result, f"{title}, ε = {epsilon:g}" if epsilon else title, facts)
    return 0


def _fixed_point(mdp: CompiledWorld, epsilon: float, settings: Settings, facts: dict[str, object]) -> Result:
    fixed_point.check_size(mdp, settings)
    policy = mdp.given_policy(epsilon)
    if (shares := stationary(mdp, policy)) is None:
        raise InputError(tr("features: the policy reaches more than the limit of {limit:,} states", limit=MAX_STATES))
    weights, values = fixed_point.fixed_point(mdp, policy, shares, settings)
    facts |= {"settings": settings, "weights": list(map(json_number, weights.tolist()))}
    result = Result.of_solution(Solution(mdp, values, 0.0))
    return (
        replace(result, message=tr("Aw = b has no solution, so there is no fixed point."))
        if np.isnan(values).any()
        else result
    )
