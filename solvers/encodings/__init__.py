"""A problem as a circuit, clauses, rows or rules. An encoding knows no engine."""
