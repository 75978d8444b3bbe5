"""Whatever happens while saving, the file is the old one or the new one."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

import engine
from engine.errors import Cancelled, InputError
from engine.files.export import export_mdp
from tests.engine.worlds import make

OLD, NEW = make(["S.G"]), make(["S." * 20 + "G"] * 20)
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs fork, links or file modes")
_writers = pytest.mark.parametrize(
    ("write", "name"), [(engine.save, "a.json"), *((engine.export, f"a.{end}") for end in ("json", "npz", "csv"))]
)


def in_a_process(script, folder):
    paths = {"PYTHONPATH": str(Path(__file__).parents[3]), "OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=folder, env=os.environ | paths, capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


# Forking costs a millisecond where starting Python costs hundreds.
_KILLS = """
import os, random, signal, time
from pathlib import Path
import engine

worlds = [engine.build([letter * 60] * 60, notes=letter * size) for letter, size in ((".", 100_000), ("X", 200_000))]
engine.save(worlds[0], "world.json")
random.seed(0)
seen = set()
for kill in range(200):
    ready, tell = os.pipe()
    if not (child := os.fork()):
        os.write(tell, b".")
        for turn in range(kill, kill + 10_000):
            engine.save(worlds[turn % 2], "world.json")
        os._exit(0)
    os.read(ready, 1)
    time.sleep(random.uniform(0, 0.01))
    os.kill(child, signal.SIGKILL)
    assert os.waitpid(child, 0)[1] == signal.SIGKILL
    seen.add(worlds.index(engine.load("world.json")))
    os.close(ready), os.close(tell)
print(len(seen), len(list(Path().glob(".*.tmp"))))
"""


@posix_only
def test_a_kill_at_200_random_moments_always_leaves_a_file_that_opens(tmp_path):
    worlds_seen, killed_while_writing = map(int, in_a_process(_KILLS, tmp_path).split())
    assert worlds_seen == 2 and killed_while_writing > 0


@_writers
def test_a_full_disk_leaves_the_old_file_and_no_litter(tmp_path, monkeypatch, write, name):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    write(OLD, tmp_path / name)
    before = (tmp_path / name).read_bytes()
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match=f"{name}: cannot be written: the disk is full"):
        write(NEW, tmp_path / name)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


# The system itself refuses here. Root may write anywhere, so the process stops being root.
_REFUSALS = """
import os, resource, tempfile
from pathlib import Path
import engine

old, new = engine.build("S.G"), engine.compile(engine.build(["." * 50] * 50))
engine.export(new, "warm-up.npz")
if os.getuid() == 0:
    os.setuid(65534)

def attempt(path):
    for write, what in ((engine.save, new.world), (engine.export, new)):
        try:
            write(what, path)
        except engine.InputError as error:
            print(str(error).split(": ")[-1])
        assert engine.load(path) == old and os.listdir(path.parent) == [path.name]

with tempfile.TemporaryDirectory(dir="/tmp") as folder:
    path = Path(folder, "world.npz")
    engine.save(old, path)
    for locked, mode in ((path.parent, 0o500), (path, 0o400)):
        locked.chmod(mode)
        attempt(path)
        locked.chmod(0o700)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
    attempt(path)
"""


@posix_only
def test_a_read_only_folder_or_file_and_a_write_that_fails_midway(tmp_path):
    causes = ["permission is denied", "the file is read-only", os.strerror(errno.EFBIG)]
    assert in_a_process(_REFUSALS, tmp_path).splitlines() == [cause for cause in causes for _ in range(2)]


@pytest.mark.parametrize("name", ["a.json", "a.npz", "a.csv"])
def test_a_cancelled_export_leaves_the_old_file(tmp_path, name):
    def cancel(_):
        raise Cancelled

    (tmp_path / name).write_text("old")
    with pytest.raises(Cancelled):
        export_mdp(engine.compile(NEW), tmp_path / name, checkpoint=cancel)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@posix_only
def test_an_export_never_overwrites_its_source_under_any_name(tmp_path):
    engine.save(OLD, source := tmp_path / "world.json")
    (tmp_path / "soft.json").symlink_to(source)
    (tmp_path / "hard.json").hardlink_to(source)
    for path in (source, tmp_path / "soft.json", tmp_path / "hard.json", tmp_path / ".." / tmp_path.name / source.name):
        with pytest.raises(InputError, match="its own source"):
            export_mdp(engine.compile(OLD), path, source)
    assert '"P"' not in source.read_text()


@posix_only
def test_saving_keeps_a_link_and_the_mode(tmp_path):
    engine.save(OLD, real := tmp_path / "real.json")
    real.chmod(0o600)
    (link := tmp_path / "link.json").symlink_to(real)
    engine.save(NEW, link)
    assert link.is_symlink() and engine.load(real) == NEW and real.stat().st_mode & 0o777 == 0o600


def test_a_folder_and_a_missing_folder_are_refused(tmp_path):
    with pytest.raises(InputError, match="it is a folder"):
        engine.save(OLD, tmp_path)
    with pytest.raises(InputError, match="no such file or folder"):
        engine.save(OLD, tmp_path / "none" / "world.json")
