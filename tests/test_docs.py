"""Each page's examples run, in order, in an empty folder. A block with a title is a file."""

import inspect
import re
import shlex
import subprocess
import sys

import pytest
from support import ROOT, command

import experiments
import solvers
from solvers.frontier import width
from solvers.networkx import hamiltonian_path

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(\w+)(?: title=(\S+))?\n(.*?)^```", re.MULTILINE | re.DOTALL)
EXAMPLES = {
    page.name: blocks
    for page in PAGES
    if (blocks := [b for b in BLOCK.findall(page.read_text()) if b[0] in ("python", "sh") or b[1]])
}


@pytest.mark.parametrize("blocks", EXAMPLES.values(), ids=EXAMPLES)
def test_examples_run(blocks, tmp_path):
    for language, file, text in blocks:
        if file:
            (tmp_path / file).write_text(text)
        elif language == "python":
            assert subprocess.run([sys.executable, "-c", text], cwd=tmp_path).returncode == 0, text
        else:
            for line in text.splitlines():
                done = command(*shlex.split(line.removeprefix("python -m ")), cwd=tmp_path)
                assert done.returncode == 0, f"{line}\n{done.stdout}\n{done.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]


PUBLIC = [getattr(package, name) for package in (solvers, experiments) for name in package.__all__]
FUNCTIONS = [*filter(inspect.isfunction, PUBLIC), hamiltonian_path, width]


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.__name__)
def test_a_public_function_explains_its_parameters_and_result_and_has_an_example(function):
    text, signature = inspect.getdoc(function), inspect.signature(function)
    headings = re.findall(r"^(\w+(?:, \w+)*)\n    ", text, re.MULTILINE)
    assert set(signature.parameters) <= set(", ".join(headings).split(", "))
    assert ("Returns\n---" in text) == (signature.return_annotation is not None)
    assert ">>> " in text
