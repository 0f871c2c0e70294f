"""The harness: study -> runs to do -> workers -> validator -> store -> DataFrame -> report."""

from os import PathLike
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


def load(folder: str | PathLike[str], earlier: bool = False) -> "pd.DataFrame":
    """A row for each run of the folder's latest study; with `earlier`, for every stored run."""
    from experiments.storage.results import (
        read_results,  # workers import this package, but not pandas
    )

    return read_results(folder, earlier).runs
