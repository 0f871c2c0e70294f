"""Where compiled code is kept: never in the package."""

from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    return user_cache_path("knights-tour-bench")
