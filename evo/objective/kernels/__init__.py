"""Numerical code, compiled by numba. No estimators, no I/O."""
