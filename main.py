"""Gridworld Studio: the arguments choose the window or a command."""

import argparse
import errno
import io
import multiprocessing
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from engine.cli.parser import PROGRAM, Parser, split_off_language
from engine.errors import InputError
from engine.language import later, set_language, tr
from engine.version import VERSION
from gui.system import load_qt, loading_problem, system_language, window_problem
lazy from engine.cli.world_argument import window_path
lazy from engine.files.opened import Opened
lazy from engine.files.opening import open_text
lazy from engine.files.reading import reading
lazy from engine.runs.warm_up import begin_early
lazy from gui.shell.app import open_window

# Only the chosen command's module is imported, so the window waits for none of them, and only `render` loads Qt.
COMMANDS = {
    "solve": ("engine.cli.solve", later("Print the optimal values and actions.")),
    "evaluate": ("engine.cli.evaluate", later("Print the exact values of the painted policy.")),
    "run": ("engine.cli.run", later("Run one algorithm, and print what it has found.")),
    "explain": ("engine.cli.explain", later("Print one cell's Bellman equation with its numbers.")),
    "export": ("engine.cli.export", later("Write the MDP for your own code to solve.")),
    "check": ("engine.cli.check", later("Compare your own answer with the exact one.")),
    "compare": ("engine.cli.compare", later("Compare algorithms or settings over many seeds.")),
    "render": ("gui.shell.render", later("Draw the solved world as a picture.")),
    "algorithms": ("engine.cli.algorithms", later("List the algorithms with their settings.")),
    "examples": ("engine.cli.examples", later("List the example worlds.")),
}
BAD_INPUT, INTERRUPTED, PIPE_CLOSED = 2, 130, 141


def main(arguments: Sequence[str] | None = None) -> int:
    multiprocessing.freeze_support()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        language, rest = split_off_language(sys.argv[1:] if arguments is None else arguments)
        set_language(language or system_language())
        status = _run_command(rest[0], rest[1:]) if rest and rest[0] in COMMANDS else _open_window(rest, bool(language))
        print(end="", flush=True)  # A closed pipe must show itself here, and not as Python shuts down.
        return status
    except InputError as error:
        print(" ".join(str(error).splitlines()), file=sys.stderr)
        return BAD_INPUT
    except ImportError as error:
        print(loading_problem(error), file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    except OSError as error:  # Files report their own, so this is the output's: a closed pipe or a full disk.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if error.errno in (errno.EPIPE, errno.EINVAL):  # The second is what Windows says.
            return PIPE_CLOSED
        print(f"{PROGRAM}: {error}", file=sys.stderr)
        return BAD_INPUT


def _run_command(name: str, arguments: Sequence[str]) -> int:
    module, summary = COMMANDS[name]
    command = import_module(module)
    parser = Parser(f"{PROGRAM} {name}", description=tr(summary))
    command.add_arguments(parser)
    return int(command.execute(parser.parse_args(arguments)))


def _open_window(arguments: Sequence[str], keep_language: bool) -> int:
    listing = [f"  {name:12}{tr(summary)}" for name, (_, summary) in COMMANDS.items()]
    parser = Parser(
        PROGRAM,
        usage="%(prog)s [FILE]\n       %(prog)s COMMAND ...",
        description=tr("Paint a gridworld and watch reinforcement learning solve it."),
        epilog="\n".join([tr("commands (each has its own --help):"), *listing]),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("file", nargs="?", metavar="FILE", help=tr("a world or a recording to open in the window"))
    parser.add_argument("--version", action="version", version=f"{PROGRAM} {VERSION}", help=tr("print the version"))
    known, unknown = parser.parse_known_args(arguments)
    path: Path | Opened | None = None
    if known.file == "-":
        with reading(tr("standard input")):
            path = open_text(sys.stdin.buffer.read())
    elif known.file is not None:
        path = window_path(known.file, list(COMMANDS))
    if unknown:
        parser.parse_args(arguments)

    if problem := window_problem():
        print(problem, file=sys.stderr)
        return BAD_INPUT

    begin_early()
    load_qt()

    return open_window(path, keep_language)


if __name__ == "__main__":
    sys.exit(main())
