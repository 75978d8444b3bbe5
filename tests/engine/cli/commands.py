"""Running the command line in tests."""

import io
import json
from contextlib import redirect_stderr, redirect_stdout

from engine.language import set_language
from main import main


def call(*arguments):
    """The exit status, the output and the error output. In English unless the arguments say otherwise."""
    out, error = io.StringIO(), io.StringIO()
    try:
        with redirect_stdout(out), redirect_stderr(error):
            status = main(["--language", "en", *map(str, arguments)])
    finally:
        set_language("en")
    return status, out.getvalue(), error.getvalue()


def output(*arguments):
    status, out, error = call(*arguments)
    assert status == 0, error
    return out


def data(*arguments):
    return json.loads(output(*arguments, "--json"))
