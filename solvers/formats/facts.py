"""Boards as the ASP Competition's facts, in which rows and columns count from 1."""

import re
from collections.abc import Iterator

from solvers.model.problem import Problem

COMMENT_START = re.compile(r"%\*|%.*")
COMMENT_BRACKET = re.compile(r"%\*|\*%")
FACT = re.compile(r"(\w++)\s*+(?:\(([^()]*+)\)\s*+)?\.\s*+")
ARITY = {"size": 1, "forbidden": 2, "givenmove": 4}
NUMBERS = {1: "one whole number", 2: "two whole numbers", 4: "four whole numbers"}


def has_facts(text: str) -> bool:
    pattern = r"\b(size|forbidden|givenmove)\s*+\(\s*+-?\d|\w\([0-9, ]++\)\."
    return "(" in text and bool(re.search(pattern, text, re.IGNORECASE))


def parse_facts(text: str) -> Problem:
    """
    >>> print(parse_facts("size(6). forbidden(1, 2). givenmove(3, 3, 1, 4)."))
    6x6 closed with 1 hole and 1 given move
    """
    facts = list(_facts(without_comments(text)))
    sizes = [(line, numbers[0]) for line, name, numbers in facts if name == "size"]
    if not sizes:
        raise ValueError("there is no size(N) fact")
    _, size = sizes[0]
    for line, other in sizes:
        if other != size:
            raise ValueError(f"line {line}: size({other}) contradicts an earlier size")
    holes, moves = [], []
    for line, name, numbers in facts:
        if not all(1 <= number <= size for number in numbers):
            raise ValueError(
                f"line {line}: {name}({','.join(map(str, numbers))}) is off the"
                f" board, which counts from 1 to {size}"
            )
        from_zero = [number - 1 for number in numbers]
        if name == "forbidden":
            holes.append(from_zero)
        elif name == "givenmove":
            moves.append((from_zero[:2], from_zero[2:]))
    try:
        return Problem(size, size, closed=True, holes=holes, given_moves=moves)
    except ValueError as error:
        if not moves:
            raise
        raise ValueError(f"{error} (counted from 0 here, and from 1 in the facts)") from None


def without_comments(text: str) -> str:
    """The text with its line numbers kept. As in clingo, %* ... *% comments nest."""
    kept: list[str] = []
    position = 0
    while opening := COMMENT_START.search(text, position):
        end = _end_of_block(text, opening.start()) if opening[0] == "%*" else opening.end()
        kept += text[position : opening.start()], " ", "\n" * text.count("\n", opening.start(), end)
        position = end
    return "".join(kept) + text[position:]


def _end_of_block(text: str, start: int) -> int:
    depth = 0
    for bracket in COMMENT_BRACKET.finditer(text, start):
        depth += 1 if bracket[0] == "%*" else -1
        if depth == 0:
            return bracket.end()
    line = text.count("\n", 0, start) + 1
    raise ValueError(f"line {line}: the comment that begins with %* has no *%")


def _facts(text: str) -> Iterator[tuple[int, str, list[int]]]:
    """(line, name, arguments) for each fact."""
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
                f" modelled; only {', '.join(ARITY)} are"
            )
        if len(arguments) != ARITY[name] or not all(
            a.isdecimal() and len(a) < 19 for a in arguments
        ):
            wanted = NUMBERS[ARITY[name]]
            raise ValueError(f"line {line}: {name} takes {wanted}, not ({(fact[2] or '')[:30]})")
        yield line, name, list(map(int, arguments))
        line, position = line + fact[0].count("\n"), fact.end()
