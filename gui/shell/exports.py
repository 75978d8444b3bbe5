"""Exports of data from the window: the MDP, the shown tables, and a learner's moves."""

from typing import Literal

from PySide6.QtWidgets import QWidget

from engine.arrays import Array
from engine.errors import InputError
from engine.files.atomic import atomic_write, refuse_overwriting
from engine.files.experience_csv import export_transitions
from engine.files.export import export_mdp, export_size, loading_snippet
from engine.files.tables import table_csv, table_latex
from engine.language import tr
from engine.mdp.compiled import CompiledWorld
from engine.mdp.compiler import compile_world
from engine.runs.outcome import Result
from engine.runs.snapshot import Exact, shown_holding
from gui.background.jobs import Checkpoint, wait_with_progress
from gui.shell.export_dialog import FORMATS, ExportDialog
from gui.state.studio import Studio
from gui.widgets import forms
from gui.widgets.messages import refusals_shown
from gui.window.saving import suggested_path

Table = Literal["v", "q", "policy"]


def export_the_mdp(studio: Studio, window: QWidget) -> None:
    world = studio.session.world
    source = studio.session.document.source

    def measure(_: Checkpoint) -> tuple[CompiledWorld, dict[str, int], dict[str, str]]:
        mdp = compile_world(world)
        sizes = {suffix: export_size(mdp, suffix) for suffix in FORMATS}
        return mdp, sizes, {suffix: loading_snippet(mdp, suggested_path(studio, f"-mdp{suffix}")) for suffix in FORMATS}

    with refusals_shown(window):
        mdp, sizes, snippets = wait_with_progress(window, tr("Measuring the export…"), measure)
        counts = {"states": len(mdp.states), "actions": mdp.model.actions}
        dialog = ExportDialog(window, tr("{states:,} states and {actions} actions", **counts), sizes, snippets)
        if not dialog.ask():
            return
        suffix = dialog.format.value
        suggested = suggested_path(studio, f"-mdp{suffix}")
        if path := forms.path_to_save(window, tr("Export the MDP"), suggested, {suffix: tr(FORMATS[suffix])}):
            wait_with_progress(window, tr("Exporting…"), lambda checkpoint: export_mdp(mdp, path, source, checkpoint))
            studio.said.emit(tr("Saved {path}", path=path))


def export_table(studio: Studio, window: QWidget, kind: Table) -> None:
    """Of the moment shown."""
    kinds = {".csv": "CSV", ".tex": "LaTeX"}
    if not (path := forms.path_to_save(window, tr("Export a table"), suggested_path(studio, f"-{kind}.csv"), kinds)):
        return
    world = studio.session.world
    view = studio.display.view
    source = studio.session.document.source
    held = shown_holding(world, studio.session.snapshot, view)
    of_run = studio.runner.with_run(Result.of_run) if view.source == "run" else None

    def write(checkpoint: Checkpoint) -> None:
        refuse_overwriting(path, source)
        result = (
            of_run.result() if of_run else Result.of_solution(Exact(compile_world(world), view, checkpoint).solution)
        )
        tables: dict[Table, Array] = {"v": result.values, "q": result.q, "policy": result.best}
        if path.suffix.lower() == ".tex":
            text = table_latex(world, tables[kind], kind, view.decimals, world.name, held)
        else:
            text = table_csv(world, tables[kind], kind, held=held)
        with atomic_write(path) as file:
            file.write(text.encode(errors="replace"))

    with refusals_shown(window):
        wait_with_progress(window, tr("Exporting…"), write)
        studio.said.emit(tr("Saved {path}", path=path))


def export_moves(studio: Studio, window: QWidget) -> None:
    moment = studio.runner.snapshot and studio.runner.snapshot.moment
    with refusals_shown(window):
        if not (moment and moment.counts["steps"]):
            raise InputError(tr("There are no moves yet. Run a method that learns from experience first."))
        suggested = suggested_path(studio, "-moves.csv")
        source = studio.session.document.source
        if not (path := forms.path_to_save(window, tr("Export the run's moves"), suggested, {".csv": "CSV"})):
            return
        checkpoint = Checkpoint()
        counts = studio.runner.with_run(
            lambda run: (export_transitions(run, path, source, checkpoint), run.count("steps"))
        )
        written, moves_made = wait_with_progress(window, tr("Exporting…"), lambda _: counts.result(), checkpoint)
        if written < moves_made:
            raise InputError(tr("{path} holds only the first {count:,} moves.", path=path, count=written))
        studio.said.emit(tr("Saved {path}", path=path))
