"""Tables for a paper. They compile with plain pdfLaTeX, whatever the solvers are called."""

import re
import unicodedata

from experiments.report.tables import Cell, Table
from experiments.report.words import MISSING, name_parts, printable

PREAMBLE = "% Needs \\usepackage{booktabs,graphicx}.\n"
ROWS_ON_A_PAGE = 40
PARAGRAPH = 45  # a cell with more characters is wrapped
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
    caption = for_latex(" ".join(filter(None, [f"{table.title}.", table.note, conditions])))
    alignment = "".join(_alignment(table, index) for index in range(len(table.columns)))
    two_lines = any(cell.detail for row in table.rows for cell in row) or "p" in alignment
    step = ROWS_ON_A_PAGE // 3 if two_lines else ROWS_ON_A_PAGE
    lines = []
    for start in range(0, len(table.rows), step):
        lines += [
            r"\clearpage\begin{table}" if start else r"\begin{table}",
            r"\centering\footnotesize\setlength{\tabcolsep}{4pt}",
            rf"\caption[{{{for_latex(table.title)}}}]{{{'Continued.' if start else caption}}}",
            r"\smallskip",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{alignment}}}",
            r"\toprule",
            " & ".join(map(_heading, table.columns)) + r" \\",
            r"\midrule",
            *(" & ".join(map(_cell, row)) + r" \\" for row in table.rows[start : start + step]),
            r"\bottomrule",
            r"\end{tabular}}",
            r"\end{table}",
        ]
    return "\n".join([*lines, ""])


def _alignment(table: Table, column: int) -> str:
    if any(len(row[column].text) > PARAGRAPH and " " in row[column].text for row in table.rows):
        return "p{6cm}"
    return "r" if table.is_numeric(column) else "l"


def _heading(name: str) -> str:
    return _stacked([for_latex(part) for part in name_parts(name)], "b", "r")


def _cell(cell: Cell) -> str:
    lines = [for_latex(text) for text in (cell.text, cell.detail) if text]
    if cell.look in ("first", "doubtful"):
        lines = [rf"\textbf{{{line}}}" for line in lines]
    return _stacked(lines, "t", "l" if cell.value is None else "r")


def _stacked(lines: list[str], anchor: str, side: str) -> str:
    if len(lines) < 2:
        return "".join(lines)
    stack = r" \\ ".join(lines)
    return rf"\begin{{tabular}}[{anchor}]{{@{{}}{side}@{{}}}}{stack}\end{{tabular}}"
