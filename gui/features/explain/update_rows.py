"""The kernel's record of its last update, written out. Nothing here computes the update again."""

from engine.algorithms.core.algorithm import LastUpdate, Wording
from engine.algorithms.core.records import Tick
from engine.arrays import Floats, Record
from engine.language import tr
from engine.mdp.equation import Equation
from engine.runs.snapshot import Moment, Snapshot
from engine.world.rules import Position, symbol
from engine.world.world import World
from gui.features.explain.equation_rows import action_rows, value_rows
from gui.features.explain.notation import arrows, difference, exact, factor, number, state_name, told_apart
from gui.features.explain.sheet import Row, note


def pseudocode_rows(moment: Moment, *done: Tick) -> list[Row]:
    return [
        Row(text=tr(line.text), indent=line.indent, marked=any(did in line.when for did in done), wraps=True)
        for line in moment.algorithm.pseudocode
        if not line.needs or moment.settings[line.needs]
    ]


def update_rows(snapshot: Snapshot, moment: Moment, update: LastUpdate) -> list[Row]:
    world = snapshot.world
    algorithm = moment.algorithm
    record = update.record
    equation = update.equation
    if equation is not None:
        working = _improvement if record["kind"] == Tick.IMPROVE else _backup
        return [*working(world, record, equation), *action_rows(world, equation)]
    if not algorithm.wording.knows_target:
        return _change(world, algorithm.wording, record)
    if record["kind"] != Tick.ACTOR:
        return _learning(world, algorithm.wording, record)
    if snapshot.steering is not None:
        return _steering_step(snapshot, snapshot.steering, record)
    return _policy_step(world, record, algorithm.wording)


def _heading(entry: str, origin: str, cell: Position) -> Row:
    return Row(tr("Last update: {entry}", entry=entry), "", origin, cell, strong=True, ruled=True)


def _backup(world: World, record: Record, equation: Equation) -> list[Row]:
    cell = equation.cell
    old = record["old"]
    target = record["target"]
    total, *parts = value_rows(world, equation)
    return [
        _heading(f"v({state_name(world, equation.state)})", "", cell),
        Row(tr("Old value"), "", number(old), cell),
        Row(tr("Target"), total.text, f"= {number(target)}", cell, wraps=True),
        *parts,
        _error(record),
        Row(tr("Step size α"), "", number(record["alpha"])),
        Row(tr("New value"), "", number(record["new"]), cell, strong=True, marked=True),
    ]


def _improvement(world: World, record: Record, equation: Equation) -> list[Row]:
    cell = equation.cell
    best = arrows(each.action for each in equation.best)
    verdict = tr("changed") if record["new"] != record["old"] else tr("kept")
    return [
        _heading(f"π({state_name(world, equation.state)})", "", cell),
        Row(tr("Old policy"), "Σ π q", f"= {number(record['old'])}", cell),
        Row(tr("Best action"), f"{best}   q", f"= {number(equation.value)}", cell),
        Row(tr("New policy"), f"{verdict}   Σ π q", f"= {number(record['new'])}", cell, 0, True, True),
    ]


def _entry(world: World, wording: Wording, record: Record) -> str:
    state = state_name(world, record["s"])
    return f"v({state})" if wording.entry == "v" else f"q({state}, {symbol(world.rules.actions[record['a']])})"


def _change(world: World, wording: Wording, record: Record) -> list[Row]:
    """By the user's own code, whose working is not known."""
    cell = world.position(record["s"])
    rows = [
        _heading(_entry(world, wording, record), _origin(record) * bool(record["kind"] == Tick.LEARN), cell),
        Row(tr("Old value"), "", number(record["old"]), cell),
    ]
    if record["s_next"] >= 0:
        to = world.position(record["s_next"]) if record["s_next"] < world.end else None
        rows.append(Row(tr("Reward"), f"s′ = {state_name(world, record['s_next'])}", number(record["reward"]), to))
    if record["alpha"]:
        rows.append(Row(tr("Step size α"), "", number(record["alpha"])))
    return [*rows, Row(tr("New value"), "", number(record["new"]), cell, strong=True, marked=True)]


def _learning(world: World, wording: Wording, record: Record) -> list[Row]:
    cell = world.position(record["s"])
    old = record["old"]
    alpha = record["alpha"]
    rows = [
        _heading(_entry(world, wording, record), _origin(record), cell),
        Row(tr("Old value"), "", number(old), cell),
        *_target(world, record, tr(wording.target)),
    ]
    rows += _ratio(wording, record)
    if record["kind"] == Tick.SKIP:
        why = tr("This visit only adds to the return. It is not the first of its kind, or it is too near the cut.")
        if wording.ratio and not record["ratio"]:
            why = tr("A later move was not greedy, so this return says nothing of the greedy policy.")
        return [*rows, Row(tr("New value"), tr("kept"), number(record["new"]), cell, 0, True, True), note(why)]
    rows += [_error(record), Row(tr("Step size α"), "", number(alpha))]
    new = Row(tr("New value"), "", number(record["new"]), cell, strong=True, marked=True)
    if wording.is_interpolation:
        error = difference(record["target"], old)
        new = new._replace(text=f"{number(old)} + {number(alpha)} × {factor(error)}", result=f"= {new.result}")
    return [*rows, new, note(tr(wording.note))] if wording.note else [*rows, new]


def _steering_step(snapshot: Snapshot, steering: Floats, record: Record) -> list[Row]:
    cell = snapshot.world.position(record["s"])
    area = snapshot.area
    state = state_name(snapshot.world, record["s"])
    rows = [
        _heading(f"μ({state})", _origin(record), cell),
        Row(tr("Critic's value"), f"Q({state}, μ)", f"= {number(record['baseline'])}", cell),
        Row(tr("Step size α"), "", number(record["alpha"])),
    ]
    if area.contains(cell):
        x, y = steering[cell[0] - area.top, cell[1] - area.left]
        parts = f"{'←' if x < 0 else '→'} {number(abs(x))}   {'↑' if y < 0 else '↓'} {number(abs(y))}"
        rows.append(Row(tr("New steering"), "", parts, cell, strong=True, marked=True))
    why = tr("The actor turns its vector μ toward a higher Q. The vector's two parts are the chances of those moves.")
    return [*rows, note(why)]


def _policy_step(world: World, record: Record, wording: Wording) -> list[Row]:
    cell = world.position(record["s"])
    target = record["target"]
    baseline = record["baseline"]
    chance = f"π({symbol(world.rules.actions[record['a']])} | {state_name(world, record['s'])})"
    advantage = f"{number(target)} − {factor(baseline)}", f"= {number(difference(target, baseline))}"
    by_formula = Row(tr("Target"), wording.actor_target, number(target), cell)
    judged = [by_formula] if wording.actor_target else _target(world, record, tr("Target"))
    return [
        _heading(chance, _origin(record), cell),
        Row(tr("Old chance"), "", number(record["old"]), cell),
        *judged,
        Row(tr("Baseline"), "", number(baseline), cell),
        Row(tr("Advantage"), *advantage),
        *_ratio(wording, record),
        Row(tr("Step size α"), "", number(record["alpha"])),
        Row(tr("New chance"), "", number(record["new"]), cell, strong=True, marked=True),
        note(tr("The actor takes a gradient step toward the actions of higher advantage.")),
    ]


def _ratio(wording: Wording, record: Record) -> list[Row]:
    return [Row(tr(wording.ratio), "", number(record["ratio"]), strong=True)] if wording.ratio else []


def _origin(record: Record) -> str:
    if record["step"] >= 0:
        return tr("move {step:,}", step=record["step"] + 1)
    return tr("planned") if record["kind"] == Tick.PLAN else tr("replayed")


def _target(world: World, record: Record, label: str) -> list[Row]:
    cell = world.position(record["s"])
    target = number(record["target"])
    if record["s_next"] < 0:
        return [Row(label, tr("the critic's value"), target, cell)]
    to = world.position(record["s_next"]) if record["s_next"] < world.end else None
    reward = number(record["reward"])
    discount = record["discount"]
    bootstrap = record["bootstrap"]
    # Nothing follows an ending, whatever a table holds for it.
    ended = not discount and (to is None or not world.can_act[to])
    weight = exact(discount) if discount == world.gamma else number(discount)
    working = f"{reward} + 0" if ended else f"{reward} + {weight} × {factor(bootstrap)}"
    reached = tr("s′ = {s}, where the episode ends") if ended else "s′ = {s}"
    return [
        Row(label, working, f"= {target}", to),
        Row("", reached.format(s=state_name(world, record["s_next"])), cell=to, indent=1, quiet=True),
    ]


def _error(record: Record) -> Row:
    target, old = record["target"], record["old"]
    first, second = told_apart(target, old)
    working = f"{first} − ({second})" if old < 0 else f"{first} − {second}"
    return Row(tr("Error"), working, f"= {number(difference(target, old))}", wraps=len(working) > 20)
