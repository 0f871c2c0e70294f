"""Driving other people's solvers: their options, their clocks, and feeding them clauses."""
