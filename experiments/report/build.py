"""Writing a folder's tables, plots and pages from its store."""

from base64 import b64encode
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from experiments.analysis import statistics
from experiments.analysis.overview import Analysis
from experiments.report import curves, tables, words
from experiments.report.findings import article_claims, cautions, findings
from experiments.report.heatmaps import heatmaps
from experiments.report.output import Output
from experiments.report.scaling import time_by_size
from experiments.report.style import Plot, label, pictures, plotting, styles_for
from experiments.storage.results import read_results
from solvers.formats.drawing import draw

PAGES = {"report.html": None, "report.md": words.for_markdown, "ranking.tex": words.for_latex}
TABLES = "runs.csv", "summary.csv", "by_group.csv", "by_size.csv"
PLOTS = "time_by_size", "cactus", "profile", "head_to_head", "tour"


class NothingToReport(ValueError):
    pass


class Report:
    """Everything that the templates show."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis, self.session = analysis, analysis.session
        self.failures = tables.failures(analysis)
        self.cautions = list(cautions(analysis))
        self.findings = list(findings(analysis))
        self.claims = list(article_claims(analysis))
        self.winners = tables.winners(analysis)
        self.rankings = tables.rankings(analysis)
        self.speed_ups = tables.speed_ups(analysis)
        self.knowledge, self.machines = tables.knowledge(analysis), tables.machines(analysis)
        in_order = analysis.runs.sort_values("position", kind="stable")
        self.summaries = {
            "summary.csv": ("All runs", [], statistics.summarise(analysis.runs, [])),
            "by_group.csv": ("By group", ["group"], statistics.summarise(in_order, ["group"])),
            "by_size.csv": (
                "By size",
                ["group", "board"],
                statistics.summarise(in_order, ["group", "board"]),
            ),
        }
        self.counts = [
            tables.counts(title, summary, by, file)
            for file, (title, by, summary) in self.summaries.items()
        ]
        runs = analysis.results.runs
        self.scope = (
            f"{words.plural(len(runs), 'run')} of"
            f" {words.plural(len(analysis.solvers), 'solver')} on"
            f" {words.plural(runs['instance'].nunique(), 'instance')}, with a time limit of"
            f" {' or '.join(map(words.duration, sorted(runs['time_limit'].unique())))}"
        )
        libraries = analysis.results.libraries.items()
        self.libraries = ", ".join(
            f"{name} {' and '.join(versions)}" for name, versions in libraries
        )
        support = runs.loc[runs["support"] != "", "support"].value_counts()
        self.support = ", ".join(f"{ground}: {amount:,}" for ground, amount in support.items())

    def terminal_text(self) -> str:
        top = [str(self.failures)] if self.failures else []
        sentences = map(words.printable, (*self.cautions, *self.findings))
        return "\n\n".join(["", *top, *map(str, self.rankings), *sentences])[1:]


def check_folder(folder: Path) -> None:
    """Raise ValueError if a report there would replace a file that is not ours."""
    plots = [f"plots/{name}.{suffix}" for name in PLOTS for suffix in ("png", "svg")]
    Output(folder, "report").check([*PAGES, *TABLES, *plots])


def write_report(folder: Path) -> Report:
    results = read_results(folder)
    if results.runs.empty:
        raise NothingToReport(f"no run in {folder} has finished yet, so there is no report")
    report = Report(Analysis(results))
    files = {"runs.csv": words.csv_bytes(results.runs.drop(columns=["position", "current"]))}
    for file, (_, by, summary) in report.summaries.items():
        if not by:
            ranking = report.analysis.rankings.get("tour", pd.DataFrame({"rank": []}))
            unranked = summary["solver"].map(report.analysis.why_unranked)
            summary = summary.assign(rank=summary["solver"].map(ranking["rank"]), unranked=unranked)
        files[file] = words.csv_bytes(summary)

    plots = []
    with plotting():
        for plot in filter(None, draw_plots(report.analysis)):
            files |= pictures(plot.figure, f"plots/{plot.name}")
            picture = b64encode(files[f"plots/{plot.name}.png"]).decode()
            plots.append(
                plot._asdict()
                | {"figure": None, "png": picture, "inches": plot.figure.get_figwidth()}
            )

    for page, escape in PAGES.items():
        # Whatever a template prints is escaped for its format, so no place can be forgotten.
        environment = Environment(
            loader=PackageLoader("experiments.report"),
            autoescape=escape is None,
            finalize=escape,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
        )
        text = environment.get_template(f"{page}.j2").render(
            report=report, plots=plots, statistics=statistics
        )
        files[page] = text.encode()
    Output(folder, "report").write(files)
    return report


def draw_plots(analysis: Analysis) -> Iterator[Plot | None]:
    styles = styles_for(
        {solver["name"]: solver["backend"] for solver in analysis.session["solvers"]}
    )
    for plot in time_by_size, curves.cactus, curves.profile, curves.head_to_head:
        yield plot(analysis, styles)
    yield from heatmaps(analysis)
    if analysis.results.example:
        solver, problem, squares = analysis.results.example
        figure = draw(problem, squares, title=f"{problem}, by {label(solver, 40)}")
        yield Plot("tour", "A tour", "One of the study's validated tours.", figure)
