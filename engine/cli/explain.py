"""`explain`: one cell's Bellman equation, in symbols and then with its numbers."""

import argparse
from collections.abc import Iterator

from engine.cli.parser import position
from engine.cli.report import DIGITS, add_digits, json_number, number_text, print_json
from engine.cli.watching import progress
from engine.cli.world_argument import add_file, add_taken, holding, load
from engine.errors import InputError
from engine.exact.solver import Solution, evaluate, solve
from engine.language import tr
from engine.mdp.compiled import CompiledWorld
from engine.mdp.equation import ActionTerms, Equation, equation
from engine.world.rules import Position
from engine.world.world import World


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_file(parser)
    parser.add_argument(
        "--cell", type=position, required=True, metavar="ROW,COLUMN", help=tr("counted from 0 at the top left")
    )
    parser.add_argument("--policy", action="store_true", help=tr("the painted policy's equation, not the optimal one"))
    parser.add_argument("--json", action="store_true", help=tr("print one JSON object"))
    add_digits(parser, DIGITS)
    add_taken(parser)


def execute(arguments: argparse.Namespace) -> int:
    _, mdp = load(arguments)
    cell = _state_at(mdp.world, arguments.cell, holding(arguments, mdp.world))
    with progress(tr("Solving")) as checkpoint:
        if arguments.policy:
            policy = mdp.given_policy()
            solution = evaluate(mdp, policy, checkpoint)
            chances = policy[cell]
        else:
            solution = solve(mdp, checkpoint=checkpoint)
            chances = None
    explained = equation(mdp, solution.values, cell, chances)
    if arguments.json:
        print_json(_as_data(explained, solution, cell))
    else:
        print("\n".join(_lines(explained, solution, cell, arguments.digits)))
    return 0


def _state_at(world: World, cell: Position, held: int) -> int:
    if not world.contains(cell):
        last = [side - 1 for side in world.shape]
        raise InputError(tr("--cell: {cell} is off the map, which runs from [0, 0] to {last}", cell=[*cell], last=last))
    if not world.is_state[cell]:
        raise InputError(tr("--cell: {cell} is a wall or a cliff, so it is not a state", cell=[*cell]))
    if not world.states_with(held)[cell]:
        message = tr("--cell: {cell} is an untaken item or a locked door, so it is not a state; add --taken")
        raise InputError(message.format(cell=[*cell]))
    return world.index(cell, held)


def _as_data(explained: Equation, solution: Solution[CompiledWorld], cell: int) -> dict[str, object]:
    allowed = solution.mdp.allowed[cell]
    actions = {
        each.action: {
            "q": json_number(q),
            "terms": [[*term[:3], json_number(term.next_value)] for term in each.terms],
            **({} if each.chance is None else {"probability": each.chance}),
        }
        for each, q in zip(explained.actions, solution.q[cell, allowed], strict=False)
    }
    split = {"immediate": explained.immediate, "future": json_number(explained.future)}
    return {
        "status": solution.status,
        "message": solution.message,
        "cell": explained.cell,
        "gamma": explained.gamma,
        "value": json_number(solution.values[cell]),
        "actions": actions,
        "best": [action for action, is_best in zip(actions, solution.best[cell, allowed], strict=False) if is_best],
        **(split if explained.is_weighted else {}),
    }


def _lines(explained: Equation, solution: Solution[CompiledWorld], cell: int, digits: int) -> Iterator[str]:
    def number(value: float) -> str:
        return number_text(value, digits)

    world = solution.mdp.world
    state = _name(world, explained.state)
    value = number(solution.values[cell])
    yield tr("Cell {cell} is state {state}.", cell=[*explained.cell], state=state) + f" γ = {world.gamma:.12g}\n"
    if not explained.actions:
        yield tr("The episode has ended here, so v({state}) = 0.", state=state)
        return
    yield "v(s) = Σ_a π(a|s) q(s,a)" if explained.is_weighted else "v(s) = max_a q(s,a)"
    yield "q(s,a) = Σ p(s′,r|s,a) [r + γ v(s′)]\n"
    allowed = solution.mdp.allowed[cell]
    for each, q, is_best in zip(
        explained.actions, solution.q[cell, allowed], solution.best[cell, allowed], strict=True
    ):
        mark = "  ← max" if is_best and not explained.is_weighted else ""
        yield f"q({state}, {each.action}) = {number(q)}{mark}"
        yield from _term_lines(world, each, digits)
    qs = [number(q) for q in solution.q[cell, allowed]]
    if explained.is_weighted:
        taken = (
            f"{each.chance:.6g} × {_factor(q)}" for each, q in zip(explained.actions, qs, strict=True) if each.chance
        )
        split = tr("{now} (immediate) + {later} (future)")
        yield f"\nv({state}) = {' + '.join(taken)} = {value}"
        yield f"v({state}) = " + split.format(now=number(explained.immediate), later=_factor(number(explained.future)))
    else:
        yield f"\nv({state}) = max({', '.join(qs)}) = {value}"
    if solution.message:
        yield solution.message


def _term_lines(world: World, action: ActionTerms, digits: int) -> Iterator[str]:
    for index, term in enumerate(action.terms):
        next_value = _factor(number_text(term.next_value, digits))
        numbers = f"{term.probability:.6g} × [{term.reward:z.12g} + {world.gamma:.12g} × {next_value}]"
        yield f"    {'+' if index else '='} {numbers:36}  s′ = {_name(world, term.next_state)}"


def _name(world: World, state: int) -> str:
    return tr("the end state") if state == world.end else f"s{world.book_number(state)}"


def _factor(text: str) -> str:
    return f"({text})" if text.startswith("-") else text
