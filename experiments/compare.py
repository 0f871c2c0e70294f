"""Pair the runs of two result folders, and list changed answers and slow-downs.

Exits 1 on a regression, 0 without one, and 2 on bad usage.
"""

import argparse
from math import inf
from pathlib import Path

from solvers.formats.commandline import run_command


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m experiments.compare", description=__doc__)
    add = parser.add_argument
    add("old", type=Path, metavar="OLD_FOLDER")
    add("new", type=Path, metavar="NEW_FOLDER")
    add("--ratio", type=float, default=1.5, help="the least slow-down that counts (default: 1.5)")
    add(
        "--floor",
        type=float,
        default=0.01,
        metavar="SECONDS",
        help="shorter runs do not count (default: 0.01)",
    )
    add("--out", type=Path, metavar="FOLDER", help="default: NEW_FOLDER/comparison")
    arguments = parser.parse_args()
    if not (1 <= arguments.ratio < 1e6 and 0 <= arguments.floor < inf):
        parser.error("--ratio must be from 1 to a million, and --floor 0 or more")

    from experiments.report.comparison import Comparison  # only now, so that help comes at once

    comparison = Comparison(arguments.old, arguments.new, arguments.ratio, arguments.floor)
    folder = arguments.out or arguments.new / "comparison"
    comparison.write(folder)
    print(f"{comparison.text()}\nThe tables and the plot are in {folder}")
    return int(comparison.regressed)


if __name__ == "__main__":
    run_command(main)
