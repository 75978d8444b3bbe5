#!/usr/bin/env python3
"""Starts Gridworld Studio, and on first use installs what it needs into a private environment.

python3 launch.py [ARGUMENTS]     the window, or a command such as `solve FILE`
python3 launch.py test | lint | wheels | bundle
"""

import sys

# An old Python must be able to read this file, so the real work is in `launcher`.
if __name__ == "__main__":
    if sys.hexversion < 0x030B0000:
        found = sys.version.split()[0]
        sys.exit("Gridworld Studio needs Python 3.11 or later (https://www.python.org/downloads/). This is " + found)

    from launcher.commands import main

    sys.exit(main(sys.argv[1:]))
