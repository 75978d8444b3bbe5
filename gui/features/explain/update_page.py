"""The algorithm's pseudocode with its current line marked, and the update that it has just made."""

from engine.algorithms.core.records import Tick
from engine.language import tr
from engine.runs.snapshot import Snapshot
from gui.features.explain.sheet import Row, note
from gui.features.explain.sheet_page import SnapshotPage
from gui.features.explain.update_rows import pseudocode_rows, update_rows
from gui.state.studio import Studio


class UpdatePage(SnapshotPage):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio, tr("Pseudocode and the last update"))
        self.column.addWidget(self.sheet)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        moment = snapshot.moment
        if moment is None:
            self.show_message(tr("The grid shows no run. Run an algorithm to see its updates."))
            return
        if moment.last_update is not None:
            working = update_rows(snapshot, moment, moment.last_update)
        elif moment.last_tick == Tick.SOLVE:
            working = [note(tr("All values were found at once, by solving (I − γP)v = r."), ruled=True)]
        else:
            working = [note(tr("No update yet. Step the run to see one."), ruled=True)]
        title = Row(tr(moment.algorithm.title), strong=True)
        # Value iteration's whole sweep is a value update, and then the policy update that follows from it.
        was_sweep = (
            moment.last_tick == Tick.POLICY_UPDATE and moment.last_update and self.studio.runner.unit == "sweeps"
        )
        done = (Tick.BACKUP, moment.last_tick) if was_sweep else (moment.last_tick,)
        self.show_rows([title, *pseudocode_rows(moment, *done), *working])
