"""For a long run: MONKEY_ACTIONS=100000 MONKEY_SEED=1 python3 launch.py test -n0 -s tests/gui/test_monkey.py"""

import gc
import os
import threading
from pathlib import Path

from PySide6.QtWidgets import QApplication

from tests.gui.monkey import Monkey

MOVES = int(os.environ.get("MONKEY_ACTIONS", 1000))
ROUNDS = 10


def resident_megabytes():
    statm = Path("/proc/self/statm")
    return int(statm.read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6 if statm.exists() else 0


def test_a_monkey_finds_no_fault(launch, tmp_path):
    threads, widgets = threading.active_count(), len(QApplication.allWidgets())
    monkey, memory = Monkey(launch, tmp_path, int(os.environ.get("MONKEY_SEED", 0))), []
    for _ in range(ROUNDS):
        monkey.act(MOVES // ROUNDS)
        gc.collect()
        memory.append(resident_megabytes())
        print(f"{memory[-1]:.0f} MB, {len(QApplication.allWidgets())} widgets, {monkey.checks} exact checks")
        assert threading.active_count() <= threads + 6
        assert len(QApplication.allWidgets()) < widgets + 1500
    assert monkey.checks and monkey.entered == {"lesson", "comparison", "presentation"}
    # A short run is still loading kernels at its end.
    if MOVES >= 50_000:
        assert min(memory[-2:]) < max(memory[2:5]) + 50
