"""Numbers in words, and users' text made safe for each format that it is written into."""

import math
import re
from collections.abc import Sequence
from typing import Any

import pandas as pd
from markupsafe import Markup

MISSING = "–"
FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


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
    return _bounded(f"{number(seconds * scale, down=is_bound)} {unit}", is_bound)


def count(value: float, is_bound: bool = False) -> str:
    return MISSING if pd.isna(value) else _bounded(f"{int(value):,}", is_bound)


def amount(value: float) -> str:
    """A count that may hold fractions, none of which passes for a whole.

    >>> amount(1200.0), amount(11.5), amount(14.999)
    ('1,200', '11.5', '14.99')
    """
    return f"{math.floor(value * 100 + 1e-6) / 100:,.2f}".rstrip("0").rstrip(".")


def factor(ratio: float, is_bound: bool = False) -> str:
    """
    >>> factor(438.2, is_bound=True), factor(1.26), factor(1.04)
    ('> 430x', '1.3x', '1.04x')
    """
    digits = 3 if 1 < ratio < 1.2 else 2
    return _bounded(f"{number(ratio, digits, down=is_bound)}x", is_bound)


def _bounded(text: str, is_bound: bool) -> str:
    return f"> {text}" if is_bound else text


def plural(many: int, noun: str) -> str:
    return f"{int(many):,} {noun}{'' if many == 1 else 's'}"


def listed(items: Sequence[str], most: int = 12) -> str:
    """
    >>> listed(["a"]), listed(["a", "b", "c"]), listed(["a", "b", "c"], most=1)
    ('a', 'a, b and c', 'a and 2 more')
    """
    *first, last = [*items[:most], f"{len(items) - most:,} more"] if len(items) > most else items
    return f"{', '.join(first)} and {last}" if first else last


def name_parts(name: str) -> list[str]:
    """Where a solver's name may be broken, to keep its column narrow.

    >>> name_parts("sat[model=crt,engine=glucose]")
    ['sat', '[model=crt,', 'engine=glucose]']
    """
    return re.split(r"(?<=\S)(?=\[)|(?<=,)(?=\w+=)", name)


def printable(text: object) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", str(text))


def for_markdown(text: object) -> str:
    if isinstance(text, Markup):  # a template has marked it as safe
        return text
    escaped = re.sub(r"[\\`*_\[\]|$~]|^[-+#]|(?<=^\d)[.)](?= )", r"\\\g<0>", printable(text))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def csv_bytes(table: pd.DataFrame) -> bytes:
    """With an apostrophe before any text that a spreadsheet would run as a formula."""
    header = [_for_spreadsheet(name) for name in table.columns]
    table = table.set_axis(range(len(header)), axis="columns")  # names may repeat
    for column in table.select_dtypes(["object", "string"]):
        texts = table[column].dropna().unique()
        if risky := {text: safe for text in texts if (safe := _for_spreadsheet(text)) != text}:
            table[column] = table[column].replace(risky)
    text = table.to_csv(index=False, header=header, float_format="%.9g", lineterminator="\n")
    return text.encode(errors="replace")


def _for_spreadsheet(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value
