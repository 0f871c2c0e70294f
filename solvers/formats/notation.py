"""Sizes, squares and backends as people type them."""

import re
import tomllib
from typing import Any


def parse_size(text: str) -> tuple[int, int] | None:
    """(rows, cols), or None if the text is no size.

    >>> parse_size("8"), parse_size("3 X 7"), parse_size("8×8"), parse_size("board.txt")
    ((8, 8), (3, 7), (8, 8), None)
    """
    match = re.fullmatch(r"([0-9]{1,18})(?:\s*[xX×*]\s*([0-9]{1,18}))?", text.strip())
    return match and (int(match[1]), int(match[2] or match[1]))


def parse_pair(text: str) -> tuple[int, int]:
    """
    >>> parse_pair("4,4"), parse_pair("(0, 7)")
    ((4, 4), (0, 7))
    """
    match = re.fullmatch(r"(-?[0-9]{1,18})[\s,;]+(-?[0-9]{1,18})", text.strip(" \t()[]"))
    if not match:
        raise ValueError(f"{text!r} is not two whole numbers, such as 0,0")
    return int(match[1]), int(match[2])


def parse_backend(text: str) -> tuple[str, dict[str, Any]]:
    """Split a backend from its options. A value is read as in TOML, or else as text.

    >>> parse_backend("cpsat[model=positions, workers=2]")
    ('cpsat', {'model': 'positions', 'workers': 2})
    """
    text = text.strip()
    if not text.endswith("]") or "[" not in text:
        return text, {}
    backend, _, listed = text[:-1].rpartition("[")
    options = {}
    for setting in filter(str.strip, listed.split(",")):
        name, equals, value = map(str.strip, setting.partition("="))
        if not (name.isidentifier() and equals and value):
            raise ValueError(f"{setting.strip()!r} in {text!r} is not name=value")
        options[name] = _value(value)
    return backend.strip(), options


def _value(text: str) -> Any:
    try:
        return tomllib.loads("value = " + {"True": "true", "False": "false"}.get(text, text))[
            "value"
        ]
    except (ValueError, RecursionError):
        return text
