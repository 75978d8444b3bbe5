"""What differs on Windows and macOS. Elsewhere the system's answer is played, so that these run everywhere."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtGui import QAction, QFontDatabase

import main
from engine.errors import InputError
from gui.widgets import actions, theme
from tests.engine.cli.commands import call

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
ROOT = Path(main.__file__).parent


def test_fonts_load_where_qt_cannot_open_their_paths(qapp, monkeypatch):
    QFontDatabase.removeAllApplicationFonts()
    theme._icon_font.cache_clear()
    monkeypatch.setattr(QFontDatabase, "addApplicationFont", lambda _: -1)
    theme.load_fonts.__wrapped__()
    assert {"Gridworld Sans", "Gridworld Signs"} <= set(QFontDatabase.families())


def test_a_font_that_will_not_load_is_no_success(qapp, monkeypatch, tmp_path):
    (tmp_path / "fonts").mkdir()
    (tmp_path / "fonts" / "cut.otf").write_bytes(b"OTTO")
    monkeypatch.setattr(theme, "RESOURCES", tmp_path)
    with pytest.raises(InputError, match=r"cut\.otf: this font is damaged"):
        theme.load_fonts.__wrapped__()


def test_icons_install_no_font(qapp, monkeypatch):
    monkeypatch.setattr(theme.qtawesome.IconicFont, "_install_fonts", lambda *_, **__: pytest.fail("it installs"))
    theme._icon_font.cache_clear()
    picture = theme.icon("play").pixmap(32).toImage()
    assert picture.pixelColor(15, 16).alpha() > 200 and picture.pixelColor(2, 2).alpha() == 0


def test_a_file_that_another_program_holds_is_named_and_kept(tmp_path, monkeypatch):
    def locked(*_):
        raise PermissionError(errno.EACCES, "Access is denied")

    (target := tmp_path / "mdp.csv").write_text("old")
    if sys.platform != "win32":
        monkeypatch.setattr(Path, "replace", locked)
    with target.open():
        status, _, error = call("export", "zhao-fig4.2", "-o", target)
    assert status == 2 and "mdp.csv: cannot be written: another program, such as Excel, has it open" in error
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def run_main(preparation, *arguments):
    script = f"import sys, main\n{preparation}\nsys.exit(main.main({['--language', 'en', *arguments]}))"
    return subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, encoding="utf-8")


def test_a_closed_pipe_ends_quietly_under_either_name():
    closed = "def write(_): raise OSError(22, 'Invalid argument')\nsys.stdout.write = write"
    ended = run_main(closed, "examples")
    assert (ended.returncode, ended.stderr) == (141, "")


@pytest.mark.parametrize("arguments", [(), ("render", "zhao-fig4.2", "-o", "never.png")])
@pytest.mark.parametrize(
    ("cause", "advice"), [("DLL load failed while importing QtCore", "Anaconda"), ("undefined symbol", "Install the")]
)
def test_a_library_that_will_not_load_is_explained(arguments, cause, advice):
    refusing = f"""
class Refusing:
    def find_spec(name, *_):
        if name == "PySide6.QtCore":
            raise ImportError({cause!r})
sys.meta_path.insert(0, Refusing)"""
    ended = run_main(refusing, *arguments)
    assert ended.returncode == 2 and cause in ended.stderr and advice in ended.stderr
    assert "Traceback" not in ended.stderr


@pytest.mark.parametrize(("system", "first"), [("win32", "Ctrl+M"), ("darwin", "Ctrl+Shift+M")])
def test_no_key_is_one_that_the_system_takes(qapp, monkeypatch, system, first):
    action = QAction("Compare")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", system)
        actions.set_keys(action, "Ctrl+M", "Ctrl+Shift+M")
    assert action.shortcut().toString() == first
