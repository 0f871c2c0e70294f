"""Numbers in words, and users' text made safe for each format that it is written into."""

import math
import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from markupsafe import Markup

from experiments.analysis.statistics import SpeedUp

MISSING = "–"


def number(value: float, digits: int = 3, down: bool = False) -> str:
    """A few significant digits, with no exponent. A lower bound is rounded `down`.

    >>> number(1234567), number(0.012345), number(999.9), number(1.99, 2, down=True)
    ('1,230,000', '0.0123', '1,000', '1.9')
    """
    if value == 0:
        return "0"
    places = digits - 1 - math.floor(math.log10(value))
    value = math.floor(value * 10**places + 1e-9) / 10**places if down else round(value, places)
    text = f"{value:,.{max(places, 0)}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def duration(seconds: float, is_bound: bool = False) -> str:
    """
    >>> duration(0.000123), duration(0.5, is_bound=True)
    ('123 µs', '> 500 ms')
    """
    if pd.isna(seconds):
        return MISSING
    scale, unit = (
        (1, "s") if seconds >= 0.9995 else (1e3, "ms") if seconds >= 9.995e-4 else (1e6, "µs")
    )
    return f"{'> ' * bool(is_bound)}{number(seconds * scale, down=is_bound)} {unit}"


def count(value: float, is_bound: bool = False) -> str:
    return MISSING if pd.isna(value) else f"{'> ' * bool(is_bound)}{int(value):,}"


def factor(ratio: float, bound: str = "") -> str:
    """
    >>> factor(438.2, ">"), factor(0.0412, "<"), factor(1.26)
    ('> 430x', '< 0.042x', '1.3x')
    """
    if bound == "<":  # round up
        step = 10.0 ** (math.floor(math.log10(ratio)) - 1)
        ratio = math.ceil(ratio / step - 1e-9) * step
    return f"{bound} {number(ratio, 2, down=bound == '>')}x".strip()


def interval(gain: SpeedUp) -> str:
    if math.isnan(gain.low):
        return MISSING
    return f"{factor(gain.low)} to {factor(gain.high)}"


def plural(amount: int, noun: str) -> str:
    return f"{int(amount):,} {noun}{'' if amount == 1 else 's'}"


def listed(items: Sequence[str], most: int = 12) -> str:
    """
    >>> listed(["a"]), listed(["a", "b", "c"]), listed(["a", "b", "c"], most=1)
    ('a', 'a, b and c', 'a and 2 more')
    """
    *first, last = [*items[:most], f"{len(items) - most:,} more"] if len(items) > most else items
    return f"{', '.join(first)} and {last}" if first else last


def printable(text: object) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", str(text))


def for_markdown(text: object) -> str:
    if isinstance(text, Markup):  # a template has marked it as safe
        return text
    escaped = re.sub(r"[\\`*_\[\]|$~]|^[-+#]|(?<=^\d)[.)](?= )", r"\\\g<0>", printable(text))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


LATEX = {
    **{mark: f"\\{mark}" for mark in "&%$#_{}"},
    **{mark: f"{{{mark}}}" for mark in "[]*"},  # after \\ they would be read as its arguments
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "µ": r"$\mu$",
    MISSING: "--",
}


def for_latex(text: object) -> str:
    return printable(text).translate(str.maketrans(LATEX))


def write_csv(table: pd.DataFrame, path: Path) -> None:
    path.write_bytes(csv_bytes(table))


def csv_bytes(table: pd.DataFrame) -> bytes:
    """With an apostrophe before any text that a spreadsheet would run as a formula."""
    table = table.copy()
    for name in table.select_dtypes(["object", "string"]):
        texts = table[name].dropna().unique()
        if risky := {
            text: f"'{text}" for text in texts if re.match(r"\s*[=+\-@]|[\t\r]", str(text))
        }:
            table[name] = table[name].replace(risky)
    return table.to_csv(index=False, float_format="%.9g", lineterminator="\n").encode()
