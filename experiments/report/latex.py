"""Tables for a paper. They compile with plain pdfLaTeX, whatever the solvers are called."""

import re
import textwrap
import unicodedata
from itertools import repeat

from experiments.report.tables import Cell, Table
from experiments.report.words import MISSING, name_parts, printable

PREAMBLE = "% Needs \\usepackage{booktabs,graphicx}.\n"
LINES_ON_A_PAGE = 46
SYMBOLS = {
    **{mark: f"\\{mark}" for mark in "&%$#_{}"},
    **{mark: f"{{{mark}}}" for mark in "[]*"},  # after \\ they would be read as its arguments
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    MISSING: "--",
    **{
        mark: f"$\\{name}$"
        for mark, name in zip(
            "µ≥≤≠≈×±→←∞·",
            "mu geq leq neq approx times pm rightarrow leftarrow infty cdot".split(),  # noqa: SIM905
            strict=True,
        )
    },
}
GREEK = re.compile(
    r"GREEK (?:SMALL LETTER (?!OMICRON)(\w+)"
    r"|CAPITAL LETTER (GAMMA|DELTA|THETA|LAMDA|XI|PI|SIGMA|UPSILON|PHI|PSI|OMEGA))"
)
# The letters beyond ASCII that LaTeX's default fonts have.
LATIN = re.compile("[À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿĆćČčĚěĞğŁłŃńŇňŐőŒœŘřŚśŞşŠšŮůŰűŹ-ž²³°…—]")


def for_latex(text: object) -> str:
    r"""A character that pdfLaTeX cannot set is written as its code point.

    >>> print(for_latex("λ≥2 é 马"))
    $\lambda$$\geq$2 é {[U+9A6C]}
    """
    return "".join(map(_character, unicodedata.normalize("NFC", printable(text))))


def _character(mark: str) -> str:
    if mark in SYMBOLS:
        return SYMBOLS[mark]
    if mark.isascii() or LATIN.match(mark):
        return mark
    if mark <= "ω" and (greek := GREEK.fullmatch(unicodedata.name(mark, ""))) and mark >= "\u0391":
        name = greek[1].lower() if greek[1] else greek[2].capitalize()
        return f"$\\{name.replace('amda', 'ambda')}$"
    return f"{{[U+{ord(mark):04X}]}}"


def latex_table(table: Table, conditions: str) -> str:
    """`conditions` joins the caption. A long table becomes several."""
    caption = " ".join(filter(None, [f"{table.title}.", table.note, conditions]))
    caption = for_latex(re.sub(r'"([^"]*)"', r"``\1''", caption))
    sides = ["r" if table.is_numeric(index) else "l" for index in range(len(table.columns))]
    narrow = 10 if len(sides) > 9 else 17 if len(sides) > 6 else 22  # letters on a line
    headings = [
        _stacked(_lines(Cell(name), narrow), "b", side)
        for name, side in zip(table.columns, sides, strict=True)
    ]
    rows = [[_lines(cell, narrow) for cell in row] for row in table.rows]
    tallest = max(len(lines) for row in rows for lines in row)
    step, ending = (
        max(1, LINES_ON_A_PAGE // tallest),
        r" \\ \addlinespace[3pt]" if tallest > 1 else r" \\",
    )
    body = [" & ".join(map(_stacked, row, repeat("t"), sides)) + ending for row in rows]
    lines = []
    for start in range(0, len(body), step):
        lines += [
            r"\clearpage\begin{table}" if start else r"\begin{table}",
            r"\centering\footnotesize\setlength{\tabcolsep}{4pt}",
            rf"\caption[{{{for_latex(table.title)}}}]{{{'Continued.' if start else caption}}}",
            r"\smallskip",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{''.join(sides)}}}",
            r"\toprule",
            " & ".join(headings) + r" \\",
            r"\midrule",
            *body[start : start + step],
            r"\bottomrule",
            r"\end{tabular}}",
            r"\end{table}",
        ]
    return "\n".join([*lines, ""])


def _wrapped(text: str, least: int) -> list[str]:
    """On up to about four lines, so that the table need not shrink much to fit the page."""
    return textwrap.wrap(text, max(least, min(40, len(text) // 3)), break_long_words=False)


def _lines(cell: Cell, least: int) -> list[str]:
    texts = [*name_parts(cell.text), *cell.detail.split(", ")]
    lines = [for_latex(line) for text in texts for line in _wrapped(text, least)]
    return [rf"\textbf{{{line}}}" for line in lines] if cell.is_first else lines


def _stacked(lines: list[str], anchor: str, side: str) -> str:
    if len(lines) < 2:
        return "".join(lines)
    stack = r" \\ ".join(lines)
    return rf"\begin{{tabular}}[{anchor}]{{@{{}}{side}@{{}}}}{stack}\end{{tabular}}"
