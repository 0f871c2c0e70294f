"""From a study file to its solvers and instances."""
