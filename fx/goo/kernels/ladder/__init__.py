"""The short Cython rungs, numbered in order."""
