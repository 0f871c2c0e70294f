"""The Numba code. A kernel returns to Python every few milliseconds, to see the clock."""
