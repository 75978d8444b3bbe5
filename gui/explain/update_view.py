"""The algorithm's pseudocode with its current line marked, and the update that it has just made."""

from engine.algorithms.records import Did
from engine.language import tr
from engine.runs.snapshot import Snapshot
from gui.explain.sheet import Row, Sheet, note
from gui.explain.update_rows import pseudocode_rows, update_rows


class UpdateView(Sheet):
    def __init__(self) -> None:
        super().__init__(tr("Pseudocode and the last update"))

    def show_snapshot(self, snapshot: Snapshot) -> None:
        moment = snapshot.moment
        if moment is None:
            self.show_rows([note(tr("The grid shows an exact answer. Run an algorithm to see its updates."))])
            return
        if moment.last_update is not None:
            working = update_rows(snapshot.world, moment.algorithm, moment.last_update)
        elif moment.did == Did.SOLVE:
            working = [note(tr("All values were found at once, by solving (I − γP)v = r."), ruled=True)]
        else:
            working = [note(tr("No update yet. Step the run to see one."), ruled=True)]
        title = Row(tr(moment.algorithm.title), strong=True)
        self.show_rows([title, *pseudocode_rows(moment.algorithm, moment.did), *working])
