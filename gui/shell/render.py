"""`render`: a picture of the solved world, or of a run. Qt is imported only once it is known to load."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import get_args

lazy from PySide6.QtWidgets import QApplication

from engine.cli.parser import probability, whole_number
from engine.cli.run_arguments import (
    COUNTS,
    add_run_arguments,
    advance_as_asked,
    chosen_run,
    chosen_table,
    planned_change,
)
from engine.cli.watching import progress
from engine.cli.world_argument import add_file, add_taken, load
from engine.errors import InputError
from engine.files.atomic import refuse_overwriting
from engine.files.examples import example, examples
from engine.files.opened import Opened
from engine.files.reading import reading
from engine.language import later, tr
from engine.mdp.compiled import CompiledWorld
from engine.runs.history import RecordedRun
from engine.runs.snapshot import Exact, check_map, snapshot_of_run
from engine.view import Heat, View
from engine.world.world import World
from gui.system import drawing_problem, load_qt
lazy from gui.canvas.scene import Scene
lazy from gui.figures.animation import Film, save_animation
lazy from gui.figures.grid import grid_figure
lazy from gui.figures.output import FORMATS, check_suffix, save_figure
lazy from gui.figures.storyboard import USUAL_FRAMES, Replay
lazy from gui.widgets.theme import THEMES, load_fonts

_SWITCHES = {
    "--no-numbers": later("leave out the numbers"),
    "--no-arrows": later("leave out the greedy arrows"),
    "--no-path": later("leave out the greedy path"),
    "--no-rewards": later("leave out the rewards"),
    "--state-names": later("name the states s1, s2, …"),
    "--no-caption": later("leave out the name, the caption and the rules"),
}
_LARGEST_SIDE, _LARGEST_CELL, _MOST_FRAMES = 10_000, 190, 500


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_file(parser)
    add = parser.add_argument
    add("-o", "--output", type=Path, required=True, metavar="OUT", help=tr("a .png, .svg or .pdf; or a .gif of a run"))
    add("--policy", action="store_true", help=tr("draw the painted policy and its values"))
    add(
        "--epsilon", type=probability, default=0.0, metavar="E", help=tr("as in solve, or with --policy as in evaluate")
    )
    add("--heatmap", choices=get_args(Heat), default="values", help=tr("what the colours show"))
    add("--theme", choices=("light", "dark"), default="light", help=tr("a white or a dark ground"))
    add("--decimals", type=whole_number(0, 6), default=2, metavar="N", help=tr("at most this many in a number"))
    add("--size", type=whole_number(100, _LARGEST_SIDE), metavar="PIXELS", help=tr("the longer side of the picture"))
    add("--cell-size", type=whole_number(1, _LARGEST_CELL), metavar="PIXELS", help=tr("larger cells show more detail"))
    for switch, meaning in _SWITCHES.items():
        add(switch, action="store_true", help=tr(meaning))
    add("--surface", action="store_true", help=tr("draw the heatmap in three dimensions"))
    add("--map", metavar="NAME", help=tr("draw one of a linear method's maps, such as fixed-point or feature-2"))
    add_taken(parser)
    add("--side-by-side", action="store_true", help=tr("draw several holdings"))
    add_run_arguments(parser)
    add("--frames", type=whole_number(2, _MOST_FRAMES), metavar="N", help=tr("at most this many in a GIF"))


def execute(arguments: argparse.Namespace) -> int:
    if problem := drawing_problem():
        raise InputError(problem)
    load_qt()

    path: Path = arguments.output
    check_suffix(path, *FORMATS, ".gif")
    refuse_overwriting(path, arguments.file)
    is_animated = path.suffix.lower() == ".gif"
    is_run = _asks_for_run(arguments, is_animated)
    opened, mdp = load(arguments)
    _check_cell_size(arguments.cell_size, mdp)
    view = _view(arguments, is_run, is_animated)
    look = Scene(_named(opened, arguments.file), None, view, THEMES[arguments.theme])

    if not QApplication.instance():
        QApplication(["render", "-platform", "offscreen"])
    load_fonts()
    has_words = not arguments.no_caption
    if is_animated:
        replay = Replay(_finished_run(arguments, opened, mdp))
        film = Film(arguments.frames or USUAL_FRAMES, arguments.cell_size, arguments.size, has_words)
        with progress(tr("Drawing…"), 1) as report:
            save_animation(replay, look, path, film, lambda share=None: share and report(share))
    else:
        if is_run:
            snapshot = snapshot_of_run(_finished_run(arguments, opened, mdp), view)
            check_map(snapshot, view)
            look = replace(look, world=replace(snapshot.world, name=look.world.name))
        else:
            with progress(tr("Solving")) as report:
                snapshot = Exact(mdp, view, report).snapshot(view)
        save_figure(grid_figure(replace(look, snapshot=snapshot), arguments.cell_size, has_words), path, arguments.size)
    print(tr("Wrote {path}.", path=path))
    return 0


def _asks_for_run(arguments: argparse.Namespace, is_animated: bool) -> bool:
    """An option that would have no effect is refused."""
    given = {
        name for name, value in vars(arguments).items() if value is not None and value is not False and value != []
    }
    is_run = is_animated or bool(given & {"algorithm", "seed", "set", "textbook", "start", "change", "map", *COUNTS})
    if "frames" in given and not is_animated:
        raise InputError(tr("--frames: only a .gif has frames"))
    if is_run and (arguments.policy or arguments.epsilon):
        option = "--policy" if arguments.policy else "--epsilon"
        raise InputError(tr("{option}: this is for exact values; a run takes --algorithm and --set", option=option))
    if not is_run and arguments.heatmap in ("error", "visits"):
        raise InputError(tr("--heatmap {heat}: only a run has this; add --algorithm", heat=arguments.heatmap))
    return is_run


def _named(opened: Opened, file: Path) -> World:
    """An example's name is in the user's language."""
    return next((example(each.key) for each in examples() if each.path == file), opened).world


def _check_cell_size(cell: int | None, mdp: CompiledWorld) -> None:
    if cell and cell > (largest := _LARGEST_SIDE // max(mdp.world.shape)):
        raise InputError(tr("--cell-size: this world's cells can have at most {largest} pixels", largest=largest))


def _view(arguments: argparse.Namespace, is_run: bool, is_animated: bool) -> View:
    return View(
        source="run" if is_run else "painted-policy" if arguments.policy else "optimum",
        epsilon=arguments.epsilon,
        heat=arguments.heatmap,
        surface=arguments.surface,
        map=arguments.map or "",
        decimals=arguments.decimals,
        numbers=not arguments.no_numbers,
        # Beside a painted policy, the greedy one would be taken for it.
        arrows=not (arguments.no_arrows or arguments.policy),
        path=not (arguments.no_path or arguments.policy),
        focus=is_animated,
        rewards=not arguments.no_rewards,
        state_names=arguments.state_names,
        taken=tuple(arguments.taken) or (None if is_animated else ()),
        side_by_side=arguments.side_by_side,
    )


def _finished_run(arguments: argparse.Namespace, opened: Opened, mdp: CompiledWorld) -> RecordedRun:
    algorithm, settings, seed = chosen_run(arguments, opened.run)
    if arguments.heatmap == "visits" and not (algorithm and "visits" in algorithm.overlays):
        raise InputError(tr("--heatmap visits: {name} plans with the model, and visits no cell", name=algorithm.name))
    table = chosen_table(arguments, opened.run, mdp)
    with reading(arguments.file):
        run = RecordedRun(
            mdp, algorithm.name, settings, seed, table=table, change=planned_change(arguments, opened.run)
        )
    advance_as_asked(run, arguments)
    return run
