"""Boards from files: the ASP Competition's facts, or a drawn map."""

import re
from collections.abc import Iterator

from solvers.model.problem import Problem, Square

COMMENT = re.compile(r"%\*.*?(\*%|\Z)|%[^\n]*", re.DOTALL)
FACT = re.compile(r"(\w++)\s*+(?:\(([^()]*+)\)\s*+)?\.\s*+")
ARITY = {"size": 1, "forbidden": 2}


def parse_board(text: str) -> Problem:
    """
    >>> print(parse_board("size(6). forbidden(1, 2)."), "/", parse_board("S.#\\n..E"))
    6x6 closed with 1 hole / 2x3 with 1 hole from (0,0) to (1,2)
    """
    text = "\n".join(text.splitlines())
    is_facts = re.search(r"(size|forbidden)\s*+\(|\w\([0-9, ]++\)\.", text, re.IGNORECASE)
    return _from_facts(text) if is_facts else _from_map(text)


def _from_facts(text: str) -> Problem:
    sizes: set[int] = set()
    forbidden: list[tuple[int, list[int]]] = []
    for line, name, numbers in _facts(text):
        if name == "forbidden":
            forbidden.append((line, numbers))
            continue
        sizes.update(numbers)
        if len(sizes) > 1:
            raise ValueError(f"line {line}: size({numbers[0]}) contradicts an earlier size")
    if not sizes:
        raise ValueError("there is no size(N) fact")
    (size,) = sizes
    for line, (row, col) in forbidden:
        if not (1 <= row <= size and 1 <= col <= size):
            raise ValueError(
                f"line {line}: forbidden({row},{col}) is off the"
                f" board, which counts from 1 to {size}"
            )
    holes = [(row - 1, col - 1) for _, (row, col) in forbidden]
    return Problem(size, size, closed=True, holes=holes)


def _facts(text: str) -> Iterator[tuple[int, str, list[int]]]:
    """(line, name, arguments) for each fact."""
    text = COMMENT.sub(_blanked, text)
    position = len(text) - len(text.lstrip())
    line = 1 + text.count("\n", 0, position)
    while position < len(text):
        fact = FACT.match(text, position)
        if not fact:
            found = text[position : position + 30].partition("\n")[0]
            raise ValueError(
                f"line {line}: {found!r} is not a fact such as forbidden(4,1)."
                " A comment begins with %"
            )
        name, arguments = fact[1].lower(), [a.strip() for a in (fact[2] or "").split(",")]
        if name not in ARITY:
            raise ValueError(
                f"line {line}: the fact {fact[1][:30]!r} is not"
                " modelled; only size and forbidden are"
            )
        if len(arguments) != ARITY[name] or not all(
            a.isdecimal() and len(a) < 19 for a in arguments
        ):
            wanted = "one whole number" if name == "size" else "two whole numbers"
            raise ValueError(f"line {line}: {name} takes {wanted}, not ({(fact[2] or '')[:30]})")
        yield line, name, list(map(int, arguments))
        line, position = line + fact[0].count("\n"), fact.end()


def _blanked(comment: re.Match[str]) -> str:
    if comment[1] == "":
        line = comment.string.count("\n", 0, comment.start()) + 1
        raise ValueError(f"line {line}: the comment that begins with %* has no *%")
    return " " + "\n" * comment[0].count("\n")


def _from_map(text: str) -> Problem:
    rows = list(_map_rows(text))
    if not rows:
        raise ValueError("there is no board: expected size(N) facts, or a map of . # S E")
    cols = len(rows[0][1])
    holes: list[Square] = []
    ends: dict[str, Square] = {}
    for row, (line, marks) in enumerate(rows):
        if len(marks) != cols:
            raise ValueError(
                f"line {line} has {len(marks)} squares, and line {rows[0][0]} has {cols}"
            )
        for found in re.finditer(r"[^.]", marks):
            mark, square = found[0], (row, found.start())
            if mark == "#":
                holes.append(square)
            elif ends.setdefault(mark, square) != square:
                raise ValueError(f"line {line}: a second {mark}")
    return Problem(len(rows), cols, start=ends.get("S"), end=ends.get("E"), holes=holes)


def _map_rows(text: str) -> Iterator[tuple[int, str]]:
    """(line, marks) for each row, without separators, blank lines or a title."""
    indents: set[int] = set()
    for line, drawn in enumerate(text.upper().replace("…", "...").split("\n"), start=1):
        cells = [cell.strip() for cell in re.split(r"[,;\t]", drawn.replace('"', ""))]
        marks = "".join("".join(cells).split())
        if not marks or (not indents and _is_title(marks)):
            continue
        if strange := re.search(r"[^.#SE]", marks):
            raise ValueError(
                f"line {line}: {strange[0]!r} is none of . (square), # (hole), S and E"
            )
        filled = [index for index, cell in enumerate(cells) if cell]
        indents.add(filled[0])
        if len(indents) > 1 or filled[-1] - filled[0] >= len(filled):
            raise ValueError(f"line {line} has an empty cell: write . for a square or # for a hole")
        yield line, marks


def _is_title(marks: str) -> bool:
    """Words, as opposed to a row with a slip in it or a note beside it."""
    foreign = re.sub(r"[.#SEXO*_-]", "", marks)
    return len(foreign) > 1 and marks.count(".") < 2 and not re.match(r"[#SE]*[.]|[#SE]{3}", marks)
