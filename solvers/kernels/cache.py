"""Where compiled code and other things that can be made again are kept: never in the package."""

import atexit
import os
import shutil
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

STAND_IN = "KNIGHTS_TOUR_TEMPORARY_CACHE"


@cache
def cache_folder(*parts: str) -> Path:
    """A folder in the user's cache or, if that cannot be written, one that lasts until we exit."""
    with suppress(OSError):
        return _writable(user_cache_path("knights-tour-bench").joinpath(*parts))
    if STAND_IN not in os.environ:  # through the environment, a study's workers share it
        os.environ[STAND_IN] = tempfile.mkdtemp(prefix="knights-tour-cache-")
        atexit.register(shutil.rmtree, os.environ[STAND_IN], ignore_errors=True)
    return _writable(Path(os.environ[STAND_IN], *parts))


def _writable(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=folder).close()
    return folder
