"""Kernels that draw looks."""
