"""The window's side of the run: what the user has chosen, the transport, and the newest report."""

from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal, Slot

from engine.algorithms.catalogue import OPENING_ALGORITHM, find
from engine.algorithms.core.algorithm import Algorithm
from engine.algorithms.core.records import Unit
from engine.algorithms.core.settings import Value, resolve
from engine.errors import InputError
from engine.files.opened import SavedChange, SavedRun
from engine.files.world_change import change_of
from engine.runs.history import RecordedRun
from engine.runs.player import Bookmark, Driven, Player, Setup, Timeline
from engine.runs.run import StartingTable
from engine.runs.snapshot import Snapshot
from engine.runs.warm_up import EXACT
from engine.view import View
from engine.world.edits import Area
from engine.world.world import World
from gui.background.worker import Order, Report, Worker

USUAL_RATE = 10.0


@dataclass
class Standing:
    """Where the run stood. The worker fills in its part when it gets to that order."""

    world: World
    run: SavedRun
    run_number: int
    unit: Unit
    is_playing: bool
    bookmark: Bookmark | None = None


class Runner(QObject):
    reported = Signal()  # the snapshot, the timeline or the problem is new
    chosen = Signal()  # the algorithm, its settings, the seed or the pace is new
    _announced = Signal()

    def __init__(self, world: World, parent: QObject) -> None:
        super().__init__(parent)
        self.algorithm: Algorithm[Any] = find(OPENING_ALGORITHM)
        self.settings: dict[str, Value] = resolve(self.algorithm.settings, {})
        self.seed = 0
        self.table: StartingTable | None = None
        self.change: SavedChange | None = None
        self.unit: Unit = next(iter(self.algorithm.step_sizes))
        self.rate = USUAL_RATE  # units a second
        self.playing = False
        self.report = Report(0)
        self.worker = Worker(self._announced.emit)
        self.world = world
        self._run_number = 0
        self._sent = self._run_serial = self._setup_serial = 0
        self._announced.connect(self._pull, Qt.ConnectionType.QueuedConnection)
        self.restart()

    @property
    def snapshot(self) -> Snapshot | None:
        return self.report.snapshot

    @property
    def timeline(self) -> Timeline | None:
        return self.report.timeline

    @property
    def driven(self) -> Driven | None:
        return self.report.driven

    @property
    def problem(self) -> str:
        """Why there is no snapshot, if the world or the settings are the cause."""
        return str(self.report.error) if isinstance(self.report.error, InputError) else ""

    @property
    def is_current(self) -> bool:
        """The report knows of the latest edit and settings."""
        return self.report.serial >= self._setup_serial

    @property
    def is_behind(self) -> bool:
        """Some order has not been reported on."""
        return self.report.serial < self._sent

    @property
    def is_working(self) -> bool:
        return self.playing or bool(self.timeline and self.timeline.progress is not None)

    @property
    def is_resting(self) -> bool:
        return not (self.is_behind or self.is_working)

    @property
    def saved_run(self) -> SavedRun:
        return SavedRun(self.algorithm.name, dict(self.settings), self.seed, self.table, self.change)

    def choose(
        self,
        algorithm: str,
        settings: Mapping[str, object] | None = None,
        seed: int | None = None,
        table: StartingTable | None = None,
    ) -> None:
        """Starts a new run. Settings that are not given take their defaults."""
        chosen = find(algorithm)
        self.algorithm = chosen
        self.table = table
        self.settings = resolve(chosen.settings, settings or {})
        self.seed = self.seed if seed is None else seed
        self.unit = next(iter(chosen.step_sizes))
        self.restart()
        self.chosen.emit()

    def plan_change(self, change: SavedChange | None) -> None:
        """Starts a new run."""
        self.change = change
        self.restart()
        self.chosen.emit()

    def adjust(self, settings: Mapping[str, Value], seed: int) -> None:
        """The run carries on with these."""
        self.settings = {**self.settings, **settings}
        self.seed = seed
        self._set_up()
        self.chosen.emit()

    def set_world(self, world: World, restart: bool = False) -> None:
        old = self.world
        self.world = world
        if restart or not world.has_tables_like(old) or world.items.positions != old.items.positions:
            self.table = None
        if restart or not world.has_tables_like(old):
            self.change = None
            self.restart()
        else:
            self._set_up()

    def restart(self) -> None:
        self._run_number += 1
        self.playing = False
        self._run_serial = self._set_up(clears=True)
        self.set_pace(self.unit, self.rate)
        self.report = Report(self.report.serial)
        self.reported.emit()

    def standing(self) -> Standing:
        standing = Standing(self.world, self.saved_run, self._run_number, self.unit, self.playing)
        self._send(Order(lambda player: setattr(standing, "bookmark", player.bookmark())))
        return standing

    def return_to(self, standing: Standing) -> None:
        """As if nothing had happened since."""
        run = standing.run
        is_another_run = standing.run_number != self._run_number
        self.world, self._run_number, self.playing = standing.world, standing.run_number, standing.is_playing
        self.algorithm = find(run.algorithm)
        self.settings = dict(run.settings)
        self.seed = run.seed
        self.table, self.change = run.table, run.change

        def go_back(player: Player) -> None:
            assert standing.bookmark
            player.return_to(standing.bookmark)

        self._run_serial = self._setup_serial = self._send(Order(go_back, interrupts=True, clears=True))
        self.set_pace(standing.unit, self.rate)
        if is_another_run:
            self.report = Report(self.report.serial)
        self.reported.emit()

    def _set_up(self, clears: bool = False) -> int:
        setup = Setup(
            self._run_number,
            self.world,
            self.algorithm.name,
            self.settings,
            self.seed,
            self.table,
            change_of(self.change),
        )
        needs = self.algorithm.kernels + (EXACT,) * (self.world.gamma == 1)
        order = Order(lambda player: player.set_up(setup), "setup", interrupts=True, clears=clears, needs=needs)
        self._setup_serial = self._send(order)
        return self._setup_serial

    def look(self, view: View, visible: Area, interrupts: bool = False) -> None:
        needs = (EXACT,) if view.source != "run" or view.heat == "error" or view.mistakes else ()
        self._send(Order(lambda player: player.look(view, visible), "look", interrupts=interrupts, needs=needs))

    def set_pace(self, unit: Unit, rate: float) -> None:
        self.unit, self.rate = unit, rate
        self._send(Order(lambda player: setattr(player, "pace", (unit, rate)), "pace"))
        self.chosen.emit()

    def play(self) -> None:
        self._transport(Order(Player.play, waits=True), playing=True)

    def pause(self) -> None:
        self._transport(Order(Player.pause, interrupts=True, clears=True))

    def step(self, count: int = 1, unit: Unit | None = None) -> None:
        counted_in = unit or self.unit
        self._transport(Order(lambda player: player.step(counted_in, count), waits=True))

    def finish(self) -> None:
        """Flat out to convergence, or to a learner's usual limit."""
        self._transport(Order(Player.finish, waits=True, needs=(EXACT,)))

    def step_back(self) -> None:
        unit = self.unit
        self._transport(Order(lambda player: player.step_back(unit), waits=True))

    def seek(self, unit: Unit, count: int, waits: bool = False) -> None:
        """With `waits`, after the step or the finish under way."""
        order = Order(lambda player: player.seek(unit, count), "seek", waits, interrupts=not waits, clears=not waits)
        self._transport(order)

    def run_to(self, unit: Unit, count: int) -> None:
        self._transport(Order(lambda player: player.run_to(unit, count), interrupts=True, clears=True))

    def drive(self, action: int, learn: bool) -> None:
        self._transport(Order(lambda player: player.drive(action, learn), waits=True, needs=("td0",)))

    def stop_driving(self) -> None:
        self._send(Order(Player.stop_driving))

    def with_run[T](self, work: Callable[[RecordedRun], T]) -> Future[T]:
        """Pauses, and lends the run to `work` on the worker's thread."""
        future: Future[T] = Future()

        def lend(player: Player) -> None:
            try:
                future.set_result(work(player.current_run()))
            except Exception as error:  # It is the borrower's to report.
                future.set_exception(error)

        self.pause()
        self._send(Order(lend))
        return future

    def _transport(self, order: Order, playing: bool = False) -> None:
        self._send(order)
        self.playing = playing
        self.reported.emit()

    def _send(self, order: Order) -> int:
        self._sent = self.worker.send(order)
        return self._sent

    @Slot()
    def _pull(self) -> None:
        report = self.worker.take()
        if report is None or report.serial < self._run_serial:
            return
        self.report = report
        if report.serial == self._sent:
            self.playing = report.playing
        self.reported.emit()
        if report.error and not self.problem:
            raise report.error  # It is reported like an exception in any other slot.
