import csv
import shutil
from itertools import combinations

import pytest
from fabricate import fabricate
from matplotlib.backends.backend_agg import FigureCanvasAgg
from playwright.sync_api import sync_playwright
from support import command

from experiments.report.build import draw_plots, write_report
from experiments.report.style import plotting, styles_for
from solvers import Problem, backends

HOSTILE = ["<b>x</b>", "a_b%", "$x^$", "=1+1", "[a](b)|c"]


def test_the_command_end_to_end(lab):
    lab.write("mine.py", "def find_tour(problem, budget): return [(0, 0)]")
    study = [
        "--sizes",
        "3x4",
        "--starts",
        "all",
        "--solvers",
        "recursive",
        "greedy",
        "mine.py:find_tour",
    ]
    done = command("experiments.run", *study)
    assert done.returncode == 1
    assert done.stdout.index("12 wrong answers") < done.stdout.index(
        "Ranking on 6 instances with a tour"
    )
    folder = lab.folder / "results/default"
    with (folder / "summary.csv").open() as file:
        rows = [
            (row["solver"], row["solved"], row["infeasible"], row["wrong"])
            for row in csv.DictReader(file)
        ]
    assert rows[:3] == [
        ("recursive", "6", "6", "0"),
        ("greedy", "6", "6", "0"),
        ("mine", "0", "0", "12"),
    ]
    assert len((folder / "runs.csv").read_text().splitlines()) == 1 + 36
    plots = [
        "time_by_size",
        "cactus",
        "profile",
        "head_to_head",
        "heatmap_time_3x4",
        "heatmap_nodes_3x4",
        "tour",
    ]
    expected = {f"{plot}.{kind}" for plot in plots for kind in ("png", "svg")}
    assert {path.name for path in (folder / "plots").iterdir()} == expected
    assert command("experiments.compare", folder, folder).returncode == 0
    assert (folder / "comparison/comparison.svg").exists()


@pytest.fixture(scope="module")
def hostile_report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hostile")
    fabricate(folder, {name: [2.0**-index] * 3 for index, name in enumerate(HOSTILE)})
    write_report(folder)
    return folder


def test_names_stay_text(hostile_report):
    def read(name):
        return (hostile_report / name).read_text()

    assert all(
        text in read("report.md") for text in ("&lt;b&gt;x", r"a\_b%", r"\$x^\$", r"\[a\](b)\|c")
    )
    assert all(
        text in read("ranking.tex")
        for text in (r"\textless{}b", r"a\_b\%", r"\$x\textasciicircum{}\$")
    )
    assert all(text in read("plots/cactus.svg") for text in ("&lt;b&gt;x", "$x^$"))
    for name in "runs.csv", "summary.csv", "by_group.csv", "by_size.csv":
        assert "'=1+1" in read(name)
        assert "=1+1" not in read(name).replace("'=1+1", "")


def test_the_page_in_a_browser(hostile_report):
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    if chromium is None:
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        requests, errors = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto((hostile_report / "report.html").as_uri())
        for width in 1400, 360:
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        assert (len(requests), errors, page.locator("b").count()) == (1, [], 0)

        ranking = page.locator("#ranking + h3 + div table")
        ranking.get_by_role("button", name="PAR2").click()
        ranking.get_by_role("button", name="PAR2").click()
        assert ranking.locator("td:nth-child(2)").all_inner_texts()[:4] == HOSTILE[:4]


NARROW = [Problem(3, 40, start) for start in Problem(3, 40).squares()]
LONG_NAME = "cpsat[model=positions,linearization_level=2,symmetry_level=0,workers=8]"


@pytest.mark.parametrize(
    ("solvers", "times"),
    [
        (["a"], [0.001, 5.0]),
        ([*backends(), LONG_NAME], [1e-5, "timeout", 3.0]),
        ("ab", ["timeout"]),
    ],
    ids=["one", "twelve", "all timed out"],
)
def test_nothing_is_cut_off_or_overlaps(tmp_path, solvers, times):
    analysis = fabricate(tmp_path, dict.fromkeys(solvers, times * (120 // len(times))), NARROW)
    with plotting():
        for plot in filter(None, draw_plots(analysis)):
            figure = plot.figure
            FigureCanvasAgg(figure).draw()
            parts = [*figure.axes, *figure.legends, *figure.texts]
            boxes = [part.get_tightbbox().padded(-1) for part in parts]
            assert all(
                figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max) for box in boxes
            ), plot.name
            assert not any(one.overlaps(other) for one, other in combinations(boxes, 2)), plot.name


def test_a_solver_keeps_its_style():
    everyone = styles_for({name: name for name in backends()} | {"mine": ""})
    assert len({style["color"] for style in everyone.values()}) == 12
    assert len({style["marker"] for style in everyone.values()}) == 12
    assert styles_for({"mine": "", "sat": "sat"}) == {
        name: everyone[name] for name in ("mine", "sat")
    }
