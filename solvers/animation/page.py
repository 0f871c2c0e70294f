"""The animation as one HTML page. Its script is `player.js`."""

import zlib
from base64 import b64encode
from collections.abc import Sequence
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from numpy.typing import NDArray

from solvers.animation.recording import Recording
from solvers.formats import drawing
from solvers.model.problem import Problem


def page(problem: Problem, recordings: Sequence[Recording]) -> str:
    loader = PackageLoader("solvers.animation", ".")
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    data = {
        "rows": problem.rows,
        "cols": problem.cols,
        "size": problem.size,
        "closed": problem.closed,
        "searches": [
            {
                "outcome": one.outcome,
                "summary": one.summary,
                "steps": one.steps,
                "cells": _packed(one.cells),
                "depths": _packed(one.depths),
                "moves": one.moves,
                "reserved": one.reserved,
                "fixedDegrees": one.fixed_degrees,
            }
            for one in recordings
        ],
    }
    template = environment.get_template("page.html.j2")
    return template.render(problem=problem, recordings=recordings, data=data, colours=drawing)


def _packed(numbers: NDArray[Any]) -> str:
    """A search repeats itself so much that this takes well under a byte a number."""
    return b64encode(zlib.compress(np.asarray(numbers, "<u2").tobytes())).decode()
