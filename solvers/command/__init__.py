"""The parts of `python -m solvers`."""
