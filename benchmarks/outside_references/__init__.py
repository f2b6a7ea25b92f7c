"""Computes the tables of `outside/` with SciPy and NGSolve."""
