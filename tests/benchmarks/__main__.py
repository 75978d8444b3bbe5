"""`python -m tests.benchmarks [area ...]` prints one table of every benchmark, or of those named."""

import argparse
import os
import platform
from importlib import import_module
from pathlib import Path

from tests.benchmarks.table import HEADING

AREAS = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))


def main():
    parser = argparse.ArgumentParser("python -m tests.benchmarks")
    parser.add_argument("areas", nargs="*", metavar="AREA", help=", ".join(AREAS))
    areas = parser.parse_args().areas or AREAS
    if unknown := set(areas) - set(AREAS):
        parser.error(f"no benchmark {', '.join(sorted(unknown))}; choose from {', '.join(AREAS)}")
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}\n\n{HEADING}")
    short = 0
    for area in areas:
        for row in import_module(f"tests.benchmarks.bench_{area}").rows():
            print(row, flush=True)
            short += not row.met
    print(f"\n{short} short of the target." if short else "\nEvery target is met.")


if __name__ == "__main__":
    main()
