"""Run a study, store each run as it ends, and write a report. Run it again to resume.

Exits 0 when the study ran (a timeout is a result), 1 when a run was wrong or raised an error,
2 on bad usage or when the study cannot go on, and 130 when interrupted.
"""

import argparse
import sys
from pathlib import Path

from solvers.formats.commandline import run_command


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m experiments.run", description=__doc__)
    built_in = sorted(path.stem for path in Path(__file__).with_name("studies").glob("*.toml"))
    add = parser.add_argument
    add("study", nargs="?", default="default", help=f"a TOML file, or {', '.join(built_in)}")
    add("--solvers", nargs="+", help='such as cpsat "cpsat[model=positions]" mine.py:find_tour')
    add("--sizes", nargs="+", help="such as 5-8 3x7 100; replaces the study's instances")
    add("--instances", nargs="+", metavar="FILE_OR_FOLDER", help="maps or ASP facts; likewise")
    add("--starts", nargs="+", help="all, corner, centre, any, random:N or ROW,COL from 0")
    add("--closed", action="store_true", default=None, help="ask for closed tours")
    add("--time-limit", type=float, metavar="SECONDS")
    add("--memory-limit", type=int, metavar="MB", help="default: half the memory, over the cores")
    add("--repeats", type=int, metavar="N", help="repeat i runs with the seed plus i")
    add("--seed", type=int, metavar="N")
    add("--jobs", type=int, metavar="N", help="runs at a time (default: all cores but one)")
    add("--scheduler", metavar="ADDRESS", help="run on this dask.distributed cluster")
    add("--out", type=Path, metavar="FOLDER", help="default: results/STUDY")
    add("--report-only", action="store_true", help="rebuild the report from the folder's store")
    arguments = parser.parse_args()
    if arguments.jobs is not None and not 1 <= arguments.jobs <= 1024:
        parser.error("--jobs must be from 1 to 1024")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    folder = arguments.out or Path("results", Path(arguments.study).stem)
    # Each stage imports only when it is reached, so that help and usage errors come at once.
    unfinished = 0 if arguments.report_only else run(arguments, folder)
    if unfinished:
        print("The study is not finished: run the same command again to resume.", file=sys.stderr)

    from experiments.report.build import NothingToReport, write_report

    try:
        report = write_report(folder)
    except NothingToReport:
        if unfinished:
            return unfinished
        raise
    print(report.terminal_text())
    print(f"\nThe report is {folder / 'report.html'}")
    return unfinished or (1 if report.failures else 0)


def run(arguments: argparse.Namespace, folder: Path) -> int:
    from experiments.execution.machine import default_jobs
    from experiments.report.build import check_folder
    from experiments.storage.dispatch import Ending
    from experiments.storage.session import run_session
    from experiments.study.settings import find_study, read_study

    file = find_study(arguments.study)
    study, solvers = read_study(file, vars(arguments))
    check_folder(folder)
    jobs = arguments.jobs or default_jobs()
    ending = run_session(study, solvers, folder, jobs, arguments.scheduler, file)
    return {Ending.FINISHED: 0, Ending.SOLVER_CHANGED: 2, Ending.INTERRUPTED: 130}[ending]


if __name__ == "__main__":
    run_command(main)
