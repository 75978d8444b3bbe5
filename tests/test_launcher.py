"""The launcher, with real environments and tiny wheels made on the spot. Nothing here uses the network."""

import ast
import ctypes
import io
import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from unittest.mock import Mock

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from engine.version import VERSION
from gui import system
from launcher import CONSTRAINTS, ROOT, SYSTEM, SetupError, system_packages
from launcher.bundle import own_modules
from launcher.environment import Environment, _only_installer, requirements
from launcher.wheels import download

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux can lack a display or a library.")
ABSENT = "libgridworld-absent.so.0"
PROGRAM = """
COMMANDS, BAD_INPUT, INTERRUPTED, main = {"solve": None}, 2, 130, None
if __name__ == "__main__":
    import os, sys, tiny
    print(ascii([*sys.argv[1:], os.getcwd()]))
    sys.exit(7)
"""


def make_wheel(folder, name, *requires, version=1):
    folder.mkdir(parents=True, exist_ok=True)
    about = [
        "Metadata-Version: 2.1",
        f"Name: {name}",
        f"Version: {version}",
        *(f"Requires-Dist: {each}" for each in requires),
    ]
    files = {
        f"{name}.py": f"VERSION = {version}",
        f"{name}-{version}.dist-info/METADATA": "\n".join(about),
        f"{name}-{version}.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any",
        f"{name}-{version}.dist-info/RECORD": "",
    }
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        for path, text in files.items():
            wheel.writestr(path, text)


def imports(environment, module):
    return subprocess.run([environment.python, "-c", f"import {module}"], capture_output=True).returncode == 0


@pytest.fixture(autouse=True)
def mirror(tmp_path, monkeypatch):
    """The user's pip settings name this folder as the only source of packages."""
    folder = tmp_path / "mirror"
    folder.mkdir()
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", folder.as_uri())
    return folder


def test_a_checkout_installs_from_its_wheels_once_and_passes_everything_on(tmp_path):
    checkout = tmp_path / "强化 学习"
    for name in ("launcher", "engine", "gui"):
        shutil.copytree(ROOT / name, checkout / name, ignore=shutil.ignore_patterns("__pycache__"))
    (checkout / "resources").mkdir()
    for name in ("launch.py", "resources/__init__.py"):
        shutil.copy(ROOT / name, checkout / name)
    (checkout / "main.py").write_text(PROGRAM)
    (checkout / "pyproject.toml").write_text('[project]\ndependencies = ["tiny"]')
    make_wheel(checkout / "wheels" / SYSTEM, "tiny")

    def launch(folder):
        command = [sys.executable, folder / "launch.py", "solve", "我的 world.json", "--json"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
        assert (done.returncode, done.stdout.strip()) == (7, ascii([*command[2:], str(tmp_path)])), done.stderr
        return done.stderr

    assert "tiny" in launch(checkout)
    shutil.rmtree(checkout / "wheels")
    assert launch(checkout.rename(tmp_path / "moved")) == ""


def test_a_failed_install_is_repaired_and_costs_nothing_that_worked(tmp_path, mirror):
    environment = Environment(tmp_path / "environment", tmp_path / "no wheels")
    environment.folder.mkdir()
    (environment.folder / "left by a first try").touch()
    make_wheel(mirror, "tiny")
    environment.provide(["tiny"])
    assert imports(environment, "tiny")
    assert not (environment.folder / "left by a first try").exists()

    with pytest.raises(SetupError, match="index-url"):
        environment.provide(["tiny", "extra"])
    environment.provide(["tiny"])
    assert imports(environment, "tiny")

    # As if pip had been stopped after a package's metadata, and before its code.
    make_wheel(mirror, "extra")
    with zipfile.ZipFile(next(mirror.glob("extra*"))) as wheel:
        wheel.extract("extra-1.dist-info/METADATA", next(environment.folder.rglob("tiny.py")).parent)
    environment.provide(["tiny", "extra"])
    assert imports(environment, "extra")

    environment.python.unlink()
    assert environment._installed() == set()


def version_in(environment):
    return int(subprocess.check_output([environment.python, "-c", "import tiny; print(tiny.VERSION)"]))


def test_the_constraints_choose_the_versions_and_new_ones_are_followed(tmp_path, mirror):
    for version in (1, 2, 3):
        make_wheel(mirror, "tiny", version=version)
    constraints = tmp_path / "约束 constraints.txt"
    environment = Environment(tmp_path / "environment", tmp_path / "no wheels", constraints)
    for version in (1, 2):
        constraints.write_text(f"tiny=={version}")
        environment.provide(["tiny"])
        assert version_in(environment) == version


def test_the_constraints_pin_all_that_is_needed_within_its_range():
    lines = (line for line in CONSTRAINTS.read_text().splitlines() if not line.startswith("#"))
    pins = {canonicalize_name(name): version for name, version in (line.split("==") for line in lines)}
    for needed in map(Requirement, requirements("test", "lint", "bundle")):
        assert pins[canonicalize_name(needed.name)] in needed.specifier


@linux_only
def test_an_environment_of_another_python_is_made_again(tmp_path, mirror):
    make_wheel(mirror, "tiny")
    environment = Environment(tmp_path / "environment", tmp_path / "no wheels")
    environment.python.parent.mkdir(parents=True)
    identity = f"(3, 11) {sysconfig.get_platform()}"
    make_program(environment.python, f"echo '{identity}'")
    (environment.folder / "installed.txt").write_text(f"{identity}\ntiny")
    environment.provide(["tiny"])
    assert version_in(environment) == 1


def make_program(path, script):
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


def launched_by_an_old_python(tmp_path, **variables):
    script = (
        "import runpy, sys; sys.version_info = (3, 11); sys.argv[:1] = []; runpy.run_path(sys.argv[0], {}, '__main__')"
    )
    alone = {"PATH": str(tmp_path), "HOME": str(tmp_path), **variables}
    command = [sys.executable, "-c", script, ROOT / "launch.py", "--version"]
    return subprocess.run(command, env=alone, capture_output=True, encoding="utf-8")


@linux_only
@pytest.mark.parametrize("place", ["python3.15", "python3", ".pyenv/versions/3.15.1/bin/python3.15"])
def test_an_old_python_hands_over_to_one_that_suits(tmp_path, place):
    make_program(tmp_path / "python3.15", "exit 127")  # as pyenv's, when that version is not chosen
    (tmp_path / place).parent.mkdir(parents=True, exist_ok=True)
    make_program(tmp_path / place, f'exec "{sys.executable}" "$@"')
    done = launched_by_an_old_python(tmp_path)
    assert (done.returncode, done.stdout) == (0, f"gridworld-studio {VERSION}\n")


@linux_only
@pytest.mark.parametrize("spoken, advice", [("en_GB.UTF-8", "Install it from"), ("zh_CN.UTF-8", "安装后再启动")])
def test_without_such_a_python_the_user_is_told_how_to_get_one(tmp_path, spoken, advice):
    (tmp_path / "dirname").symlink_to(shutil.which("dirname"))
    (tmp_path / "cat").symlink_to(shutil.which("cat"))
    alone = {"PATH": str(tmp_path), "LANG": spoken}
    for done in (
        launched_by_an_old_python(tmp_path, LANG=spoken),
        subprocess.run([ROOT / "launch.command", "solve"], env=alone, capture_output=True, encoding="utf-8"),
    ):
        assert done.returncode == 1 and advice in done.stderr and "3.15" in done.stderr


def test_an_old_python_can_read_the_launcher():
    assert ast.parse((ROOT / "launch.py").read_text(), feature_version=(3, 7)).body


def test_two_launchers_do_not_install_at_once(tmp_path):
    with _only_installer(tmp_path / "environment.lock"), pytest.raises(SetupError, match="Another launcher"):
        Environment(tmp_path / "environment").provide(["tiny"])


def test_a_place_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(SetupError, match=r"Cannot set up .*environment"):
        Environment(tmp_path / "file" / "environment").provide(["tiny"])


def test_the_launcher_needs_only_the_standard_library():
    subprocess.run([sys.executable, "-S", "-E", "-c", "import launcher.commands"], cwd=ROOT, check=True)


def test_wheels_include_what_only_the_other_system_needs(tmp_path, mirror):
    make_wheel(mirror, "tiny", 'paint; platform_system == "Windows"', 'unwanted; extra == "more"')
    make_wheel(mirror, "paint", 'brush; python_version >= "3.15"', 'unwanted; sys_platform == "sunos"')
    make_wheel(mirror, "brush")
    download({"tiny"}, tmp_path / "wheels", "windows", "x86_64")
    assert {wheel.name.split("-")[0] for wheel in (tmp_path / "wheels").iterdir()} == {"tiny", "paint", "brush"}


def test_the_bundle_holds_the_modules_that_are_imported_by_name():
    from main import COMMANDS

    assert {module for module, _ in COMMANDS.values()} <= set(own_modules())


@pytest.fixture
def desktop(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(subprocess, "call", lambda command, **_: pytest.fail(f"ran {command}"))
    monkeypatch.setattr(system, "DRAWING_LIBRARIES", {})
    monkeypatch.setattr(system, "X11_LIBRARIES", {ABSENT: ("on-debian", "on-arch")})


def have_programs(monkeypatch, *names):
    monkeypatch.setattr(shutil, "which", lambda name: name if name in names else None)


@linux_only
@pytest.mark.parametrize("started, shown", [("main.py", "python3 launch.py"), ("/opt/my app/go", "'/opt/my app/go'")])
def test_with_no_display_a_command_that_works_is_shown(desktop, monkeypatch, started, shown):
    monkeypatch.setattr(sys, "argv", [started])
    monkeypatch.setattr(system, "DRAWING_LIBRARIES", system.X11_LIBRARIES)
    system_packages.provide_qt_libraries(window=True)
    assert system.window_problem().endswith(f" {shown} solve {system.EXAMPLE}")
    assert (ROOT / "resources" / "examples" / f"{system.EXAMPLE}.json").exists()


@linux_only
def test_wayland_and_offscreen_need_nothing_of_x11(desktop, monkeypatch, tmp_path):
    monkeypatch.setenv("WAYLAND_DISPLAY", str(tmp_path / "wayland-0"))
    assert "no display" in system.window_problem()
    (tmp_path / "wayland-0").touch()
    assert system.window_problem() is None
    monkeypatch.delenv("WAYLAND_DISPLAY")
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    assert system.window_problem() is None


@linux_only
def test_a_display_that_does_not_answer_is_no_display(desktop, monkeypatch):
    monkeypatch.setattr(system, "X11_LIBRARIES", {})
    monkeypatch.setenv("DISPLAY", "not a display")
    monkeypatch.setattr(ctypes, "CDLL", lambda _: Mock(xcb_connect=Mock(return_value=1), xcb_connection_has_error=bool))
    assert "no display" in system.window_problem()


@linux_only
@pytest.mark.parametrize(
    "manager, advice",
    [
        ("apt-get", "sudo apt-get install -y --no-install-recommends on-debian"),
        ("dnf", f"sudo dnf install -y '{ABSENT}()(64bit)'"),
        ("pacman", "sudo pacman -S --needed --noconfirm on-arch"),
        ("unknown", "package manager"),
    ],
)
def test_a_missing_library_comes_with_its_command(desktop, monkeypatch, manager, advice):
    monkeypatch.setenv("DISPLAY", "not a display")
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    have_programs(monkeypatch, manager)
    assert ABSENT in system.window_problem()
    assert advice in system.window_problem()
    assert system.drawing_problem() is None


@linux_only
@pytest.mark.parametrize(
    "user, terminal, typed, started",
    [(0, False, "", ["apt-get"] * 2), (1, True, "y\n", ["sudo"] * 2), (1, True, "\n", []), (1, False, "y\n", [])],
)
def test_libraries_are_installed_only_by_root_or_with_consent(desktop, monkeypatch, user, terminal, typed, started):
    keyboard, ran = io.StringIO(typed), []
    keyboard.isatty = lambda: terminal
    monkeypatch.setenv("DISPLAY", "not a display")
    monkeypatch.setattr(sys, "stdin", keyboard)
    monkeypatch.setattr(os, "geteuid", lambda: user)
    monkeypatch.setattr(subprocess, "call", lambda command, **_: ran.append(command[0]))
    have_programs(monkeypatch, "apt-get", "sudo")
    with pytest.raises(SetupError, match="on-debian"):
        system_packages.provide_qt_libraries(window=True)
    assert ran == started


@pytest.mark.parametrize("name, language", [("zh_CN.UTF-8", "zh_CN"), ("de_DE.UTF-8", "en"), ("C", "en")])
def test_messages_follow_the_system_language(monkeypatch, name, language):
    monkeypatch.setenv("LC_ALL", name)
    assert system.system_language() == language
