"""Typed values computed from runs. Nothing here formats text."""
