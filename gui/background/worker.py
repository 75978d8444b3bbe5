"""The thread that runs the algorithm. The window sends it orders, and takes its newest report when it is ready to."""

import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace

from engine.algorithms.core.targets import ExactTables, Target
from engine.errors import Cancelled
from engine.mdp.compiled import CompiledWorld
from engine.runs.pacing import FLAT_OUT
from engine.runs.player import Driven, Player, Timeline
from engine.runs.snapshot import Snapshot
from engine.runs.warm_up import EXACT
from gui.background.solver import BackgroundSolver
from gui.background.warming import Warming

# Work shorter than this is finished even if it is out of date, so that a drag shows answers on its way.
_PATIENCE = 0.15
_LOOK_AGAIN = 0.3
_FRAME, _FLAT_OUT_FRAME = 1 / 60, 1 / 15
# A running algorithm spends at most this share of its time on snapshots.
_SNAPSHOT_SHARE = 0.05


@dataclass(frozen=True)
class Order:
    action: Callable[[Player], object]
    kind: str = ""  # an order replaces one of its kind at the end of the queue
    waits: bool = False  # for the step or seek under way
    interrupts: bool = False  # long work for earlier orders
    clears: bool = False  # the orders that are waiting
    needs: tuple[str, ...] = ()  # kernels, by their names in `warm_up`


@dataclass(frozen=True)
class Report:
    serial: int  # of the last order carried out
    snapshot: Snapshot | None = None
    timeline: Timeline | None = None
    driven: Driven | None = None
    playing: bool = False
    error: Exception | None = None


class Worker:
    def __init__(self, announce: Callable[[], None]) -> None:
        """`announce` is called on the worker's thread when a report waits, and not again until that is taken."""
        self.warming = Warming()
        self.is_compiling = False
        self._announce = announce
        self._player = Player(self._answer, self._checkpoint)
        self._wake = threading.Condition()
        self._orders: deque[tuple[int, Order]] = deque()
        self._report: Report | None = None
        self._sent = self._done = 0
        self._stopping = self._is_news = False
        self._busy_since = self._next_report = 0.0
        self._exact = BackgroundSolver(self._checkpoint, self._look_again)
        self._thread = threading.Thread(target=self._serve, name="run", daemon=True)

    def start(self) -> None:
        if not self._stopping:
            self._thread.start()

    def send(self, order: Order) -> int:
        """Gives the order's serial number."""
        with self._wake:
            if order.clears:
                self._orders = deque(each for each in self._orders if not each[1].waits)
            if order.kind and self._orders and self._orders[-1][1].kind == order.kind:
                order = replace(order, interrupts=self._orders.pop()[1].interrupts or order.interrupts)
            self._sent += 1
            self._orders.append((self._sent, order))
            self._wake.notify()
            return self._sent

    def take(self) -> Report | None:
        with self._wake:
            report = self._report
            self._report = None
            return report

    def close(self) -> None:
        with self._wake:
            self._stopping = True
            self._wake.notify()
        if self._thread.is_alive():
            self._thread.join()
        self._exact.close()
        self.warming.close()

    def _serve(self) -> None:
        delay: float | None = None
        while True:
            with self._wake:
                self._wake.wait_for(lambda: self._stopping or self._orders or self._is_news, delay)
                if self._stopping:
                    return
            self._busy_since = time.perf_counter()
            try:
                delay = self._turn()
            except Cancelled:
                delay = 0.0
            except Exception as error:  # The run stops and the window says why; the world is not the worker's.
                self._player.pause()
                self._publish(Report(self._done, error=error))
                delay = None
                self._is_news = False

    def _turn(self) -> float | None:
        player = self._player
        while order := self._next_order():
            for name in order.needs:
                self._prepare(name)
            order.action(player)
            self._is_news = True
            if player.has_goal:  # A step comes before the edit that followed it.
                break
        awaits_exact = not self.warming.is_ready(EXACT)
        delay = player.work()
        with self._wake:
            is_news = self._is_news or delay == 0
            self._is_news = False
        if delay is None or (is_news and (delay or time.perf_counter() >= self._next_report)):
            self._take_snapshot()
        # The error curve and the path are filled in once their kernels are there.
        return _LOOK_AGAIN if delay is None and awaits_exact and self.warming.is_busy else delay

    def _next_order(self) -> Order | None:
        with self._wake:
            if not self._orders or (self._orders[0][1].waits and self._player.has_goal):
                return None
            self._done, order = self._orders.popleft()
            return order

    def _prepare(self, name: str) -> None:
        if not self.warming.is_ready(name):
            self.is_compiling = True
            try:
                self.warming.wait_for(name, self._stop_if_closing)
            finally:
                self.is_compiling = False

    def _take_snapshot(self) -> None:
        player = self._player
        started = time.perf_counter()
        snapshot = player.snapshot(can_search=self.warming.is_ready(EXACT))
        snapshot.levels(player.view.heat)  # Cached here, so that the window's thread need not scan a large world.
        self._publish(Report(self._done, snapshot, player.timeline(), player.driven(), player.playing))
        self.warming.compile_ahead()
        now = time.perf_counter()
        is_rushing = player.has_goal or player.pace[1] == FLAT_OUT
        frame = _FLAT_OUT_FRAME if is_rushing else _FRAME
        self._next_report = now + min(max(frame, (now - started) / _SNAPSHOT_SHARE), 0.5)

    def _publish(self, report: Report) -> None:
        with self._wake:
            untaken = self._report
            self._report = report
        if untaken is None:
            self._announce()

    def _stop_if_closing(self) -> None:
        if self._stopping:
            raise Cancelled

    def _checkpoint(self) -> None:
        self._stop_if_closing()
        if time.perf_counter() - self._busy_since > _PATIENCE:
            with self._wake:
                if last := max((serial for serial, order in self._orders if order.interrupts), default=0):
                    self._orders = deque(each for each in self._orders if each[0] > last or not each[1].waits)
                    raise Cancelled

    def _answer(self, mdp: CompiledWorld, target: Target) -> ExactTables | None:
        return self._exact(mdp, target) if self.warming.is_ready(EXACT) else None

    def _look_again(self) -> None:
        with self._wake:
            self._is_news = True
            self._wake.notify()
