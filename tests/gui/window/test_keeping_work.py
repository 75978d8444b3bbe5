"""Files, autosave and faults: nothing costs the user their world."""

import errno
import os
import sys

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication

from engine.algorithms.planning.value_iteration import ValueIteration
from engine.files.opening import open_file
from engine.files.world_file import save_world
from gui.features.recovery import WorldAutosave
from gui.shell.faults import Faults
from tests.engine.worlds import make
from tests.gui.user import LEFT, PLAIN, choosing_file, pressing


@pytest.fixture
def saved(user, tmp_path):
    path = tmp_path / "作业 <b>1 & 2.json" if os.name == "posix" else tmp_path / "作业 1 & 2.json"
    with user.drag((0, 0)).answering(choosing_file(path)):
        user.keys("Ctrl+S")
    return path


def test_save_then_open_keeps_the_world_and_the_run(user, saved):
    user.pick(user.window.side.header.algorithm, "sarsa").drag((0, 1)).keys("Ctrl+S")
    world = user.studio.session.world
    assert not user.window.isWindowModified()
    user.window.files.open_example("aima3-fig17.3")
    user.pick(user.window.side.header.algorithm, "td0")
    with user.answering(choosing_file(saved)):
        user.keys("Ctrl+O")
    assert (user.studio.session.world, user.studio.runner.algorithm.name) == (world, "sarsa")
    assert user.studio.preferences.recent == [str(saved)]


def test_unsaved_work_is_asked_about(user, saved):
    user.drag((0, 1))
    with user.answering(pressing("Cancel"), pressing("Cancel")):
        assert not user.window.close()
        user.window.files.open_example("aima3-fig17.3")
    assert user.studio.session.world.letters()[0] == "##..."
    assert saved.name in user.messages[0]
    with user.answering(pressing("Save")):
        user.window.files.open_example("aima3-fig17.3")
    assert open_file(saved).world.letters()[0] == "##..."
    assert user.studio.session.world.shape == (3, 4)


def test_another_algorithm_or_setting_is_unsaved_work_in_a_saved_world(launch, user, saved):
    header = user.window.side.header
    assert user.pick(header.algorithm, "sarsa").window.isWindowModified()
    assert not user.pick(header.algorithm, "value-iteration").window.isWindowModified()
    user.pick(header.algorithm, "sarsa").keys("Ctrl+S").pick(header.preset, "textbook")
    crash(user)
    user = launch_answering(launch, user, pressing("Recover"))
    user.wait_until(user.window.isWindowModified)
    with user.answering(pressing("Save")):
        assert user.window.close()
    assert open_file(saved).run.settings["alpha"] == 0.1


def test_trying_algorithms_on_an_example_is_not_asked_about(user):
    assert user.pick(user.window.side.header.algorithm, "sarsa").window.close()


def test_an_algorithm_keeps_its_settings_and_its_run(user):
    header, runner = user.window.side.header, user.studio.runner
    user.pick(header.algorithm, "sarsa").studio.session.adjust({"alpha": 0.25})
    user.keys("Right", "Right").rest().pick(header.algorithm, "sarsa").rest()
    assert (runner.settings["alpha"], runner.snapshot.moment.counts["steps"]) == (0.25, 2)
    assert user.pick(header.algorithm, "q-learning") and runner.settings["alpha"] == 0.5
    assert user.pick(header.algorithm, "sarsa") and runner.settings["alpha"] == 0.25


@pytest.mark.parametrize("kind", ["worlds", "lessons", "pages", "comparisons"])
@pytest.mark.parametrize("content", [b"", b'{"format": "gridworld-studio/wor', bytes(50)])
def test_a_damaged_draft_is_told_of_once_and_kept(launch, user, user_folder, kind, content):
    (folder := user_folder / "recovery" / kind).mkdir(parents=True)
    (folder / "old.json").write_bytes(content)
    launch_answering(launch, user, pressing("Close"))
    assert "old.damaged" in user.messages[0] and (folder / "old.damaged").read_bytes() == content
    assert not list(folder.glob("*.json"))


def test_a_bad_file_leaves_the_open_world_untouched(user, tmp_path):
    (bad := tmp_path / "bad.json").write_text('{"format": "gridworld-studio/world", "version": 1, "gama": 1}')
    world = user.drag((0, 0)).studio.session.world
    with user.answering(choosing_file(bad), pressing("Close")):
        user.keys("Ctrl+O")
    assert "gama" in user.messages[0]
    assert user.studio.session.world is world


def test_saving_over_a_file_that_changed_on_disk_asks_first(user, saved):
    save_world(saved, make(["SG"]))
    with user.drag((0, 1)).answering(pressing("Cancel")):
        user.keys("Ctrl+S")
    assert open_file(saved).world.shape == (1, 2)
    with user.answering(pressing("Overwrite")):
        user.keys("Ctrl+S")
    assert open_file(saved).world == user.studio.session.world


def test_a_full_disk_leaves_the_old_file_and_the_work(user, saved, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "")

    old = saved.read_bytes()
    monkeypatch.setattr(os, "fsync", full)
    with user.drag((0, 1)).answering(pressing("Save"), pressing("Close")):
        assert not user.window.close()
    assert "the disk is full" in user.messages[1]
    assert saved.read_bytes() == old
    assert user.window.isWindowModified()


def test_an_export_never_overwrites_its_source(user, saved):
    old = saved.read_bytes()
    with user.answering(pressing("Export…"), choosing_file(saved), pressing("Close")):
        user.keys("Ctrl+E")
    assert saved.read_bytes() == old


def test_a_dropped_text_map_opens_and_save_does_not_overwrite_it(user, tmp_path):
    (text := tmp_path / "lake.txt").write_text("SF\nHG\n")
    data, copy = QMimeData(), Qt.DropAction.CopyAction
    data.setUrls([QUrl.fromLocalFile(text)])
    QApplication.sendEvent(user.window, QDragEnterEvent(QPointF(9, 9), copy, data, LEFT, PLAIN))
    QApplication.sendEvent(user.window, QDropEvent(QPointF(9, 9), copy, data, LEFT, PLAIN))
    user.wait_until(lambda: user.studio.session.world.shape == (2, 2))
    with user.answering(choosing_file(tmp_path / "lake")):
        user.keys("Ctrl+S")
    assert text.read_text() == "SF\nHG\n"
    assert open_file(tmp_path / "lake.json").world.letters() == ["S.", "HG"]


def autosaved(user):
    autosave = user.studio.findChild(WorldAutosave)
    autosave.save()
    user.wait_until(lambda: autosave.draft.path.with_suffix(".note").exists())
    return autosave


def crash(user):
    autosave = autosaved(user)
    user.studio.closed.disconnect()
    autosave.draft.release()
    user.quit()


def launch_answering(launch, user, *answers):
    with user.answering(*answers):
        return launch()


def test_work_is_recovered_after_a_crash_even_twice(launch, user, saved):
    world = user.drag((4, 4)).studio.session.world
    for _ in range(2):
        crash(user)
        user = launch_answering(launch, user, pressing("Recover"))
        user.wait_until(user.window.isWindowModified)
        assert user.studio.session.world == world
    user.focus()
    user.keys("Ctrl+S")
    assert open_file(saved).world == world
    assert not list(user.studio.findChild(WorldAutosave).draft.path.parent.glob("*.json"))


def test_two_windows_keep_their_own_drafts(launch, user, user_folder):
    autosaved(user.drag((0, 0)))
    second = launch()
    crash(second.drag((0, 4)))
    third = launch_answering(launch, user, pressing("Recover"))
    third.wait_until(third.window.isWindowModified)
    assert third.studio.session.world.letters()[0] == "....#"
    assert len(list((user_folder / "recovery" / "worlds").glob("*.json"))) == 2


def test_autosave_comes_by_itself_and_a_clean_close_leaves_nothing(user, user_folder):
    user.drag((0, 0)).wait_until(lambda: list((user_folder / "recovery" / "worlds").glob("*.json")))
    with user.answering(pressing("Don't save")):
        user.window.close()
    assert not list((user_folder / "recovery" / "worlds").iterdir())


@pytest.mark.parametrize(
    "content", [b"", b"\xff\xfe{", b'{"theme": "pink"}', b'{"geometry": "AAAA", "side_width": 99999}', b"[" * 10**5]
)
def test_damaged_preferences_do_not_stop_the_start(launch, user_folder, content):
    user_folder.mkdir()
    (user_folder / "preferences.json").write_bytes(content)
    assert launch().keys("Right").rest().values.max() == 1


@pytest.mark.qt_no_exception_capture
def test_an_exception_in_the_worker_stops_the_run_and_keeps_the_world(user, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", Faults(user.studio).report)
    world = user.drag((0, 0)).studio.session.world
    with monkeypatch.context() as broken, user.answering(pressing("Close")):
        broken.setattr(ValueIteration, "advance", lambda *_: 1 / 0)
        user.keys("Return")
    assert "ZeroDivisionError" in user.messages[0]
    assert (user.studio.session.world, user.studio.runner.playing) == (world, False)
    assert user.keys("Home", "Right").rest().values.max() == 1
