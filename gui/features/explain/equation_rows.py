"""A cell's Bellman equation, written out with its numbers."""

import math

from engine.exact.solver import ACCURACY
from engine.language import tr
from engine.mdp.equation import ActionTerms, Equation
from engine.world.rules import symbol
from engine.world.world import World
from gui.features.explain.notation import action_name, exact, factor, number, state_name
from gui.features.explain.sheet import Row, note


def value_rows(world: World, equation: Equation) -> list[Row]:
    """v(s), from its actions' q."""
    left = f"v({state_name(world, equation.state)}) ="
    cell = equation.cell
    result = f"= {number(equation.value)}"
    if not equation.is_weighted:
        qs = ", ".join(number(each.q) for each in equation.actions)
        return [Row(left, f"max {{{qs}}}", result, cell, strong=True, wraps=True)]
    # Non-breaking spaces keep a product on one line.
    products = " + ".join(f"{number(each.chance)}\xa0×\xa0{factor(each.q)}" for each in equation.actions if each.chance)
    return [
        Row(left, products, result, cell, strong=True, wraps=True),
        Row(tr("Immediate reward"), "Σ π Σ p r", f"= {number(equation.immediate)}", cell, indent=1),
        Row(tr("Future reward"), "γ Σ π Σ p v(s′)", f"= {number(equation.future)}", cell, indent=1),
    ]


def action_rows(world: World, equation: Equation) -> list[Row]:
    """Every action's q and its outcomes. The best are marked, or those that the policy never takes are dimmed."""
    best = [] if equation.is_weighted else equation.best
    rows = [_LEGEND]
    for each in equation.actions:
        is_best, unused = each in best, each.chance == 0
        remark = "max" if is_best else "" if each.chance is None else f"π = {number(each.chance)}"
        label = f"{action_name(world, each.action)}  {remark}".strip()
        row = Row(label, f"q = {_parts(each)}", f"= {number(each.q)}", equation.cell, ruled=True)
        rows += [row._replace(strong=not unused, marked=is_best, quiet=unused), *_outcome_rows(world, each)]
    return rows


def q_rows(world: World, equation: Equation, each: ActionTerms) -> tuple[list[Row], list[Row]]:
    """One q(s, a): its sum, and its outcomes."""
    cell = equation.cell
    left = f"q({state_name(world, equation.state)}, {symbol(each.action)}) ="
    total = [
        Row(left, _parts(each), f"= {number(each.q)}", cell, strong=True),
        Row(tr("Immediate reward"), "Σ p r", f"= {number(each.immediate)}", cell, indent=1),
        Row(tr("Future reward"), "γ Σ p v(s′)", f"= {number(each.future)}", cell, indent=1),
    ]
    return total, [_LEGEND, *_outcome_rows(world, each)]


def accuracy_note(result: float, solved: float) -> list[Row]:
    """Far from any reward, exact values are smaller than their own error, and their digits do not add up."""
    if math.isclose(result, solved, rel_tol=1e-3) or not abs(float(result) - float(solved)) <= 2 * ACCURACY:
        return []
    return [note(tr("The two sides agree to within 0.000001, the accuracy of the exact values."))]


_LEGEND = Row("s′", "p × (r + γ × v(s′))", indent=1, quiet=True, ruled=True)


def _parts(each: ActionTerms) -> str:
    return f"{number(each.immediate)} + {factor(each.future)}"


def _outcome_rows(world: World, each: ActionTerms) -> list[Row]:
    gamma = exact(world.gamma)
    return [
        Row(
            state_name(world, state),
            f"{number(chance)} × ({number(reward)} + {gamma} × {factor(value)})",
            number(chance * (reward + world.gamma * value)),
            to,
            indent=1,
            quiet=each.chance == 0,
        )
        for chance, to, reward, value, state in each.terms
    ]
