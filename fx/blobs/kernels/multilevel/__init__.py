"""Blobs from a stack of ever coarser grids."""
