"""The page and the GIF show the search that `trace` gives."""

import shutil

import networkx as nx
import pytest
from hypothesis import given, settings
from PIL import Image, ImageColor
from playwright.sync_api import expect, sync_playwright
from puzzles import small_puzzles

from solvers import GraphProblem, Problem, solve
from solvers.animation import animate
from solvers.animation.film import moment_at
from solvers.animation.tracing import trace
from solvers.formats import drawing

ARTICLE = Problem(6, 6, start=(4, 4))


def replay(problem, backend):
    """After each step: the nodes so far, the path, and the failed moves from its head."""
    nodes, path, failed = 0, [], [[]]
    for event, (row, col) in trace(problem, backend):
        if event == "enter":
            nodes += 1
            path.append(row * problem.cols + col)
            failed.append([])
        else:
            failed.pop()
            failed[-1].append(path.pop())
        yield nodes, path[:], set(failed[-1])


@settings(max_examples=40)
@given(small_puzzles())
def test_a_films_moments_follow_the_trace(problem):
    for recording in animate(problem, "greedy", "warnsdorff").recordings:
        expected = list(replay(problem, recording.backend))
        assert recording.steps == len(expected)
        for step, (nodes, path, failed) in enumerate(expected[:80], start=1):
            moment = moment_at(recording, step)
            assert (moment.nodes, moment.path, set(moment.failed)) == (nodes, path, failed)
            if path and step < len(expected):
                # The search goes on to a candidate of the least degree, or back if there is none.
                _, following, _ = expected[step]
                assert bool(moment.candidates) == (len(following) > len(path))
                if moment.candidates:
                    assert moment.candidates[following[-1]] == min(moment.candidates.values())


def test_a_search_is_cut_only_past_the_limit():
    assert str(animate(ARTICLE, "greedy", max_nodes=1523)) == "greedy: a tour after 1,523 nodes"
    cut = animate(ARTICLE, "greedy", max_nodes=1522)
    assert "cut after 1,522 nodes" in str(cut)
    assert "cut after 1,522 nodes" in cut.html()


def test_the_gif_has_a_frame_for_each_step_of_a_short_search(tmp_path):
    animation = animate(Problem(3, 4, start=(0, 0)), "warnsdorff", "greedy")
    animation.save(tmp_path / "search.GIF")
    with Image.open(tmp_path / "search.GIF") as film:
        assert film.n_frames == max(recording.steps for recording in animation.recordings)
        colours = {colour for _, colour in film.convert("RGB").getcolors()}
    assert {*map(ImageColor.getrgb, (drawing.LIGHT, drawing.PATH, drawing.START))} <= colours


@pytest.mark.parametrize(
    "problem", [Problem(1, 1), Problem(1, 1, closed=True), Problem(1, 2500, (0, 0))], ids=str
)
def test_degenerate_boards_make_a_gif(problem, tmp_path):
    animate(problem).save(tmp_path / "search.gif")
    with Image.open(tmp_path / "search.gif") as film:
        assert film.n_frames in (1, 2)


def test_bad_requests_are_named(tmp_path):
    for arguments, message in [
        ((ARTICLE, "sat"), "'sat' cannot be shown"),
        ((ARTICLE, "greedy", "greedy", "greedy"), "one backend or two"),
        ((Problem(51, 50),), "up to 2,500 squares"),
        ((GraphProblem(nx.path_graph(3)),), "graph"),
    ]:
        with pytest.raises(ValueError, match=message):
            animate(*arguments)
    with pytest.raises(ValueError, match="max_nodes"):
        animate(ARTICLE, max_nodes=0)
    with pytest.raises(ValueError, match=r"\.html or \.gif"):
        animate(ARTICLE).save(tmp_path / "search.mp4")
    assert not list(tmp_path.iterdir())


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    if chromium is None:
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    page, errors, requests = browser.new_page(), [], []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: requests.append(request.url))
    expect.set_options(timeout=30_000)
    yield page
    page.close()
    assert errors == [url for url in requests if url.startswith("http")] == []


def test_the_controls_on_the_articles_example(page, tmp_path):
    file = tmp_path / "search.html"
    animate(ARTICLE, "backtracking", "greedy").save(file)
    assert file.stat().st_size < 5_000_000
    page.goto(file.as_uri())
    position, slider = page.locator("#position"), page.locator("#slider")
    slow, quick = page.locator("section").all()

    for button, step in ("forward", 2), ("forward", 3), ("back", 2):
        page.click(f"#{button}")
        expect(position).to_have_text(f"Step {step} of 2,486,068")
    page.click("#play")
    expect(position).not_to_contain_text("Step 2 ")
    page.get_by_role("button", name="Pause").click()
    paused_at = slider.input_value()
    page.wait_for_timeout(500)
    assert slider.input_value() == paused_at

    slider.fill("3010")
    expect(quick.locator(".status")).to_have_text("Finished: a tour after 1,523 nodes.")
    expect(slow.locator(".status")).not_to_contain_text("Finished")
    quick.locator(".chart").click()
    assert abs(int(slider.input_value()) - 1505) < 20

    page.select_option("#speed", "1000000")
    page.click("#play")
    expect(slow.locator(".counts")).to_contain_text("Nodes: 1,243,052 · Depth: 36")
    expect(page.locator("#play")).to_have_text("Play")
    tour = solve(ARTICLE, "backtracking").tour.nodes
    points = " ".join(f"{100 * col + 50},{100 * row + 50}" for row, col in tour)
    assert slow.locator(".path").get_attribute("points") == points
    for width in 1280, 360:
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width


SHOWN_AT_EACH_STEP = """([steps, cols]) => steps.map(step => {
  const slider = document.getElementById("slider");
  slider.value = step;
  slider.dispatchEvent(new Event("input"));
  const marks = kinds => [...document.querySelectorAll(`.board :is(${kinds}) text`)].map(text => [
    (text.getAttribute("y") - 50) / 100 * cols + (text.getAttribute("x") - 50) / 100,
    text.textContent,
  ]);
  const counts = document.querySelector(".counts").textContent;
  return [counts, marks(".visited, .head, .stuck"), marks(".failed"), marks(".candidate")];
})"""


@pytest.mark.parametrize(
    ("problem", "backend"),
    [
        (Problem(3, 4, closed=True), "greedy"),
        (Problem(3, 4, end=(0, 0), clues={5: (1, 0)}), "warnsdorff"),
        (Problem(3, 4, given_moves=[((0, 1), (2, 2))]), "backtracking"),
    ],
    ids=str,
)
def test_a_notebook_shows_each_step_as_the_film_does(page, problem, backend):
    animation = animate(problem, backend)
    (recording,) = animation.recordings
    page.set_content(animation._repr_html_())
    expect(page.frame_locator("iframe").locator("#play")).to_be_enabled()
    steps = [*range(recording.steps + 1)]
    dead_ends = [0]
    for step in steps[1:]:
        _, path, failed, candidates = moment_at(recording, step)
        is_tour = recording.outcome == "tour" and step == recording.steps
        dead_ends.append(dead_ends[-1] + (bool(path) and not (failed or candidates or is_tour)))

    steps += steps[::-7]
    shown = page.frames[1].evaluate(SHOWN_AT_EACH_STEP, [steps, problem.cols])
    for step, (counts, path, failed, candidates) in zip(steps, shown, strict=True):
        moment = moment_at(recording, step)
        assert (
            counts == f"Nodes: {moment.nodes} · Depth: {len(path)} · Dead ends: {dead_ends[step]}"
        )
        assert path == [[cell, str(depth)] for depth, cell in enumerate(moment.path, start=1)]
        assert [cell for cell, _ in failed] == moment.failed
        assert {cell: int(degree) for cell, degree in candidates} == moment.candidates
